"""From diagnoses to each member's HCCs, with the months in which each is held."""

from collections.abc import Iterator

from sayan.sql.expressions import listed, same
from sayan.sql.model import Model
from sayan.sql.quoting import literal, literals
from sayan.transform.marts.cms_hcc.claims import CLAIM, Standing, member_lines
from sayan.transform.marts.cms_hcc.members import KEY, SCORINGS
from sayan.transform.marts.cms_hcc.month_sets import both, first_months, without
from sayan.transform.marts.cms_hcc.rules import DIAGNOSIS_MAP, HIERARCHY, V28

HCCS = "sayan_store.hcc_category"
SCORING_KEY = (*KEY, "model_version")
ICD_10 = "icd-10-cm"

HEART_ASSIST_DEVICE = 223
HEART_FAILURE = (221, 222, 224, 225, 226)
"""V28 pays for a heart assist device only beside one of these."""

_DIAGNOSES = "work.hcc_diagnosis"
_CODED = "work.hcc_coded"


def models() -> Iterator[Model]:
    yield _diagnoses()
    yield _coded()
    # A parent that is dropped itself drops nothing. So only those that nothing outranks can drop.
    unrivalled = f"({_after_hierarchies(_CODED)})"
    yield Model(
        HCCS,
        "an HCC that a member holds in some months, after the hierarchies",
        _after_hierarchies(unrivalled),
    )


def is_in_map(entry: str, member: str) -> str:
    return f"{member}.rules_year between {entry}.first_year and {entry}.last_year"


def passes_edits(entry: str, member: str) -> str:
    return f"""{member}.age >= {entry}.min_age
        and ({entry}.max_age is null or {member}.age <= {entry}.max_age)
        and ({entry}.sex is null or {entry}.sex = {member}.sex)"""


def _diagnoses() -> Model:
    return Model(
        _DIAGNOSES,
        "a diagnosis that some model maps, with the first month in which it counts for a member",
        f"""
        select {listed(KEY, "line")}, diagnosis.source_code,
            cast(extract(month from min(line.claim_date)) as integer) as first_month
        from ({member_lines()}) as line
        join core.condition as diagnosis on {same("diagnosis", "line", CLAIM)}
        where line.standing = {Standing.COUNTS} and diagnosis.code_system = {literal(ICD_10)}
            and diagnosis.source_code in (select diagnosis_code from {DIAGNOSIS_MAP})
        group by {listed(KEY, "line")}, diagnosis.source_code""",
    )


def _coded() -> Model:
    months = without("scoring.months", first_months("min(diagnosis.first_month) - 1"))
    with_heart_failure = f"""coalesce(bit_or(
        case when hcc in {literals(HEART_FAILURE)} then months end
    ) over (partition by {listed(SCORING_KEY)}), 0)"""
    return Model(
        _CODED,
        "an HCC that a member's diagnoses give, before the hierarchies",
        f"""
        with mapped as (
            select {listed(SCORING_KEY, "scoring")}, entry.hcc, {months} as months
            from {_DIAGNOSES} as diagnosis
            join {SCORINGS} as scoring on {same("scoring", "diagnosis", KEY)}
            join {DIAGNOSIS_MAP} as entry on entry.diagnosis_code = diagnosis.source_code
                and entry.model_version = scoring.model_version
                and {is_in_map("entry", "scoring")} and {passes_edits("entry", "scoring")}
            group by {listed(SCORING_KEY, "scoring")}, entry.hcc, scoring.months
        ),
        marked as (
            select *, model_version = {literal(V28)}
                and hcc in {literals((HEART_ASSIST_DEVICE, *HEART_FAILURE))} as is_of_heart
            from mapped
        )
        select {listed(SCORING_KEY)}, hcc, months from marked where not is_of_heart
        union all
        select {listed(SCORING_KEY)}, hcc,
            case when hcc = {HEART_ASSIST_DEVICE} then {both("months", with_heart_failure)}
                else months
            end
        from marked where is_of_heart""",
    )


def _after_hierarchies(parents: str) -> str:
    """The coded HCCs, each without the months in which one of `parents` drops it."""
    kept = without("coded.months", "coalesce(dropped.months, 0)")
    return f"""
        select {listed(SCORING_KEY, "coded")}, coded.hcc, {kept} as months
        from {_CODED} as coded
        left join (
            select {listed(SCORING_KEY, "parent")}, pair.child_hcc as hcc,
                bit_or(parent.months) as months
            from {parents} as parent
            join {HIERARCHY} as pair
                on pair.model_version = parent.model_version and pair.parent_hcc = parent.hcc
            group by {listed(SCORING_KEY, "parent")}, pair.child_hcc
        ) as dropped on {same("dropped", "coded", (*SCORING_KEY, "hcc"))}
        where {kept} <> 0"""
