"""NYU's classes of emergency department visits, with Johnston's update."""

from collections.abc import Iterator

from sayan.contract import Domain, common
from sayan.contract.declare import date, decimal, integer, string
from sayan.sql.expressions import age_on, listed, month_of, same, union_all, year_month
from sayan.sql.model import Model
from sayan.terminology import mart_lists
from sayan.transform.context import Context
from sayan.transform.core.patient import PERSONS
from sayan.transform.marts.coded import MEMBER, PRINCIPAL_DIAGNOSIS
from sayan.transform.marts.declare import Mart, MartTable
from sayan.transform.marts.list_coverage import ListCoverage, in_map

SUMMARY = MartTable(
    name="ed_classification.summary",
    grain="an emergency department encounter",
    columns=(
        common.ENCOUNTER_ID,
        string(
            "ed_classification_description", "The diagnosis's likeliest class, if it is listed."
        ),
        integer("ed_classification_order", "The class's number; 1 to 3 are the avoidable ones."),
        common.PERSON_ID,
        date("encounter_end_date", "Last day of the visit."),
        string("year_month", "Its month, as YYYYMM."),
        string("primary_diagnosis_code", "The encounter's principal diagnosis."),
        string("primary_diagnosis_description", "That diagnosis in words."),
        *(decimal(amount.name, amount.description) for amount in common.AMOUNTS),
        common.FACILITY_NPI,
        string("facility_name", "Name of that organization."),
        string("facility_state", "Its state, from `core.location`."),
        string("facility_city", "Its city."),
        string("facility_zip_code", "Its ZIP code."),
        string("patient_sex", "As in `core.patient`."),
        integer("patient_age", "Completed years on the last day of the visit."),
        string("patient_zip_code", "As in `core.patient`."),
        decimal("patient_latitude", "As in `core.patient`."),
        decimal("patient_longitude", "As in `core.patient`."),
        string("patient_race", "As in `core.patient`."),
        common.DATA_SOURCE,
    ),
)

_REVISIONS = (10, 9)
_OF_PATIENT = ("sex", "zip_code", "latitude", "longitude", "race")
_VISITS = f"""
    select *, {PRINCIPAL_DIAGNOSIS} as code
    from core.encounter where encounter_type = 'emergency department'"""
_COVERAGE = ListCoverage(
    mart="ed_classification", schema="ed_classification", lists=mart_lists.ED_CLASSIFICATION
)


def _classes(revision: int) -> str:
    largest = f"greatest({listed(mart_lists.ED_SHARES)})"
    choices = " ".join(f"when {share} then '{share}'" for share in mart_lists.ED_SHARES)
    return f"""
        select 'icd-{revision}-cm' as code_type, icd{revision} as code,
            case {largest} {choices} end as classification
        from code_sets.ed_classification__johnston_icd{revision} where {largest} > 0"""


def _summary() -> Model:
    end = "visit.encounter_end_date"
    return SUMMARY.model(f"""
        select visit.*, category.classification_name as ed_classification_description,
            category.classification_order as ed_classification_order,
            {year_month(month_of(end))} as year_month,
            place.state as facility_state, place.city as facility_city,
            place.zip_code as facility_zip_code,
            {listed(f"person.{name} as patient_{name}" for name in _OF_PATIENT)},
            case when person.birth_date <= {end} then {age_on("person.birth_date", end)} end
                as patient_age
        from ({_VISITS}) as visit
        left join ({union_all(map(_classes, _REVISIONS))}) as nyu
            on nyu.code_type = visit.primary_diagnosis_code_type and nyu.code = visit.code
        left join code_sets.ed_classification__categories as category
            on category.classification = nyu.classification
        left join (
            select data_source, location_id, state, city, zip_code from core.location
            qualify row_number() over (
                partition by data_source, location_id order by state, city, zip_code
            ) = 1
        ) as place on place.data_source = visit.data_source
            and place.location_id = visit.facility_npi
        left join {PERSONS} as person on {same("person", "visit", MEMBER)}""")


def _models(context: Context) -> Iterator[Model]:
    yield _summary()
    lookups = [
        in_map(
            "visits",
            f"{_VISITS} and primary_diagnosis_code_type = 'icd-{revision}-cm'",
            code_set=f"ed_classification__johnston_icd{revision}",
        )
        for revision in _REVISIONS
    ]
    yield _COVERAGE.model(context, lookups)


ED_CLASSIFICATION = Mart(
    name="ed_classification",
    summary="Which emergency visits were likely to be avoidable.",
    tables=(SUMMARY, _COVERAGE.table),
    models=_models,
    domains=(Domain.CLAIMS,),
    code_sets=_COVERAGE.code_sets,
    notices=_COVERAGE.notices,
)
