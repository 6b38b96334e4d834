"""No data quality table outlives the input or the settings that it describes."""

import pytest

import sayan
from sayan.engines import open_engine
from sayan.sql.model import PUBLISHED_SCHEMAS
from sayan.store import history
from tests.quality.checks import KEYS_ON, outcome
from tests.quality.records import valid

pytestmark = pytest.mark.slow_on("duckdb")

CLAIMS = {table: [valid(table)] for table in ("eligibility", "medical_claim", "pharmacy_claim")}
UNTYPED = CLAIMS | {"medical_claim": [valid("medical_claim", 1, claim_type=None)]}
OWN = {"name": "mine", "table": "medical_claim", "fails_when": "paid_amount > 50"}


def relations(run, *schemas):
    with open_engine(run.target) as engine:
        return set(engine.own(schemas))


def contents(run, *schemas):
    with open_engine(run.target) as engine:
        return {
            name: sorted(engine.rows(f"select * from {name}"), key=repr)
            for name in engine.own(schemas)
        }


def test_a_check_leaves_core_and_all_behind_it_as_they_were(build, check):
    built = build(**CLAIMS)
    schemas = set(PUBLISHED_SCHEMAS) - {"input_layer", "data_quality", "sayan_store"}
    before = contents(built, *schemas)
    checked = check(built.target.address, **UNTYPED)
    assert outcome(checked, "medical_claim__claim_type_null", "failed_count") == 1
    assert checked.rows("input_layer.input_layer__medical_claim", "claim_id") == ["C1"]
    assert checked.rows("medical_claim", "claim_id") == ["C0"]
    assert contents(checked, *schemas) == before


def test_tables_stay_through_a_failed_run_and_go_with_their_setting(build, check):
    first = check(**CLAIMS, vars=KEYS_ON, settings={"tests": [OWN]})
    target, before = first.target.address, contents(first, "data_quality", "input_layer")

    # The fault shows only once the structural tables have been rebuilt.
    faulty = {**OWN, "fails_when": "cast(payer as integer) > 0"}
    with pytest.raises(sayan.ModelError):
        check(target, **UNTYPED, settings={"tests": [faulty]})
    after = contents(first, "data_quality", "input_layer")
    assert {name for name in before | after if before.get(name) != after.get(name)} == {
        "data_quality.run"
    }

    everything = relations(first, "data_quality")
    fewer = check(target, **CLAIMS, vars={"extended_checks_enabled": False})
    assert everything - relations(fewer, "data_quality") == {
        *(name for name in everything if name.startswith("data_quality.extended_")),
        "data_quality.logical_failure_keys",
        "data_quality.project_medical_claim_flags",
    }
    assert "data_quality.extended_metric_results" in everything

    structural = check(target, **UNTYPED, select="tag:dq_structural")
    left = relations(structural, "data_quality") - set(history.TABLES)
    assert [name.startswith("data_quality.structural") for name in left] == [True] * 5

    off = build(target, **CLAIMS, vars={"data_quality_enabled": False})
    assert relations(off, "data_quality") - set(history.TABLES) == {
        "data_quality.reconciliation",
        "data_quality.claims_through",
    }
    assert [name for name in relations(off, "sayan_store") if "flags" in name] == []
    assert off.query(
        "select distinct run_id from data_quality.logical_test_history order by 1"
    ) == [
        (1,),
        (3,),
    ]
