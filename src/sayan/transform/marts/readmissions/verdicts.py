"""The rules' verdicts on each stay, and the stay that follows it."""

from collections.abc import Iterable, Iterator

from sayan.sql.expressions import any_of, days_between, flag, listed, same
from sayan.sql.model import Model
from sayan.sql.run_date import LAST_RUN
from sayan.transform.marts.coded import MEMBER
from sayan.transform.marts.readmissions import rules, tables
from sayan.transform.marts.readmissions.stays import STAY

VERDICTS = "sayan_store.stay_verdict"
"""Kept for `sayan explain stay`."""


def models() -> Iterator[Model]:
    yield _verdicts()
    yield tables.ENCOUNTER_AUGMENTED.model(f"select *, {LAST_RUN} as tuva_last_run from {VERDICTS}")
    yield _summary()


def _flags(some: Iterable[rules.Rule]) -> str:
    return ", ".join(f"{flag(rule.condition)} as {rule.column}" for rule in some)


def _any_holds(some: Iterable[rules.Rule]) -> str:
    return flag(any_of(f"{rule.column} = 1" for rule in some))


def _place(is_counted: str) -> str:
    """A stay's number among those of its member that count; null for the others."""
    return f"""case when {is_counted} then row_number() over (
        partition by {listed(MEMBER)}, {flag(is_counted)}
        order by admit_date, discharge_date, encounter_id
    ) end"""


_JOIN_NEXT = f"""
    left join placed as next_one
        on {same("next_one", "stay", MEMBER)} and next_one.place = stay.place + 1"""


def _verdicts() -> Model:
    return Model(
        VERDICTS,
        "a stay, with the outcome of each rule",
        f"""
        with placed as (
            select *, {_flags((*rules.QUALITY_FLAGS, *rules.PLANNED))},
                {_place("has_sound_dates = 1 and better_encounter_id is null")} as place
            from {STAY}
        ),
        judged as (
            select stay.*, {_flags(rules.NOT_INDEX)} from placed as stay {_JOIN_NEXT}
        )
        select *, {_any_holds(rules.QUALITY_FLAGS)} as disqualified_encounter_flag,
            {_any_holds(rules.PLANNED)} as planned_flag,
            1 - {_any_holds(rules.NOT_INDEX)} as index_admission_flag
        from judged""",
    )


def _summary() -> Model:
    days = days_between("stay.discharge_date", "next_one.admit_date")
    is_soon = f"{days} <= {rules.WINDOW_DAYS}"
    of_next = (f"next_one.{name} as {column.name}" for name, column in tables.OF_NEXT_STAY.items())
    return tables.READMISSION_SUMMARY.model(f"""
        with placed as (
            select *,
                row_number() over (
                    partition by {listed(MEMBER)} order by admit_date, discharge_date, encounter_id
                ) as place
            from {tables.ENCOUNTER_AUGMENTED.name} where disqualified_encounter_flag = 0
        )
        select stay.*, {flag("next_one.place is not null")} as had_readmission_flag,
            {days} as days_to_readmit, {flag(is_soon)} as readmit_30_flag,
            {flag(f"{is_soon} and next_one.planned_flag = 0")} as unplanned_readmit_30_flag,
            {listed(of_next)}
        from placed as stay {_JOIN_NEXT}""")
