"""What the command says, and leaves behind."""

import pytest

from tests.archives.importing import records, saved
from tests.commands import json_lines, ontoforum, run
from tests.exports.exporting import command
from tests.synthetic import generate_plain


def test_damage_is_reported_and_the_feed_gets_the_rest(tmp_path):
    forum = generate_plain(1, threads=8)
    captures, lost = records(forum), min(forum.threads, key=lambda thread: len(thread.posts))
    captures[lost.url] = captures[lost.url][:-50]
    warc = saved(tmp_path / "my forum é.warc.gz", captures)
    done = ontoforum("import", warc, "--dir", tmp_path / "data", "-O", tmp_path / "out.jsonl")
    assert done.returncode == 1
    assert "1 damaged or unreadable part" in done.stderr
    assert lost.url in done.stderr
    assert "1 not archived" in done.stdout
    assert len(json_lines(tmp_path / "out.jsonl")) == forum.post_count - len(lost.posts)
    assert not list((tmp_path / "data" / "imports").iterdir())


@pytest.mark.parametrize(
    ("words", "advice"),
    [(["nowhere.warc"], "does not exist"), (["https://a.test/a.warc"], "is a URL"), ([".", "--since", "x"], "date")],
)
def test_bad_input_is_explained_before_anything_is_made(tmp_path, words, advice):
    result = command("import", tmp_path / "data", *words)
    assert (result.exit_code, advice in result.stderr) == (1, True), result.output
    assert not (tmp_path / "data").exists()


def test_a_full_disk_is_explained(tmp_path):
    warc = saved(tmp_path / "a.warc.gz", records(generate_plain(1, threads=8)))
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); import ontoforum.__main__"
    done = run("-c", limited, "import", warc, "--dir", tmp_path / "data")
    assert (done.returncode, "Traceback" in done.stderr, "free space" in done.stderr) == (1, False, True)
