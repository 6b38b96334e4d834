"""Which indicators a stay meets, and which exclude it."""

from collections.abc import Iterable, Iterator

from sayan.sql.expressions import (
    age_on,
    all_of,
    any_of,
    flag,
    inline_rows,
    listed,
    same,
    year_of,
)
from sayan.sql.model import Model
from sayan.sql.quoting import literal
from sayan.sql.run_date import LAST_RUN
from sayan.transform.core.patient import PERSONS
from sayan.transform.marts.coded import DIAGNOSES, ENCOUNTER, MEMBER, PROCEDURES, STAYS, of_stays
from sayan.transform.marts.pqi import tables
from sayan.transform.marts.pqi.indicators import COMMON_EXCLUSIONS, INDICATORS, Has, Indicator
from sayan.transform.marts.pqi.rates import AGES, MEMBER_YEARS, is_of_age

CANDIDATES = "sayan_store.pqi_candidate"
"""Kept for `sayan explain stay`."""
STAY_DIAGNOSES = "work.pqi_diagnosis"
VALUE_SETS = "code_sets.pqi__value_sets"
_STAY = "work.pqi_stay"

_TESTS = list(
    dict.fromkeys(
        (indicator.number, test)
        for indicator in INDICATORS
        for tests in (indicator.needs, *indicator.exclusions.values())
        for test in tests
    )
)
"""A stay has a flag `test_<position>` for each."""


def models() -> Iterator[Model]:
    yield Model(STAY_DIAGNOSES, "a diagnosis of a stay", of_stays(DIAGNOSES))
    yield _stays()
    yield _exclusions()
    yield _candidates()
    counted = f"select *, {LAST_RUN} as tuva_last_run from {CANDIDATES} where is_counted = 1"
    yield tables.NUMERATOR.model(counted)
    yield tables.SUMMARY.model(counted)


def _meets(number: str, test: Has) -> str:
    names = (
        f"substring(value_set_name, 1, {len(name)}) = {literal(name)}" for name in test.value_sets
    )
    return f"""{any_of(names)} and (pqi_number = '{number}' or pqi_number like 'appendix%')
        and is_principal = {int(test.as_principal)}"""


def _holds(indicator: Indicator, tests: Iterable[Has]) -> str:
    return all_of(f"test_{_TESTS.index((indicator.number, test))} = 1" for test in tests)


def _stays() -> Model:
    flags = {f"test_{place}": _meets(*test) for place, test in enumerate(_TESTS)}
    key = listed(ENCOUNTER)
    return Model(
        _STAY,
        "a stay",
        f"""
        with codes as (
            select {key}, code, 0 as is_procedure, 0 as is_principal from {STAY_DIAGNOSES}
            union all
            select {key}, code, 1, 0 from ({of_stays(PROCEDURES)}) as done
            union all
            select {key}, principal_diagnosis, 0, 1 from ({STAYS}) as stays
        ),
        tested as (
            select {key}, {listed(f"max({flag(test)}) as {name}" for name, test in flags.items())}
            from codes
            join {VALUE_SETS} as value_set on value_set.code = codes.code
                and {flag("value_set_name like '%procedure_codes'")} = is_procedure
            group by {key}
        )
        select stay.data_source, stay.person_id, stay.encounter_id, facility_npi, drg_code,
            drg_description, encounter_start_date, encounter_end_date, length_of_stay, paid_amount,
            admit_source_code, principal_diagnosis, person.sex, person.birth_date,
            {flag("person.person_id is not null")} as is_patient,
            {year_of("encounter_start_date")} as year_number,
            {age_on("person.birth_date", "encounter_start_date")} as age, {listed(flags)}
        from ({STAYS}) as stay
        left join {PERSONS} as person on {same("person", "stay", MEMBER)}
        left join tested on {same("tested", "stay", ENCOUNTER)}""",
    )


def _exclusions() -> Model:
    reasons = [
        (indicator, reason)
        for indicator in INDICATORS
        for reason in sorted((*COMMON_EXCLUSIONS, *indicator.exclusions))
    ]
    rows = inline_rows(
        "reasons",
        ("place", "pqi_number", "exclusion_reason"),
        ((place, indicator.number, reason) for place, (indicator, reason) in enumerate(reasons)),
    )
    common = (
        f"exclusion_reason = {literal(reason)} and {condition}"
        for reason, condition in COMMON_EXCLUSIONS.items()
    )
    own = (
        f"place = {place} and {_holds(indicator, indicator.exclusions[reason])}"
        for place, (indicator, reason) in enumerate(reasons)
        if reason in indicator.exclusions
    )
    return tables.EXCLUSION.model(f"""
        select *, {LAST_RUN} as tuva_last_run,
            row_number() over (partition by {listed(ENCOUNTER)}, pqi_number order by place)
                as exclusion_number
        from (
            select distinct {listed(ENCOUNTER)}, place, pqi_number, exclusion_reason
            from {_STAY} cross join {rows} where {any_of((*common, *own))}
        ) as applying""")


def _candidates() -> Model:
    meets = any_of(
        f"ages.pqi_number = '{indicator.number}' and {_holds(indicator, indicator.needs)}"
        for indicator in INDICATORS
    )
    is_enrolled = "enrolled.person_id is not null"
    of_age = is_of_age("stay.age")
    return Model(
        CANDIDATES,
        "a stay and an indicator whose codes it has",
        f"""
        select {listed(ENCOUNTER, "stay")}, stay.person_id, stay.year_number, stay.age,
            facility_npi, drg_code, drg_description, encounter_start_date, encounter_end_date,
            length_of_stay, paid_amount, ages.pqi_number, measure.pqi_name,
            {flag(is_enrolled)} as is_enrolled, {flag(of_age)} as is_of_age,
            {flag(f"{is_enrolled} and {of_age} and ruled_out.pqi_number is null")} as is_counted
        from {_STAY} as stay
        cross join {AGES}
        left join code_sets.pqi__measures as measure on measure.pqi_number = ages.pqi_number
        left join {MEMBER_YEARS} as enrolled on {same("enrolled", "stay", (*MEMBER, "year_number"))}
        left join {tables.EXCLUSION.name} as ruled_out on {same("ruled_out", "stay", ENCOUNTER)}
            and ruled_out.pqi_number = ages.pqi_number and ruled_out.exclusion_number = 1
        where {meets}""",
    )
