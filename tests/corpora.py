"""Other people's recordings, pages and ontologies, which lie beside the checkout and are never committed."""

import os
from pathlib import Path

import pytest

CORPORA = Path(os.environ.get("ONTOFORUM_CORPORA") or Path(__file__).parents[2] / "shared")
ARE_PRESENT = any((CORPORA / folder).exists() for folder in ("forumlab", "pages", "ontologies"))
NO_CORPORA = f"there are no corpora in {CORPORA}; set ONTOFORUM_CORPORA to their folder"


def corpus(name):
    """The path of a corpus file or folder. Without it, the calling test skips."""
    path = CORPORA / name
    if not path.exists():
        pytest.skip(f"the corpus {name} is not in {CORPORA}" if ARE_PRESENT else NO_CORPORA)
    return path
