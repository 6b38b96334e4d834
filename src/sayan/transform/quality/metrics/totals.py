"""The queries behind the aggregate checks. Each gives a few rows per source and month."""

from collections.abc import Iterator

from sayan.sql.arithmetic import quotient, rounded
from sayan.sql.expressions import clean, flag, listed, month_of, same_or_null, union_all
from sayan.sql.model import Model
from sayan.sql.quoting import inline_table
from sayan.sql.run_date import RUN_MONTH, Cutoff
from sayan.transform import chain_ladder
from sayan.transform.quality.catalog.claims import DIAGNOSIS_COLUMNS
from sayan.transform.quality.catalog.summaries import (
    MEDICAL_CLAIMS,
    PAID,
    PERSONS,
    PHARMACY_CLAIMS,
    SERVICE_DATE,
)
from sayan.transform.quality.checked import checked

FIRST_YEAR = 2000
"""Earlier dates are placeholders, and would each bring a century of empty months."""

CLAIMS = "sayan_store.total_claims"
PAYMENTS = "sayan_store.total_payments"
COMPLETION = "sayan_store.total_completion"
MEMBER_CHANGES = "sayan_store.total_member_changes"
USERS = "sayan_store.total_users"
DIAGNOSES = "sayan_store.total_diagnoses"
BIRTH_DATES = "sayan_store.total_birth_dates"

_DAILY_PAYMENTS = "work.daily_payment"
_CLAIM_SUMMARIES = {"medical_claim": MEDICAL_CLAIMS.name, "pharmacy_claim": PHARMACY_CLAIMS.name}
FIRST_DAY = f"date '{FIRST_YEAR}-01-01'"


def summaries(through_dates: str) -> Iterator[Model]:
    """Tables of totals, of which the published ones are small enough to read whole."""
    yield Model(CLAIMS, "a source, a category and a service month", _claims())
    yield Model(_DAILY_PAYMENTS, "a source, a kind, a service month and a day", _daily_payments())
    yield Model(PAYMENTS, "a source, a table, a service month and a paid month", _PAYMENTS)
    yield Model(COMPLETION, "a source, a table and a service month", _completion(through_dates))
    yield member_changes()
    yield Model(USERS, "a source and a year", _users())
    yield Model(DIAGNOSES, "a source and a service year", _diagnoses())
    yield Model(BIRTH_DATES, "a source", _BIRTH_DATES)


def member_changes() -> Model:
    return Model(MEMBER_CHANGES, "a source and a month", _member_changes())


def _month(table: str, day: str) -> str:
    """Null for a date that is implausibly early, or still to come."""
    return f"case when {day} between {FIRST_DAY} and {Cutoff(table)} then {month_of(day)} end"


def _claims() -> str:
    return union_all(
        f"""
        select data_source, '{table}' as input_table_name, category,
            {_month(table, "service_date")} as service_month, count(*) as claims,
            sum({flag("coalesce(paid_amount, 0) = 0")}) as unpaid, count(service_date) as dated,
            sum({flag("extract(day from service_date) = 1")}) as on_the_first
        from {summary} where category is not null group by 1, 3, 4"""
        for table, summary in _CLAIM_SUMMARIES.items()
    )


def _daily_payments() -> str:
    return union_all(
        f"""
        select data_source, '{table.removesuffix("_claim")}' as claim_kind,
            {_month(table, service_date)} as incurred_month,
            case when rec.paid_date between {FIRST_DAY} and {Cutoff(table)}
                then rec.paid_date end as paid_date,
            count(*) as lines, coalesce(sum({PAID}), 0) as paid
        from {checked(table)} as rec group by 1, 3, 4"""
        for table, service_date in SERVICE_DATE.items()
    )


_PAYMENTS = f"""
    select data_source, claim_kind || '_claim' as input_table_name,
        incurred_month as service_month, {month_of("paid_date")} as paid_month,
        cast(sum(lines) as bigint) as lines, sum(paid) as paid
    from {_DAILY_PAYMENTS} group by 1, 2, 3, 4"""


def _completion(through_dates: str) -> str:
    """A part of a month counts too, or a service month that it finished would seem unfinished."""
    developed = chain_ladder.development(_DAILY_PAYMENTS, through_dates, whole_months=False)
    return f"""
        select data_source, claim_kind || '_claim' as input_table_name,
            incurred_month as service_month, {rounded(quotient("1", "growth"))} as share_paid
        from ({developed}) as developed"""


def _coverage() -> str:
    """Common table expressions that end in `coverage`: runs of a person's months, each once."""
    end = f"coalesce({month_of('enrollment_end_date')}, {RUN_MONTH})"
    return f"""
        spans as (
            select data_source, person_id,
                {month_of(f"greatest(enrollment_start_date, {FIRST_DAY})")} as first_month,
                least({end}, {RUN_MONTH}) as last_month
            from {checked("eligibility")}
            where person_id is not null and {end} >= {month_of(FIRST_DAY)}
                and enrollment_start_date <= {Cutoff("eligibility", "enrollment_start_date")}
                and enrollment_start_date <= coalesce(enrollment_end_date, enrollment_start_date)
        ),
        trimmed as (
            select data_source, person_id, last_month,
                greatest(first_month, 1 + coalesce(max(last_month) over (
                    partition by data_source, person_id order by first_month, last_month
                    rows between unbounded preceding and 1 preceding
                ), 0)) as first_month
            from spans
        ),
        coverage as (select * from trimmed where first_month <= last_month)"""


def _member_changes() -> str:
    """Also marks the latest month in which a span starts or ends."""
    start, end = (_month("eligibility", f"enrollment_{edge}_date") for edge in ("start", "end"))
    return f"""
        with {_coverage()}
        select data_source, month_number, sum(step) as step, max(is_latest) as is_latest
        from (
            select data_source, first_month as month_number, 1 as step, 0 as is_latest from coverage
            union all
            select data_source, last_month + 1, -1, 0 from coverage
            union all
            select data_source, max(greatest(coalesce({start}, 0), coalesce({end}, 0))), 0, 1
            from {checked("eligibility")} group by data_source
        ) as steps
        where month_number > 0
        group by data_source, month_number"""


def _users() -> str:
    """Persons enrolled for the whole year, and those of them with a claim in each table."""
    used = union_all(
        f"""
        select data_source, person_id, {_month(table, "service_date")} // 12, 0,
            {int(table == "medical_claim")}, {int(table == "pharmacy_claim")}
        from {summary}"""
        for table, summary in _CLAIM_SUMMARIES.items()
    )
    return f"""
        with {_coverage()},
        person_years as (
            select data_source, year_number, max(medical) as medical, max(pharmacy) as pharmacy
            from (
                select data_source, person_id, year_number,
                    least(last_month, year_number * 12 + 11)
                        - greatest(first_month, year_number * 12) + 1 as month_count,
                    0 as medical, 0 as pharmacy
                from coverage
                cross join unnest(generate_series(first_month // 12, last_month // 12))
                    as calendar(year_number)
                union all {used}
            ) as facts
            group by data_source, person_id, year_number
            having sum(month_count) = 12
        )
        select data_source, year_number, count(*) as persons, sum(medical) as medical,
            sum(pharmacy) as pharmacy
        from person_years group by data_source, year_number"""


def _diagnoses() -> str:
    """The sum, over acute inpatient claims, of each one's distinct codes."""
    columns = dict(enumerate(DIAGNOSIS_COLUMNS))
    places = inline_table(("place",), ((place,) for place in columns))
    code = f"case place {' '.join(f'when {n} then {name}' for n, name in columns.items())} end"
    return f"""
        with lists as (
            select distinct rec.data_source, rec.claim_id, {listed(columns.values(), "rec")},
                {_month("medical_claim", "stay.service_date")} // 12 as year_number
            from {checked("medical_claim")} as rec
            join {MEDICAL_CLAIMS.name} as stay
                on {same_or_null("rec", "stay", ("data_source", "claim_id"))}
            where stay.category = 'acute inpatient'
        ),
        codes as (
            select distinct data_source, claim_id, year_number, {clean(code)} as code
            from lists cross join ({places}) as places
        )
        select data_source, year_number, count(code) as codes
        from codes where year_number is not null group by data_source, year_number"""


_BIRTH_DATES = f"""
    select data_source, sum(persons) as persons,
        max(case when birth_date is null then 0 else persons end) as most_on_one_date
    from (
        select data_source, birth_date, count(person_id) as persons
        from {PERSONS.name} group by data_source, birth_date
    ) as dates
    group by data_source"""
