"""`--take-over` replaces what stands under Sayan's names, and nothing else."""

import pytest

from sayan.engines import Target, open_engine
from sayan.errors import SayanError, TargetError
from tests.support.rows import professional, span

ROWS = {"eligibility": [span()], "medical_claim": [professional("C1", "3/5")]}
WRAPPER = "input_layer.input_layer__medical_claim"
REPLACED = ["core.medical_claim", "core.patient", WRAPPER]
UNTOUCHED = ["core.appointment", "core.member_months", "input_layer.appointment", "ccsr.summary"]


@pytest.fixture
def tuvas(engine):
    """Sayan makes the wrapper a view, and core.patient a table."""
    target = engine.new_target()
    made = [f"create schema {schema}" for schema in ("core", "input_layer", "ccsr")]
    for name in (*REPLACED, *UNTOUCHED):
        made.append(f"create {'view' if name == 'core.patient' else 'table'} {name} as select 7 a")
    engine.execute(target, ";".join(made))
    return target


def foreign(target):
    with open_engine(Target(target)) as engine:
        names = [".".join(name) for name, found in engine.relations().items() if not found.ours]
        return {name: engine.rows(f"select * from {name}") for name in names}


@pytest.mark.slow_on("duckdb")
def test_only_sayans_names_are_replaced_and_later_builds_need_no_option(build, tuvas):
    with pytest.raises(TargetError, match="--take-over"):
        build(tuvas, **ROWS)
    built = build(tuvas, take_over=True, vars={"clinical_enabled": False}, **ROWS)
    assert built.result.taken_over == REPLACED
    assert built.rows("medical_claim", "claim_id") == built.rows(WRAPPER, "claim_id") == ["C1"]
    assert built.rows("patient", "person_id") == ["P1"]
    assert build(tuvas, vars={"clinical_enabled": False}, **ROWS).result.taken_over == []
    assert foreign(tuvas) == {name: [(7,)] for name in UNTOUCHED}


@pytest.mark.slow_on("duckdb")
def test_a_failed_run_takes_nothing_over(build, tuvas):
    def fail(step, _):
        if step == "publishing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(tuvas, take_over=True, vars={"clinical_enabled": False}, progress=fail, **ROWS)
    assert foreign(tuvas) == {name: [(7,)] for name in (*REPLACED, *UNTOUCHED)}


@pytest.mark.slow_on("duckdb")
def test_nothing_is_taken_over_while_a_source_is_held(build, tuvas):
    twice = [professional("C2", "3/5", data_source="s2")] * 2
    rows = ROWS | {"medical_claim": ROWS["medical_claim"] + twice}
    with pytest.raises(SayanError, match=r"Nothing was taken over.*'s2'"):
        build(tuvas, take_over=True, gate="default", vars={"clinical_enabled": False}, **rows)
    assert foreign(tuvas) == {name: [(7,)] for name in (*REPLACED, *UNTOUCHED)}


def test_a_users_input_table_is_never_taken_over(tuvas):
    with open_engine(Target(tuvas), write=True) as engine:
        engine.allow_take_over()
        with pytest.raises(TargetError, match=r"input_layer\.appointment") as refusal:
            engine.drop("input_layer.appointment")
    assert "--take-over" not in str(refusal.value)


@pytest.mark.only_on("postgres")
def test_a_view_on_a_column_that_would_go_stops_the_take_over(build, engine, tuvas):
    engine.execute(tuvas, "create view ccsr.mine as select a from core.medical_claim")
    with pytest.raises(TargetError, match=r"view ccsr\.mine depends"):
        build(tuvas, take_over=True, vars={"clinical_enabled": False}, **ROWS)
    assert foreign(tuvas) == {name: [(7,)] for name in (*REPLACED, *UNTOUCHED, "ccsr.mine")}
