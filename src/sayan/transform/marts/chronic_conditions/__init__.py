"""The conditions of CMS's Chronic Conditions Warehouse (CCW), by its claim counts."""

from collections.abc import Iterator

from sayan.contract.common import DATA_SOURCE, PERSON_ID
from sayan.contract.declare import date, integer, string
from sayan.sql.expressions import flag, listed, same
from sayan.sql.model import Model
from sayan.terminology import mart_lists
from sayan.transform.context import Context
from sayan.transform.core.patient import PERSONS
from sayan.transform.marts.chronic_conditions import confirmed, evidence
from sayan.transform.marts.chronic_conditions.rules import RULES, Rule
from sayan.transform.marts.coded import DIAGNOSES, MEMBER
from sayan.transform.marts.declare import Mart, MartTable, Rows
from sayan.transform.marts.list_coverage import ListCoverage, in_selection


def _in_words(rule: Rule) -> str:
    ways = []
    if rule.once_in:
        ways.append(f"one claim ({', '.join(rule.once_in)})")
    if rule.repeated_in:
        ways.append(f"{rule.claims} days within {rule.years} years ({', '.join(rule.repeated_in)})")
    return f"1 after {' or '.join(ways)}.".replace("1 years", "a year")


LONG = MartTable(
    name="chronic_conditions.cms_chronic_conditions_long",
    grain="a member, an encounter or a day's drugs, and a condition for which it is evidence",
    columns=(
        PERSON_ID,
        string("encounter_id", "Identifies the visit or stay; null for a drug."),
        date("encounter_start_date", "Its first day; for a drug, the day it was paid."),
        string("chronic_condition_type", "CCW's group, such as `Common`."),
        string("condition_category", "Such as `Cardiovascular Disease`."),
        string("condition", "The condition's name. A row is evidence, and does not confirm it."),
        DATA_SOURCE,
    ),
)
WIDE = MartTable(
    name="chronic_conditions.cms_chronic_conditions_wide",
    grain="a patient, with a flag for each condition whose rule they ever met",
    columns=(
        PERSON_ID,
        DATA_SOURCE,
        *(integer(name, _in_words(rule)) for name, rule in RULES.items()),
    ),
)

_COVERAGE = ListCoverage(
    mart="chronic_conditions", schema="chronic_conditions", lists=mart_lists.CHRONIC_CONDITIONS
)
_LOOKUP = in_selection(
    "diagnoses", DIAGNOSES, code_set="chronic_conditions__codes", where="code_system = 'ICD-10-CM'"
)


def _long() -> Model:
    return LONG.model(f"""
        select hit.*, named.chronic_condition_type, named.condition_category, named."condition"
        from (
            select distinct {listed(MEMBER)}, encounter_id, encounter_start_date, condition_id
            from {evidence.EVIDENCE}
        ) as hit
        join {evidence.CONDITIONS} as named on named.condition_id = hit.condition_id""")


def _wide() -> Model:
    """A condition that the list lacks is null for everyone, as 0 would say that nobody has it."""

    def pivoted(rows: str, keys: str) -> str:
        flags = (
            f"max({flag(evidence.is_for('named', name))}) as flag_{place}"
            for place, name in enumerate(RULES)
        )
        grouping = f"group by {keys}" if keys else ""
        return f"select {keys and f'{keys}, '}{listed(flags)} from {rows} as named {grouping}"

    flags = (
        f"case when known.flag_{place} = 1 then coalesce(met.flag_{place}, 0) end as {name}"
        for place, name in enumerate(RULES)
    )
    return WIDE.model(f"""
        select {listed(MEMBER, "person")}, {listed(flags)}
        from {PERSONS} as person
        cross join ({pivoted(evidence.CONDITIONS, "")}) as known
        left join ({pivoted(confirmed.CONFIRMED, listed(MEMBER))}) as met
            on {same("met", "person", MEMBER)}""")


def _models(context: Context) -> Iterator[Model]:
    yield from evidence.models(context)
    yield from confirmed.models(context)
    yield _long()
    yield _wide()
    yield _COVERAGE.model(context, [_LOOKUP])


def _notices(context: Context, rows: Rows) -> Iterator[str]:
    yield from _COVERAGE.notices(context, rows)
    conditions = rows(f"""
        select condition_column_name, count(*) - count(is_naltrexone) from {evidence.CODES}
        group by 1 order by 1""")
    if unruled := [str(name) for name, _ in conditions if name not in RULES]:
        yield (
            f"Sayan has no CCW rule for {', '.join(unruled)}. The long table of chronic_conditions"
            " has the evidence, and the wide one has no flag."
        )
    if unnamed := sum(count for _, count in conditions):
        yield (
            f"Nothing says whether {unnamed:,} of the drugs listed for opioid use disorder are"
            " naltrexone, so they count even for a member treated for alcohol. Supply the code set"
            " coderx_packages, or a column naltrexone in chronic_conditions__codes."
        )


CHRONIC_CONDITIONS = Mart(
    name="chronic_conditions",
    summary="Who has each of CMS's 75 chronic conditions.",
    tables=(LONG, WIDE, _COVERAGE.table),
    models=_models,
    code_sets=_COVERAGE.code_sets,
    notices=_notices,
)
