"""Member months, and the member month of each claim line."""

from collections.abc import Iterator
from datetime import date

from sayan.contract.measures import MONTH_KEY
from sayan.sql.expressions import listed, month_of, same, same_or_null, year_month
from sayan.sql.model import ROW, Model, view
from sayan.sql.quoting import literal
from sayan.sql.run_date import LAST_RUN, RUN_MONTH, Cutoff
from sayan.transform.normalize.eligibility import SPAN_END
from sayan.transform.normalize.rows import promoted

COVERAGE = ("person_id", "member_id", "payer", "plan", "data_source")
LINE_DATES = {
    "medical_claim": (
        "coalesce(claim_line_start_date, claim_start_date, admission_date)",
        "coalesce(claim_start_date, claim_end_date)",
    ),
    "pharmacy_claim": ("paid_date", "coalesce(dispensing_date, paid_date)"),
}
"""The date by which a line is enrolled, and the date by which it is costed."""

_COVERAGE_KEY = ("data_source", "coverage_key")
_COVERAGES = f"select distinct coverage_key, {listed(COVERAGE)} from intermediate.covered_span"
_FIRST_MONTH, _LAST_MONTH = date(1900, 1, 1), date(2100, 12, 31)
_NULL_IN_ID = "_dbt_utils_surrogate_key_null_"


def models() -> Iterator[Model]:
    yield _spans()
    yield Model("work.coverage", "a person's membership of a plan", _COVERAGES)
    month_id = f"{_month_id()} as member_month_id"
    yield Model("work.member_month", "a month of one coverage", _member_months(f"*, {month_id}"))
    yield view(
        "claims_preprocessing.member_month",
        "a person, member, month, payer, plan and source",
        _member_months(
            f"{month_id}, {listed(MONTH_KEY[:-1])}, {LAST_RUN} as tuva_last_run, data_source"
        ),
    )
    yield _enrollment(
        "work.medical_enrollment",
        "(select * from work.claim_line where member_key is not null)",
        *LINE_DATES["medical_claim"],
    )
    yield _enrollment(
        "work.pharmacy_enrollment",
        promoted("pharmacy_claim"),
        *LINE_DATES["pharmacy_claim"],
    )


def _spans() -> Model:
    """The enrollment spans, as the months that they cover.

    `coverage_key` numbers a source's coverages, in the same way in every run.
    """
    first = f"greatest(enrollment_start_date, {literal(_FIRST_MONTH)})"
    begun_by = f"least({Cutoff('eligibility', 'enrollment_start_date')}, {literal(_LAST_MONTH)})"
    latest = f"least({RUN_MONTH}, {month_of(literal(_LAST_MONTH))})"
    return Model(
        "intermediate.covered_span",
        "an enrollment span that has begun by the run date",
        f"""
        select cast(dense_rank() over (
                partition by data_source order by {listed(COVERAGE[:-1])}
            ) as bigint) as coverage_key,
            {listed(COVERAGE)}, {month_of(first)} as first_month,
            least(coalesce({month_of(SPAN_END)}, {latest}), {latest}) as last_month
        from {promoted("eligibility")} as span
        where enrollment_start_date is not null and {first} <= {begun_by}
            and {first} <= coalesce({SPAN_END}, {first})""",
    )


def _month_id() -> str:
    parts = ", ".join(f"coalesce({name}, '{_NULL_IN_ID}')" for name in MONTH_KEY)
    return f"md5(concat_ws('-', {parts}))"


def _member_months(columns: str) -> str:
    return f"""
        with months as (
            select distinct span.data_source, span.coverage_key,
                cast(covered.month_number as integer) as month_number
            from intermediate.covered_span as span
            cross join unnest(generate_series(span.first_month, span.last_month))
                as covered(month_number)
        ),
        named as (
            select coverage.*, months.month_number,
                {year_month("months.month_number")} as year_month
            from months
            join ({_COVERAGES}) as coverage
                on coverage.coverage_key = months.coverage_key
                    and {same_or_null("coverage", "months", ["data_source"])}
        )
        select {columns} from named"""


def _enrollment(name: str, lines: str, enrolled_on: str, costed_on: str) -> Model:
    """Tuva flags a line by one date and costs it by another. A flagged line is always costed."""
    return Model(
        name,
        "a claim line that reaches Core",
        f"""
        select line.{ROW}, coverage.coverage_key, enrolled.member_month_id,
            enrolled.month_number as enrolled_month,
            coalesce(costed.month_number, enrolled.month_number) as cost_month
        from {lines} as line
        left join work.coverage as coverage on {same("coverage", "line", COVERAGE)}
        left join work.member_month as enrolled
            on {same("enrolled", "coverage", _COVERAGE_KEY)}
                and enrolled.month_number = {month_of(enrolled_on)}
        left join work.member_month as costed
            on {same("costed", "coverage", _COVERAGE_KEY)}
                and costed.month_number = {month_of(costed_on)}""",
    )
