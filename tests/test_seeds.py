from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum.errors import UserError
from ontoforum.seeds import Seed, clean_url, read_seeds, seed_of

A = "https://a.example/read.php?1,2,3"
B = "http://b.example/index.php?topic=1.0;all#msg5"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "seeds.txt"
        path.write_bytes(text.encode(encoding))
        return read_seeds(path)

    return read


@pytest.mark.parametrize(
    ("text", "url", "guessed"),
    [
        (A, A, False),
        (f" \xa0<{B}>\u200b\n", B, False),
        (f'"{A}",', A, False),
        (f"“ {A} ”", A, False),
        (f"[my forum]({A})", A, False),
        ("HTTPS:// A.Example/Topic_(1)?", "https://a.example/Topic_(1)?", False),
        ("http:/a.example?x=1", "http://a.example/?x=1", False),
        ("https://a.example/index.php?/topic/57-ü/", "https://a.example/index.php?/topic/57-ü/", False),
        ("a.example", "https://a.example/", True),
        ("//a.example/f", "https://a.example/f", True),
        ("a.example:8443/go?to=http://b.example", "https://a.example:8443/go?to=http://b.example", True),
        ("faß.example/", "https://xn--fa-hia.example/", True),
        ("пример.рф", "https://xn--e1afmkfd.xn--p1ai/", True),
        ("localhost:8000/f", "http://localhost:8000/f", True),
        ("forum.localhost", "http://forum.localhost/", True),
        ("192.0.2.1/f", "http://192.0.2.1/f", True),
        ("[::1]:8000", "http://[::1]:8000/", True),
    ],
)
def test_a_url_is_taken_as_people_paste_it(text, url, guessed):
    assert seed_of(text) == Seed(url, guessed)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("ftp://a.example/", "only http and https"),
        ("file:///forum.html", "only http and https"),
        ("mailto:me@a.example", "only http and https"),
        ("htps://a.example", "htps:"),
        ("me@a.example", "no valid host"),
        ("forum", "no valid host"),
        ("https://", "no valid host"),
        ("/forum/index.php", "no valid host"),
        ("a..example", "no valid host"),
        ("999.1.1.1", "no valid host"),
        ("3.14", "no valid host"),
        ("https://a.example:99999/", "port"),
        ("http://[::1", "host or port"),
        ("my favourite forum", "spaces"),
        ("https://a.example/my forum", "%20"),
    ],
)
def test_a_bad_url_is_explained(text, cause):
    with pytest.raises(UserError, match=cause):
        clean_url(text)


@settings(derandomize=True, deadline=None)
@given(st.builds(str.__add__, st.sampled_from(["", "http://", "a.example", "https://a.example/"]), st.text()))
def test_any_text_is_refused_or_cleaned_for_good(text):
    try:
        url = clean_url(text)
    except UserError:
        return
    assert clean_url(url) == url


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        pytest.param(f"{A}\n{B}", id="plain"),
        pytest.param(f"\r\n  {A} \r\n\r\n\t{B}\r\n{A}\r\n", id="crlf-spaces-repeats"),
        pytest.param(f'# my "café, list\n{A}  # old, slow\n{B} # new, fast\n', id="comments"),
        pytest.param(f"{A.removeprefix('https://')}\n{B}\n", id="no-scheme"),
        pytest.param(f'"{A}\n{B}\n', id="stray-quote"),
        pytest.param(f"{A}, {B},\n", id="one-line"),
        pytest.param(f"Start URL\n{A}\n{B}\n", id="header"),
        pytest.param(f'url\n"{A}"\n"{B}"\nurl\n', id="quoted-and-header-again"),
        pytest.param(f'url;;\n{A};;\n;;\n"{B}";;\n', id="empty-columns"),
        pytest.param(f'url,topic\n"{A}",cars\n{B},health\n', id="first-column"),
        pytest.param(f'My forums;;\n\nForum;Link;Note\nCars.info;{A};x\nHealth.org;"{B}";\n', id="title-and-names"),
        pytest.param(f"Strona\tTemat\n{A}\tauta\n{B}\tzdrowie\n", id="unknown-header"),
        pytest.param(f'Cars,"{A}"\nHealth,{B}\n', id="no-header"),
        pytest.param(f"{A}\tCars\n{B}\tHealth\n", id="no-header-tabs"),
    ],
)
def test_a_seed_list_reads_the_same_however_it_is_saved(read, text, encoding):
    seeds = read(text, encoding)
    assert ([seed.url for seed in seeds.urls], seeds.problems) == ([A, B], ())


@pytest.mark.parametrize("bad", ["not a url", "ftp://c.example/", "one, two"])
@pytest.mark.parametrize("line", [1, 2, 3])
def test_a_bad_line_is_named_and_the_others_are_kept(read, bad, line):
    lines = [A, B]
    lines.insert(line - 1, bad)
    seeds = read("\n".join(lines))
    assert [seed.url for seed in seeds.urls] == [A, B]
    assert [f"line {line}:" in problem for problem in seeds.problems] == [True]


def test_a_row_without_its_url_is_named(read):
    (problem,) = read("name,url\nCars,a.example\nHealth,\n").problems
    assert "line 3: The URL is empty" in problem


def test_a_written_scheme_outweighs_the_same_guess(read):
    assert read("a.example\nhttps://a.example/\nA.example").urls == (Seed("https://a.example/", False),)


@pytest.mark.parametrize(("text", "cause"), [("", "no URLs"), ("name,url\n", "no URLs"), ("# x\noops\n", "line 2")])
def test_a_list_without_seeds_is_an_error(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_a_missing_list_is_an_error(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        read_seeds(tmp_path / "none.txt")


def test_the_shipped_list_starts_no_crawl():
    with pytest.raises(UserError, match="Add one a line"):
        read_seeds(Path(__file__).parents[1] / "seeds/initURL.txt")


@pytest.mark.parametrize(
    "bad",
    [
        "https://me:s3cret@c.example/",
        "me:s3cret@c.example",
        "ftp://me:s3cret@c.example/",
        "http://me:s3cret/x@c.example",
    ],
)
def test_a_password_costs_only_its_own_seed_and_is_not_repeated(tmp_path, bad):
    (tmp_path / "seeds").write_text(f"{bad}\n{A}\n")
    seeds = read_seeds(tmp_path / "seeds")
    assert [seed.url for seed in seeds.urls] == [A]
    assert len(seeds.problems) == 1
    assert "s3cret" not in seeds.problems[0]
