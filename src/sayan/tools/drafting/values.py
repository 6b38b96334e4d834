"""SQL for a header's values: as they are, cast, or put into the Input Layer's words."""

from sayan.contract import Type
from sayan.project.sources import is_stored_as
from sayan.sql.quoting import Value, literal, literals
from sayan.tools.drafting.profile import Field, RawTable

READ_AS = {
    Type.DATE: "date",
    Type.TIMESTAMP: "timestamp",
    Type.INTEGER: "integer",
    Type.DECIMAL: "decimal",
    Type.FLOAT: "decimal",
}

TRANSLATIONS: dict[str, dict[Value, str]] = {
    "sex": {"male": "M, MALE", "female": "F, FEMALE", "unknown": "U, UNK, UNKNOWN"},
    "claim_type": {
        "institutional": "I, INST, INSTITUTIONAL, FACILITY, UB, UB04, UB-04, UB92, 837I, IP, OP,"
        " INPATIENT, OUTPATIENT",
        "professional": "P, PROF, PROFESSIONAL, HCFA, 1500, CMS1500, CMS-1500, 837P, PHYSICIAN",
    },
    "in_network_flag": {1: "Y, YES, 1, T, TRUE, IN, INN", 0: "N, NO, 0, F, FALSE, OUT, OON"},
    "payer_type": {
        "commercial": "COMMERCIAL, COMM",
        "medicaid": "MEDICAID, MCD",
        "medicare": "MEDICARE, MCR, MEDICARE ADVANTAGE",
    },
    "ethnicity": {
        "2135-2": "HISPANIC, HISPANIC OR LATINO",
        "2186-5": "NONHISPANIC, NON-HISPANIC, NOT HISPANIC, NOT HISPANIC OR LATINO",
    },
    "race": {
        "white": "WHITE, CAUCASIAN",
        "black or african american": "BLACK, AFRICAN AMERICAN",
        "asian": "ASIAN",
        "other race": "OTHER",
    },
    "encounter_type": {
        "acute inpatient": "INPATIENT, IP, IMP",
        "emergency department": "EMERGENCY, ED, ER, EMER",
        "urgent care": "URGENTCARE, URGENT CARE",
        "office visit": "OFFICE, OFFICE VISIT, WELLNESS",
        "outpatient hospital or clinic": "OUTPATIENT, OP, AMBULATORY, AMB",
        "telehealth": "TELEHEALTH, VIRTUAL",
        "home health": "HOME, HOME HEALTH",
    },
}
_NUMBERED_SEX: dict[Value, str] = {"male": "1", "female": "2", "unknown": "0"}

_CODE_SYSTEMS = {
    "condition": {"icd_10": "icd-10-cm", "surely_icd_9": "icd-9-cm", "snomed": "snomed-ct"},
    "procedure": {"hcpcs": "hcpcs", "snomed": "snomed-ct", "icd_10_pcs": "icd-10-pcs"},
    "observation": {"loinc": "loinc", "snomed": "snomed-ct"},
    "lab_result": {"loinc": "loinc"},
    "immunization": {"small": "cvx"},
    "medication": {"ndc": "ndc", "digits": "rxnorm"},
}


def as_text(field: Field) -> str:
    sql = field.sql
    if field.type in ("DOUBLE", "FLOAT"):
        return f"regexp_replace(cast({sql} as varchar), '\\.0$', '')"
    if field.type != "VARCHAR":
        return f"cast({sql} as varchar)"
    return f"nullif(trim({sql}), '')" if field.is_padded else sql


def as_type(source: RawTable, field: Field, kind: Type) -> str | None:
    """None if not every value is sure to have the type."""
    if kind is Type.STRING:
        return field.sql if source.types.get(field.header, "text") != "text" else as_text(field)
    if source.types.get(field.header) == READ_AS[kind]:
        return field.sql
    if is_stored_as(READ_AS[kind], field.type):
        return f"cast({field.sql} as {kind.sql})"
    # A file with types of its own can still hold dates and numbers as text.
    is_time = kind in (Type.DATE, Type.TIMESTAMP)
    text = as_text(field)
    if is_time and field.looks_like("compact_date"):
        text = f"strptime({text}, '%Y%m%d')"
    elif field.shares.get("iso_date" if is_time else "plain_number", 1) < 1:
        return None
    sql = f"cast({text} as {kind.sql})"
    [read] = source.ask(f"select count(try({sql})) from {source.table}")
    return sql if read == field.filled else None


def translated(column: str, field: Field, otherwise: str | None = None) -> str | None:
    """None if no value is known. Others pass through, for `sayan check` to find."""
    meanings = TRANSLATIONS[column]
    if column == "sex" and "2" in field.values and field.values <= {"0", "1", "2"}:
        meanings = _NUMBERED_SEX
    spellings = {meaning: text.split(", ") for meaning, text in meanings.items()}
    if not any(field.values.intersection(known) for known in spellings.values()):
        return None
    value = f"upper({as_text(field)})"
    cases = [
        f"when {value} in {literals(known)} then {literal(m)}" for m, known in spellings.items()
    ]
    if otherwise or column != "in_network_flag":
        cases.append(f"else {otherwise or as_text(field)}")
    return "case\n    " + "\n    ".join(cases) + "\nend"


def code_system(table: str, field: Field) -> str | None:
    systems = _CODE_SYSTEMS.get(table, {})
    return next((literal(name) for shape, name in systems.items() if field.looks_like(shape)), None)


def icd_version(fields: list[Field], day: str | None, suffix: str) -> str | None:
    """By the codes' shapes, or where both versions occur, by the day that ICD-10 took over."""
    nine, ten = literal(f"icd-9-{suffix}"), literal(f"icd-10-{suffix}")
    shares = [field.shares for field in fields if field.shares]
    if suffix == "pcs":
        has_ten = any(share["icd_10_pcs"] for share in shares)
        has_nine = any(share["procedure"] > share["icd_10_pcs"] for share in shares)
    else:
        has_ten = any(share["surely_icd_10"] for share in shares)
        has_nine = any(share["surely_icd_9"] for share in shares)
    if has_nine != has_ten:
        return nine if has_nine else ten
    return day and f"case when {day} < date '2015-10-01' then {nine} else {ten} end"
