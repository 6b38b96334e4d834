"""The variables that the marts read, each declared once with its description."""

from pydantic import Field

from sayan.strict import Strict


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
