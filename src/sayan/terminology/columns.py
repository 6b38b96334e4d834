"""From a column as a file stores it to the column that the rules read."""

from sayan.terminology.code_set import CodeSet

# Spreadsheets, number types and older copies of Tuva's tables all drop leading zeros.
_CODE_WIDTHS = {
    "ansi_fips_state_code": 2,
    "apr_drg_code": 3,
    "discharge_disposition_code": 2,
    "hcpcs_code": 5,
    "mdc_code": 2,
    "ms_drg_code": 3,
    "ndc11": 11,
    "place_of_service_code": 2,
    "pqi_number": 2,
    "revenue_center_code": 4,
}
# These vary in width, so that 0010 and 010 are different codes and lost zeros stay lost.
_TEXT_ONLY = {"cvx", "icd9", "icd_9_cm", "icd_9_pcs"}
_FRACTIONAL_TYPES = ("FLOAT", "DOUBLE", "DECIMAL")


def has_lost_zeros(column: str, stored_type: str) -> bool:
    is_number = "INT" in stored_type or stored_type.startswith(_FRACTIONAL_TYPES)
    return is_number and column in _TEXT_ONLY


def column_sql(code_set: CodeSet, column: str, stored: str, stored_type: str) -> str:
    """The declared `column`, from the SQL expression `stored`."""
    if code_set.types.get(column) == "date" and stored_type == "VARCHAR":
        return _text_as_date(column, stored)
    if column in code_set.types:
        return f"cast({stored} as {code_set.types[column]})"
    text = _as_text(stored, stored_type)
    if code_set.name.startswith("coderx_"):
        text = f"nullif({text}, 'NULL')"
    if column == "mdc_code":
        text = f"replace({text}, 'MDC ', '')"
    if width := _CODE_WIDTHS.get(column):
        is_short = f"length({text}) between 1 and {width - 1} and ltrim({text}, '0123456789') = ''"
        return f"case when {is_short} then lpad({text}, {width}, '0') else {text} end"
    return text


def _as_text(stored: str, stored_type: str) -> str:
    if stored_type == "VARCHAR":
        return stored
    if stored_type.startswith(_FRACTIONAL_TYPES):
        # pandas stores whole numbers as floats as soon as one is missing.
        return rf"regexp_replace(cast({stored} as varchar), '\.0+$', '')"
    return f"cast({stored} as varchar)"


def _text_as_date(column: str, text: str) -> str:
    # A plain cast would read a spreadsheet's 10/1/22 as a day in the year 10.
    refusal = f"error('{column} holds ' || {text} || ', which is not YYYY-MM-DD')"
    not_year_first = f"not regexp_matches({text}, '^[0-9]{{4}}-')"
    return f"case when {not_year_first} then {refusal} else cast({text} as date) end"
