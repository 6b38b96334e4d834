"""What is particular to Delta tables, and what needs only one destination to show it."""

import json
from decimal import Decimal

import pyarrow
import pytest

import sayan
from sayan.pushing import memory
from tests.push.places import LocalDelta

PATIENT = "core.patient"


def test_by_default_core_the_marts_and_data_quality_are_pushed(source, delta):
    source.put("marts.own", "select 1 as n")

    pushed = source.push(delta)

    assert {name.partition(".")[0] for name in pushed.sent} == {"core", "data_quality", "marts"}
    assert delta.names() == pushed.sent.keys()
    for name in pushed.sent:
        assert delta.rows(name) == source.rows(name)


def test_types_arrive_as_they_are_and_those_that_some_lack_as_text(source, delta):
    source.put(
        "marts.t",
        """select 1.5::decimal(28, 6) as amount, timestamp '2024-01-01' as "At", 1::tinyint as n,
            [1, 2] as list, {'a': 'b'} as struct, time '01:02:03' as clock""",
    )

    source.push(delta, "marts")

    types = {field.name: field.type.type for field in delta.table("marts.t").schema().fields}
    assert types == {
        "amount": "decimal(28,6)",
        "At": "timestamp_ntz",
        "n": "short",
        "list": "string",
        "struct": "string",
        "clock": "string",
    }
    [row] = delta.rows("marts.t")
    assert (row["amount"], row["list"], row["struct"]) == (Decimal("1.5"), "[1,2]", '{"a":"b"}')


def test_a_new_timestamp_column_is_declared_to_readers(source, delta):
    source.put("marts.t", "select 1 as n")
    source.push(delta, "marts")
    source.put("marts.t", "select timestamp '2024-01-01' as moment")

    source.push(delta, "marts")

    assert "timestampNtz" in delta.table("marts.t").protocol().reader_features


def test_replaced_rows_stay_for_running_queries_until_the_next_push(source, delta):
    source.push(delta, PATIENT)
    reader = delta.table(PATIENT)
    source.execute(f"delete from {PATIENT}")

    source.push(delta, PATIENT)
    assert pyarrow.table(reader.scan()).num_rows == 1

    source.push(delta, PATIENT)
    assert len([path for path in delta.files() if path.endswith(".parquet")]) == 1


def test_a_folder_of_other_files_is_refused(source, delta, tmp_path):
    (tmp_path / "lake/core/patient").mkdir(parents=True)
    (tmp_path / "lake/core/patient/mine.parquet").write_text("mine")

    with pytest.raises(sayan.TargetError, match="did not make"):
        source.push(delta, PATIENT)

    assert delta.files() == {"core/patient/mine.parquet"}


@pytest.mark.parametrize("folder", ["a%20b", "a[1]", "a#1"])
def test_a_folder_whose_name_would_be_misread_is_refused(source, tmp_path, folder):
    with pytest.raises(sayan.ConfigError, match="Choose another folder"):
        source.push(LocalDelta(tmp_path / folder), PATIENT)

    assert not (tmp_path / folder).exists()


def test_a_folder_may_have_an_awkward_name(source, tmp_path):
    folder = "Zoë's 50% (1)"
    place = LocalDelta(tmp_path / folder)
    source.push(place, PATIENT)
    source.execute(f"update {PATIENT} set first_name = 'Ann'")
    source.push(place, PATIENT)

    assert source.push(place, PATIENT).unchanged == [PATIENT]
    (tmp_path / folder).rename(tmp_path / "plain")
    assert LocalDelta(tmp_path / "plain").rows(PATIENT) == source.rows(PATIENT)


def test_a_later_format_is_refused(source, delta, tmp_path):
    source.push(delta, PATIENT)
    marker = tmp_path / "lake/sayan_push/marker.json"
    assert json.loads(marker.read_text())["format_version"] == 1
    marker.write_text('{"format_version": 2}')

    with pytest.raises(sayan.TargetError, match="A later version of Sayan"):
        source.push(delta, PATIENT)


def test_full_refresh_sends_unchanged_tables(source, delta):
    source.push(delta, PATIENT)

    assert source.push(delta, PATIENT, full_refresh=True).sent == {PATIENT: 1}


def test_a_target_without_core_does_not_empty_the_destination(source, delta):
    source.push(delta, PATIENT)
    source.execute("drop schema core cascade")

    with pytest.raises(sayan.TargetError, match="Run `sayan build` first"):
        source.push(delta)

    assert delta.names() == {PATIENT}


def test_only_a_memory_limit_that_the_user_gave_stops_a_push(source, delta, monkeypatch):
    with pytest.raises(sayan.TargetError, match="Raise --memory-limit"):
        source.push(delta, "core.cost", memory_limit="5MB")

    monkeypatch.setattr(memory, "_LEAST_MEGABYTES", 5)
    monkeypatch.setattr(memory, "_MEGABYTES_PER_CORE", 0)
    assert source.push(delta, "core.cost").sent == {"core.cost": 3}
