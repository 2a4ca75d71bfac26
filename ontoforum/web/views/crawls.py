"""Starting a crawl, watching it and stopping it."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from sqlalchemy import Row
from werkzeug import Response

from ontoforum.crawling.options import Options
from ontoforum.errors import UserError
from ontoforum.seeds import seed_of
from ontoforum.store.reports import browse
from ontoforum.urls.normalize import host_of
from ontoforum.web.launcher import Crawl
from ontoforum.web.site import connection, offered_ontologies, site

blueprint = Blueprint("crawls", __name__, url_prefix="/crawls")

RUNS_SHOWN = 20
LONGEST_VALUE = 4000


@blueprint.get("/")
def crawls(problem: str | None = None) -> str:
    return render_template(
        "crawls.html",
        crawls=list(reversed(site().launcher.crawls.values())),
        runs=browse.latest_runs(connection(), RUNS_SHOWN),
        problem=problem,
    )


@blueprint.post("/")
def start() -> Response | tuple[str, int]:
    try:
        url, options, page_limit = _url(), _options(), _page_limit()
        with site().open_store() as store, store.writing() as writer:
            browse.overrule_focus(writer, url)
            after_run = next((run.id for run in browse.latest_runs(writer, 1)), 0)
            # Within the transaction, so that a crawl that is refused changes nothing.
            crawl = site().launcher.start(url, options, page_limit, after_run)
    except UserError as error:
        return crawls(str(error)), 400
    return redirect(url_for(".watch", number=crawl.number), 303)


@blueprint.get("/<int:number>")
def watch(number: int) -> str:
    crawl = _crawl(number)
    is_running = crawl.is_running  # asked before the store is read, so that an ended crawl's counts are its last
    return render_template("crawl.html", crawl=crawl, is_running=is_running, run=_run_of(crawl))


@blueprint.post("/<int:number>/stop")
def stop(number: int) -> Response:
    _crawl(number).stop()
    return redirect(url_for(".watch", number=number), 303)


@blueprint.app_template_global()
def may_name_files() -> bool:
    """Whether the visitor may name this machine's files: not with a password, as they need not be its owner."""
    return not site().access.password


def _crawl(number: int) -> Crawl:
    crawl = site().launcher.crawls.get(number)
    if crawl is None:
        abort(404, "No such crawl was started since this server was. The list of crawls has the earlier runs.")
    return crawl


def _run_of(crawl: Crawl) -> Row[Any] | None:
    """A run begins once the forum is found, which may be on another host than the URL's."""
    later = browse.runs_after(connection(), crawl.after_run, RUNS_SHOWN)
    if not crawl.is_running:
        forum_id = crawl.report and crawl.report["outcome"] != "already_running" and crawl.report["forum_id"]
        return next((run for run in later if forum_id and run.forum_id == forum_id), None)
    taken = {host_of(other.url) for other in site().launcher.running() if other is not crawl}
    own = [run for run in later if host_of(run.url) == host_of(crawl.url)]
    return next(iter(own or [run for run in later if not run.outcome and host_of(run.url) not in taken]), None)


def _field(name: str) -> str:
    value = request.form.get(name, "").strip()
    if len(value) > LONGEST_VALUE or "\0" in value:
        raise UserError(f"The field '{name}' is too long, or is not plain text. Type it again.")
    return value


def _url() -> str:
    seed = seed_of(_field("url"))
    # The crawl tries both schemes for an address that names none.
    return seed.url.partition("://")[2] if seed.scheme_guessed and seed.url.startswith("https") else seed.url


def _options() -> dict[str, str]:
    given = {name: value for name in ("ontology", "keywords", "focus") if (value := _field(name))}
    if given.get("focus") == "everything":
        return {"ontology": ""}  # an empty topic drops the saved one
    if (ontology := given.get("ontology")) in offered_ontologies():
        given["ontology"] = '"{}"'.format(ontology.replace('"', '""')) if "," in ontology else ontology
    elif ontology and not may_name_files():
        raise UserError("That ontology is not on offer. Choose one from the list, or start the server with --ontology.")
    Options.parse(given, tuple(given))
    return given


def _page_limit() -> int | None:
    text = _field("limit")
    if text and not (text.isdecimal() and int(text) > 0):
        raise UserError(f"The page limit is '{text}'. Give a whole number above 0, or leave it empty.")
    return int(text) if text else None
