"""Adding, changing and removing watches."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from sqlalchemy import Row
from werkzeug import Response

from ontoforum.errors import UserError
from ontoforum.store.database import StoreError
from ontoforum.store.search.posts import post_languages
from ontoforum.store.watches import watch_filters, watch_matches, watch_queries
from ontoforum.store.watches.watch_queries import Watch
from ontoforum.topics.topic import Topic
from ontoforum.watching.definitions import Definer
from ontoforum.web.asked import argument, field, filters, filters_as_typed, widening
from ontoforum.web.site import connection, site
from ontoforum.web.views.watches import chosen_watch

blueprint = Blueprint("watch_forms", __name__, url_prefix="/watches")

AS_BEFORE = "as before"  # in place of an ontology: the several sources that a watch was given in a terminal


@blueprint.get("/edit")
def edit() -> str:
    """For the `watch` of that name, or for a new one, which may start from a search."""
    if watch := chosen_watch():
        sources = watch.sources[0] if len(watch.sources) == 1 else AS_BEFORE * bool(watch.sources)
        given = {"name": watch.name, "query": watch.query, "ontology": sources, "pseudonymize": watch.pseudonymize}
    else:
        text = argument("q") or ""
        given = {"name": text[: watch_queries.LONGEST_NAME], "query": text, "ontology": argument("ontology")}
        given |= filters_as_typed()
    return _page(watch, given)


@blueprint.post("/edit")
def save() -> Response | str | tuple[str, int]:
    held = chosen_watch()
    try:
        watch, warnings = _defined(held)
        with site().open_store(create=True) as store, store.writing() as writer:
            watch_queries.save(writer, [watch], replace=held is not None)
            saved = watch_queries.find(writer, watch.name)
    except StoreError:
        raise
    except UserError as error:
        return _page(held, request.form, str(error).replace(", or add --replace", "")), 400
    if warnings:
        return _page(saved, request.form.to_dict() | {"webhook": ""}, warnings=warnings)
    return redirect(url_for("watches.matches", watch=watch.name), 303)


@blueprint.get("/remove")
def confirm() -> str:
    watch = chosen_watch() or abort(404, "No watch was named.")
    return render_template("watch_removal.html", watch=watch, matches=watch_matches.count(connection(), watch.number))


@blueprint.post("/remove")
def remove() -> Response:
    watch = chosen_watch() or abort(404, "No watch was named.")
    with site().open_store() as store, store.writing() as writer:
        watch_queries.remove(writer, [watch.number])
    return redirect(url_for("watches.matches"), 303)


def _page(
    watch: Row[Any] | None, given: Mapping[str, Any], problem: str | None = None, warnings: Sequence[str] = ()
) -> str:
    return render_template(
        "watch_form.html",
        watch=watch,
        given=given,
        problem=problem,
        warnings=warnings,
        as_before=AS_BEFORE,
        typed={} if watch else filters_as_typed(given),
    )


def _defined(held: Row[Any] | None) -> tuple[Watch, list[str]]:
    """With its warnings. A webhook's address is a secret, so the form never shows it, and an empty field keeps it."""
    topic, sources = _widening(field("ontology"), held.sources if held else [])
    kept = held.webhook if held and not field("no_webhook") else None
    ontology, webhook = topic.ontology if topic else None, field("webhook") or kept
    limits = {}
    if not field("no_filters"):
        limits = (
            watch_filters.filters_in(held.rule) if held else watch_filters.checked(connection(), filters(request.form))
        )
    definer = Definer(post_languages(connection()), ontology, sources, webhook, bool(field("pseudonymize")), limits)
    watch = definer.watch(held.name if held else field("name"), field("query"))
    return watch, [*(topic.warnings if topic else ()), *definer.warnings]


def _widening(name: str, before: list[str]) -> tuple[Topic | None, list[str]]:
    if before and (name == AS_BEFORE or [name] == before):
        lexicons = [source for source in before if source.lower().endswith((".csv", ".tsv", ".txt"))]
        ontologies = [source for source in before if source not in lexicons]
        return site().topics.of({"ontology": ontologies, "lexicon": next(iter(lexicons), None)}), before
    return (widening(name), [name]) if name else (None, [])
