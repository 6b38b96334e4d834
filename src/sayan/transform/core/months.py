"""core.member_month, core.cost and core.utilization: the same rows, with different measures."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sayan.contract import Domain
from sayan.contract.measures import (
    COST_LEVEL_1,
    COST_LEVEL_2,
    GROUP_COUNTS,
    MONTH_KEY,
    SUPPLIED_ATTRIBUTION,
    TYPE_COUNTS,
)
from sayan.sql.expressions import all_of, flag, listed, month_of, same
from sayan.sql.model import ROW, Model
from sayan.sql.months import covers
from sayan.sql.quoting import literals
from sayan.sql.run_date import LAST_RUN
from sayan.transform.claims import attribution
from sayan.transform.claims.categories.rules import CATEGORIES
from sayan.transform.claims.encounters.types import ENCOUNTER_TYPES
from sayan.transform.claims.enrollment import SPANS, member_months
from sayan.transform.context import Context
from sayan.transform.core.assemble import Rows, all_columns, core_table
from sayan.transform.normalize import provider_attribution
from sayan.transform.normalize.rows import select_list

_MONTH = ("data_source", "coverage_key", "month_number")
_PHARMACY = 0
"""Stands for a pharmacy claim among the numbers of the service categories."""


def models(context: Context) -> Iterator[Model]:
    if Domain.CLAIMS not in context.domains:
        return
    months = _attributed_months(context)
    yield months
    copied = all_columns("member_month")
    last_run = {"tuva_last_run": "main.tuva_last_run"}
    tables = {"member_month": Rows(f"{months.name} as main", copied, last_run)}
    for table, facts, measures in (
        ("cost", _month_costs(), _cost_measures()),
        ("utilization", _encounter_months(), _utilization_measures()),
    ):
        yield facts
        tables[table] = _measured(tables["member_month"], facts.name, measures)
    # Nearly all of their cells are zero, and writing those would take a fifth of a build.
    for table, rows in tables.items():
        for model in core_table(context, table, claims=rows):
            yield replace(model, may_be_view=True)


def _attributed_months(context: Context) -> Model:
    is_attributed = Domain.PROVIDER_ATTRIBUTION in context.domains
    source = f"({member_months()}) as main"
    values = dict.fromkeys(all_columns("member_month"), "cast(null as varchar)")
    values |= {name: f"main.{name}" for name in ("member_month_id", *MONTH_KEY, *_MONTH)}
    values["tuva_last_run"] = LAST_RUN if is_attributed else "main.tuva_last_run"
    if is_attributed:
        values |= {name: f"supplied.{name}" for name in SUPPLIED_ATTRIBUTION}
        source += f"""
            left join (
                select * from {provider_attribution.NORMALIZED}
                qualify row_number() over (
                    partition by {listed(MONTH_KEY)} order by {listed(SUPPLIED_ATTRIBUTION)}
                ) = 1
            ) as supplied on {same("supplied", "main", MONTH_KEY)}"""
    if attribution.is_computed(context):
        values |= {
            "tuva_attributed_provider": (
                "case when yearly.assigned_step > 0 then yearly.provider_id end"
            ),
            "tuva_attributed_provider_bucket": "yearly.provider_bucket",
            "tuva_attributed_provider_specialty": "yearly.prov_specialty",
        }
        whole_key = all_of(f"main.{name} is not null" for name in MONTH_KEY)
        source += f"""
            left join {attribution.YEARLY} as yearly
                on {same("yearly", "main", ("person_id", "data_source"))}
                    and yearly.performance_year
                        = case when {whole_key} then main.month_number // 12 end"""
    return Model(
        "intermediate.attributed_month",
        "a member month",
        f"select {select_list(values)} from {source}",
        may_be_view=not is_attributed,
    )


def _measured(months: Rows, facts: str, measures: dict[str, str]) -> Rows:
    totals = ", ".join(f"{value} as {name}" for name, value in measures.items())
    return Rows(
        f"""{months.source}
        left join (
            select {listed(_MONTH)}, {totals} from {facts} group by {listed(_MONTH)}
        ) as totals on {same("totals", "main", _MONTH)}""",
        months.copied,
        {**months.values, **{name: f"coalesce(totals.{name}, 0)" for name in measures}},
    )


def _month_costs() -> Model:
    return Model(
        "intermediate.month_cost",
        "a member month and a service category, or its pharmacy claims",
        f"""
        select data_source, coverage_key, cost_month as month_number, category,
            sum(paid_amount) as paid, sum(allowed_amount) as allowed
        from (
            select line.*, won.category
            from work.medical_enrollment as line
            join work.line_encounter as won on won.{ROW} = line.{ROW}
            union all
            select line.*, {_PHARMACY} from work.pharmacy_enrollment as line
        ) as lines
        where cost_month is not null
        group by data_source, coverage_key, cost_month, category""",
    )


def _cost_measures() -> dict[str, str]:
    def among(priorities: Iterable[int]) -> str:
        return f"category in {literals(priorities)}"

    conditions = {
        "total_{}": "true",
        "medical_{}": f"category <> {_PHARMACY}",
        "pharmacy_{}": f"category = {_PHARMACY}",
    }
    for column, label in COST_LEVEL_1.items():
        conditions[column] = among(c.priority for c in CATEGORIES if c.level_1 == label)
    for column, label in COST_LEVEL_2.items():
        conditions[column] = among(c.priority for c in CATEGORIES if c.level_2 == label)
    return {
        column.format(amount): f"sum(case when {condition} then {amount} end)"
        for amount in ("paid", "allowed")
        for column, condition in conditions.items()
    }


def _encounter_months() -> Model:
    """With several coverages in a month, an encounter counts once: under the coverage of its
    first line if that has the month, else under the first that does."""
    return Model(
        "intermediate.encounter_month",
        "an encounter that starts in a month in which its person is enrolled",
        f"""
        with encounters as (
            select *, {month_of("start_date")} as month_number from work.encounter_identity
        ),
        choices as (
            select encounter.encounter_key, encounter.encounter_kind, encounter.month_number,
                {listed(("data_source", "coverage_key", "member_id", "payer", "plan"), "enrolled")}
            from encounters as encounter
            join {SPANS} as enrolled
                on {same("enrolled", "encounter", ("person_id", "data_source"))}
                    and {covers("enrolled", "encounter.month_number")}
        ),
        contested as (select encounter_key from choices group by encounter_key having count(*) > 1),
        first_lines as (
            select won.encounter_key, enrollment.coverage_key
            from work.line_encounter as won
            join contested on contested.encounter_key = won.encounter_key
            join work.claim_line as line on line.{ROW} = won.{ROW}
            join work.medical_enrollment as enrollment on enrollment.{ROW} = won.{ROW}
            qualify row_number() over (
                partition by won.encounter_key
                order by line.claim_start_date, line.claim_id, line.claim_line_number
            ) = 1
        )
        select choices.encounter_kind, {listed(_MONTH, "choices")}
        from choices
        left join contested on contested.encounter_key = choices.encounter_key
        where contested.encounter_key is null
        union all
        select * from (
            select choices.encounter_kind, {listed(_MONTH, "choices")}
            from choices
            join first_lines on first_lines.encounter_key = choices.encounter_key
            qualify row_number() over (
                partition by choices.encounter_key
                order by {flag("choices.coverage_key = first_lines.coverage_key")} desc,
                    choices.member_id, choices.payer, choices.plan
            ) = 1
        ) as settled""",
    )


def _utilization_measures() -> dict[str, str]:
    def count(kinds: Iterable[int]) -> str:
        return f"count(case when encounter_kind in {literals(kinds)} then 1 end)"

    measures = {"total_encounter_count": "count(*)"}
    for column, group in GROUP_COUNTS.items():
        measures[column] = count(kind.number for kind in ENCOUNTER_TYPES if kind.group == group)
    for column, name in TYPE_COUNTS.items():
        measures[column] = count(kind.number for kind in ENCOUNTER_TYPES if kind.name == name)
    return measures
