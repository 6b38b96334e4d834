import pytest

from tests.dbt.connector import FILES, write_files


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for option in ("PROFILES_DIR", "PROFILE", "TARGET"):
        monkeypatch.delenv(f"DBT_{option}", raising=False)
        monkeypatch.delenv(f"DBT_ENGINE_{option}", raising=False)
    # An ordinary user of Windows may not make links.
    monkeypatch.delattr("os.symlink")
    return write_files(tmp_path / "acme project", FILES)
