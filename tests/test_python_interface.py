import json
import sys
from dataclasses import asdict, replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sayan
from sayan.engines import Target
from sayan.inputs.frames import write_frames
from tests.support.rows import fill, professional, span

SOURCE = "<b>plan</b>"
NAN = float("nan")


def claims_frames():
    def own(row):
        return [{**row, "data_source": SOURCE}]

    eligibility = pd.DataFrame(own(span(birth_date=pd.Timestamp("1980-02-03"))))
    return {
        "eligibility": eligibility.astype({"payer": "category", "member_id": object}),
        "medical_claim": pl.DataFrame(own(professional("C1", "3/5", paid_amount=10.25))),
        "pharmacy_claim": pa.Table.from_pylist(
            own(fill("R1", "3/6", days_supply=30.0, paid_amount=4))
        ),
    }


@pytest.fixture(scope="module")
def result(engine):
    return sayan.build(
        claims_frames(),
        target=engine.new_target(),
        as_of="2025-01-15",
        fill_missing=True,
        vars={"tuva_schema_prefix": "p"},
    )


def test_tables_go_in_and_come_out(result, engine):
    assert result.held == []
    lines = result.table("core.medical_claim")
    columns = ["claim_id", "claim_start_date", "paid_amount"]
    exact = ("C1", date(2024, 3, 5), Decimal("10.25"))
    assert lines.to_polars().select(columns).rows() == [exact]
    assert lines.to_arrow().select(columns).to_pylist() == [dict(zip(columns, exact, strict=True))]
    assert lines.to_pandas()[columns].values.tolist() == [["C1", datetime(2024, 3, 5), 10.25]]
    assert result.table("patient").to_polars()["birth_date"].to_list() == [date(1980, 2, 3)]
    assert result.table("p_core.pharmacy_claim").to_polars()["days_supply"].to_list() == [30]


def test_an_unknown_table_and_an_absent_library(result, monkeypatch):
    with pytest.raises(sayan.ConfigError, match=r"Did you mean p_core\.patient\?"):
        result.table("core.patients")
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(sayan.ConfigError, match="pip install polars"):
        result.table("core.patient").to_polars()


def test_display_is_short_and_escaped(result):
    assert repr(result).startswith("<BuildResult: run 1 in ")
    assert len(repr(result)) < len(result.target) + 80
    page = result._repr_html_()
    assert "&lt;b&gt;plan&lt;/b&gt;" in page
    assert SOURCE not in page
    assert "p_core.medical_claim" in page


def test_a_password_is_never_shown(result):
    remote = replace(result, stored_in=Target("postgresql://me:secret@127.0.0.1/db"))
    shown = repr(remote) + remote._repr_html_() + json.dumps(asdict(remote), default=str)
    assert "secret" not in shown


def test_a_mapping_leaves_the_current_folder_unread(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("sayan.yml", "models/broken.sql", "medical_claim.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("[not usable")
    checked = sayan.check(claims_frames(), fill_missing=True, select="tag:dq_structural")
    assert checked.ready
    assert (tmp_path / "sayan.duckdb").exists()
    assert "1 of 1 sources ready" in checked._repr_html_()
    monkeypatch.chdir(tmp_path / "models")
    assert checked.table("input_layer.medical_claim").to_pandas()["claim_id"].tolist() == ["C1"]


def written(frame, folder):
    write_frames({"medical_claim": frame}, folder)
    rows = duckdb.connect().read_parquet(str(folder / "medical_claim.parquet"))
    return [str(kind) for kind in rows.types], [row[0] for row in rows.fetchall()]


DAY = date(2024, 3, 5)
COLUMNS = [
    ("claim_line_number", [1, NAN], "INTEGER", [1, None]),
    ("claim_line_number", pd.array([1, None], "Int64"), "BIGINT", [1, None]),
    ("claim_line_number", pd.Categorical([1, None]), "INTEGER", [1, None]),
    ("claim_line_number", [1.5], "DOUBLE", [1.5]),
    ("claim_line_number", [float("inf")], "DOUBLE", [float("inf")]),
    ("paid_date", pd.to_datetime([DAY, None]).as_unit("ns"), "DATE", [DAY, None]),
    ("paid_date", pd.to_datetime([DAY, None]).as_unit("s"), "DATE", [DAY, None]),
    ("paid_date", [NAN, DAY, pd.NaT], "DATE", [None, DAY, None]),
    ("paid_date", [datetime(2024, 3, 5, 9)], "TIMESTAMP", [datetime(2024, 3, 5, 9)]),
    ("paid_date", ["2024-03-05"], "VARCHAR", ["2024-03-05"]),
    ("paid_date", [NAN], "DATE", [None]),
    ("claim_id", [None], "VARCHAR", [None]),
    ("claim_id", pd.Series(["01", NAN, pd.NA], dtype=object), "VARCHAR", ["01", None, None]),
    ("claim_id", pd.Categorical(["01", None]), "VARCHAR", ["01", None]),
    ("claim_id", pd.array(["01", None], "string"), "VARCHAR", ["01", None]),
    ("claim_id", [1, NAN], "DOUBLE", [1, None]),
    ("paid_amount", [Decimal("1.25"), NAN], "DECIMAL(3,2)", [Decimal("1.25"), None]),
    ("x_own", [None], "VARCHAR", [None]),
    ("x_own", [1, NAN], "DOUBLE", [1, None]),
]


@pytest.mark.parametrize(("name", "values", "kind", "stored"), COLUMNS)
def test_pandas_columns(tmp_path, name, values, kind, stored):
    assert written(pd.DataFrame({name: values}), tmp_path) == ([kind], stored)


@pytest.mark.parametrize("table", [pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch])
def test_nan_is_null_and_an_empty_column_takes_its_type(tmp_path, table):
    frame = table({"paid_amount": [1.5, NAN], "paid_date": [None, None]})
    assert written(frame, tmp_path) == (["DOUBLE", "DATE"], [1.5, None])


def test_a_named_index_is_a_column(tmp_path):
    frame = pd.DataFrame({"claim_id": ["A", "A"], "paid_amount": [1, 2]}).set_index("claim_id")
    assert written(frame, tmp_path) == (["VARCHAR", "BIGINT"], ["A", "A"])


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (pd.DataFrame(), {}, "first argument must be .* not DataFrame"),
        ({}, {}, "mapping is empty"),
        ({"medical_claims": pd.DataFrame()}, {}, r"Did you mean medical_claim\?"),
        ({"medical_claim": [{"claim_id": "1"}]}, {}, "medical_claim is given as list"),
        ({"medical_claim": pd.DataFrame()}, {}, "has no columns"),
        ({"medical_claim": pd.DataFrame(columns=["a", "A"])}, {}, "count as the same name"),
        ({"medical_claim": pd.DataFrame({"a": [1j]})}, {}, "one plain type"),
        ({"medical_claim": pl.DataFrame({"a": [object()]})}, {}, "one plain type"),
        (".", {"target": 5}, "target must be"),
        (".", {"memory_limit": 4}, "memory_limit must be"),
        (".", {"fill_missing": "no"}, "fill_missing must be"),
        (".", {"vars": ["a"]}, "vars must be"),
        (".", {"progress": True}, "progress must be"),
        (".", {"select": 1}, "select must be"),
    ],
)
def test_wrong_arguments(tmp_path, monkeypatch, given, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sayan.SayanError, match=message):
        sayan.check(given, **options)
    assert not list(tmp_path.iterdir())
