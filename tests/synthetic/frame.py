"""What surrounds the content of every page: head, menu, breadcrumbs, sidebar and footer."""

from collections.abc import Sequence
from html import escape

from tests.synthetic.addresses import with_query
from tests.synthetic.model import Board
from tests.synthetic.view import View


def document(view: View, title: str, body: str, head: str = "") -> str:
    el = view.el
    base = el("base", href=view.origin + view.traits.mount) if view.traits.links == "base" else ""
    head = el(
        "head",
        '<meta charset="utf-8">',
        el("title", escape(title)),
        base,
        el("link", rel="stylesheet", href="/static/site.css"),
        head,
        "<script>document.documentElement.dataset.scripted = 'yes';</script>",
    )
    language = view.traits.language if view.skin.likes("lang") or view.traits.landmarks else None
    return "<!DOCTYPE html>\n" + el("html", head, el("body", body), lang=language)


def site_links(view: View) -> list[str]:
    links = [view.link("/", view.say("home"))] if view.traits.mount != "/" else []
    if view.traits.portal == "inside":
        links.append(view.link(view.addresses.portal, "Portal"))
    links.append(view.link(view.addresses.entry, view.say("forum")))
    if (neighbour := view.traits.neighbour) != "none":
        links.append(view.link(f"/{neighbour}/", view.say(neighbour)))
    return links


def site_page(view: View, title: str, main: str) -> str:
    """A page of the site around the forum."""
    el, name = view.el, view.content.site_name
    header = el(
        "header.site-head", view.link("/", escape(name), "logo"), el("nav", view.menu("menu", site_links(view)))
    )
    return document(view, f"{title} | {name}", header + el("main.page", main) + _footer(view))


def forum_page(view: View, title: str, main: str, *, trail: Sequence[Board] | None = (), head: str = "") -> str:
    """`trail` holds the boards above the page; the entry has None."""
    el, name = view.el, view.content.forum_name
    heading = el("h1.page-title" if view.skin.likes("h1") or view.traits.landmarks else "h2.page-title", escape(title))
    crumbs = "" if trail is None else _breadcrumbs(view, trail, title)
    columns = el("main.main-column", crumbs, heading, main) + _sidebar(view)
    body = el("div.wrapper", _header(view), el("div.columns", columns), _footer(view))
    if title != name:
        title = f"{title} - {name}" if view.skin.likes("title first") else f"{name} • {title}"
    return document(view, title, body, head)


def _header(view: View) -> str:
    el, traits = view.el, view.traits
    menu = [*site_links(view), view.tool("search"), view.tool("memberlist", "members"), view.tool("help")]
    if traits.calendar:
        menu.append(view.tool("calendar"))
    account = [view.tool("logout", token="5f1c9a")] if traits.logout else [view.tool("login"), view.tool("register")]
    top = view.addresses.portal or ("/" if view.skin.likes("logo home") else view.addresses.entry)
    logo = view.link(top, escape(view.content.site_name))
    search = el("form.search", el("input", type="text", name="q"), action=view.href(view.addresses.tool("search")))
    navigation = el("nav", view.menu("menu", menu), "" if traits.no_account_links else view.menu("account", account))
    return el("header.site-head", el("div.logo", logo), navigation, search)


def _breadcrumbs(view: View, trail: Sequence[Board], title: str) -> str:
    content = view.content
    links = [view.link("/", view.say("home"))] if view.traits.mount != "/" and view.skin.likes("home crumb") else []
    if view.addresses.portal:
        links = [view.link(view.addresses.portal, escape(content.site_name))]
    links.append(view.link(view.addresses.entry, escape(content.forum_name)))
    if trail and trail[0].category is not None:
        links.append(category_link(view, trail[0].category))
    if view.traits.structure != "single":
        links += [view.link(view.addresses.page(board), escape(board.name)) for board in trail]
    if view.skin.likes("own crumb"):
        links.append(view.el("span", escape(title)))
    if view.skin.likes("crumbs as list"):
        return view.el("nav", view.el("ol.crumbs", *(view.el("li", link) for link in links)))
    return view.el("div.crumbs", " » ".join(links))


def category_link(view: View, category: int) -> str:
    name = escape(view.content.categories[category])
    if view.skin.likes("category pages"):
        return view.link(view.addresses.tool("category", c=category + 1), name)
    return view.link(f"{view.addresses.entry}#c{category + 1}", name)


def _sidebar(view: View) -> str:
    if not view.traits.sidebar:
        return ""
    el, items = view.el, []
    for thread in view.content.latest(5):
        last = thread.posts[-1]
        byline = el("div.widget-meta", view.author(last), ", ", view.date(last.date))
        items.append(el("li", view.link(view.addresses.short(thread), escape(thread.title)), byline))
    return el("aside.sidebar", el("div.widget", el("h3", view.say("latest")), el("ul", *items)))


def _footer(view: View) -> str:
    el = view.el
    links = [view.link("/about", view.say("about")), el("a", view.say("top"), href="#top")]
    if view.traits.variants:
        links.append(view.link(with_query(view.addresses.entry, style=2), view.say("style")))
    if view.traits.any_path:
        # The second link was meant to be absolute.
        links += [el("a", "↻", href="./"), el("a", "www.friends.example", href="www.friends.example/club/")]
    notice = el("p.copyright", f"© 2009–{view.content.now.year} {escape(view.content.site_name)}")
    return el("footer.site-foot", view.menu("foot-links", links), notice)
