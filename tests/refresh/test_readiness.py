"""Ready means usable, and the verdict agrees with the outputs' statuses."""

import random
from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import pytest

from sayan.contract import INPUT_TABLES
from sayan.contract.shortfall import Shortfall
from sayan.tools.accept import accept
from sayan.transform.quality import suites
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import CHECKS
from sayan.trust import gate, impact, outputs
from sayan.trust.evidence import Evidence
from sayan.trust.issues import Acceptance, Acceptances
from tests.refresh.deliveries import NO_TESTS
from tests.support.rows import fill, institutional, professional, span

YEAR = range(1, 13)


def plan(source, months=YEAR, members=12, medical=(), spans=(), **columns):
    """Each member has a visit in each of `months` of 2024, and is enrolled all year."""
    people = [{"person_id": f"P{n}", "member_id": f"M{n}"} for n in range(members)]
    paid = {"paid_amount": 10}
    usual = paid | {"diagnosis_code_type": "icd-10-cm", "diagnosis_code_1": "I10"}
    visits = [
        professional(f"{month}-{who['person_id']}", f"{month}/5", **who | usual | columns)
        for month in months
        for who in people
    ]
    tables = {
        "eligibility": [*(span(**who) for who in people), *spans],
        "medical_claim": [*visits, *medical],
        "pharmacy_claim": [fill("R1", "1/9", **paid)],
    }
    return {name: [row | {"data_source": source} for row in rows] for name, rows in tables.items()}


def facility(*bills):
    return [institutional(f"F{n}", "3/5", bill=b, paid_amount=5) for n, b in enumerate(bills)]


PAID_ON_FIRST_LINE = [
    institutional("F", "3/5", n=n, paid_amount=900 if n == 1 else None) for n in range(1, 30)
]
NO_BILLS, UNPAID = "medical_claim__bill_types_supplied", "medical_claim__paid_amounts_supplied"
GAP = "medical_claim__enrolled_months_have_claims"
CASES = {
    "whole": ({}, None),
    "no bill types": ({"medical": facility("131", " ", *[None] * 9)}, NO_BILLS),
    "some bill types": ({"medical": facility("131", None)}, None),
    "null amounts": ({"paid_amount": None}, UNPAID),
    "zero amounts": ({"paid_amount": 0}, UNPAID),
    "paid on the first line": ({"months": [], "medical": PAID_ON_FIRST_LINE, "members": 1}, None),
    "lost months": ({"months": [1, 2, 9, 10, 11, 12]}, GAP),
    "late start": ({"months": [10, 11, 12]}, GAP),
    "claims still to come": ({"months": range(1, 7)}, None),
    "a stray date": ({"months": range(1, 4), "medical": [professional("S", "12/5")]}, None),
    "a mistyped span": ({"spans": [span("2004-01-01", person_id="X")]}, None),
    "too small to tell": ({"months": [1, 2, 9, 10, 11, 12], "members": 1}, None),
}


def chart(source, *tables):
    person = {"person_id": "P1", "patient_id": "P1", "data_source": source}
    return {"patient": [person]} | {name: [person | {f"{name}_id": "1"}] for name in tables}


@pytest.fixture(scope="module")
def runs(new_project):
    """A build with data quality off, an acceptance, and then a strict build."""
    plans = [plan(name, **given) for name, (given, _) in CASES.items()]
    project = new_project().deliver(*plans, chart("ehr", "lab_result"), chart("clinic"))
    first = project.build(vars=NO_TESTS)
    terms = {"cause": "source", "note": "Capitated.", "max_failure_rate": None, "expires_on": None}
    accept(project.recalled(), UNPAID, "zero amounts", terms)
    project.deliver(*plans, chart("ehr"), chart("clinic"))
    return project, first, project.build(gate="strict")


def verdict(result, source):
    return next(each for each in result.verdicts if each.data_source == source)


@pytest.mark.parametrize("source", CASES)
def test_a_source_that_lacks_what_totals_need_is_not_ready(runs, source):
    project, first, _ = runs
    fault, own = CASES[source][1], f"run_id = 1 and data_source = '{source}'"
    assert verdict(first, source).ready == (fault is None)
    assert project.query(
        "select distinct test_name from data_quality.output_status"
        f" where {own} and status <> 'usable'"
    ) == ([(fault,)] if fault else [])


def test_the_reason_names_the_months(runs):
    assert "6 enrolled months (2024-03 to 2024-08)" in verdict(runs[1], "lost months").reasons[0]


def test_the_strict_gate_holds_what_is_not_ready_and_not_accepted(runs):
    project, first, second = runs
    assert first.held == []
    assert second.held == [each.data_source for each in second.verdicts if not each.ready]
    assert {"ehr", "lost months", "no bill types", "null amounts"} <= set(second.held)
    assert {"whole", "zero amounts"}.isdisjoint(second.held)
    assert project.query(
        "select status from data_quality.output_status"
        " where run_id = 2 and data_source = 'zero amounts' and output = 'core.cost'"
    ) == [("use with caution",)]


def test_a_clinical_source_is_faulted_only_for_a_table_that_it_once_supplied(runs):
    _, first, second = runs
    assert [verdict(first, name).ready for name in ("ehr", "clinic")] == [True, True]
    assert verdict(second, "clinic").ready
    assert verdict(second, "ehr").reasons == ["lab_result has no records."]


def random_evidence(chance, tests):
    def some(choices):
        return chance.sample(list(choices), chance.choice([0, 0, 1, 2]))

    tables = chance.sample(list(INPUT_TABLES), chance.randrange(4))
    matrix = [
        SimpleNamespace(
            table=t, row_count=chance.randrange(2), problems={c: c for c in some(CHECKS)}
        )
        for t in tables
    ]
    outcomes = [
        Outcome("a", name.partition("__")[0], name, chance.choice([1, 2]), 9, 3, 6, 0, 1, None)
        for name in some(tests)
    ]
    shortfalls = [
        Shortfall(
            data_source="a",
            table=table,
            check="unread",
            reason="Unread.",
            failed_count=1,
            tested_count=2,
            columns=tuple(some(INPUT_TABLES[table].types)),
        )
        for table in some(INPUT_TABLES)
    ]
    names = [each.test_name for each in (*outcomes, *shortfalls)]
    accepted = [
        Acceptance("a", name, "source", "Known.", Decimal(chance.choice(["0.1", "1"])), None, None)
        for name in (*names, *(f"{table}__table_populated" for table in tables))
        if chance.random() < 0.7
    ]
    return Evidence(
        source="a",
        matrix=matrix,
        outcomes=outcomes,
        changes=[],
        monitors=[],
        unbuildable=[],
        acceptances=Acceptances(accepted, date(2025, 1, 1)),
        shortfalls=shortfalls,
        supplied_before=some(INPUT_TABLES),
    )


def test_a_source_is_ready_exactly_when_none_of_its_outputs_is_unusable():
    flag_tables = list(suites.built_in(INPUT_TABLES, with_extended=True))
    tests = [table.test_name(test) for table in flag_tables for test in table.tests]
    chance, seen = random.Random(5), set()
    for _ in range(300):
        evidence = random_evidence(chance, tests)
        is_ready = not gate.judge(evidence, gate.Gate.DEFAULT, Decimal(1)).not_ready_because
        statuses = impact.trace(1, [evidence], flag_tables, outputs.built_in(), {}).by_output
        seen.add((is_ready, all(each.status != "not usable" for each in statuses)))
    assert seen == {(True, True), (False, False)}
