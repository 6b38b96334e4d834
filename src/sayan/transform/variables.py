"""The variables that the marts read, each declared once with its description."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from sayan.strict import Strict

# YAML reads 2023.1 as a number.
_Label = Annotated[
    str, BeforeValidator(lambda given: str(given) if type(given) is float else given)
]


class MartVariables(Strict):
    cms_hcc_payment_year: int | None = Field(
        None,
        ge=1900,
        le=9999,
        # dbt projects often quote the year, or take it from the environment.
        strict=False,
        description="The year of `cms_hcc`'s two yearly tables; by default the run date's.",
    )
    cms_hcc_chronic_snp_plans: list[str] = Field(
        [], description="Plans whose new enrollees get the rates of chronic-condition SNPs."
    )
    high_cost_threshold: float = Field(
        100_000,
        ge=0,
        le=10**12,
        description="In `finance`, a member's paid amount in a year above which it is excess.",
    )
    min_credible_completion: float = Field(
        0.5, ge=0, le=1, description="In `finance`, the least completion factor that is credible."
    )
    wide_condition_enabled: bool = Field(
        True, description="In `ccsr`, whether to build the wide table of diagnoses."
    )
    wide_procedure_enabled: bool = Field(
        True, description="In `ccsr`, whether to build the wide table of procedures."
    )
    dxccsr_version: _Label | None = Field(
        None, description="In `ccsr`, a label for the diagnosis map. By default, its version."
    )
    prccsr_version: _Label | None = Field(
        None, description="In `ccsr`, a label for the procedure map. By default, its version."
    )
