"""What must hold of any claims, checked on seeded random members."""

from collections import Counter, defaultdict
from datetime import date
from itertools import combinations
from random import Random
from typing import NamedTuple

import pytest

from tests.claims.random_rows import FACILITIES, dates, population
from tests.support.rows import inpatient, institutional, professional

AMOUNTS = ("paid_amount", "allowed_amount", "charge_amount")
KEPT_TYPES = ("professional", "institutional", "undetermined")


@pytest.fixture(scope="module")
def tables():
    return population(Random(1), "first", range(150))


@pytest.fixture(scope="module")
def kept(tables):
    lines = [row for row in tables["medical_claim"] if row["claim_type"] in KEPT_TYPES]
    assert 0 < len(lines) < len(tables["medical_claim"])
    return lines


@pytest.fixture(scope="module")
def base(build, tables):
    return build(**tables)


def test_every_kept_line_has_exactly_one_encounter(base, kept):
    found = base.rows("medical_claim", "claim_id, claim_line_number, encounter_id")
    assert [row[:2] for row in found] == sorted(
        (r["claim_id"], r["claim_line_number"]) for r in kept
    )
    assert all(row[2] for row in found)


def test_each_encounter_has_one_row_one_member_and_one_type(base):
    columns = "encounter_id, person_id, data_source, encounter_type, encounter_group"
    rows = base.rows("encounter", columns)
    assert len({row[0] for row in rows}) == len(rows)
    assert set(base.rows("medical_claim", columns)) == set(rows)


@pytest.mark.parametrize("amount", AMOUNTS)
def test_amounts_are_conserved_into_encounters(base, kept, amount):
    lines = base.rows("medical_claim", "claim_id, claim_line_number, encounter_id")
    encounter_of = {(claim, number): encounter for claim, number, encounter in lines}
    expected = dict.fromkeys(encounter_of.values())
    for row in kept:
        if row[amount] is not None:
            encounter = encounter_of[row["claim_id"], row["claim_line_number"]]
            expected[encounter] = (expected[encounter] or 0) + row[amount]
    assert dict(base.rows("encounter", f"encounter_id, {amount}")) == expected


@pytest.mark.parametrize("kind", ["paid", "allowed"])
def test_each_covered_amount_is_in_cost_once(base, kind):
    months = base.rows("member_month", "person_id, plan, year_month, member_month_id")
    month_ids = {row[:3]: row[3] for row in months}
    expected = dict.fromkeys(month_ids.values(), 0)
    columns = "person_id, plan, coalesce(claim_start_date, claim_end_date), member_month_id"
    for person, plan, dated, own_month, amount in base.rows(
        "medical_claim", f"{columns}, {kind}_amount"
    ):
        if month := month_ids.get((person, plan, dated and f"{dated:%Y%m}"), own_month):
            expected[month] += amount or 0
    assert any(expected.values())
    assert base.rows("cost", f"member_month_id, medical_{kind}") == sorted(expected.items())
    parts = ("inpatient", "outpatient", "office_based", "ancillary", "other", "pharmacy")
    total = " + ".join(f"{part}_{kind}" for part in parts)
    assert base.rows("cost", "member_month_id", where=f"total_{kind} <> {total}") == []


def core_rows(built):
    """Every Core table's rows, without the time of the run."""
    found = {}
    for table in built.result.tables:
        columns = ", ".join(name for name in built.columns(table) if name != "tuva_last_run")
        found[table] = Counter(built.query(f"select {columns} from {table}"))
    return found


@pytest.mark.slow_on("duckdb")
def test_row_order_changes_nothing(build, base, tables):
    shuffled = {name: Random(2).sample(rows, len(rows)) for name, rows in tables.items()}
    before, after = core_rows(base), core_rows(build(**shuffled))
    assert [table for table in before if before[table] != after[table]] == []


@pytest.mark.slow
def test_other_members_and_sources_change_no_row(build, base, tables):
    neighbours = population(Random(3), "first", range(150, 190))
    namesakes = population(Random(4), "earlier", range(40))
    larger = build(**{name: namesakes[name] + neighbours[name] + tables[name] for name in tables})
    before, after = core_rows(base), core_rows(larger)
    assert [table for table in before if before[table] - after[table]] == []
    for table in before:
        if "person_id" in base.columns(table):
            people = ", ".join(f"'P{person}'" for person in range(150))
            own = f"data_source = 'first' and person_id in ({people})"
            assert len(larger.rows(table, "person_id", where=own)) == before[table].total(), table


class Claim(NamedTuple):
    id: str
    start: date | None
    end: date | None
    facility: str | None
    interim: bool
    professional: bool


def linked(a, b, emergency):
    """Whether two claims belong to one stay, where `a` sorts before `b`."""
    gap = (b.start - a.end).days if a.end and b.start else None
    if emergency and (a.professional or b.professional) and gap is not None and gap <= 1:
        return True
    if a.facility is None or a.facility != b.facility:
        return False
    same_end = a.end is not None and a.end == b.end
    same_start = a.start is not None and a.start == b.start
    overlap = b.end is not None and gap is not None and gap < (1 if emergency else 0)
    continued = a.interim and (gap in (0, 1) or (same_start and not emergency))
    return same_end or overlap or continued


def pairwise_stays(claims, emergency):
    claims = [claim._replace(end=claim.end or claim.start) for claim in claims]
    claims = sorted(claims, key=lambda c: (c.end or date.max, c.start or date.max, c.id))
    still_open = set()
    for (first, a), (last, b) in combinations(enumerate(claims), 2):
        if linked(a, b, emergency):
            still_open.update(range(first, last))
    stay = []
    for position, claim in enumerate(claims):
        stay.append(claim)
        if position not in still_open:
            yield stay
            stay = []


def random_claims(draw, person, emergency):
    for number in range(draw.randint(2, 12)):
        by_doctor = emergency and draw.random() < 0.25
        facility = None if by_doctor else draw.choice(FACILITIES)
        interim = not by_doctor and draw.random() < 0.4
        yield Claim(f"{person}-{number}", *dates(draw, 20), facility, interim, by_doctor)


def claim_line(claim, person, emergency):
    dated = claim.id, claim.start, claim.end
    if claim.professional:
        return professional(*dated, pos="23", person_id=person)
    header = {
        "person_id": person,
        "facility_npi": None,
        # Either column names the facility.
        "billing_npi" if claim.id.endswith(("3", "7")) else "facility_npi": claim.facility,
        "discharge_disposition_code": "30" if claim.interim else "01",
    }
    return institutional(*dated, rev="0450", **header) if emergency else inpatient(*dated, **header)


def test_stays_equal_those_found_by_comparing_every_pair(build):
    draw = Random(5)
    lines, expected = [], {}
    for number in range(600):
        person, emergency = f"P{number}", number % 2 == 1
        claims = list(random_claims(draw, person, emergency))
        lines += [claim_line(claim, person, emergency) for claim in claims]
        for stay in pairwise_stays(claims, emergency):
            start = min((claim.start for claim in stay if claim.start), default=None)
            end = max((claim.end for claim in stay if claim.end), default=start)
            # An emergency stay can lose any claim but its last to another that overlaps it.
            members = None if emergency else {claim.id for claim in stay}
            expected[stay[-1].id] = start, end, members

    built = build(medical_claim=lines)
    rows = built.rows("encounter", "encounter_id, encounter_start_date, encounter_end_date")
    spans = {row[0]: row[1:] for row in rows}
    encounter_of = dict(built.rows("medical_claim", "claim_id, encounter_id"))
    claims_of = defaultdict(set)
    for claim, encounter in encounter_of.items():
        claims_of[encounter].add(claim)

    assert sorted(encounter_of[closing] for closing in expected) == sorted(spans)
    for closing, (start, end, members) in expected.items():
        assert spans[encounter_of[closing]] == (start, end), closing
        assert members in (None, claims_of[encounter_of[closing]]), closing
