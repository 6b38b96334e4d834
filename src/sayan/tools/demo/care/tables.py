"""The patterns, their bills and the bills' lines as tables."""

from sayan.sql.quoting import Value, inline_table
from sayan.tools.demo.care import inpatient, office, outpatient
from sayan.tools.demo.care.pattern import Line, Pattern

_STARTING = (*office.PATTERNS, *outpatient.PATTERNS, *inpatient.PATTERNS)
_FOLLOWING = tuple(after for pattern in _STARTING for after in pattern.aftercare)
PATTERNS = (*_STARTING, *_FOLLOWING)


def _pattern_row(pattern: Pattern) -> dict[str, Value]:
    return {
        "pattern": pattern.name,
        "rate": pattern.rate,
        "diagnosis_choices": pattern.diagnoses,
        "youngest": pattern.ages[0],
        "oldest": pattern.ages[1],
        "only_sex": pattern.sex,
        "only_condition": pattern.condition.name if pattern.condition else None,
        "onset": pattern.onset,
        "once": pattern.once,
        "visit_count": pattern.visits,
        "over_days": pattern.over_days,
        "fewest_nights": pattern.nights[0],
        "most_nights": pattern.nights[1],
        "is_stay": pattern.admit_type is not None,
        "admit_type": pattern.admit_type,
        "admit_source": pattern.admit_source,
        "drg": pattern.drg,
        "procedure": pattern.procedure,
        "usual_status": pattern.discharge_status,
        "drug": pattern.drug.name if pattern.drug else None,
        "prescriber": next((bill.provider.name for bill in pattern.bills if bill.place), None),
        "aftercare_choices": "|".join(after.name for after in pattern.aftercare) or None,
        "referral_status": pattern.referral_status,
    }


_PATTERN_ROWS = [_pattern_row(pattern) for pattern in PATTERNS]
_BILLS = list(enumerate((pattern.name, bill) for pattern in PATTERNS for bill in pattern.bills))

TABLES = {
    "patterns": inline_table(list(_PATTERN_ROWS[0]), [list(r.values()) for r in _PATTERN_ROWS]),
    "bills": inline_table(
        ("bill", "pattern", "biller", "place", "bill_type", "covers", "bill_percent", "copay"),
        [
            (number, name, b.provider.name, b.place, b.bill_type, b.covers, b.percent, b.copay)
            for number, (name, b) in _BILLS
        ],
    ),
    "bill_lines": inline_table(
        ("bill", "line", *(f"line_{field}" for field in Line._fields)),
        [
            (number, position, *line)
            for number, (_, bill) in _BILLS
            for position, line in enumerate(bill.lines, 1)
        ],
    ),
}
