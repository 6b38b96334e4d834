"""core.patient and core.person_id_crosswalk."""

from collections.abc import Iterator
from dataclasses import replace

from sayan.contract import Domain
from sayan.contract.table import Type
from sayan.sql.expressions import age_on, as_text, listed, same, union_all
from sayan.sql.model import Model
from sayan.sql.run_date import RUN_DATE
from sayan.transform.context import Context
from sayan.transform.core.assemble import Rows, all_columns, core_table

_SPANS = "normalized_layer.normalized__eligibility"
PERSONS = "work.person"
"""Core's patients without their ages, so that a mart which reads it is not rebuilt every day."""

_PATIENTS = "normalized_layer.normalized__patient"


def models(context: Context) -> Iterator[Model]:
    yield _persons(context)
    yield from core_table(
        context,
        "patient",
        claims=_with_age(_from_eligibility()),
        clinical=_with_age(_from_clinical(context)),
    )
    yield from core_table(
        context,
        "person_id_crosswalk",
        claims=_distinct(_SPANS, ("person_id", "member_id", "payer", "plan", "data_source")),
        clinical=_distinct(_PATIENTS, ("person_id", "patient_id", "data_source")),
    )


def _persons(context: Context) -> Model:
    sides = {Domain.CLAIMS: _from_eligibility(), Domain.CLINICAL: _from_clinical(context)}
    columns = listed(
        ("person_id", "data_source", "sex", "race", "birth_date", "death_date", "zip_code"), "main"
    )
    nowhere = f"cast(null as {Type.DECIMAL.sql})"
    coordinates = {
        Domain.CLAIMS: f"{nowhere} as latitude, {nowhere} as longitude",
        Domain.CLINICAL: "main.latitude, main.longitude",
    }
    selects = (
        f"select {columns}, {coordinates[domain]} from {rows.source}"
        for domain, rows in sides.items()
        if domain in context.domains
    )
    return Model(PERSONS, "a person in a source", union_all(selects))


def _one_per_person(relation: str, order: str) -> str:
    """A row with a null key part competes with no other."""
    return f"""(
        select * from {relation}
        qualify row_number() over (partition by person_id, data_source order by {order}) = 1
            or person_id is null or data_source is null
    ) as main"""


def _from_eligibility() -> Rows:
    order = """enrollment_end_date is not null, enrollment_end_date desc,
        enrollment_start_date desc, eligibility_id, member_id, payer, plan"""
    not_on_spans = ("county", "latitude", "longitude", "ingest_datetime")
    return Rows(_one_per_person(_SPANS, order), all_columns("patient", but=not_on_spans))


def _from_clinical(context: Context) -> Rows:
    source = _one_per_person(_PATIENTS, "ingest_datetime desc, patient_id desc")
    if Domain.CLAIMS in context.domains:
        source += f"""
            left join (select distinct person_id, data_source from {_SPANS}) as enrolled
                on {same("enrolled", "main", ("person_id", "data_source"))}
            where enrolled.person_id is null"""
    return Rows(source, all_columns("patient"))


def _with_age(rows: Rows) -> Rows:
    age = f"case when main.birth_date <= {RUN_DATE} then {age_on('main.birth_date', RUN_DATE)} end"
    decade = f"({age}) // 10 * 10"
    age_group = f"""case when {age} >= 90 then '90+'
        else {as_text(decade)} || '-' || {as_text(f"{decade} + 9")} end"""
    return replace(rows, values={"age": age, "age_group": age_group})


def _distinct(relation: str, columns: tuple[str, ...]) -> Rows:
    return Rows(f"(select distinct {listed(columns)} from {relation}) as main", columns)
