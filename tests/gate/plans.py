"""A seeded health plan, and what its files hold at the end of each month."""

import csv
import random
from datetime import date, timedelta
from functools import cached_property

import duckdb

from sayan.contract import INPUT_TABLES
from sayan.sql.quoting import literal
from tests.refresh.deliveries import together

NEVER = 999
CLAIMS = ("medical_claim", "pharmacy_claim")


def first_day(month):
    """Month 0 is January 2023."""
    return date(2023 + month // 12, month % 12 + 1, 1)


def month_of(day):
    return (day.year - 2023) * 12 + day.month - 1


class Plan:
    """Has claims lag, adjustments, voids, replacements under new ids, retroactive terminations of
    whole families, January's turnover and deductibles, heavy users and million-dollar claims."""

    def __init__(self, members, months, seed=0):
        self.random = random.Random(f"{members} {seed}")
        self.prefix = f"{members}{seed:03}"
        self.members, self.claims = [], {table: [] for table in CLAIMS}
        self._enroll(members, 0)
        for month in range(months):
            if month:
                self._turn_over(members, month)
            for member in self.members:
                # Providers go on billing until a termination is known.
                if member["ends_known"] is None or month < member["ends_known"]:
                    self._treat(member, month)

    def _enroll(self, count, month):
        while count > 0:
            size = min(self.random.choice((1, 1, 2, 4)), count)
            family = len(self.members)
            known = month + (self.random.choice((0, 0, 0, 1, 2)) if month else 0)
            for _ in range(size):
                self.members.append(
                    {
                        "id": f"00{self.prefix}{len(self.members):06}",
                        "family": family,
                        "start": month,
                        "known": known,
                        "end": None,
                        "ends_known": None,
                        "need": min(self.random.lognormvariate(-0.4, 0.9), 8),
                        "price": self.random.gauss(0, 0.5),
                    }
                )
            count -= size

    def _turn_over(self, size, month):
        is_january = month % 12 == 0
        ends = {}
        for member in self.members:
            if member["end"] is None:
                if member["family"] not in ends:
                    leaves = self.random.random() < (0.12 if is_january else 0.015)
                    back = self.random.choice((0, 0, 0, 1, 2, 3))
                    ends[member["family"]] = month - 1 - back if leaves else None
                if ends[member["family"]] is not None:
                    member.update(end=ends[member["family"]], ends_known=month)
        self._enroll(int(size * (0.35 if is_january else 0.015) + self.random.random()), month)

    def _treat(self, member, month):
        draw = self.random
        for table, rate in zip(CLAIMS, (1.2, 0.8), strict=True):
            for _ in range(int(2 * rate * member["need"] * draw.random() + draw.random())):
                served = first_day(month) + timedelta(draw.randrange(28))
                is_medical = table == "medical_claim"
                is_facility = is_medical and draw.random() < 0.15
                size = 6.8 if is_facility else 4.7 if is_medical else 3.4
                allowed = draw.lognormvariate(size + member["price"], 1.1 if is_medical else 1.6)
                if is_facility and draw.random() < 0.003:
                    allowed = 1_000_000 + allowed
                is_deducted = draw.random() < (0.5 if month % 12 < 2 else 0.1)
                deductible = min(allowed, 500) if is_deducted else 0
                lag = draw.lognormvariate(3.1, 0.8) if is_medical else draw.random() * 10
                claim = {
                    "claim_id": f"{self.prefix}-{len(self.claims[table])}",
                    "member": member,
                    "served": served,
                    "is_facility": is_facility,
                    "paid_date": served + timedelta(int(lag)),
                    "allowed": allowed,
                    "deductible": deductible,
                    "later": draw.choices(("", "adjust", "replace", "void"), (89, 5, 4, 2))[0],
                    "factor": draw.choice((1, 0.3, 0.8, 1.1, 1.6)),
                }
                claim["later_on"] = claim["paid_date"] + timedelta(draw.randrange(10, 150))
                self.claims[table].append(claim)

    def files(self, month, source):
        """The standing rows of each table, once this month is over."""
        return {
            table: [
                row | {"data_source": source}
                for row in rows
                if row["since"] <= month < row["until"]
            ]
            for table, rows in self.versions.items()
        }

    @cached_property
    def versions(self):
        """Every row that was ever sent, with the months `since` and `until` which it stood."""
        spans = [row for member in self.members for row in _spans(member)]
        lines = {
            table: [row for claim in self.claims[table] for row in _lines(table, claim)]
            for table in CLAIMS
        }
        return {"eligibility": spans, **lines}


def _covered(member):
    return {"person_id": member["id"], "member_id": member["id"], "payer": "Acme", "plan": "gold"}


def _spans(member):
    span = _covered(member) | {
        "birth_date": date(1980, 1, 1),
        "enrollment_start_date": first_day(member["start"]),
        "enrollment_end_date": None,
    }
    yield span | {"since": member["known"], "until": member["ends_known"] or NEVER}
    if member["end"] is not None and member["end"] >= member["start"]:
        end = {"enrollment_end_date": first_day(member["end"] + 1) - timedelta(1)}
        yield span | end | {"since": max(member["known"], member["ends_known"]), "until": NEVER}


def _lines(table, claim):
    row = _covered(claim["member"]) | {
        "claim_id": claim["claim_id"],
        "claim_line_number": 1,
        "deductible_amount": round(claim["deductible"], 2) or None,
    }
    if table == "pharmacy_claim":
        row["dispensing_date"] = claim["served"]
    else:
        dates = ("claim_start", "claim_end", "claim_line_start", "claim_line_end")
        row |= {f"{name}_date": claim["served"] for name in dates}
        row["claim_type"] = "institutional" if claim["is_facility"] else "professional"

    def version(day, factor, until):
        return row | {
            "paid_date": day,
            "paid_amount": round((claim["allowed"] - claim["deductible"]) * factor, 2),
            "allowed_amount": round(claim["allowed"] * factor, 2),
            "since": month_of(day),
            "until": until,
        }

    yield version(claim["paid_date"], 1, month_of(claim["later_on"]) if claim["later"] else NEVER)
    if claim["later"] in ("adjust", "replace"):
        claim_id = claim["claim_id"] + "R" * (claim["later"] == "replace")
        yield version(claim["later_on"], claim["factor"], NEVER) | {"claim_id": claim_id}


def scan(file, rows):
    """A DuckDB query for the rows, as text. Quicker than the usual way, for so many."""
    with file.open("w", newline="") as opened:
        csv.DictWriter(opened, rows[0]).writerows(rows)
    columns = dict.fromkeys(rows[0], "varchar")
    return f"read_csv({literal(file)}, auto_detect = false, header = false, columns = {columns})"


def typed(table, supplied):
    return ", ".join(
        f"cast({name if name in supplied else 'null'} as {kind.sql}) as {name}"
        for name, kind in INPUT_TABLES[table].types.items()
    )


def deliver(folder, sources):
    with duckdb.connect() as db:
        for table, rows in together(*sources).items():
            query = f"select {typed(table, rows[0])} from {scan(folder / 'rows', rows)}"
            db.execute(f"copy ({query}) to {literal(folder / f'{table}.parquet')}")
    (folder / "rows").unlink()
