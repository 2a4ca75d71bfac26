"""The classes that a forum was crawled for."""

from flask import Blueprint, abort, render_template, request

from ontoforum.store.reports.status import all_forums
from ontoforum.web import figures
from ontoforum.web.paging import Paging
from ontoforum.web.site import connection, figure, forum_or_404

blueprint = Blueprint("ontology", __name__)

TOPS_A_PAGE = 200


@blueprint.get("/ontology")
def tree() -> str:
    forums = [forum for forum in all_forums(connection()) if forum.options.get("terms")]
    named, iri = request.args.get("forum"), request.args.get("class") or None
    forum = forum_or_404(named) if named else next(iter(forums), None)
    contents = (figure(figures.contents) or {}).get(forum.id) if forum else None
    shown = {"forums": forums, "forum": forum, "contents": contents}
    if not (contents and contents.tree):
        return render_template("ontology.html", **shown)
    classes = contents.tree
    if iri and iri not in classes:
        abort(404, "This forum's topic has no such class.")
    tops, paging = classes.below(iri), Paging.asked(TOPS_A_PAGE)
    return render_template(
        "ontology.html",
        **shown,
        path=classes.path_to(iri) if iri else [],
        nodes=classes.grow(tops[paging.offset : paging.offset + paging.size]),
        most=max(classes.totals[tops[0]] if tops else 0, 1),
        paging=paging,
        total=len(tops),
    )
