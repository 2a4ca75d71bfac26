"""Made-up sites, with and without an end. A site is a function from a path to a page, or to None."""

import random
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode

from ontoforum.crawling.site.job import SiteJob
from tests import offline
from tests.synthetic import Answer

ORIGIN = "http://site.test"
TERMS = ("asthma", "eczema", "migraine", "bronchitis")
KEYWORDS = ",".join(TERMS)
WORDS = """river stone garden window market bridge letter winter evening kitchen harbour meadow ladder pencil
village candle orchard station blanket lantern valley basket mirror thunder carpet island""".split()  # noqa: SIM905


def words(seed, count=3):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=count))


def prose(seed):
    return " ".join(f"The {words((seed, n))} is by the {words((n, seed))} and it was there." for n in range(6))


def on_topic(seed):
    return f"{prose(seed)} We treat asthma, and with it eczema, migraine and bronchitis."


def page(title, text="", links=(), extra=""):
    items = "".join(f'<li><a href="{url}">{label}</a></li>' for url, label in links)
    return (
        f'<html lang="en"><title>{title}</title><body><nav><a href="/">Homepage</a></nav>'
        f"<h1>{title}</h1><p>{text}</p><ul>{items}</ul>{extra}</body></html>"
    )


def tunnel(length):
    """The home page, then irrelevant pages in a row, then a relevant one."""
    pages = {f"/way{n}": page("Notes", prose(n), [(f"/way{n + 1}", "Onward")]) for n in range(length)}
    pages[f"/way{length}"] = page("Clinic", on_topic("end"))
    return pages | {"/": page("Home", prose("home"), [("/way0", "Onward")])}


def with_trap(trap, door):
    """Twelve articles behind a list, and the way into a trap before it."""
    articles = {f"/care/{n}": page(f"Advice {words(n)}", on_topic(n)) for n in range(12)}
    pages = articles | {
        "/": page("Home", prose("home"), [(door, "asthma eczema migraine"), ("/care/", "Advice")]),
        "/care/": page("Advice", "", [(path, words(path)) for path in articles]),
    }
    return lambda path: pages.get(path) or trap(path)


def farm(text, label=words, folder=lambda name: "farm"):
    def answer(path):
        names = [f"{random.Random(f'{path}{n}').getrandbits(40):x}" for n in range(10)]
        return page(words(path), text(path), [(f"/{folder(name)}/{name}", label(name)) for name in names])

    return answer


def stuffing(seed, count=80):
    return " ".join(random.Random(seed).choices([*TERMS, *TERMS, *WORDS[:6]], k=count))


def calendar(path):
    year, month = map(int, path.split("/")[2:4])
    near = [divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1)]
    links = [(f"/calendar/{y}/{m + 1}", f"{datetime(y, m + 1, 1, tzinfo=UTC):%B %Y}") for y, m in near]
    links += [(f"/calendar/{year}/{month}/{day}", day) for day in range(1, 29)]
    return page(f"Events in {month}/{year}", "No asthma, eczema or migraine clinic is planned.", links)


def facets(path):
    chosen = dict(parse_qsl(path.partition("?")[2]))
    options = [(name, value) for name in ("colour", "size", "brand", "sort", "price") for value in WORDS[:5]]
    links = [(f"/shop?{urlencode(chosen | {name: value})}", value) for name, value in options]
    return page("Shop", f"Showing {', '.join(chosen.values())}</p><p>{on_topic('shop')}", links)


def growing(path):
    return page("Folder", on_topic(path), [("more/", "More")])


def sessions(path):
    token = f"{random.Random(path).getrandbits(60):x}1"
    return page("Room", on_topic(path.partition("?")[0]), [(f"/room/{n}?visit={token}", "Room") for n in range(6)])


def served(site):
    def answer(request):
        body = site(request.path)
        return body if isinstance(body, Answer) else Answer(200, body) if body else Answer(404, "<p>Gone")

    return answer


def crawl(site, folder, url=ORIGIN + "/", limit=1000, **arguments):
    """Without Scrapy. The result has the `paths` that were asked for."""

    def answer(url):
        body = site(url.removeprefix(ORIGIN))
        return (200, body) if body else (404, "<p>Gone")

    clock = SimpleNamespace(now=datetime.now(UTC))
    crawled = offline.crawl(clock, folder, url, job=SiteJob, answer=answer, limit=limit, **arguments)
    crawled.paths = [url.removeprefix(ORIGIN) for url in crawled.asked]
    return crawled
