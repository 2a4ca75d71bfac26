"""Which skips CI lets pass."""

import pytest

from tests.commands import run

pytestmark = pytest.mark.slow

NEEDS_CORPUS = "def test_it(): assert corpus('pages/some').exists()"


@pytest.mark.parametrize(
    ("code", "folders", "said", "passes"),
    [
        pytest.param(NEEDS_CORPUS, [], "there are no corpora in", True, id="no corpora"),
        pytest.param(NEEDS_CORPUS, ["pages/some"], "1 passed", True, id="the corpus is there"),
        pytest.param(NEEDS_CORPUS, ["forumlab"], "would skip: the corpus pages/some", False, id="one is missing"),
        pytest.param("def test_it(): pytest.skip('no server')", [], "would skip: no server", False, id="no server"),
        pytest.param(
            "pytest.importorskip('absent', reason='no extra')", [], "would skip: no extra", False, id="module"
        ),
    ],
)
def test_only_the_lack_of_all_corpora_excuses_a_skip(tmp_path, code, folders, said, passes):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "test_it.py").write_text(f"import pytest\nfrom tests.corpora import corpus\n{code}\n")
    settings = {"ONTOFORUM_CORPORA": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = run("-m", "pytest", "-ra", "-p", "tests.skips", "--no-skips", cwd=tmp_path, env=settings)
    assert said in done.stdout
    assert (done.returncode == 0) is passes
