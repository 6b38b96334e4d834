"""Checks of single records that Tuva lacks. They have flag tables and results of their own."""

from collections.abc import Callable

from sayan.sql.expressions import (
    any_of,
    days_between,
    flag,
    listed,
    matches,
    month_of,
    same,
    strip,
    union_all,
)
from sayan.sql.model import ROW, Model
from sayan.sql.quoting import literals
from sayan.sql.run_date import RUN_MONTH
from sayan.terminology.states import valid_npi
from sayan.transform.context import Context
from sayan.transform.normalize.providers import NPI_COLUMNS
from sayan.transform.quality.catalog import repeats
from sayan.transform.quality.catalog.claims import CLAIM_DATES, DIAGNOSIS_COLUMNS
from sayan.transform.quality.catalog.shared import INPATIENT
from sayan.transform.quality.catalog.summaries import PERSONS, SERVICE_DATE
from sayan.transform.quality.checked import checked
from sayan.transform.quality.declare import FlagTable, Kind, Logic, Suite, Test, present, simple
from sayan.transform.quality.families.lookups import code_entries

_CHECK_LINK = "Check the dates, and that the record is linked to the right person."
_JOIN_PERSON = (
    f"left join {PERSONS.name} as person on {same('person', 'rec', ('data_source', 'person_id'))}"
)
_SERVICE_COLUMNS = {
    "medical_claim": ("claim_line_start_date", "claim_start_date", "admission_date"),
    "pharmacy_claim": ("dispensing_date",),
}


def _against_person(applies: str, fails: str) -> Logic:
    return Logic(applies, fails, joins=(_JOIN_PERSON,), models=(PERSONS,))


def _life_events(table: str) -> tuple[Test, ...]:
    day, columns = SERVICE_DATE[table], ("person_id", *_SERVICE_COLUMNS[table])

    def after_death(context: Context, _: str) -> Logic:
        days = days_between("person.death_date", day)
        applies = f"person.death_date is not null and {day} is not null"
        return _against_person(applies, f"{days} > {context.thresholds['days_after_death']}")

    before_birth = _against_person(
        f"person.birth_date is not null and {day} is not null", f"{day} < person.birth_date"
    )
    return (
        Test(
            flag="service_after_death",
            kind=Kind.TEMPORAL,
            severity=2,
            columns=columns,
            description=(
                f"The service is dated well after the person's death in eligibility. {_CHECK_LINK}"
            ),
            rule=after_death,
        ),
        Test(
            flag="service_before_birth",
            kind=Kind.TEMPORAL,
            severity=2,
            columns=columns,
            description=(
                f"The service is dated before the person's birth in eligibility. {_CHECK_LINK}"
            ),
            rule=lambda *_: before_birth,
        ),
    )


def _enrollment_after_death(context: Context, _: str) -> Logic:
    end = "nullif(rec.enrollment_end_date, date '9999-12-31')"
    months = f"coalesce({month_of(end)}, {RUN_MONTH}) - {month_of('person.death_date')}"
    limit = context.thresholds["months_enrolled_after_death"]
    return _against_person("person.death_date is not null", f"{months} >= {limit}")


def _check_digit(column: str) -> Test:
    def rule(_: Context, table: str) -> Logic:
        used = union_all(
            f"select distinct {name} as npi from {checked(table)}" for name in NPI_COLUMNS[table]
        )
        # As a filter, the check would be moved below the `distinct` and run on every line.
        npis = Model(
            f"work.npi_shape__{table}",
            "a value in an NPI column",
            f"select npi, {valid_npi('npi')} as is_valid"
            f" from (select distinct npi from ({used}) as npis) as used",
        )
        alias = f"malformed_{column}"
        malformed = f"(select npi from {npis.name} where not is_valid)"
        return Logic(
            present(column),
            f"{alias}.npi is not null",
            joins=(f"left join {malformed} as {alias} on {alias}.npi = rec.{column}",),
            models=(npis,),
        )

    description = (
        f"{column} is not ten digits that start with 1 or 2 and end in the right check digit."
        " Check that the column holds NPIs and not tax or local ids."
    )
    return Test(f"{column}_check_digit_invalid", Kind.INVALID, 2, (column,), description, rule)


def _payments_exceed_allowed() -> Test:
    shares = ("coinsurance_amount", "copayment_amount", "deductible_amount")

    def exact(column: str) -> str:
        return f"coalesce(cast(rec.{column} as decimal(28,6)), 0)"

    def rule(context: Context, _: str) -> Logic:
        total = " + ".join(map(exact, ("paid_amount", *shares)))
        return Logic(
            f"rec.allowed_amount >= 0 and {any_of(map(present, shares))}",
            f"{total} - {exact('allowed_amount')} > {context.thresholds['payment_tolerance']}",
        )

    return Test(
        flag="payments_exceed_allowed",
        kind=Kind.CONSISTENCY,
        severity=2,
        columns=("paid_amount", "allowed_amount", *shares),
        description=(
            "The plan's and the member's payments add up to more than was allowed. Check for a"
            " claim's total repeated on its lines, or a share counted twice."
        ),
        rule=rule,
    )


def _placeholder(*columns: str) -> Test:
    def is_placeholder(column: str) -> str:
        value, bare = f"rec.{column}", f"lower({strip(f'rec.{column}')})"
        fails = f"{bare} in {literals(('', 'null', 'none', 'nan', 'na', 'n/a'))}"
        # Cheap tests first: nearly every value is ruled out by them.
        suspect = f"length({value}) <= 4 or {value} like ' %' or {value} like '% '"
        if column.endswith("_id"):
            fails += f" or {matches(bare, '0{5,}|8{5,}|9{5,}')}"
            suspect += "".join(f" or {value} like '{digit * 5}%'" for digit in "089")
        return f"case when {suspect} then {fails} else false end"

    return simple(
        flag="identifier_is_placeholder",
        kind=Kind.MISSING,
        severity=2,
        columns=columns,
        description=(
            "An id, payer or plan is blank, a word such as NULL or N/A, or a run of 0s, 8s or 9s."
            " It would join unrelated records: find the real value, or map it to null."
        ),
        applies=any_of(map(present, columns)),
        fails=any_of(map(is_placeholder, columns)),
    )


def _unlikely_for_sex(context: Context, _: str) -> Logic:
    category = f"substring(upper({strip('code')}), 1, 3)"

    def among(*ranges: str) -> str:
        return any_of(f"{category} between '{r[:3]}' and '{r[4:]}'" for r in ranges)

    entries = code_entries("diagnosis_code")
    lines = Model(
        "work.sex_specific_line",
        "a line with a diagnosis that is usual for only one sex",
        f"""
        with codes as (
            select code, {flag(among("O00-O9A", "N70-N98", "C51-C58"))} as female,
                {flag(among("N40-N53", "C60-C63"))} as male
            from (select distinct code from {entries.name}) as used
        )
        select entry.{ROW}, max(codes.female) as female, max(codes.male) as male
        from {entries.name} as entry join codes on codes.code = entry.code
        where codes.female + codes.male > 0
        group by entry.{ROW}""",
    )
    return Logic(
        "rec.diagnosis_code_type = 'icd-10-cm' and person.sex in ('male', 'female')",
        "case person.sex when 'male' then usual.female else usual.male end = 1",
        joins=(_JOIN_PERSON, f"left join {lines.name} as usual on usual.{ROW} = rec.{ROW}"),
        models=(PERSONS, entries, lines),
    )


def _shared_member_id(*_: object) -> Logic:
    key = ("data_source", "member_id", "payer")
    return Logic(
        present("person_id", "member_id", "payer"),
        "shared.member_id is not null",
        joins=(
            f"""left join (
                select {listed(key)} from {checked("eligibility")}
                group by {listed(key)} having min(person_id) <> max(person_id)
            ) as shared on {same("shared", "rec", key)}""",
        ),
    )


def _over_limit(column: str, threshold: str) -> Callable[[Context, str], Logic]:
    return lambda context, _: Logic(
        present(column), f"rec.{column} > {context.thresholds[threshold]}"
    )


_MEMBERSHIP = ("person_id", "member_id", "payer", "plan")
_CODING_DATE = f"""case when {INPATIENT.sql} then coalesce(rec.discharge_date, rec.claim_end_date)
    else {SERVICE_DATE["medical_claim"]} end"""

_SPAN = (
    Test(
        flag="enrollment_after_death",
        kind=Kind.TEMPORAL,
        severity=2,
        columns=("enrollment_end_date", "death_date"),
        description=(
            "The span runs on for months after the person's death, which inflates member months."
            " End it with the month of death."
        ),
        rule=_enrollment_after_death,
    ),
    _placeholder(*_MEMBERSHIP),
    Test(
        flag="member_id_shared_by_persons",
        kind=Kind.CONSISTENCY,
        severity=3,
        columns=("person_id", "member_id", "payer"),
        description=(
            "Another person has the same member_id and payer. Check that a family's id is not"
            " mapped as the member's."
        ),
        rule=_shared_member_id,
    ),
)

_MEDICAL_LINE = (
    *_life_events("medical_claim"),
    *map(_check_digit, NPI_COLUMNS["medical_claim"]),
    repeats.unnetted_reversal("hcpcs_code", "revenue_center_code"),
    simple(
        flag="line_dates_outside_claim",
        kind=Kind.TEMPORAL,
        severity=3,
        columns=CLAIM_DATES,
        description=(
            "The line starts before its claim or ends after it. Check which dates are mapped."
        ),
        applies=present(*CLAIM_DATES),
        fails="rec.claim_line_start_date < rec.claim_start_date"
        " or rec.claim_line_end_date > rec.claim_end_date",
    ),
    _payments_exceed_allowed(),
    simple(
        flag="icd_version_wrong_for_date",
        kind=Kind.CONSISTENCY,
        severity=2,
        columns=("diagnosis_code_type",),
        description=(
            "ICD-9 is declared from October 2015 on, or ICD-10 before it. Derive"
            " diagnosis_code_type from the source's own indicator, or from the date."
        ),
        applies=f"rec.diagnosis_code_type in ('icd-9-cm', 'icd-10-cm')"
        f" and {_CODING_DATE} is not null",
        fails=f"(rec.diagnosis_code_type = 'icd-9-cm') = ({_CODING_DATE} >= date '2015-10-01')",
    ),
    simple(
        flag="hcpcs_code_invalid_format",
        kind=Kind.INVALID,
        severity=2,
        columns=("hcpcs_code",),
        description=(
            "hcpcs_code has the shape of neither a CPT nor a HCPCS level II code. Restore leading"
            " zeros, and move modifiers to their own columns."
        ),
        applies=f"{present('hcpcs_code')}"
        " and coalesce(rec.revenue_center_code, '') not in ('0022', '0023', '0024')",
        fails=f"not {matches('rec.hcpcs_code', '[0-9]{4}[0-9A-Z]|[A-V][0-9]{4}')}",
    ),
    Test(
        flag="diagnosis_unlikely_for_sex",
        kind=Kind.CONSISTENCY,
        severity=3,
        columns=("person_id", *DIAGNOSIS_COLUMNS),
        description=(
            "A diagnosis is unusual for the person's recorded sex. Single cases can be right; if"
            " there are many, check how claims are linked to members."
        ),
        rule=_unlikely_for_sex,
    ),
    _placeholder("claim_id", *_MEMBERSHIP),
)

_PHARMACY_LINE = (
    *_life_events("pharmacy_claim"),
    *map(_check_digit, NPI_COLUMNS["pharmacy_claim"]),
    repeats.duplicate_fill(),
    repeats.unnetted_reversal("ndc_code"),
    _payments_exceed_allowed(),
    Test(
        flag="days_supply_implausibly_high",
        kind=Kind.INVALID,
        severity=3,
        columns=("days_supply",),
        description=(
            "days_supply is longer than a plausible fill. Check that it is not the quantity."
        ),
        rule=_over_limit("days_supply", "max_days_supply"),
    ),
    _placeholder("claim_id", *_MEMBERSHIP),
)

_MEDICAL_CLAIM = (repeats.duplicate_claim(), repeats.overlapping_stays())

FLAG_TABLES = tuple(
    FlagTable(f"extended_{name}_flags", table, grain, tests, group, Suite.EXTENDED)
    for name, table, grain, tests, group in (
        ("eligibility_span", "eligibility", "eligibility span", _SPAN, None),
        ("medical_claim_line", "medical_claim", "medical claim line", _MEDICAL_LINE, None),
        ("medical_claim_claim", "medical_claim", "medical claim", _MEDICAL_CLAIM, "claim_id"),
        ("pharmacy_claim_line", "pharmacy_claim", "pharmacy claim line", _PHARMACY_LINE, None),
    )
)
