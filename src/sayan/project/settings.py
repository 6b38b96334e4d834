"""The keys of `sayan.yml` and Tuva's variables, each declared once with its description."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sayan.contract import INPUT_TABLES
from sayan.project.deliveries import DeliverySetting
from sayan.project.destinations import PushSetting, as_push_setting
from sayan.project.source_settings import SOURCES_DESCRIPTION, SourceSetting
from sayan.strict import Strict, one_of
from sayan.terminology.cache import PACKAGE_VERSIONS
from sayan.transform import marts
from sayan.transform.quality.declare import Kind
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS
from sayan.transform.variables import MartVariables
from sayan.trust.gate import Gate


def as_date(value: Any) -> date:
    if isinstance(value, date) and not isinstance(value, datetime):
        return value
    try:
        return datetime.strptime(value, "%Y-%m-%d").date()
    except (TypeError, ValueError):
        raise ValueError("must be a date written as YYYY-MM-DD") from None


def _as_timestamp(value: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError("must be a timestamp such as 2025-01-31 06:00:00") from None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _as_prefix(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.strip() and not re.fullmatch(r"[A-Za-z0-9_]{1,40}", value):
        raise ValueError("must be at most 40 letters, digits and underscores")
    return value.strip().lower() or None


def _as_name(value: Any) -> Any:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,49}", str(value)):
        raise ValueError("must be a name of letters, digits and underscores")
    return value


Limit = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Name = Annotated[str, BeforeValidator(_as_name)]
Date = Annotated[date, BeforeValidator(as_date)]
_BY_TABLES = "By default, true when one of its tables is supplied."
_DBT_ONLY = "Accepted for Tuva's sake; it has no effect."


class Passthrough(Strict):
    prefix: str = Field("x_", min_length=1, description="Marks extension columns, in any case.")
    strip: bool = Field(False, description="Removes the prefix once, in Core.")


class Variables(MartVariables):
    claims_enabled: bool | None = Field(None, description=f"Reads the claims tables. {_BY_TABLES}")
    clinical_enabled: bool | None = Field(
        None, description=f"Reads the clinical tables. {_BY_TABLES}"
    )
    provider_attribution_enabled: bool | None = Field(
        None, description=f"Reads `provider_attribution`, and attributes from claims. {_BY_TABLES}"
    )
    provider_attribution_as_of_date: Date | None = Field(
        None, description="The date of current attribution; by default each source's last claim."
    )
    data_quality_enabled: bool = Field(True, description="Builds the data quality tables.")
    enable_data_quality_failure_keys: bool = Field(
        False, description="Also builds `data_quality.logical_failure_keys`."
    )
    extended_checks_enabled: bool = Field(True, description="Runs the checks that Tuva lacks.")
    use_coderx_enterprise: bool = Field(
        False, description="Looks drugs up in the target's `coderx` schema."
    )
    tuva_schema_prefix: Annotated[str | None, BeforeValidator(_as_prefix)] = Field(
        None, description="With `p`, schema `core` becomes `p_core`, and so on."
    )
    tuva_last_run: Annotated[datetime, BeforeValidator(_as_timestamp)] | None = Field(
        None, description="Fills `tuva_last_run`, and its date is the run date. By default, now."
    )
    passthrough: Passthrough = Field(
        default_factory=lambda: Passthrough.model_validate({}), description="Extension columns."
    )
    tuva_core_data_asset_version: str = Field(
        "1.0.0", description="The version of the code sets to download, and to read from the cache."
    )
    quality_measures_data_asset_version: str = Field(
        PACKAGE_VERSIONS["quality-measures"],
        description="The same for the lists of `readmissions`.",
    )
    cms_chronic_conditions_data_asset_version: str = Field(
        PACKAGE_VERSIONS["cms-chronic-conditions"],
        description="The same for the lists of `chronic_conditions`.",
    )
    nyu_ed_classification_data_asset_version: str = Field(
        PACKAGE_VERSIONS["nyu-ed-classification"],
        description="The same for the lists of `ed_classification`.",
    )
    ahrq_quality_indicators_data_asset_version: str = Field(
        PACKAGE_VERSIONS["ahrq-quality-indicators"], description="The same for the lists of `pqi`."
    )
    ccsr_data_asset_version: str = Field(
        PACKAGE_VERSIONS["ccsr"], description="The same for the lists of `ccsr`."
    )
    custom_bucket_name: str = Field(
        "tuva-public-resources",
        description="The S3 bucket, or `bucket/prefix`, to download code sets from.",
    )
    parity_enabled: bool = Field(False, description=_DBT_ONLY)
    synthetic_data_size: Literal["small", "large"] = Field("large", description=_DBT_ONLY)
    dq_logical_chunk_count: int = Field(4, description=_DBT_ONLY)


class OwnTest(Strict):
    name: Name = Field(description="The test is called `<table>__<name>`.")
    table: Annotated[str, one_of(INPUT_TABLES)] = Field(description="An Input Layer table.")
    applies_when: str = Field("true", description="SQL: the records to test.")
    fails_when: str = Field(description="SQL: what is wrong with one. Null passes.")
    severity: Literal[1, 2, 3] = Field(2, description="1 makes a source not ready.")
    type: Annotated[str, one_of(list(Kind))] = Field("invalid", description="Its `test_type`.")
    description: str | None = Field(None, description="What fails, and what to do about it.")


def mart_names(value: Any) -> list[str]:
    """From `all`, `none`, a list, or names with commas between them."""
    names = value.split(",") if isinstance(value, str) else value or []
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise ValueError("must be all, or a list of names")
    chosen = [name.strip() for name in names if name.strip() not in ("", "none")]
    if unknown := [name for name in chosen if name not in ("all", *marts.BUILT_IN)]:
        raise ValueError(f"must be all, or some of {', '.join(marts.BUILT_IN)} (not {unknown[0]})")
    return [name for name in marts.BUILT_IN if name in chosen or "all" in chosen]


class ProjectFile(Strict):
    target: str = Field("sayan.duckdb", min_length=1, description="Where to build.")
    terminology: str | None = Field(None, description="A folder of code sets, looked in first.")
    partial_terminology: list[str] = Field(
        [], description="Sets in that folder that can confirm a code but not refute one."
    )
    terminology_tables: bool = Field(
        False, description="Also stores the code sets and the calendar in the target."
    )
    fill_missing: bool = Field(False, description="Supplies nulls for absent contract columns.")
    sources: dict[Name, SourceSetting] = Field({}, description=SOURCES_DESCRIPTION)
    control_totals: str | None = Field(
        None,
        min_length=1,
        description="A file of [the payer's own totals](../reconciliation.md#control-totals).",
    )
    connectors: list[dict[str, Any]] = Field(
        [], description="[Built-in mappings](../connectors.md), each with a `kind`."
    )
    deliveries: list[DeliverySetting] = Field(
        [], description="[How a table's files combine](../deliveries.md), below."
    )
    gate: Annotated[str, one_of(list(Gate))] = Field(
        "default", description="Which sources to hold: `default`, `strict` or `off`."
    )
    expected_sources: list[str] = Field([], description="Sources whose absence holds them.")
    marts: Annotated[list[str], BeforeValidator(mart_names)] = Field(
        [], description="The [marts](../marts.md) to build: `all`, or a list of names."
    )
    keep_snapshots: int = Field(
        3, ge=1, description="Promoted inputs kept for each source, the current one included."
    )
    push: Annotated[PushSetting | None, BeforeValidator(as_push_setting)] = Field(
        None,
        description="Where to [push](../push.md) after each run that publishes Core: an address,"
        " or `destination` and `only`.",
    )
    tests: list[OwnTest] = Field([], description="The project's own tests, below.")
    thresholds: dict[Annotated[str, one_of(DEFAULT_THRESHOLDS)], Limit] = Field(
        {}, description="Limits of the checks and monitors, below."
    )
    vars: dict[str, Any] | None = Field(None, description="The variables below.")

    @classmethod
    def misplaced(cls) -> dict[str, str]:
        return dict.fromkeys(Variables.model_fields, "vars")
