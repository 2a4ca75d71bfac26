"""The add-on in a Scrapy project of somebody else's."""

import json

import pytest
from scrapy.settings import Settings

from ontoforum.addon import FOCUS_MIDDLEWARE, Addon, settings_to_record
from ontoforum.middlewares.focus import FocusMiddleware
from tests import commands, offline
from tests.access.sites import forum_answer, small_forum
from tests.access.sites import site as serve
from tests.crawling.site.sites import KEYWORDS, on_topic, page, prose, served, tunnel

pytestmark = pytest.mark.slow

SETTINGS = """
SPIDER_MODULES = ["walker"]
ADDONS = {"ontoforum.addon.Addon": 100}
CONCURRENT_REQUESTS = 1
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
"""
SPIDER = """
import scrapy

class Walker(scrapy.Spider):
    name = "walker"
    refusal = "an attribute of its own"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"url": response.url}
        for link in response.css("a[href^='/']"):
            yield response.follow(link, meta={"ontoforum_keep": "keep" in link.attrib["href"]})
"""


def walk(folder, answer, **settings):
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = their_settings\n")
    (folder / "walker.py").write_text(SPIDER)
    with serve(answer) as server:
        given = {name: value(server) if callable(value) else value for name, value in settings.items()}
        lines = [f"ONTOFORUM_{name.upper()} = {value!r}\n" for name, value in given.items()]
        (folder / "their_settings.py").write_text(SETTINGS + "".join(lines))
        done = commands.run("-m", "scrapy", "crawl", "walker", "-a", f"url={server.origin}/", cwd=folder)
    done.paths = [request.path for request in server.seen]
    return done


def test_f33_the_best_link_goes_first_and_the_tunnel_ends(tmp_path):
    links = [("/middle", "asthma"), ("/high", "asthma, eczema and migraine"), ("/way0", "garden")]
    pages = tunnel(6) | {"/": page("Home", prose("home"), links), "/high": page("Clinic", on_topic(1))}
    pages["/way3"] = page("Notes", prose(3), [("/way4", "Onward"), ("/keep", "Imprint")])
    done = walk(tmp_path, served(pages.get), keywords=KEYWORDS.split(","))
    assert done.paths == ["/", "/high", "/middle", "/way0", "/way1", "/way2", "/way3", "/keep"], done.stderr
    assert "'ontoforum/dropped/too_far'" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} <= {"scrapy.cfg", "walker.py", "their_settings.py", "__pycache__"}


@pytest.mark.parametrize(
    ("settings", "last"),
    [
        ({}, "/way6"),
        ({"ontology": "health", "focus": "order"}, "/way6"),
        ({"keywords": KEYWORDS, "focus": "average"}, "/way0"),
        ({"keywords": "river,stone,garden,window", "threshold": 99}, "/way3"),
    ],
    ids=str,
)
def test_settings_choose_how_far_it_goes(tmp_path, settings, last):
    assert walk(tmp_path, served(tunnel(6).get), **settings).paths[-1] == last


def test_a_profile_keeps_the_spider_to_boards_and_threads(tmp_path):
    forum, path = small_forum(), tmp_path / "profile.json"
    learned = offline.crawl(forum, tmp_path / "data")
    assert commands.ontoforum("profile", "-o", path, "--dir", tmp_path / "data").returncode == 0

    def moved_to(server):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"entry": server.origin + "/"}))
        return str(path)

    done = walk(tmp_path, lambda request: forum_answer(forum, forum.origin + request.path), profile=moved_to)
    threads = {item["url"].partition("#")[0].removeprefix(forum.origin) for item in learned.items}
    assert {it for it in threads if it.startswith("/t/")} <= set(done.paths) != set()
    assert set(done.paths) <= {url.removeprefix(forum.origin) for url in learned.asked}
    assert "'ontoforum/dropped/no_pattern'" in done.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"profile": "absent.json"}, "absent.json"), ({"keywords": "a", "focus": "best"}, "'best' is no focus mode")],
)
def test_a_bad_setting_stops_the_crawl_before_any_request(tmp_path, settings, message):
    done = walk(tmp_path, served({}.get), **settings)
    assert (done.paths, done.returncode) == ([], 1)
    assert message in done.stderr


@pytest.mark.parametrize("theirs", [{}, {"a.B": 1}, {FocusMiddleware: 7}, dict.fromkeys(FOCUS_MIDDLEWARE)], ids=str)
def test_it_adds_one_middleware_unless_the_project_has_placed_it(theirs):
    settings = Settings({"SPIDER_MIDDLEWARES": theirs})
    before = settings.copy_to_dict()
    Addon().update_settings(settings)
    is_placed = bool(theirs) and "a.B" not in theirs
    assert settings.getdict("SPIDER_MIDDLEWARES") == theirs | ({} if is_placed else FOCUS_MIDDLEWARE)
    assert settings.copy_to_dict() | {"SPIDER_MIDDLEWARES": None} == before | {"SPIDER_MIDDLEWARES": None}


def test_a_run_records_its_settings_and_no_secret():
    settings = Settings({"DOWNLOAD_DELAY": 2, "CLOSESPIDER_PAGECOUNT": "500"}, "cmdline")
    secrets = {"ONTOFORUM_DATABASE_URL": "postgresql://a:b@db/c", "ONTOFORUM_PASSWORD": "1234", "MY_PROXY": "a:b@c"}
    settings.update(secrets, "cmdline")
    recorded = settings_to_record(settings)
    assert (recorded["DOWNLOAD_DELAY"], recorded["CLOSESPIDER_PAGECOUNT"]) == (2, "500")
    assert {recorded[name] for name in secrets} == {"[hidden]"}
