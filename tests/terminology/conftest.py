import pytest

from tests.terminology.downloading import serving


@pytest.fixture
def waits(monkeypatch):
    """The seconds that a download would have waited between its attempts."""
    seconds = []
    monkeypatch.setattr("sayan.terminology.transfer.sleep", seconds.append)
    return seconds


@pytest.fixture
def own_cache(tmp_path, monkeypatch, waits):
    monkeypatch.setenv("SAYAN_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with serving() as server:
        yield server
