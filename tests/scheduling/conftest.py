import pytest

pytest.importorskip("scrapyd_client", reason="scrapyd-client is not installed")

from tests.scheduling.service import LOGIN, build_egg


@pytest.fixture(scope="session")
def egg(tmp_path_factory):
    return build_egg(tmp_path_factory.mktemp("egg"))


@pytest.fixture(autouse=True)
def _login(monkeypatch):
    monkeypatch.delenv("ONTOFORUM_DATABASE_URL", raising=False)
    for name, value in LOGIN.items():
        monkeypatch.setenv(name, value)
