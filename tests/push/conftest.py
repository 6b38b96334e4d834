import os
import shutil
import tempfile

import duckdb
import pytest

import sayan
from sayan.engines.base import comment_for
from tests.push.places import FakeSnowflake, LocalDelta, Postgres, S3Delta, in_order
from tests.support.builds import build_rows
from tests.support.rows import professional, span
from tests.support.s3_server import S3Server

FAKESNOW_PORT = os.getenv("SAYAN_TEST_FAKESNOW_PORT")


class Source:
    """A built target, which a test changes as a later build would."""

    def __init__(self, file):
        self.file = file

    def execute(self, sql):
        with duckdb.connect(self.file) as db:
            db.execute(sql)

    def put(self, name, query):
        self.execute(f"""
            create schema if not exists {name.partition(".")[0]};
            create or replace table {name} as {query};
            comment on table {name} is '{comment_for("a test row")}'""")

    def rows(self, name):
        with duckdb.connect(self.file, read_only=True) as db:
            return in_order(db.sql(f"from {name}").to_arrow_table().to_pylist())

    def push(self, place, *only, **options):
        return sayan.push(place.address, target=self.file, only=only, **options)


@pytest.fixture(scope="package")
def built_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pushed")
    build_rows(
        folder,
        str(folder / "built.duckdb"),
        eligibility=[span("1/1", "3/31")],
        medical_claim=[
            professional("C1", "1/5", paid_amount="100.25"),
            professional("C2", "2/5", paid_amount="-0.01"),
        ],
    )
    return folder / "built.duckdb"


@pytest.fixture
def source(built_once, tmp_path):
    return Source(shutil.copy(built_once, tmp_path / "sayan.duckdb"))


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The temporary folder, for this process and those that it starts."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture(scope="package")
def s3_server():
    server = S3Server()
    yield server
    server.close()


@pytest.fixture
def s3(s3_server, monkeypatch):
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return S3Delta(s3_server)


@pytest.fixture
def delta(tmp_path):
    return LocalDelta(tmp_path / "lake")


@pytest.fixture
def postgres(engine):
    return Postgres(engine)


@pytest.fixture
def snowflake():
    return FakeSnowflake(int(FAKESNOW_PORT))


PLACES = [
    "delta",
    pytest.param("postgres", marks=pytest.mark.only_on("postgres")),
    *(["snowflake"] if FAKESNOW_PORT else []),
]


@pytest.fixture(params=PLACES)
def place(request):
    return request.getfixturevalue(request.param)
