"""Service categories: each line's candidates, and the one that wins."""

from collections.abc import Iterable, Iterator

from sayan.sql.expressions import listed, same
from sayan.sql.model import ROW, Model, shared, view
from sayan.sql.quoting import inline_table
from sayan.sql.run_date import LAST_RUN
from sayan.transform.claims.categories import attributes
from sayan.transform.claims.categories.rules import CATEGORIES, FALLBACK, OFFICE_PLACES, Category
from sayan.transform.context import Context
from sayan.transform.normalize.rows import CLAIM

LEVELS = ("service_category_1", "service_category_2", "service_category_3")
_LINE = (*CLAIM, "claim_line_number")
_FOR_ENCOUNTERS = (ROW, "member_key", *_LINE, "claim_type", "start_date", "end_date")


def models(context: Context) -> Iterator[Model]:
    yield from attributes.models(context)
    yield _categories()
    yield _rules_met()
    yield _winners()
    yield from _grouper()


def _categories() -> Model:
    declared = inline_table(
        ("category", "category_bit", *LEVELS),
        ((category.priority, category.bit, *category.labels) for category in CATEGORIES),
    )
    return shared(
        "intermediate.service_category",
        "a service category",
        f"""
        select declared.*, coalesce(supplied.priority, declared.category) as priority
        from ({declared}) as declared
        left join code_sets.service_categories as supplied
            on {same("supplied", "declared", LEVELS)}""",
    )


def _bits(rules: Iterable[tuple[Category, str]]) -> str:
    """The set of categories whose condition holds, as the bits of one number."""
    return " + ".join(
        f"case when {condition} then cast({category.bit} as bigint) else 0 end"
        for category, condition in rules
        if condition
    )


def _rules_met() -> Model:
    return Model(
        "work.line_rule",
        "a medical claim line",
        f"""
        select {listed(_FOR_ENCOUNTERS)}, hcpcs as hcpcs_code, ccs_category, modality,
            claim_type = 'institutional' and outpatient as is_outpatient_facility,
            claim_type = 'professional' and pos in {OFFICE_PLACES} as is_office,
            claim_type = 'professional' and pos = '11' and modality is not null
                as is_office_imaging,
            case claim_type
                when 'professional' then {_bits((c, c.professional) for c in CATEGORIES)}
                when 'institutional' then {_bits((c, c.line) for c in CATEGORIES)}
                else 0
            end as for_line,
            case when claim_type = 'institutional'
                then {_bits((c, c.claim) for c in CATEGORIES)}
            end as for_claim
        from work.line_attribute""",
    )


def _winners() -> Model:
    return Model(
        "work.line_category",
        "a medical claim line that reaches Core",
        f"""
        with claim_rules as (
            select {listed(CLAIM)}, bit_or(for_claim) as for_claim
            from work.line_rule
            where claim_type = 'institutional'
            group by {listed(CLAIM)}
        ),
        lines as (
            select {listed(_FOR_ENCOUNTERS, "line")}, line.hcpcs_code, line.ccs_category,
                line.modality, line.is_outpatient_facility, line.is_office, line.is_office_imaging,
                line.for_line | case when line.claim_type = 'institutional'
                    then claim.for_claim else 0 end as candidates
            from work.line_rule as line
            left join claim_rules as claim on {same("claim", "line", CLAIM)}
            where line.member_key is not null
        ),
        winners as (
            select sets.candidates, categories.category
            from (select distinct candidates from lines) as sets
            join intermediate.service_category as categories
                on (sets.candidates & categories.category_bit) <> 0
            qualify row_number() over (
                partition by sets.candidates order by categories.priority, categories.category
            ) = 1
        )
        select lines.*, coalesce(winners.category, {FALLBACK.priority}) as category
        from lines left join winners on winners.candidates = lines.candidates""",
    )


def _grouper() -> Iterator[Model]:
    kept = (*_LINE, "claim_type", "ccs_category", "modality")
    yield Model(
        "intermediate.line_candidate",
        "a medical claim line that reaches Core",
        f"select {listed(kept)}, candidates from work.line_category",
    )
    yield view(
        "claims_preprocessing.service_category_grouper",
        "a claim line and a category that it is a candidate for; number 1 is the winner",
        f"""
        select {listed(kept, "line")}, {listed((*LEVELS, "priority"), "categories")},
            cast(dense_rank() over (
                partition by {listed(_LINE, "line")}
                order by categories.priority, categories.category
            ) as integer) as duplicate_row_number,
            {LAST_RUN} as tuva_last_run
        from intermediate.line_candidate as line
        join intermediate.service_category as categories
            on (line.candidates & categories.category_bit) <> 0
                or (line.candidates = 0 and categories.category = {FALLBACK.priority})""",
    )
