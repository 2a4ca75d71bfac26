"""The little of Scrapyd's API that the scheduler needs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import requests
from requests.auth import HTTPBasicAuth

from ontoforum.errors import UserError

STATES = ("finished", "running", "pending")
# To connect, and to answer. After a start, Scrapyd loads the egg before it takes the first job.
TIMEOUTS = (10, 60)


class NodeError(UserError):
    """No proper answer came, so the node may or may not have done what it was asked."""


class JobRefused(NodeError):
    """The node has not done what it was asked."""


@dataclass(frozen=True, slots=True)
class Node:
    """A client for one project on one Scrapyd server."""

    url: str
    project: str

    def jobs(self) -> dict[str, str]:
        """The state of each job that the node remembers."""
        answer = self.ask("GET", "listjobs.json")
        return {job["id"]: state for state in STATES for job in answer.get(state, ())}

    def submit(self, job_id: str, spider: str, arguments: Mapping[str, str], settings: Mapping[str, str]) -> None:
        pairs = [f"{name}={value}" for name, value in settings.items()]
        self.ask("POST", "schedule.json", **arguments, spider=spider, jobid=job_id, setting=pairs)

    def ask(self, method: str, service: str, /, **fields: Any) -> dict[str, Any]:
        fields["project"] = self.project
        name, password = (os.environ.get(f"SCRAPYD_{part}", "").encode() for part in ("USERNAME", "PASSWORD"))
        try:
            response = requests.request(
                method,
                f"{self.url}/{service}",
                params=fields if method == "GET" else None,
                data=fields if method == "POST" else None,
                auth=HTTPBasicAuth(name, password) if name else None,  # else from ~/.netrc, as for scrapyd-deploy
                timeout=TIMEOUTS,
                allow_redirects=False,
            )
        except requests.RequestException as error:
            cause = type(error).__name__
            raise NodeError(f"The node {self.url} does not answer ({cause}). Check that Scrapyd runs there.") from None
        if response.status_code in (401, 403):
            raise JobRefused(f"The node {self.url} refuses the login. Set its SCRAPYD_USERNAME and SCRAPYD_PASSWORD.")
        try:
            answer = dict(response.json())
            is_ok = answer["status"] == "ok"
        except (KeyError, TypeError, ValueError):
            raise NodeError(
                f"{self.url} does not answer as Scrapyd does (HTTP {response.status_code}). Check the node's address."
            ) from None
        if not is_ok:
            cause = str(answer.get("message")).strip().rpartition("\n")[2]  # the end of a traceback
            raise JobRefused(f"The node {self.url} says: {cause}. Deploy the project to it with scrapyd-deploy.")
        return answer
