"""What can be read out of archives as people really have them: packed in any way, damaged, or made to do harm."""

import gzip
import os
import zipfile
import zlib
from contextlib import contextmanager
from random import Random

import brotli
import pytest

from ontoforum.archives.archive import Archive
from ontoforum.archives.captures import Bomb, Oversized, Unreadable
from ontoforum.errors import UserError
from tests.archives.importing import HTML, record, saved

PAGES = {
    f"http://a.test/t/{it}": b"<html><p>%b</p></html>" % Random(it).randbytes(300).hex().encode() for it in range(5)
}
URL, BODY = next(iter(PAGES.items()))
MOST = 2**20


@contextmanager
def indexed(path, url=None):
    archive = Archive([str(path)], path.parent / "data", url)
    try:
        list(archive.index())
        yield archive
    finally:
        archive.close(keep=False)


def contents(path, url=None):
    """The body of each web page by its URL, and the causes of all damage."""
    with indexed(path, url) as archive:
        catalogue = archive.catalogue
        urls = [it.url for host in catalogue.hosts() for batch in catalogue.pages(host) for it in batch]
        pages = {url: archive.load(catalogue.captures(url)[0], url, MOST).body for url in urls}
        return pages, [cause for _, cause in catalogue.damage(100)[1]]


def written(gzip):
    return [record(url, body, gzip=gzip) for url, body in PAGES.items()]


def zipped(path, data, compression, name="archive/data.warc.gz"):
    with zipfile.ZipFile(path, "w", compression) as package:
        package.writestr(name, data)
    return path


@pytest.mark.parametrize("packing", ["plain", "each record", "as a whole", "wacz", "deflated wacz", "a folder"])
def test_every_packing_gives_the_same_pages(tmp_path, packing):
    plain, packed, path = b"".join(written(False)), b"".join(written(True)), tmp_path / "any name é"
    if packing.endswith("wacz"):
        zipped(path, packed, zipfile.ZIP_STORED if packing == "wacz" else zipfile.ZIP_DEFLATED)
    elif packing == "a folder":
        for number, data in enumerate(written(True)):
            saved(path / str(number) / "part.WARC.gz", data)
    else:
        saved(path, {"plain": plain, "each record": packed, "as a whole": gzip.compress(plain)}[packing])
    assert contents(path) == (PAGES, [])


@pytest.mark.parametrize("is_gzipped", [False, True])
@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize("harm", ["cut", "changed", "no start"])
def test_a_damaged_record_is_reported_and_costs_only_itself(tmp_path, is_gzipped, place, harm):
    parts = written(is_gzipped)
    data = parts[place]
    harmed = {"cut": data[:-200], "changed": data[:-150] + b"\0" * 20 + data[-130:], "no start": data[30:]}
    parts[place] = harmed[harm]
    pages, damage = contents(saved(tmp_path / "a.warc", *parts))
    assert pages == {url: body for number, (url, body) in enumerate(PAGES.items()) if number != place}
    assert len(damage) == 1


def test_a_wacz_that_is_cut_before_its_directory_keeps_its_records(tmp_path):
    data = zipped(tmp_path / "a.wacz", b"".join(written(True)), zipfile.ZIP_STORED).read_bytes()
    pages, damage = contents(saved(tmp_path / "a.wacz", data[:-300]))
    assert pages == dict(list(PAGES.items())[:-1])
    assert "cut short" in damage[-1]


def test_random_damage_never_gives_a_wrong_page(tmp_path):
    for seed in range(60):
        rng, data = Random(seed), bytearray(b"".join(written(seed % 2)))
        start = rng.randrange(len(data))
        data[start : start + rng.randrange(40)] = rng.randbytes(rng.randrange(40))
        pages, _ = contents(saved(tmp_path / "a.warc", bytes(data)))
        assert len(pages) >= len(PAGES) - 2, seed
        assert set(pages.values()) <= set(PAGES.values()), seed


@pytest.mark.parametrize(
    ("header", "sent"),
    [
        (("Content-Encoding", "gzip"), gzip.compress(BODY)),
        (("Content-Encoding", "deflate"), zlib.compress(BODY)),
        (("Content-Encoding", "br"), brotli.compress(BODY)),
        (("Content-Encoding", "gzip"), BODY),
        (("Transfer-Encoding", "chunked"), b"%x\r\n%b\r\n0\r\n\r\n" % (len(BODY), BODY)),
    ],
    ids=["gzip", "deflate", "br", "unpacked by a browser", "chunked"],
)
def test_the_transfer_is_undone(tmp_path, header, sent):
    assert contents(saved(tmp_path / "a.warc.gz", record(URL, sent, [HTML, header]))) == ({URL: BODY}, [])


@pytest.mark.parametrize(
    ("header", "sent", "error"),
    [
        (("Content-Length", "9000"), BODY, Unreadable),
        (("Content-Encoding", "gzip"), gzip.compress(BODY)[:-100], Unreadable),
        (("Content-Encoding", "br"), brotli.compress(BODY)[:-100], Unreadable),
        (("Content-Encoding", "gzip"), gzip.compress(bytes(9 * MOST)), Oversized),
        (("Content-Encoding", "br"), brotli.compress(bytes(9 * MOST), quality=1), Oversized),
    ],
    ids=["broken off", "gzip broken off", "br broken off", "gzip bomb", "br bomb"],
)
def test_a_body_that_is_not_whole_or_too_large_is_not_given(tmp_path, header, sent, error):
    with pytest.raises(error):
        contents(saved(tmp_path / "a.warc.gz", record(URL, sent, [HTML, header])))


def test_bombs_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("ontoforum.archives.captures.FREE_BYTES", MOST)
    zeros = record("http://a.test/zeros", bytes(30 * MOST), gzip=False)
    pages, damage = contents(saved(tmp_path / "one.warc.gz", gzip.compress(zeros), *written(True)))
    assert (pages, "bomb" in damage[0]) == (PAGES, True)
    whole = saved(tmp_path / "whole.warc.gz", gzip.compress(written(False)[0] + zeros))
    for path in (whole, zipped(tmp_path / "a.wacz", zeros, zipfile.ZIP_DEFLATED, "archive/a.warc")):
        with pytest.raises(Bomb):
            contents(path)
    assert not list((tmp_path / "data" / "imports").iterdir())


def test_no_name_or_link_leads_outside(tmp_path):
    secret = saved(tmp_path / "outside" / "secret.html", b"<html>secret</html>")
    zipped(tmp_path / "a.wacz", b"".join(written(True)), zipfile.ZIP_DEFLATED, "../../../../escaped.warc.gz")
    assert contents(tmp_path / "a.wacz")[0] == PAGES
    assert not list(tmp_path.rglob("escaped*"))

    site = saved(tmp_path / "copy/a.test/index.html", b'<html><a href="../../outside/secret.html">x</a></html>').parent
    (site / "link.html").symlink_to(secret)
    (site / "folder").symlink_to(secret.parent)
    os.mkfifo(site / "pipe.html")
    line = b"\t\t\t200\t\timage/png\t\thttp://a.test/logged.png\ta.test/../../outside/secret.html\t\n"
    saved(tmp_path / "copy/hts-cache/new.txt", line)
    with indexed(tmp_path / "copy") as archive:
        assert (archive.catalogue.size(), archive.catalogue.damage(0)[0]) == (1, 3)


@pytest.mark.parametrize(
    ("data", "advice"),
    [(b"", "empty"), (b"filedesc://a.arc", "ARC"), (b"<!doctype html>", "single page"), (b"\xfd7zXZ\0", "xz")],
)
def test_what_is_no_archive_is_named(tmp_path, data, advice):
    with pytest.raises(UserError, match=advice):
        contents(saved(tmp_path / "a.warc", data))


def test_a_mirror_without_its_hosts_name_needs_a_url(tmp_path):
    saved(tmp_path / "backup" / "view.php@t=4.html", BODY)
    with pytest.raises(UserError, match="--url"):
        contents(tmp_path / "backup")
    assert contents(tmp_path / "backup", "https://a.test/")[0] == {"https://a.test/view.php?t=4": BODY}


def test_an_index_that_was_stopped_goes_on_where_it_was(tmp_path, monkeypatch):
    monkeypatch.setattr("ontoforum.archives.archive.RECORDS_A_COMMIT", 2)
    path = saved(tmp_path / "a.warc.gz", *written(True))
    first = Archive([str(path)], tmp_path / "data")
    list(zip(range(3), first.index(), strict=False))
    with pytest.raises(UserError, match="being imported"):
        Archive([str(path)], tmp_path / "data")
    first.close(keep=True)
    second = Archive([str(path)], tmp_path / "data")
    assert (len(list(second.index())), second.catalogue.size()) == (3, 5)
    second.close(keep=False)


def test_an_ending_is_taken_off_only_where_the_site_shows_that_it_was_added(tmp_path):
    def page(*links):
        return b"<html>" + b"".join(b'<a href="http://a.test%b">x</a>' % link for link in links) + b"</html>"

    names = ("t/wet-brakes", "t/wet-brakes/page-2", "t/old-lamps", "mail/2005/0001", "lists/info-one", "q/7-why-not")
    for name in names:
        saved(
            tmp_path / f"a.test/{name}.html",
            page(b"/lists/info-two", b"/q/8-how-so", b"/q/9-if-so", b"/q/a-stray.html"),
        )
    expected = {f"http://a.test/{name}{'.html' * name.startswith('mail')}" for name in names}
    assert set(contents(tmp_path / "a.test")[0]) == expected


def test_the_user_can_show_that_an_ending_was_added(tmp_path):
    for number in (1, 2):
        saved(tmp_path / f"a.test/t/{number}.html", BODY)
    assert set(contents(tmp_path / "a.test")[0]) == {"http://a.test/t/1.html", "http://a.test/t/2.html"}
    assert set(contents(tmp_path / "a.test", "http://a.test/t/2")[0]) == {"http://a.test/t/1", "http://a.test/t/2"}
