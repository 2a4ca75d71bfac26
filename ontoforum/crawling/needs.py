"""What a forum needs in order to be read at all. It is saved with the forum, for every later run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection

from ontoforum.learning.profile import Profile
from ontoforum.seeds import Seed
from ontoforum.store.content import forums
from ontoforum.urls.normalize import address, host_of


@dataclass(frozen=True, slots=True)
class Needs:
    """An encoding and a renderer. None means "not named", so that what was saved applies, and "" drops that."""

    encoding: str | None = None
    render: str | None = None

    def reusing(self, saved: Mapping[str, Any]) -> Needs:
        """These, with a forum's saved options where they name nothing."""
        return Needs(**{name: saved.get(name) if it is None else it for name, it in asdict(self).items()})

    def saved(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}


def saved_for(connection: Connection, seeds: Sequence[Seed], is_site: bool) -> Mapping[str, Any]:
    """The options of the stored forum that one host's seeds will most likely lead to, before any page shows it."""
    host = host_of(seeds[0].url)
    near = [row for row in forums.on_host(connection, host, is_site) if host_of(row.entry) == host]
    fitting = [row for row in near for seed in seeds if Profile.from_dict(row.profile).patterns.allows(seed.url)]
    above = [row for row in near if is_site or address(seeds[0].url).startswith(_folder_of(row.entry))]
    return next((row.options for row in (*fitting, *above)), {})


def _folder_of(url: str) -> str:
    return address(url).partition("?")[0].rpartition("/")[0]
