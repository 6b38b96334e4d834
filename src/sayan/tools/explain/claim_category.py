"""The rule that gave a medical line its service category, and the rules that it beat."""

import re
from dataclasses import dataclass

from sayan.engines import Engine
from sayan.sql.quoting import literal
from sayan.tools.explain.lookup import Fields, select
from sayan.transform.claims.categories import LEVELS
from sayan.transform.claims.categories.rules import CATEGORIES, FALLBACK, Category

_BY_LABELS = {category.labels: category for category in CATEGORIES}
_CODES = {
    "claim_type": "claim type",
    "place_of_service_code": "place of service",
    "hcpcs_code": "HCPCS",
    "revenue_center_code": "revenue code",
    "bill_type_code": "bill type",
    "drg_code": "DRG",
    "ccs_category": "CCS category",
    "modality": "imaging modality",
}
_WORDS = {
    "inpatient": "the claim is inpatient",
    "outpatient": "the claim is outpatient",
    "pos": "place of service",
    "hcpcs": "HCPCS",
    "hcpcs_is_digits": "HCPCS is all digits",
    "rev": "revenue code",
    "rev3": "revenue code's start",
    "bill2": "bill type's start",
    "drg": "DRG",
    "mdc": "the DRG's MDC",
    "medical_surgical": "the DRG's kind",
    "ccs": "CCS category",
    "modality": "imaging modality",
    "taxonomy": "the facility's taxonomy",
    "facility_specialty": "the facility's specialty",
    "rendering_specialty": "the clinician's specialty",
    "=": "is",
    "<>": "is not",
    "in": "is one of",
    "not in": "is none of",
    "between": "is between",
    "is null": "is missing",
}
_TOKEN = re.compile(r"'([^']*)'|not in|is null|<>|=|\w+")


@dataclass(frozen=True)
class Candidate:
    category: str
    priority: int
    """The lowest wins."""
    rule: str


@dataclass(frozen=True)
class Categorization:
    codes: dict[str, str]
    """The line's normalized codes, which the rules read."""
    chosen: Candidate
    beaten: list[Candidate]


def categorize(engine: Engine, line: Fields) -> Categorization:
    """The rule that chose a line's category, and those that it beat.

    `line` is a row of `core.medical_claim`.
    """
    key = ("data_source", "claim_id", "claim_line_number", "claim_type")
    where = " and ".join(f"{name} = {literal(line[name])}" for name in key)
    rows = select(
        engine,
        f"""select * from claims_preprocessing.service_category_grouper where {where}
        order by duplicate_row_number""",
    )
    by_labels = {_labels(row): row for row in rows}
    winner = by_labels.pop(_labels(line))
    codes = {word: value for name, word in _CODES.items() if (value := (line | winner)[name])}
    return Categorization(codes, _candidate(winner), list(map(_candidate, by_labels.values())))


def _labels(row: Fields) -> tuple[str, str, str]:
    first, second, third = (row[level] for level in LEVELS)
    return first, second, third


def _candidate(row: Fields) -> Candidate:
    labels = _labels(row)
    rule = rule_in_words(_BY_LABELS[labels], row["claim_type"])
    return Candidate(" > ".join(dict.fromkeys(labels)), row["priority"], rule)


def rule_in_words(category: Category, claim_type: str) -> str:
    if category is FALLBACK:
        is_typed = claim_type != "undetermined"
        return "no other rule fits the line" if is_typed else "its claim type is undetermined"
    if claim_type == "professional":
        return _in_words(category.professional)
    if category.line:
        return _in_words(category.line)
    return f"{_in_words(category.claim)} (any one line decides for the whole claim)"


def _in_words(condition: str) -> str:
    return _TOKEN.sub(lambda token: token[1] or _WORDS.get(token[0], token[0]), condition)
