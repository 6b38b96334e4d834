"""Tuva's data quality tutorial: break a mapping, see it, fix it, see it pass.

Its queries are read from the tutorial and run unchanged.
"""

import re

import pytest

import sayan
from sayan.engines import Target
from tests.quality.checks import KEYS_ON, TODAY
from tests.support.builds import Built
from tests.support.reference_data import SHARED, needs_reference_data

pytestmark = pytest.mark.slow

SOURCE = "example_claims"
TEST = "medical_claim__bill_type_code_null_for_institutional_claim"
RAW = """claim,line,kind,bill
K1,1,institutional,131
K1,2,institutional,131
K2,1,professional,
"""
MEMBER = f"""'P1' as person_id, 'M1' as member_id, 'Acme' as payer, 'gold' as plan,
    '{SOURCE}' as data_source"""
DAY = "date '2024-03-05'"
FILES = {
    "sayan.yml": "fill_missing: true\nsources:\n  claims: claims.csv\n",
    "claims.csv": RAW,
    "models/eligibility.sql": f"select {MEMBER}, {DAY} as enrollment_start_date",
    "models/pharmacy_claim.sql": f"""select {MEMBER}, 'F1' as claim_id, 1 as claim_line_number,
        {DAY} as dispensing_date, {DAY} as paid_date, 7.5 as paid_amount""",
}


def medical_claim(line_number, more=""):
    return f"""select {MEMBER}, claim as claim_id, {line_number} as claim_line_number,
        kind as claim_type, {DAY} as claim_start_date, {DAY} as claim_end_date,
        {DAY} as claim_line_start_date, {DAY} as claim_line_end_date,
        10.5 as paid_amount {more}
        from raw.claims"""


def tutorial_queries():
    """In order. The one select without a semicolon is part of a dbt model, not a query."""
    text = (SHARED / "spec" / "guides" / "data-quality-tutorial.txt").read_text(encoding="utf-8")
    queries = re.findall(r"^(?:select|with)\b[^;{]*;$", text, flags=re.MULTILINE)
    names = (
        *("sources", "matrix", "missing", "mistyped", "key_counts", "null_keys", "duplicates"),
        *("results", "catalog", "records", "failure_keys"),
    )
    return dict(zip(names, queries, strict=True))


@needs_reference_data
def test_the_tutorial_from_a_broken_mapping_to_a_ready_source(engine, tmp_path):
    queries, target, asked = tutorial_queries(), engine.new_target(), set()
    (tmp_path / "models").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def run(model, command=sayan.check, **options):
        (tmp_path / "models" / "medical_claim.sql").write_text(model)
        return command(tmp_path, target=target, as_of=TODAY, **options)

    def ask(name):
        asked.add(name)
        return Built(Target(target), None).query(queries[name])

    def failing():
        return {row[2]: row[7:] for row in ask("results")}

    broken = medical_claim("case when kind = 'institutional' then '1' end")
    assert not run(broken, select="tag:dq_structural").ready
    assert [row[2] for row in ask("sources")] == [1, 3, 1]
    assert ask("matrix")[1] == (SOURCE, "medical_claim", "pass", "fail", "pass", "fail", 3)
    assert ask("missing") == []
    assert [row[:3] for row in ask("mistyped")] == [
        ("medical_claim", "claim_line_number", "integer")
    ]
    assert [row[2:] for row in ask("key_counts")] == [
        ("duplicate_value", "claim_id, claim_line_number, data_source", 2),
        ("null_value", "claim_line_number", 1),
    ]
    assert ["K2" in row for row in ask("null_keys")] == [True]
    assert ["K1" in row for row in ask("duplicates")] == [True, True]

    number = "cast(line as integer)"
    run(medical_claim(number), select="tag:dq_logical", vars=KEYS_ON)
    assert [row[2:6] for row in ask("matrix")] == [("pass",) * 4] * 3
    assert ask("mistyped") == ask("key_counts") == ask("null_keys") == ask("duplicates") == []
    assert failing()[TEST] == (3, 2, 2, 0, 1, 1)
    ((*_, flag_table, flag),) = ask("catalog")
    assert (flag_table, flag) == ("medical_claim_line_flags", TEST.partition("__")[2])
    assert ["K1" in row for row in ask("records")] == [True, True]
    assert sorted(sayan.decode_key_values(row[-1]) for row in ask("failure_keys")) == [
        ["K1", "1", SOURCE],
        ["K1", "2", SOURCE],
    ]

    built = run(medical_claim(number, ", bill as bill_type_code"), sayan.build, vars=KEYS_ON)
    assert TEST not in failing()
    assert ask("records") == ask("failure_keys") == []
    assert [verdict.ready for verdict in built.quality.verdicts] == [True]
    assert built.tables["core.medical_claim"] == 3
    assert asked == set(queries)
