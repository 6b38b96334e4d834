"""Observation, as lab results and other observations, with DiagnosticReport and Specimen."""

from duckdb import DuckDBPyConnection

from sayan.connectors.base import NO_TABLE
from sayan.connectors.fhir.clinical import CONTEXT, SUBJECT, choose, source_code
from sayan.connectors.fhir.datatypes import CONCEPT, PERIOD, QUANTITY, REFERENCE, shape
from sayan.connectors.fhir.mapping import Columns, ResourceMapping, statuses

_SYSTEMS = ("loinc", "snomed-ct")
_RANGE = shape(low=shape("value"), high=shape("value"))
_PRIMITIVES = "valueString valueBoolean valueInteger valueDateTime valueTime"
_MEASURE = shape(
    _PRIMITIVES,
    code=CONCEPT,
    valueQuantity=QUANTITY,
    valueCodeableConcept=CONCEPT,
    valueRange=_RANGE,
    valueRatio=shape(numerator=shape("value"), denominator=shape("value")),
    referenceRange=[_RANGE],
    interpretation=[CONCEPT],
)
_SHAPE = shape(
    "status effectiveDateTime effectiveInstant issued",
    **SUBJECT,
    **_MEASURE,
    category=[CONCEPT],
    effectivePeriod=PERIOD,
    specimen=REFERENCE,
    component=[_MEASURE],
)
_IS_LAB = "has_code(r.category, ['laboratory', 'lab'])"
_EFFECTIVE = "coalesce(r.effectiveDateTime, r.effectiveInstant, r.effectivePeriod.start)"
_DROPPED = {**statuses("cancelled"), "planned": "r.status = 'registered'"}


def _result(of: str) -> str:
    return f"""coalesce(
        coalesce({of}.valueQuantity.comparator, '') || {of}.valueQuantity.value,
        wording({of}.valueCodeableConcept),
        {", ".join(f"{of}.{name}" for name in _PRIMITIVES.split())},
        {of}.valueRange.low.value || '-' || {of}.valueRange.high.value,
        '>=' || {of}.valueRange.low.value, '<=' || {of}.valueRange.high.value,
        {of}.valueRatio.numerator.value || ':' || {of}.valueRatio.denominator.value)"""


def _measured(of: str, row_id: str) -> str:
    return f"""{{
        id: {row_id}, coded: chosen({of}.code, {list(_SYSTEMS)}), text: {of}.code.text,
        result: {_result(of)}, unit: {of}.valueQuantity.unit, unit_code: {of}.valueQuantity.code,
        low: {of}.referenceRange[1].low.value, high: {of}.referenceRange[1].high.value,
        reading: coalesce(any_code({of}.interpretation[1]), {of}.interpretation[1].text)}}"""


# A panel with no value of its own is only its components.
_PARTS = f"""list_filter(
    list_concat(
        [{_measured("r", "_id")}],
        list_transform(r.component, lambda one, place: {_measured("one", "_id || '/' || place")})
    ),
    lambda found, at_place:
        at_place > 1 or found.result is not null or coalesce(len(r.component), 0) = 0)"""


def _coded(system: str, code: str, description: str) -> Columns:
    return {
        "coded": "part.coded",
        system: "part.coded.system",
        code: "part.coded.code",
        description: "coalesce(part.coded.display, part.text)",
        "result": "part.result",
        "source_units": "coalesce(part.unit, part.unit_code)",
        "source_reference_range_low": "part.low",
        "source_reference_range_high": "part.high",
    }


_OBSERVATION = ResourceMapping(
    "Observation",
    "observation",
    _SHAPE,
    {
        "observation_id": "part.id",
        "panel_id": "if(len(r.component) > 0, _id, null)",
        "observation_date": f"coalesce({_EFFECTIVE}, r.issued)",
        "observation_type": """coalesce(
            list_min(list_transform(r.category, lambda one: code_in(one, 'observation-category'))),
            any_code(r.category[1]))""",
        **_coded("source_code_type", "source_code", "source_description"),
    },
    references=CONTEXT,
    dropped=_DROPPED,
    only=f"not {_IS_LAB}",
    parts=_PARTS,
)

_LAB_RESULT = ResourceMapping(
    "Observation",
    "lab_result",
    _SHAPE,
    {
        "lab_result_id": "part.id",
        "status": "r.status",
        "result_datetime": f"coalesce(r.issued, {_EFFECTIVE})",
        "collection_datetime": _EFFECTIVE,
        "source_abnormal_code": "part.reading",
        **_coded("source_component_type", "source_component_code", "source_component_description"),
    },
    references={**CONTEXT, "sample": ("r.specimen", "Specimen")},
    joins="left join lab_order on lab_order.id = main._id",
    linked={
        "source_order_type": "lab_order.system",
        "source_order_code": "lab_order.code",
        "source_order_description": "lab_order.description",
        "accession_number": "sample.accession",
        "specimen": "coalesce(sample.name, main.sample_reference.display)",
    },
    dropped=_DROPPED,
    only=_IS_LAB,
    parts=_PARTS,
)

REPORT = ResourceMapping(
    "DiagnosticReport",
    NO_TABLE,
    shape("status issued", code=CONCEPT, result=[REFERENCE]),
    {
        **source_code("system", "r.code"),
        "issued": "try_cast(r.issued as timestamptz)",
        "results": """list_transform(
            r.result, lambda one: reference_key(one, _scope, 'Observation'))""",
    },
    dropped=statuses("cancelled"),
    steps=[choose("r.code", (*_SYSTEMS, "hcpcs"))],
)

_SPECIMEN = ResourceMapping(
    "Specimen",
    NO_TABLE,
    shape(type=CONCEPT, accessionIdentifier=shape("value")),
    {"name": "wording(r.type)", "accession": "r.accessionIdentifier.value"},
    facts={"name": "main.name", "accession": "main.accession"},
)

MAPPINGS = (_SPECIMEN, REPORT, _LAB_RESULT, _OBSERVATION)


def find_orders(db: DuckDBPyConnection, *, has_reports: bool) -> None:
    """Makes `lab_order`: for each observation, the latest report that lists it."""
    db.execute(
        "create table lab_order (id varchar, system varchar, code varchar, description varchar)"
    )
    if has_reports:
        db.execute(f"""
            insert into lab_order
            select link.id, system, source_code, source_description
            from (
                select * exclude (results), unnest(results) as key
                from {REPORT.staged} where _reason is null
            )
            join link using (key)
            where link.type = 'Observation'
            qualify row_number() over (
                partition by link.id order by issued desc nulls last, _id
            ) = 1""")
