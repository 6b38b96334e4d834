"""AHRQ's Prevention Quality Indicators, over enrolled members in place of an area's people."""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.model import Model
from sayan.terminology import mart_lists
from sayan.transform.context import Context
from sayan.transform.marts.declare import Mart
from sayan.transform.marts.list_coverage import ListCoverage, in_selection
from sayan.transform.marts.pqi import rates, stays, tables

_COVERAGE = ListCoverage(mart="pqi", schema=tables.SCHEMA, lists=mart_lists.PQI)
_LOOKUP = in_selection(
    "diagnoses of stays",
    f"select data_source, code from {stays.STAY_DIAGNOSES}",
    code_set="pqi__value_sets",
    where="value_set_name not like '%procedure_codes'",
)


def _models(context: Context) -> Iterator[Model]:
    yield from stays.models()
    yield from rates.models()
    yield _COVERAGE.model(context, [_LOOKUP])


PQI = Mart(
    name="pqi",
    summary="Which admissions good outpatient care might have prevented, and their rates.",
    tables=(
        tables.DENOMINATOR,
        tables.EXCLUSION,
        tables.NUMERATOR,
        tables.SUMMARY,
        tables.RATE,
        _COVERAGE.table,
    ),
    models=_models,
    domains=(Domain.CLAIMS,),
    code_sets=_COVERAGE.code_sets,
    notices=_COVERAGE.notices,
)
