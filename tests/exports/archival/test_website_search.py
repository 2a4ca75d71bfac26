"""The website's search, in a browser, held against that of the store."""

import pytest

from tests.commands import json_lines
from tests.exports.archival.stores import filled
from tests.exports.exporting import command, export
from tests.web.conftest import browser, page  # noqa: F401

pytestmark = pytest.mark.slow

TEXTS = [
    *("Steam sells Skyrim", "Steam engines", "steaming hot", "I write C++ and C#", "Plain C, or B+", "HIV+ patients"),
    *(
        "今天发热了",
        "热发",
        "我发 热",
        "Don’t use Wi-Fi",
        "dont wifi",
        "Die Straße am CAFÉ",
        "ΟΔΟΣ οδός",
        "काम",
        "कम",
        "ﾊﾟｿｺﾝ ٣",
    ),
    *("high fever", "fever, high", "a doctor's " + "x" * 60, "𠮷野家"),
]
QUERIES = [
    *(
        "steam -skyrim",
        "steam",
        "steam*",
        "s*",
        "skyrim OR engines",
        "steam or skyrim",
        "NOT steam",
        "c++",
        "c",
        "b+",
        "hiv",
    ),
    *(
        "发热",
        "热",
        "今天发热",
        "dont",
        "wi-fi",
        "strasse cafe",
        "οδος",
        "कम",
        "パソコン 3",
        '"high fever"',
        '"high fev"*',
    ),
    *(
        'fever -"high fever"',
        "(high OR steam) AND -(skyrim OR fever)",
        "doctor",
        "x" * 50,
        "annika",
        "boilers",
        "𠮷野",
        "a & doctor",
    ),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    posts = [{"text": text, "author": "Annika"} for text in TEXTS] + [{"text": f"filler {it}"} for it in range(400)]
    posts += [{"thread_id": "t", "title": "Boilers", "position": it, "text": "leaks"} for it in (1, 2)]
    folder = filled(tmp_path_factory.mktemp("data"), posts)
    export(folder, "website", "-o", folder / "site")
    return folder


def status_after(page, folder, query):  # noqa: F811
    page.goto((folder / "site" / "search.html").as_uri())
    page.get_by_role("searchbox").fill(query)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.wait_for_function("() => !/^(Searching…)?$/.test(document.getElementById('status').textContent)")
    return page.get_by_role("status").text_content()


def test_it_finds_what_the_stores_search_finds(page, folder):  # noqa: F811
    found = {}
    for query in QUERIES:
        status_after(page, folder, query)
        page.evaluate(
            "async () => { const more = document.getElementById('more'); while (!more.hidden) await more.onclick(); }"
        )
        links = page.eval_on_selector_all("#hits a", "links => links.map(it => it.href)")
        found[query] = {url.partition("#post-")[2] for url in links}
        live = json_lines(command("search", folder, "--json", "--limit", 999, "--", query).stdout)
        assert found[query] == {hit["id"] for hit in live}, query
    assert (found["steam -skyrim"], found["c++"], found["发热"]) == ({"p2"}, {"p4"}, {"p7"})
    assert not page.said


@pytest.mark.parametrize("query", ["steam OR (hot", "steam)", '"steam', "st*am", "steam OR", "-+"])
def test_it_says_what_is_wrong_with_a_query(page, folder, query):  # noqa: F811
    assert command("search", folder, "--", query).exit_code == 1
    assert "post" not in status_after(page, folder, query)
    assert page.locator("#hits li").count() == 0
