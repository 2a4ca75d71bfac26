"""Other people's recordings, pages and ontologies, which lie beside the checkout and are never committed."""

import os
from pathlib import Path

import pytest

CORPORA = Path(os.environ.get("ONTOFORUM_CORPORA") or Path(__file__).parents[2] / "shared")


def corpus(name):
    """The path of a corpus file or folder. Without it, the calling test skips."""
    path = CORPORA / name
    if not path.exists():
        pytest.skip(f"the corpus {name} is not in {CORPORA}; set ONTOFORUM_CORPORA to its folder")
    return path
