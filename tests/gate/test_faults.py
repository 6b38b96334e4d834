"""Each fault is a payer of twenty members, in its 33rd month. All share two builds."""

from functools import cache

import pytest

from tests.gate.plans import CLAIMS, Plan, deliver, first_day, month_of
from tests.refresh.deliveries import NO_TESTS

pytestmark = [pytest.mark.only_on("duckdb", "postgres", "spark"), pytest.mark.slow_on("duckdb")]
NEW = 32
MEDICAL, PHARMACY = CLAIMS


def served(row):
    return month_of(row.get("claim_start_date") or row["dispensing_date"])


def is_new(row):
    return month_of(row["paid_date"]) == NEW


def changing(change, where=is_new):
    return lambda rows: [row | change(row) if where(row) else row for row in rows]


def emptying(*columns):
    return changing(lambda _: dict.fromkeys(columns))


def times(factor, where=is_new):
    return changing(lambda row: {"paid_amount": round(row["paid_amount"] * factor, 2)}, where)


def keeping(where):
    return lambda rows: list(filter(where, rows))


def without_zeros(row):
    return {"member_id": row["member_id"].lstrip("0")}


def renumbered(row):
    return {"claim_id": f"N{row['claim_id']}"}


def sent_again(rows):
    return rows + [row | renumbered(row) for row in rows if served(row) == 20]


def from_february(rows):
    return [
        row | {"enrollment_start_date": max(row["enrollment_start_date"], first_day(1))}
        for row in rows
    ]


OF_CLAIMS = {
    "empty paid": (emptying("paid_amount"), "claims_emptied", "paid_amount is empty"),
    "zero paid": (
        changing(lambda _: {"paid_amount": 0, "deductible_amount": None}),
        "claims_emptied",
        "$0 was paid",
    ),
    "empty allowed": (emptying("allowed_amount"), "claims_emptied", "allowed_amount is empty"),
    "empty date": (emptying("paid_date"), "claims_emptied", "paid_date is empty"),
    "empty id": (emptying("member_id"), "claims_emptied", "member_id is empty"),
    "cents": (times(100), "amounts_rescaled", "in cents"),
    "hundreds": (times(0.01), "amounts_rescaled", "divided by 100"),
    "lost zeros": (changing(without_zeros), "cost_unreached", "leading zeros"),
    "window": (keeping(lambda row: served(row) > 0), "history_erased", "served in 2023-01"),
    "half a year": (
        keeping(lambda row: not 12 <= served(row) < 18),
        "history_erased",
        "6 months from 2024-01 to 2024-06",
    ),
    "new month only": (keeping(is_new), "history_erased", "only the new month"),
    "restated": (times(2, lambda row: served(row) == 9), "history_rewritten", "2023-10"),
    "renumbered": (changing(renumbered, lambda _: True), "history_resent", "under new ids"),
    "sent again": (sent_again, "history_resent", "served in 2024-09"),
}
FAULTS = {f"{t} {name}": (t, *fault) for t in CLAIMS for name, fault in OF_CLAIMS.items()} | {
    "eligibility lost zeros": (
        "eligibility",
        changing(without_zeros, lambda _: True),
        "history_unenrolled",
        "would leave cost",
    ),
    "eligibility window": ("eligibility", from_february, "enrollment_restated", "2023-01"),
    "eligibility twice": (
        "eligibility",
        lambda rows: rows + [row | {"plan": "Gold"} for row in rows],
        "enrollment_restated",
        "twice",
    ),
    "eligibility empty": (
        "eligibility",
        changing(lambda _: {"birth_date": None}, lambda _: True),
        "enrollment_emptied",
        "birth_date is empty",
    ),
}
OF_A_FIRST_LOAD = ("empty paid", "cents", "lost zeros")
OTHERS = ("good", "acme", "Acme", "copy", "skipped", "new", *OF_A_FIRST_LOAD)


@cache
def plan(name):
    return Plan(20, NEW + 1, seed=[*FAULTS, *OTHERS].index(name))


def spoilt(name, table, spoil):
    tables = plan(name).files(NEW, name)
    return tables | {table: spoil(tables[table])}


def second_delivery():
    for name, (table, spoil, _, _) in FAULTS.items():
        yield spoilt(name, table, spoil)
    yield plan("good").files(NEW, "good")
    yield plan("acme").files(NEW, "Acme")
    yield plan("good").files(NEW, "copy")
    yield spoilt("skipped", MEDICAL, keeping(lambda row: not 25 < month_of(row["paid_date"]) < NEW))
    for name in OF_A_FIRST_LOAD:
        spoil = {
            "empty paid": changing(lambda _: {"paid_amount": None}, lambda row: served(row) == 7),
            "cents": times(100),
            "lost zeros": changing(without_zeros, lambda row: served(row) == 7),
        }[name]
        yield spoilt(name, MEDICAL, spoil)


def core(project):
    """By source. `tuva_last_run` aside, any change to a claim, a member month or cost shows."""
    found = {}
    for query in (
        "claim_id, member_id, paid_amount from core.medical_claim",
        "claim_id, member_id, paid_amount from core.pharmacy_claim",
        "member_id, year_month, total_paid from core.cost",
    ):
        for source, *row in project.query(f"select data_source, {query}"):
            found.setdefault(source, []).append(row)
    return {source: sorted(rows, key=repr) for source, rows in found.items()}


class Month:
    def __init__(self, project):
        options = {"as_of": str(first_day(NEW + 1)), "vars": NO_TESTS}
        earlier = [plan(name).files(NEW - 1, name) for name in (*FAULTS, "good", "acme")]
        deliver(project.folder, [*earlier, plan("skipped").files(25, "skipped")])
        self.first = project.build(**options)
        self.core_before = core(project)
        deliver(project.folder, second_delivery())
        self.reasons = {
            each.data_source: each.reasons for each in project.build(**options).decisions
        }
        self.core_after = core(project)
        self.fired = project.query(
            "select data_source, monitor from data_quality.monitor_result"
            " where run_id = 2 and status = 'fail'"
        )
        self.project, self.options = project, options

    def assert_held(self, source, monitor, words):
        assert (source, monitor) in self.fired
        assert words in " ".join(self.reasons[source])
        assert self.core_after.get(source) == self.core_before.get(source)


@pytest.fixture(scope="module")
def month(new_project):
    return Month(new_project())


def test_the_good_payer_advances(month):
    assert month.first.held == []
    assert not month.reasons["good"]
    assert len(month.core_after["good"]) > len(month.core_before["good"])


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_holds_its_payer(month, name):
    month.assert_held(name, *FAULTS[name][2:])


@pytest.mark.parametrize("name", OF_A_FIRST_LOAD)
def test_one_bad_month_shows_in_a_first_load(month, name):
    month.assert_held(name, *OF_CLAIMS[name][1:])


def test_months_that_never_came(month):
    month.assert_held("skipped", "months_skipped", "A delivery is probably missing")


def test_both_names_of_a_renamed_source_are_held(month):
    month.assert_held("acme", "source_vanished", "`sayan retire`")
    month.assert_held("Acme", "source_renamed", "`sayan retire` on its old name")
    assert "acme" not in " ".join(month.reasons["Acme"])


def test_a_new_source_that_repeats_another(month):
    month.assert_held("copy", "source_repeated", "counted twice")
    assert "good" not in " ".join(month.reasons["copy"])


def test_a_message_gives_the_dollars_and_the_step(month):
    name = f"{PHARMACY} window"
    lost = sum(
        row["paid_amount"] for row in plan(name).files(NEW - 1, name)[PHARMACY] if not served(row)
    )
    (reason,) = month.reasons[name]
    gone = int(reason.partition("$")[2].split()[0].replace(",", ""))
    # A few claims of recent months were voided as well.
    assert lost - 1 <= gone < lost * 1.5
    assert "`deliveries`" in reason
    assert "Do not promote" in reason


@pytest.mark.only_on("duckdb")
def test_the_same_files_are_held_for_the_same_reasons(month):
    again = month.project.build(**month.options)
    assert {each.data_source: each.reasons for each in again.decisions} == month.reasons
