"""CMS's tables as the build used them. They are stored, since views and explanations read them."""

from collections.abc import Iterator

from sayan.sql.model import Model, shared

V24, V28 = PART_C = "CMS-HCC-V24", "CMS-HCC-V28"
DIALYSIS, PART_D = "CMS-HCC-ESRD-V24", "RxHCC-V08"

MODEL_YEARS = "sayan_store.hcc_model"
DIAGNOSIS_MAP = "sayan_store.hcc_map"
SERVICES = "sayan_store.hcc_service"
HIERARCHY = "sayan_store.hcc_hierarchy"
COEFFICIENTS = "sayan_store.hcc_coefficient"

CODE_SETS = (
    "cms_hcc_model",
    "cms_hcc_diagnosis",
    "cms_hcc_service",
    "cms_hcc_hierarchy",
    "cms_hcc_interaction",
    "cms_hcc_factor",
    "cms_hcc_chronic",
)


def _thousandths(value: str) -> str:
    """Scores are worked out in whole thousandths, which every engine rounds alike."""
    return f"cast({value} * 1000 as integer)"


def models() -> Iterator[Model]:
    yield shared(
        MODEL_YEARS,
        "a risk model in a payment year, with its figures in thousandths",
        f"""
        select payment_year, model_version, {_thousandths("weight")} as weight,
            {_thousandths("normalization_factor")} as normalization,
            1000 - {_thousandths("coding_adjustment")} as paid_share
        from code_sets.cms_hcc_model""",
    )
    yield shared(
        DIAGNOSIS_MAP,
        "a category that a diagnosis gives in some payment years",
        "select * from code_sets.cms_hcc_diagnosis",
    )
    yield shared(
        SERVICES,
        "a service that makes a claim count in some collection years",
        "select * from code_sets.cms_hcc_service",
    )
    yield shared(
        HIERARCHY, "an HCC, and one that it drops", "select * from code_sets.cms_hcc_hierarchy"
    )
    yield shared(
        COEFFICIENTS,
        "a variable of a risk model's segment",
        f"""
        select cast(row_number() over (
                order by model_version, risk_model_code, risk_factor_code
            ) as integer) as factor_number,
            model_version, risk_model_code, risk_factor_code, factor_type, description,
            {_thousandths("coefficient")} as thousandths
        from code_sets.cms_hcc_factor""",
    )
