"""Member months, and the member month of each claim line."""

from collections.abc import Iterator
from datetime import date

from sayan.contract.measures import MONTH_KEY
from sayan.sql.expressions import listed, month_of, same, year_month
from sayan.sql.model import ROW, Model, view
from sayan.sql.months import covers, each_month, merged_runs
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

SPANS = "intermediate.covered_span"

_COVERAGE_KEY = ("data_source", "coverage_key")
_FIRST_MONTH, _LAST_MONTH = date(1900, 1, 1), date(2100, 12, 31)
_NULL_IN_ID = "_dbt_utils_surrogate_key_null_"


def models() -> Iterator[Model]:
    yield _spans()
    yield Model(
        "work.coverage",
        "a person's membership of a plan",
        f"select distinct coverage_key, {listed(COVERAGE)} from {SPANS}",
    )
    yield view("work.member_month", "a month of one coverage", member_months())
    yield view(
        "claims_preprocessing.member_month",
        "a person, member, month, payer, plan and source",
        f"""
        select member_month_id, {listed(MONTH_KEY[:-1])}, tuva_last_run, data_source
        from ({member_months()}) as months""",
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
    spans = f"""
        select {listed(COVERAGE)}, {month_of(first)} as first_month,
            least(coalesce({month_of(SPAN_END)}, {latest}), {latest}) as last_month
        from {promoted("eligibility")} as span
        where enrollment_start_date is not null and {first} <= {begun_by}
            and {first} <= coalesce({SPAN_END}, {first})"""
    return Model(
        SPANS,
        "an unbroken run of one coverage's months, up to the run date",
        f"""
        select cast(dense_rank() over (
                partition by data_source order by {listed(COVERAGE[:-1])}
            ) as bigint) as coverage_key, runs.*, {LAST_RUN} as tuva_last_run
        from ({merged_runs(spans, COVERAGE)}) as runs""",
    )


def member_month_id(coverage: str, month: str) -> str:
    """Of a `month_of` number, and of the row `coverage`, which has the other parts."""
    parts = {name: f"coalesce({coverage}.{name}, '{_NULL_IN_ID}')" for name in MONTH_KEY}
    parts["year_month"] = year_month(month)
    return f"md5(concat_ws('-', {listed(parts.values())}))"


def member_months(spans: str = SPANS) -> str:
    return f"""
        select months.*, {year_month("month_number")} as year_month,
            {member_month_id("months", "month_number")} as member_month_id
        from ({each_month(spans)}) as months"""


def _enrollment(name: str, lines: str, enrolled_on: str, costed_on: str) -> Model:
    """Tuva flags a line by one date and costs it by another. A flagged line is always costed."""

    def join_span(alias: str, month: str) -> str:
        same_coverage = same(alias, "coverage", _COVERAGE_KEY)
        return f"left join {SPANS} as {alias} on {same_coverage} and {covers(alias, month)}"

    enrolled_month = "case when enrolled.coverage_key is not null then line.enrolled_in end"
    return Model(
        name,
        "a claim line that reaches Core",
        f"""
        select line.{ROW}, line.data_source, coverage.coverage_key, line.paid_amount,
            line.allowed_amount, {enrolled_month} as enrolled_month,
            case when costed.coverage_key is not null then line.costed_in
                else {enrolled_month}
            end as cost_month
        from (
            select {ROW}, {listed(COVERAGE)}, paid_amount, allowed_amount,
                {month_of(enrolled_on)} as enrolled_in, {month_of(costed_on)} as costed_in
            from {lines} as dated
        ) as line
        left join work.coverage as coverage on {same("coverage", "line", COVERAGE)}
        {join_span("enrolled", "line.enrolled_in")}
        {join_span("costed", "line.costed_in")}""",
    )
