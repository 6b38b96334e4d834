"""CMS's hospital-wide readmission logic, without its risk adjustment."""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.model import Model
from sayan.terminology import mart_lists
from sayan.transform.context import Context
from sayan.transform.marts.declare import Mart
from sayan.transform.marts.list_coverage import ListCoverage, in_map
from sayan.transform.marts.readmissions import stays, tables, verdicts

_COVERAGE = ListCoverage(
    mart="readmissions", schema="quality_measures", lists=mart_lists.READMISSIONS
)
_LOOKUPS = (
    in_map(
        "stays",
        f"select data_source, principal_diagnosis as code from {stays.STAY}",
        code_set="readmissions__icd_10_cm_to_ccs",
    ),
    in_map(
        "procedures",
        f"select data_source, code from {stays.STAY_PROCEDURES}",
        code_set="readmissions__icd_10_pcs_to_ccs",
    ),
)


def _models(context: Context) -> Iterator[Model]:
    yield from stays.models(context)
    yield from verdicts.models()
    yield _COVERAGE.model(context, _LOOKUPS)


READMISSIONS = Mart(
    name="readmissions",
    summary="Which stays were followed by an unplanned readmission within 30 days.",
    tables=(tables.ENCOUNTER_AUGMENTED, tables.READMISSION_SUMMARY, _COVERAGE.table),
    models=_models,
    domains=(Domain.CLAIMS,),
    code_sets=_COVERAGE.code_sets,
    notices=_COVERAGE.notices,
)
