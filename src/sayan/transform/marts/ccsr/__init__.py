"""AHRQ's Clinical Classifications Software Refined, for diagnoses and procedures."""

from collections.abc import Iterator

from sayan.sql.model import Model
from sayan.terminology import mart_lists
from sayan.transform.context import Context
from sayan.transform.marts.ccsr import long, tables, wide
from sayan.transform.marts.coded import DIAGNOSES, PROCEDURES
from sayan.transform.marts.declare import Mart
from sayan.transform.marts.list_coverage import ListCoverage, in_map

_COVERAGE = ListCoverage(mart="ccsr", schema="ccsr", lists=mart_lists.CCSR)
_LOOKUPS = (
    in_map("diagnoses", DIAGNOSES, code_set="ccsr__dxccsr_map"),
    in_map("procedures", PROCEDURES, code_set="ccsr__prccsr_map"),
)


def _models(context: Context) -> Iterator[Model]:
    yield from long.models(context)
    yield from wide.models(context)
    yield _COVERAGE.model(context, _LOOKUPS)


CCSR = Mart(
    name="ccsr",
    summary="Which of AHRQ's clinical categories each diagnosis and procedure falls in.",
    tables=(
        tables.LONG_CONDITION,
        tables.LONG_PROCEDURE,
        tables.WIDE_CONDITION,
        tables.WIDE_PROCEDURE,
        _COVERAGE.table,
    ),
    models=_models,
    code_sets=_COVERAGE.code_sets,
    notices=_COVERAGE.notices,
)
