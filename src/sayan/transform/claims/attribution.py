"""Attributes each member to a provider from claims, loosely as Medicare's Shared Savings does."""

from collections.abc import Iterator
from dataclasses import dataclass

from sayan.contract import Domain
from sayan.errors import TerminologyError
from sayan.sql.expressions import as_text, listed, month_of, same, strip, union_all
from sayan.sql.model import ROW, Model, view
from sayan.sql.quoting import inline_table, literal
from sayan.sql.run_date import LAST_RUN, RUN_DATE
from sayan.transform.context import Context

NEEDED_SETS = (
    "provider",
    "medicare_provider_and_supplier_taxonomy_crosswalk",
    "provider_specialty_assignment_codes",
    "primary_care_hcpcs_codes",
)
PLACEHOLDER = "9999999999"
YEARLY = "claims_preprocessing.assigned_beneficiaries_yearly"

_MEMBER = ("person_id", "data_source")
_PERIOD = (*_MEMBER, "scope", "last_month")
_PRIMARY = "line.bucket in ('pcp', 'npp')"


@dataclass(frozen=True)
class _Step:
    months: int
    lines: str
    description: str


_STEPS = (
    _Step(12, f"line.primary_care and {_PRIMARY}", "12-month PCP/NPP primary-care HCPCS"),
    _Step(
        12,
        "line.primary_care and line.bucket = 'specialist'",
        "12-month specialist primary-care HCPCS",
    ),
    _Step(24, f"line.primary_care and {_PRIMARY}", "24-month PCP/NPP primary-care HCPCS"),
    _Step(24, "line.primary_care", "24-month primary-care HCPCS (any classification)"),
    _Step(24, "true", "24-month any rendering NPI"),
)


def missing_sets(context: Context) -> list[str]:
    return [name for name in NEEDED_SETS if not context.terminology[name].present]


def is_computed(context: Context) -> bool:
    return Domain.PROVIDER_ATTRIBUTION in context.domains and not missing_sets(context)


def why_not_computed(context: Context) -> str:
    return (
        "Claims-based attribution cannot be computed without the code sets"
        f" {', '.join(missing_sets(context))}. Add them to the terminology folder."
    )


def models(context: Context) -> Iterator[Model]:
    if not is_computed(context):
        # The supplied attribution alone is of use, unless the user has asked for this one.
        if Domain.PROVIDER_ATTRIBUTION in context.domains and context.attribution_as_of:
            raise TerminologyError(why_not_computed(context))
        return
    yield _buckets()
    yield view(
        "work.person_month",
        "a month in which a person has any coverage",
        f"select distinct {listed(_MEMBER)}, month_number from work.member_month",
    )
    yield _counting_lines()
    yield _periods(context)
    yield _ranking()
    yield _assigned("yearly", "performance_year", placeholder_months=12)
    yield _assigned("current", "as_of_date", placeholder_months=24)


def _buckets() -> Model:
    def two_digits(code: str) -> str:
        padded = f"'00' || {strip(code)}"
        return f"substring({padded}, length({padded}) - 1)"

    return view(
        "work.provider_bucket",
        "an individual provider on a claim",
        f"""
        select provider.npi, provider.primary_specialty_description as specialty,
            case min(case
                when codes.physician = 1 and lower(codes.primary_care_physician_step1) = 'yes'
                    then 1
                when codes.physician = 1 and lower(codes.specialist_physician_step_2) = 'yes'
                    then 3
                when codes.physician = 0 then 2
                when codes.specialty_code is not null then 4
            end)
                when 1 then 'pcp' when 2 then 'npp' when 3 then 'specialist' when 4 then 'unknown'
                else 'other_individual'
            end as bucket
        from intermediate.claim_npi as provider
        left join code_sets.medicare_provider_and_supplier_taxonomy_crosswalk as crosswalk
            on {strip("crosswalk.provider_taxonomy_code")}
                = {strip("provider.primary_taxonomy_code")}
        left join code_sets.provider_specialty_assignment_codes as codes
            on {two_digits("codes.specialty_code")}
                = {two_digits("crosswalk.medicare_specialty_code")}
        where lower({strip("provider.entity_type_description")}) = 'individual'
        group by provider.npi, provider.primary_specialty_description""",
    )


def _counting_lines() -> Model:
    return Model(
        "work.attribution_line",
        "a line that an individual rendered in a month in which the member was enrolled",
        f"""
        select {listed(_MEMBER, "line")}, enrolled.month_number, line.claim_end_date,
            provider.npi, provider.bucket, provider.specialty, won.encounter_key,
            care.hcpcs_code is not null as primary_care,
            coalesce(nullif(line.allowed_amount, 0), line.paid_amount, 0) as amount
        from work.claim_line as line
        join work.line_encounter as won on won.{ROW} = line.{ROW}
        join work.provider_bucket as provider on provider.npi = line.rendering_npi
        join work.person_month as enrolled
            on {same("enrolled", "line", _MEMBER)}
                and enrolled.month_number = {month_of("line.claim_start_date")}
        left join (select distinct hcpcs_code from code_sets.primary_care_hcpcs_codes) as care
            on care.hcpcs_code = line.hcpcs_code""",
    )


def _periods(context: Context) -> Model:
    as_of = (
        literal(context.attribution_as_of)
        if context.attribution_as_of
        else f"least(coalesce(max(claim_end_date), {RUN_DATE}), {RUN_DATE})"
    )
    year = "month_number // 12"
    as_of_month = month_of("sources.as_of_date")
    compact_date = f"replace({as_text('sources.as_of_date')}, '-', '')"
    yearly = f"""
        select distinct {listed(_MEMBER)}, 'yearly' as scope, {year} * 12 + 11 as last_month,
            cast({year} as integer) as performance_year, cast(null as date) as as_of_date,
            cast({as_text(year)} || '-12-31' as date) as lookback_end_date,
            'yearly|' || data_source || '|' || {as_text(year)} || '|' || person_id
                as attribution_key
        from work.person_month
        where person_id is not null and data_source is not null"""
    current = f"""
        select distinct {listed(_MEMBER, "enrolled")}, 'current', {as_of_month},
            cast(null as integer), sources.as_of_date, sources.as_of_date,
            'current|' || sources.data_source || '|' || {compact_date} || '|' || enrolled.person_id
        from work.person_month as enrolled
        join (
            select data_source, {as_of} as as_of_date
            from work.attribution_line where primary_care group by data_source
        ) as sources on sources.data_source = enrolled.data_source
        where enrolled.month_number between {as_of_month} - 11 and {as_of_month}
            and enrolled.person_id is not null"""
    return Model(
        "work.attribution_period",
        "a member and a year, or the current period, in which they were enrolled",
        union_all([yearly, current]),
    )


def _window_start(months: str | int) -> str:
    first = f"(period.last_month - {months} + 1)"
    month = f"lpad({as_text(f'{first} % 12 + 1')}, 2, '0')"
    return f"cast({as_text(f'{first} // 12')} || '-' || {month} || '-01' as date)"


def _ranking() -> Model:
    first_step = " ".join(
        f"when line.month_number > period.last_month - {step.months} and {step.lines} then {number}"
        for number, step in enumerate(_STEPS, 1)
    )
    steps = inline_table(
        ("step", "months", "description"),
        ((number, step.months, step.description) for number, step in enumerate(_STEPS, 1)),
    )
    provider = listed((*_PERIOD, "npi", "bucket", "specialty"))
    return Model(
        "claims_preprocessing.provider_ranking",
        "a member, a period and a provider who saw them",
        f"""
        with stepped as (
            select {listed(_PERIOD, "period")}, line.npi, line.bucket, line.specialty, line.amount,
                line.encounter_key, case {first_step} end as step
            from work.attribution_period as period
            join work.attribution_line as line on {same("line", "period", _MEMBER)}
            where line.month_number between period.last_month - 23 and period.last_month
                and (period.scope = 'yearly' or line.claim_end_date <= period.as_of_date)
        ),
        totals as (
            select * from (
                select {provider}, step, sum(amount) as amount,
                    count(distinct encounter_key) as visits
                from stepped group by {provider}, step
            ) as by_step
            qualify step = min(step) over (partition by {provider})
        )
        select {listed((*_MEMBER, "performance_year", "as_of_date"), "period")},
            totals.npi as provider_id, totals.bucket as provider_bucket,
            totals.specialty as prov_specialty, totals.step, steps.description as step_description,
            cast(totals.amount as decimal(28,6)) as allowed_amount,
            cast(totals.visits as integer) as visits, period.scope,
            {_window_start("steps.months")} as lookback_start_date, period.lookback_end_date,
            cast(row_number() over (
                partition by {listed(_PERIOD, "period")}
                order by totals.step, totals.amount desc, totals.visits desc, totals.npi
            ) as integer) as ranking,
            period.attribution_key, {LAST_RUN} as tuva_last_run
        from totals
        join work.attribution_period as period on {same("period", "totals", _PERIOD)}
        join ({steps}) as steps on steps.step = totals.step""",
    )


def _assigned(scope: str, period: str, *, placeholder_months: int) -> Model:
    def chosen(column: str, placeholder: str, name: str = "") -> str:
        return (
            f"case when best.ranking = 1 then best.{column} else {placeholder} end"
            f" as {name or column}"
        )

    return Model(
        f"claims_preprocessing.assigned_beneficiaries_{scope}",
        "a member and a period, with their provider or a placeholder",
        f"""
        select {listed((*_MEMBER, period), "period")},
            {chosen("provider_id", literal(PLACEHOLDER))},
            {chosen("provider_bucket", "'no_eligible_history'")},
            {chosen("prov_specialty", "'No assignable claims history'")},
            {chosen("step", "0", "assigned_step")},
            {chosen("step_description", "'No assignable history'")},
            {chosen("allowed_amount", "cast(0 as decimal(28,6))")}, {chosen("visits", "0")},
            {chosen("lookback_start_date", _window_start(placeholder_months))},
            period.lookback_end_date, period.attribution_key, {LAST_RUN} as tuva_last_run
        from work.attribution_period as period
        left join (select * from claims_preprocessing.provider_ranking where ranking = 1) as best
            on {same("best", "period", (*_MEMBER, "scope", period))}
        where period.scope = '{scope}'""",
    )
