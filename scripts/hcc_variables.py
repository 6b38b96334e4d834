"""What CMS's variables mean: the sides of each interaction, and every variable in words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

V24, V28 = "CMS-HCC-V24", "CMS-HCC-V28"
DIALYSIS, PART_D = "CMS-HCC-ESRD-V24", "RxHCC-V08"


class Group(NamedTuple):
    name: str
    hccs: Sequence[int]


class Interaction(NamedTuple):
    first: Group
    second: Group | None = None
    only_if: str | None = None
    """`disabled` or `under 65`."""


def _through(first: int, last: int) -> range:
    return range(first, last + 1)


def _v24() -> tuple[dict[str, Interaction], dict[str, Interaction]]:
    """Those of V24, and of the dialysis model, which has the same categories."""
    heart = Group("heart failure", [85])
    lung = Group("chronic lung disease", _through(110, 112))
    sepsis = Group("sepsis", [2])
    ulcer = Group("pressure ulcer", _through(157, 159))
    opening = Group("artificial opening", [188])
    pneumonia = Group("aspiration or bacterial pneumonia", [114])
    schizophrenia = Group("schizophrenia", [57])
    substance = Group("substance use disorder", _through(54, 56))
    psychiatric = Group("psychiatric disorder", _through(57, 60))
    both = {
        "HCC47_gCancer": Interaction(
            Group("immune disorder", [47]), Group("cancer", _through(8, 12))
        ),
        "DIABETES_CHF": Interaction(Group("diabetes", _through(17, 19)), heart),
        "CHF_gCopdCF": Interaction(heart, lung),
        "HCC85_gRenal_V24": Interaction(heart, Group("kidney disease", _through(134, 138))),
        "gCopdCF_CARD_RESP_FAIL": Interaction(
            lung, Group("cardiorespiratory failure", _through(82, 84))
        ),
        "HCC85_HCC96": Interaction(heart, Group("arrhythmia", [96])),
    }
    part_c = {
        "gSubstanceUseDisorder_gPsych": Interaction(substance, psychiatric),
        "SEPSIS_PRESSURE_ULCER": Interaction(sepsis, ulcer),
        "SEPSIS_ARTIF_OPENINGS": Interaction(sepsis, opening),
        "ART_OPENINGS_PRESS_ULCER": Interaction(opening, ulcer),
        "gCopdCF_ASP_SPEC_B_PNEUM": Interaction(lung, pneumonia),
        "ASP_SPEC_B_PNEUM_PRES_ULC": Interaction(pneumonia, ulcer),
        "SEPSIS_ASP_SPEC_BACT_PNEUM": Interaction(sepsis, pneumonia),
        "SCHIZOPHRENIA_gCopdCF": Interaction(schizophrenia, lung),
        "SCHIZOPHRENIA_CHF": Interaction(schizophrenia, heart),
        "SCHIZOPHRENIA_SEIZURES": Interaction(schizophrenia, Group("seizures", [79])),
        "DISABLED_PRESSURE_ULCER": Interaction(ulcer, only_if="disabled"),
        **_each_alone("DISABLED_HCC", (6, 39, 77, 85, 161), "disabled"),
    }
    dialysis = {
        "NONAGED_gSubUseDs_gPsych": Interaction(substance, psychiatric, only_if="under 65"),
        **_each_alone("NONAGED_HCC", (6, 34, 46, 110, 176), "under 65"),
    }
    return both | part_c, both | dialysis


def _v28() -> dict[str, Interaction]:
    heart = Group("heart failure", _through(221, 226))
    lung = Group("chronic lung disease", _through(276, 280))
    nerves = Group("neurological disease", (180, 181, 182, 190, 191, 192, 195, 196, 198, 199))
    return {
        "DIABETES_HF_V28": Interaction(Group("diabetes", _through(35, 38)), heart),
        "HF_CHR_LUNG_V28": Interaction(heart, lung),
        "HF_KIDNEY_V28": Interaction(heart, Group("kidney disease", _through(326, 329))),
        "CHR_LUNG_CARD_RESP_FAIL_V28": Interaction(
            lung, Group("cardiorespiratory failure", _through(211, 213))
        ),
        "HF_HCC238_V28": Interaction(heart, Group("arrhythmia", [238])),
        "gSubUseDisorder_gPsych_V28": Interaction(
            Group("substance use disorder", _through(135, 139)),
            Group("psychiatric disorder", _through(151, 155)),
        ),
        "DISABLED_CANCER_V28": Interaction(Group("cancer", _through(17, 23)), only_if="disabled"),
        "DISABLED_NEURO_V28": Interaction(nerves, only_if="disabled"),
        "DISABLED_HF_V28": Interaction(heart, only_if="disabled"),
        "DISABLED_CHR_LUNG_V28": Interaction(lung, only_if="disabled"),
        "DISABLED_ULCER_V28": Interaction(
            Group("skin ulcer", _through(379, 382)), only_if="disabled"
        ),
    }


def _each_alone(prefix: str, hccs: Sequence[int], only_if: str) -> dict[str, Interaction]:
    return {f"{prefix}{n}": Interaction(Group(f"HCC {n}", [n]), only_if=only_if) for n in hccs}


_OF_V24, _OF_DIALYSIS = _v24()
INTERACTIONS = {
    V24: _OF_V24,
    V28: _v28(),
    DIALYSIS: _OF_DIALYSIS,
    PART_D: _each_alone("NONAGED_RXHCC", (1, 130, 131, 132, 133, 159, 163), "under 65"),
}

_OF_STATUS = {
    "OriginallyDisabled_Female": "Female, first entitled by disability",
    "OriginallyDisabled_Male": "Male, first entitled by disability",
    "LTIMCAID": "Institutional, with Medicaid",
}
_CELL_PARTS = {
    "MCAID": "with Medicaid",
    "NMCAID": "without Medicaid",
    "FBD": "full dual",
    "PBD": "not full dual",
    "ESRD": "with ESRD",
    "NESRD": "without ESRD",
    "ORIGDIS": "first entitled by disability",
    "NORIGDIS": "not first entitled by disability",
}


def described(model: str, code: str, label: str | None) -> tuple[str, str]:
    """A variable's `factor_type` and description. `label` is CMS's, where it gives one."""
    if interaction := INTERACTIONS[model].get(code):
        groups = (group.name for group in (interaction.first, interaction.second) if group)
        text = " and ".join(groups)
        text = f"{interaction.only_if}, with {text}" if interaction.only_if else text
        return "Interactions", text[0].upper() + text[1:]
    if found := re.fullmatch(r"(RX)?HCC(\d+)", code):
        return "Disease", f"{label} ({'Rx' if found[1] else ''}HCC {found[2]})"
    if found := re.fullmatch(r"D(\d+)(P?)", code):
        counted = "1 payment HCC" if code == "D1" else f"{found[1]} payment HCCs"
        return "Payment HCC Counts", counted + (" or more" if found[2] else "")
    if found := re.fullmatch(r"(.*)([FM])(\d\d?(?:_\d+|_GT)?)", code):
        cell, sex, band = found.groups()
        ages = band.replace("_GT", " or over").replace("_", " to ")
        parts = ["Female" if sex == "F" else "Male", ages]
        if cell:
            parts += ["new enrollee", *filter(None, map(_CELL_PARTS.get, cell.split("_")))]
        return "Demographic", ", ".join(parts)
    if description := _OF_STATUS.get(code, label):
        return "Interactions", description
    raise ValueError(f"The variable {code} of {model} is not known.")
