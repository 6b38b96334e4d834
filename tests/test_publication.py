"""What a build leaves in, and beside, a DuckDB file."""

import shutil
import stat

import duckdb
import pytest

import sayan
from sayan.sql.quoting import literal
from tests.support.builds import RUN_DATE
from tests.support.rows import fill, professional, span, write_inputs


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Named like one of its schemas, and with its input files gone."""
    folder = tmp_path_factory.mktemp("published")
    tables = {
        "eligibility": [span()],
        "medical_claim": [professional("C1", "3/5", diagnosis_code_1="I10")],
        "pharmacy_claim": [fill("R1", "3/5")],
    }
    inputs = write_inputs(folder / "input", tables)
    sayan.build(inputs, target=folder / "core.duckdb", as_of=RUN_DATE)
    shutil.rmtree(inputs)
    return folder / "core.duckdb"


@pytest.fixture
def target(published, tmp_path):
    return shutil.copy(published, tmp_path / "sayan.duckdb")


@pytest.fixture
def next_delivery(tmp_path):
    return write_inputs(tmp_path / "input", {"medical_claim": [professional("C2", "4/5")]})


def contents(db):
    """Every row of every relation, by schema and name."""
    relations = db.sql(
        "select table_catalog, table_schema, table_name from information_schema.tables"
    ).fetchall()
    return {
        (schema, name): db.sql(f'from "{catalog}"."{schema}"."{name}" order by all').fetchall()
        for catalog, schema, name in relations
    }


def contents_of(path):
    with duckdb.connect(path, read_only=True) as db:
        return contents(db)


def test_every_relation_reads_from_a_plain_connection(target):
    found = contents_of(target)
    assert len(found["core", "medical_claim"]) == 1
    assert len(found["input_layer", "input_layer__medical_claim"]) == 1
    assert len(found["normalized_layer", "normalized__medical_claim_diagnoses"]) == 1


def test_every_relation_reads_when_attached_under_another_name(target):
    with duckdb.connect() as db:
        db.execute(f"attach {literal(target)} as last_month (read_only)")
        assert contents(db) == contents_of(target)


def test_every_relation_reads_from_a_file_named_like_a_schema(published, target):
    assert contents_of(published) == contents_of(target)


def test_the_file_is_its_owners_alone_and_nothing_else_is_left(published):
    assert stat.S_IMODE(published.stat().st_mode) == 0o600
    assert list(published.parent.iterdir()) == [published]


@pytest.mark.slow
def test_a_rebuild_replaces_sayans_relations_and_keeps_the_users(target, next_delivery):
    with duckdb.connect(target) as db:
        db.execute("create table core.notes as select 'mine' as note")
        db.execute("create table main.kept as select claim_id from core.medical_claim")
        db.execute("create view core.claim_ids as select claim_id from core.medical_claim")

    sayan.build(next_delivery, target=target, as_of=RUN_DATE, gate="off")

    found = contents_of(target)
    assert found["core", "notes"] == [("mine",)]
    assert found["main", "kept"] == [("C1",)]
    assert found["core", "claim_ids"] == [("C2",)]
    assert found["core", "pharmacy_claim"] == []
    assert set(target.parent.iterdir()) == {target, next_delivery}


def interrupt_at_the_end(step, done):
    if step == "publishing":
        raise KeyboardInterrupt


@pytest.mark.slow
def test_a_rebuild_that_stops_at_the_last_moment_changes_nothing(target, next_delivery):
    before = contents_of(target)
    with pytest.raises(KeyboardInterrupt):
        sayan.build(next_delivery, target=target, progress=interrupt_at_the_end)
    after = contents_of(target)
    assert len(after.pop(("data_quality", "run"))) == len(before.pop(("data_quality", "run"))) + 1
    assert after == before
    assert set(target.parent.iterdir()) == {target, next_delivery}
