"""Where inputs type one column differently, no value changes."""

from datetime import date, datetime
from decimal import Decimal

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayan.errors import InputError
from sayan.inputs.frames import write_frames
from sayan.sql.widening import Side, common_type, widened
from tests.inputs.reading import CLAIM, rows_of


@pytest.fixture
def merged(write, tmp_path):
    """The values of one Parquet file for each expression, which no order of the files changes."""

    def merged(*values):
        files = [write(f"select {v} as x", f"{n}.parquet") for n, v in enumerate(values)]
        rows = rows_of(files, CLAIM, tmp_path)
        assert rows_of(files[::-1], CLAIM, tmp_path) == rows[::-1]
        return [value for (value,) in rows]

    return merged


@pytest.mark.parametrize(
    "typed",
    [
        {"10.49": "decimal(38,2)", "20": "decimal(38,0)"},
        {"10.49": "decimal(9,2)", "20": "decimal(9,0)", "0.125": "decimal(9,3)"},
        {"0.4321": "decimal(38,36)", "7": "bigint"},
        {"1234567.89": "decimal(18,2)", "1234.56": "float"},
        {"1234567890123456.78": "decimal(18,2)", "0.1": "double"},
        {"0.123456789012345678": "decimal(18,18)", "2.5": "double"},
        {"10.49": "decimal(18,2)", "0.30000000000000004": "double", "1e300": "double"},
        {"9007199254740993": "bigint", "0.5": "double"},
        {"16777217": "integer", "0.1": "float"},
        {"1234.56": "float", "0.1": "double"},
        {"18446744073709551615": "ubigint", "-1": "tinyint"},
        {"255": "utinyint", "-1": "tinyint"},
    ],
    ids=lambda typed: " ".join(typed.values()),
)
def test_numbers_keep_every_digit(merged, typed):
    found = merged(*(f"'{value}'::{kind}" for value, kind in typed.items()))
    assert [Decimal(str(value)) for value in found] == list(map(Decimal, typed))


def test_text_beside_parquet_keeps_its_cents(write, tmp_path):
    text = write("paid\n1234567.89\n", "a.csv")
    for other in ("20::decimal(38,0)", "20::float"):
        files = [text, write(f"select {other} as paid", "b.parquet")]
        found = [Decimal(str(paid)) for (paid,) in rows_of(files, CLAIM, tmp_path)]
        assert found == [Decimal("1234567.89"), 20]


@pytest.mark.parametrize("kind", ["timestamp", "timestamp_ms", "timestamp_ns"])
def test_dates_widen_to_timestamps(merged, kind):
    assert merged("date '9999-12-31'", f"'2024-03-07 18:30:00.25'::{kind}") == [
        datetime(9999, 12, 31),
        datetime(2024, 3, 7, 18, 30, 0, 250_000),
    ]


def test_an_empty_column_of_any_type_gives_way(merged):
    assert merged("null::double", "date '2024-03-07'") == [None, date(2024, 3, 7)]


@pytest.mark.parametrize(
    "values",
    [
        (f"'{'7' * 37}'::decimal(38,0)", "10.49::decimal(38,2)"),
        ("7777777777777777777::bigint", "1e-30::double"),
        ("7777777777777777777::bigint", "'nan'::double"),
        ("date '9999-12-31'", "'2024-03-07 18:30:00.123456789'::timestamp_ns"),
        ("timestamp '2024-03-07'", "timestamptz '2024-03-07 00:00:00+00'"),
        ("{a: 1.5}", "{a: 1}"),
    ],
)
def test_values_that_no_one_type_holds_are_refused(merged, values):
    with pytest.raises(
        InputError, match=r"x is .*0\.parquet but .*1\.parquet, and no one"
    ) as error:
        merged(*values)
    assert "7777777" not in str(error.value)


@pytest.mark.parametrize(
    "values",
    [
        [1.5, Decimal("1234567890123456.78")],
        [0.5, 2**62 + 1],
        [Decimal("1" * 30), Decimal("0." + "1" * 20)],
    ],
)
def test_a_frame_whose_objects_would_be_rounded_is_refused(tmp_path, values):
    frame = pd.DataFrame({"paid_amount": pd.Series(values, dtype=object)})
    with pytest.raises(InputError, match="row 2, column paid_amount: would be rounded"):
        write_frames({"medical_claim": frame}, tmp_path)


@pytest.mark.parametrize("values", [[Decimal("10.49"), 2.5, None, 7], [1, 2**70 + 1]])
def test_a_frames_objects_keep_their_digits(tmp_path, values):
    frame = pd.DataFrame({"paid_amount": values})
    write_frames({"medical_claim": frame}, tmp_path)
    written = duckdb.read_parquet(str(tmp_path / "medical_claim.parquet")).fetchall()
    assert [v and Decimal(str(v)) for (v,) in written] == values


@st.composite
def decimals(draw):
    width = draw(st.integers(1, 38))
    scale = draw(st.integers(0, width))
    limit = 10 ** draw(st.integers(1, width)) - 1
    return f"{draw(st.integers(-limit, limit))}e-{scale}", f"DECIMAL({width},{scale})"


NUMBERS = st.one_of(
    decimals(),
    st.tuples(st.integers(-(2**63), 2**63 - 1).map(str), st.just("BIGINT")),
    st.tuples(st.floats(allow_nan=False).map(repr), st.just("DOUBLE")),
    st.tuples(st.decimals(-9999, 9999, places=2).map(str), st.sampled_from(["FLOAT", "DOUBLE"])),
)
DB = duckdb.connect()


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(NUMBERS, min_size=2, max_size=3))
def test_a_common_type_never_changes_a_number(numbers):
    def has_row(condition):
        return DB.execute(f"select {condition}").fetchone()[0]

    sides = [Side(f"('{Decimal(text):f}'::{kind})", kind, has_row) for text, kind in numbers]
    common = common_type(sides)
    assert common == common_type(sides[::-1])
    for side, (text, _) in zip(sides, numbers if common else [], strict=False):
        (found,) = DB.execute(f"select {widened(side.value, side.type, common)}::text").fetchone()
        assert Decimal(found) == Decimal(text)
