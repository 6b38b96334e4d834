"""Each model's segments, and the variables that follow from age, sex and status alone.

The expressions read the columns of `SCORINGS`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sayan.transform.marts.cms_hcc.members import AGED_FROM
from sayan.transform.marts.cms_hcc.rules import DIALYSIS, PART_C, PART_D

_BAND_STARTS = (0, 35, 45, 55, 60, 65, 70, 75, 80, 85, 90, 95)
_NEW_BAND_STARTS = tuple(sorted((*_BAND_STARTS, 66, 67, 68, 69)))
_NEW_DIALYSIS_BAND_STARTS = _BAND_STARTS[:-2]

_IS_AGED = f"age >= {AGED_FROM}"
_ORIGINALLY_DISABLED = f"{_IS_AGED} and orec = '1'"
# Someone of 64 who is entitled by age turns 65 during the payment year.
_AGE_WHEN_NEW = f"case when age = {AGED_FROM - 1} and orec = '0' then {AGED_FROM} else age end"

ONLY_IF = {"disabled": f"age < {AGED_FROM} and orec <> '0'", "under 65": f"age < {AGED_FROM}"}
"""What an interaction can ask of the member."""


def _either(condition: str, if_so: str, if_not: str) -> str:
    return f"case when {condition} then '{if_so}' else '{if_not}' end"


_SEX_LETTER = _either("sex = 'female'", "F", "M")
_SEX_WORD = _either("sex = 'female'", "Female", "Male")
_AGE_WORD = _either(_IS_AGED, "Aged", "NonAged")


def _sex_and_band(age: str, starts: Sequence[int]) -> str:
    bands = " ".join(
        f"when {age} < {following} then '{start}{f'_{following - 1}' * (following > start + 1)}'"
        for start, following in pairwise(starts)
    )
    return f"{_SEX_LETTER} || case {bands} else '{starts[-1]}_GT' end"


def _origin(is_originally_disabled: str) -> str:
    return _either(is_originally_disabled, "ORIGDIS_", "NORIGDIS_")


CONTINUING_CELL = _sex_and_band("age", _BAND_STARTS)


@dataclass(frozen=True, kw_only=True)
class Family:
    """Models that choose their segments and name their variables alike."""

    model_versions: Sequence[str]
    new_segment: str
    new_cell: str
    """A new enrollee's only variable."""
    continuing_segment: str
    statuses: Mapping[str, str]
    """Further variables of continuing members, each with its condition."""
    hcc_prefix: str = "HCC"


FAMILIES = (
    Family(
        model_versions=PART_C,
        new_segment="new_segment",
        new_cell=f"""{_either("has_medicaid", "MCAID_", "NMCAID_")}
            || {_origin(_ORIGINALLY_DISABLED)}
            || 'NE' || {_sex_and_band(_AGE_WHEN_NEW, _NEW_BAND_STARTS)}""",
        continuing_segment="continuing_segment",
        statuses={
            f"'OriginallyDisabled_' || {_SEX_WORD}": _ORIGINALLY_DISABLED,
            "'LTIMCAID'": "has_medicaid and is_institutional",
        },
    ),
    Family(
        model_versions=[DIALYSIS],
        new_segment="'DIAL_NE'",
        new_cell=f"""{_either("dual_level = 'F'", "FBD_", "ND_PBD_")} || {_origin("orec = '1'")}
            || 'NE' || {_sex_and_band(_AGE_WHEN_NEW, _NEW_DIALYSIS_BAND_STARTS)}""",
        continuing_segment="'DIAL'",
        statuses={
            f"'OriginallyDisabled_' || {_SEX_WORD}": _ORIGINALLY_DISABLED,
            f"'Originally_ESRD_' || {_SEX_WORD}": f"{_IS_AGED} and orec in ('2', '3')",
            f"'LTI_' || {_AGE_WORD}": "is_institutional",
            f"dual_level || 'BDual_' || {_SEX_WORD} || '_' || {_AGE_WORD}": "dual_level <> 'N'",
        },
    ),
    Family(
        model_versions=[PART_D],
        new_segment=f"""case when is_institutional then 'NE_LTI'
            else {_either("has_subsidy", "NE_Low_Community", "NE_NonLow_Community")} end""",
        new_cell=f"""{_either("is_esrd", "ESRD_", "NESRD_")} || {_origin(_ORIGINALLY_DISABLED)}
            || 'X_' || {_sex_and_band(_AGE_WHEN_NEW, _NEW_BAND_STARTS)}""",
        continuing_segment=f"""case when is_institutional then 'CE_LTI'
            else {_either("has_subsidy", "CE_Low_", "CE_NonLow_")} || {_AGE_WORD} end""",
        statuses={
            "'OD65'": _ORIGINALLY_DISABLED,
            f"{_SEX_LETTER} || '65OD'": _ORIGINALLY_DISABLED,
        },
        hcc_prefix="RXHCC",
    ),
)
