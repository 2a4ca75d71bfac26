"""The copiers' file names and rewritten links are undone, whatever a forum's URLs look like."""

from functools import partial

import pytest

from tests.archives.importing import import_
from tests.archives.tools import httrack, wget
from tests.offline import crawl, stored_posts
from tests.synthetic import generate_plain, serve

pytestmark = pytest.mark.slow

FOR_WINDOWS = ("--convert-links", "--adjust-extension", "--restrict-file-names=windows")
COPIERS = {
    "wget": lambda url, folder: wget(url, folder)[0],
    "wget as it is": lambda url, folder: wget(url, folder, ())[0],
    "wget for Windows": lambda url, folder: wget(url, folder, FOR_WINDOWS)[0],
    "HTTrack": lambda url, folder: httrack(url, folder, "-*member*", "-*profile*", "-*.png", "-*.gif"),
}
small_forum = partial(generate_plain, 1, threads=7, boards=2, mean_posts=2.5, actions=False, no_account_links=True)


@pytest.mark.parametrize(
    ("copier", "traits"),
    [
        ("wget", {"urls": "query", "session_ids": "fixed"}),
        ("wget", {"urls": "id-then-slug", "language": "ru"}),
        ("wget", {"urls": "html"}),
        ("wget", {"urls": "routed-dot-id"}),
        ("wget as it is", {"urls": "dotted", "links": "relative"}),
        ("wget as it is", {"urls": "id"}),
        ("wget for Windows", {"urls": "dotted"}),
        ("HTTrack", {"urls": "dotted"}),
        ("HTTrack", {"urls": "id-then-slug", "language": "ru"}),
    ],
    ids=lambda it: it if isinstance(it, str) else " ".join(it.values()),
)
def test_posts_have_their_original_ids_and_permalinks(copier, traits, tmp_path):
    forum = small_forum(**traits)
    with serve(forum):
        copy = COPIERS[copier](forum.entry, tmp_path / "copy")
        crawl(forum, tmp_path / "live")
    imported, live = import_(tmp_path / "data", copy).posts, stored_posts(tmp_path / "live")
    for name in ("url", "id", "position", "text"):
        assert [post[name] for post in imported] == [post[name] for post in live]
    assert len(imported) == forum.post_count
