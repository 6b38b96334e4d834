"""Each diagnosis and procedure with its categories."""

from collections.abc import Iterator

from sayan.sql.expressions import flag, inline_rows, listed
from sayan.sql.model import Model, shared
from sayan.sql.quoting import literal
from sayan.terminology.mart_lists import CCSR_RANKS
from sayan.transform.context import Context
from sayan.transform.marts.ccsr import tables
from sayan.transform.marts.coded import DIAGNOSES, PROCEDURES

_DIAGNOSIS_MAP = "sayan_store.ccsr_diagnosis"
_CATEGORIES = "sayan_store.ccsr_category"


def models(context: Context) -> Iterator[Model]:
    yield _diagnosis_map()
    yield _categories()
    yield _conditions(_label(context, context.variables.dxccsr_version, "ccsr__dxccsr_map"))
    yield _procedures(_label(context, context.variables.prccsr_version, "ccsr__prccsr_map"))


def _label(context: Context, given: str | None, code_set: str) -> str:
    release, _, _ = context.terminology[code_set].version.partition("+")
    return literal(given or release)


def _diagnosis_map() -> Model:
    ranks = inline_rows("ranks", ["ccsr_category_rank"], ([rank] for rank in CCSR_RANKS))
    choices = " ".join(f"when {rank} then ccsr_category_{rank}" for rank in CCSR_RANKS)
    return shared(
        _DIAGNOSIS_MAP,
        "a diagnosis code and one of its categories",
        f"""
        select icd_10_cm_code, ccsr_category, ccsr_category_rank,
            {flag("ccsr_category = default_ccsr_category_ip")} as is_ip_default_category,
            {flag("ccsr_category = default_ccsr_category_op")} as is_op_default_category
        from (
            select *, case ccsr_category_rank {choices} end as ccsr_category
            from code_sets.ccsr__dxccsr_map cross join {ranks}
        ) as stacked
        where trim(ccsr_category, ' ') <> ''""",
    )


def _categories() -> Model:
    parent = "substring(used.ccsr_category, 1, 3)"
    return shared(
        _CATEGORIES,
        "a category of diagnoses",
        f"""
        select used.ccsr_category, named.ccsr_category_description,
            {parent} as ccsr_parent_category, body.body_system, body.parent_category_description
        from (select distinct ccsr_category from {_DIAGNOSIS_MAP}) as used
        left join (
            select ccsr_category, min(ccsr_category_description) as ccsr_category_description
            from code_sets.ccsr__dxccsr_categories group by 1
        ) as named on named.ccsr_category = used.ccsr_category
        left join code_sets.ccsr__dxccsr_body_systems as body
            on body.ccsr_parent_category = {parent}""",
    )


def _conditions(version: str) -> Model:
    return tables.LONG_CONDITION.model(
        f"""
        select coded.*, condition_rank as diagnosis_rank, category.*, ccsr_category_rank,
            is_ip_default_category, is_op_default_category, {version} as dxccsr_version,
            tuva_last_run as _model_run_time
        from ({DIAGNOSES}) as coded
        left join {_DIAGNOSIS_MAP} as mapped on mapped.icd_10_cm_code = coded.code
        left join {_CATEGORIES} as category on category.ccsr_category = mapped.ccsr_category""",
        may_be_view=True,
    )


def _procedures(version: str) -> Model:
    return tables.LONG_PROCEDURE.model(f"""
        select coded.*, mapped.prccsr as ccsr_category,
            substring(mapped.prccsr, 1, 3) as ccsr_parent_category, ccsr_category_description,
            clinical_domain,
            {listed(f"cast(null as varchar) as {name}" for name in tables.ONTOLOGY)},
            {version} as prccsr_version, tuva_last_run as _model_run_time
        from ({PROCEDURES}) as coded
        left join code_sets.ccsr__prccsr_map as mapped on mapped.icd_10_pcs = coded.code
        left join (
            select prccsr, min(prccsr_description) as ccsr_category_description,
                min(clinical_domain) as clinical_domain
            from code_sets.ccsr__prccsr_categories group by 1
        ) as named on named.prccsr = mapped.prccsr""")
