"""What the build says about who was scored, and on what assumptions."""

from collections.abc import Iterator

from sayan.sql.expressions import any_of, listed
from sayan.terminology.code_set import Origin
from sayan.transform.context import Context
from sayan.transform.marts.cms_hcc.members import MEMBERS, is_new, is_part_c
from sayan.transform.marts.declare import Rows

_FIRST_SERVICE_LIST = 2023
"""The bundle has no list of eligible services for earlier collection years."""

_DEFAULTS = {
    "enrollment_status": "enrollment_status_default",
    "dual_status_code": "medicaid_dual_status_default",
    "original_reason_entitlement_code": "orec_default",
    "long_term_institutional_flag": "institutional_status_default",
}


def notices(context: Context, rows: Rows) -> Iterator[str]:
    years = rows(f"select distinct payment_year, rules_year, is_reported from {MEMBERS} order by 1")
    if not years:
        yield (
            "cms_hcc is empty: no source has both Medicare members and medical claims of a year"
            " that CMS's tables cover."
        )
        return
    first, (last, last_rules, _) = years[0][0], years[-1]
    reported = [year for year, _, is_reported in years if is_reported]
    if not reported:
        yield (
            f"cms_hcc.patient_risk_scores and patient_risk_factors are empty: the claims give"
            f" payment years {first} to {last}. Set cms_hcc_payment_year to one of them."
        )
    yield from _of_year(rows, max(reported, default=last))
    if last > last_rules:
        yield (
            f"cms_hcc scores payment years after {last_rules} with that year's tables, the latest"
            " that it has. Upgrade Sayan for newer ones."
        )
    is_bundled = context.terminology["cms_hcc_service"].origin is Origin.BUNDLE
    if first <= _FIRST_SERVICE_LIST and is_bundled:
        yield (
            f"cms_hcc judges claims before {_FIRST_SERVICE_LIST} by that year's eligible services,"
            f" so scores up to payment year {_FIRST_SERVICE_LIST} can be slightly low."
        )


def _of_year(rows: Rows, year: int) -> Iterator[str]:
    is_scored = is_part_c("member")
    conditions = (
        is_scored,
        f"{is_scored} and {any_of(_DEFAULTS.values())}",
        f"{is_scored} and enrollment_status_default and {is_new('member', 'final_bit')}",
        "is_scorable and is_esrd",
        "not is_scorable",
        *(f"{is_scored} and {flag}" for flag in _DEFAULTS.values()),
    )
    counts = listed(f"count(case when {condition} then 1 end)" for condition in conditions)
    [(scored, on_defaults, taken_as_new, with_esrd, unscorable, *lacking)] = rows(
        f"select {counts} from {MEMBERS} as member where payment_year = {year:d}"
    )
    if on_defaults:
        columns = (f"{name} {n:,}" for name, n in zip(_DEFAULTS, lacking, strict=True) if n)
        yield (
            f"cms_hcc scored {on_defaults:,} of {_members(scored)} on defaults for {year}. Supply"
            f" the eligibility columns that they lack: {', '.join(columns)}."
        )
    if taken_as_new:
        yield (
            f"cms_hcc scored {_members(taken_as_new)} as new enrollees for {year}, without their"
            f" diagnoses, for want of a status: not all of {year - 1} is covered. Supply"
            " enrollment_status, since someone who changed plans is not new to CMS."
        )
    if with_esrd:
        yield (
            f"cms_hcc left {_members(with_esrd)} with ESRD out of V24 and V28 for {year}. Their"
            " dialysis scores, if any, are in cms_hcc.patient_other_risk_scores."
        )
    if unscorable:
        yield (
            f"cms_hcc could not score {_members(unscorable)} for {year}. Supply a birth_date, and"
            " female or male as the sex."
        )


def _members(count: int) -> str:
    return f"{count:,} member{'' if count == 1 else 's'}"
