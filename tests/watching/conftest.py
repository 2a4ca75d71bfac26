import pytest

from ontoforum.store.database import Store
from ontoforum.store.schema import forums
from tests.watching.receiver import receiving


@pytest.fixture
def store(tmp_path, either_database):
    with Store(tmp_path, create=True) as store:
        with store.writing() as connection:
            forum = {"id": "f", "entry": "https://forum.example/", "language": "en", "profile": {}, "options": {}}
            connection.execute(forums.insert(), forum)
        yield store


@pytest.fixture
def hook():
    with receiving() as receiver:
        yield receiver
