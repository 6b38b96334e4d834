"""Coarse HCPCS ranges that stand in for the CCS and NITOS tables, which may not be passed on.

Keep them coarse: refined code by code, they would become a copy of those tables.
"""

import re
from collections.abc import Iterator

from sayan.sql.quoting import Value, inline_table

# By the CCS category that the service category rules read.
_SERVICES = {
    # Visits
    "227": """
        99024-99060 99201-99292 99354-99407 99411-99420 99424-99439 99460-99472 99475-99480
        99485-99491 99497-99499 G0101 G0378-G0390 G0402 G0438-G0439 G0463 T1015
    """,
    # Lab
    "233": """
        36400-36416 80047-80499 81105-86999 88000-88241 88271-89240 0001U-0999U 0001M-0099M G0103
        G0123-G0124 G0141-G0148 G0327-G0328 G0471-G0472 G0480-G0483 S3800-S3870 U0001-U0005
    """,
    # Drugs
    "240": "J0120-J9999 Q0138-Q0249 Q0510-Q0515 Q2041-Q2056 Q5101-Q5199 S0012-S0199",
    # Durable medical equipment
    "243": """
        A2001-A9999 C1713-C2631 E0100-E8002 K0001-K1099 L0112-L9900 Q0477-Q0509 Q4001-Q4399
        Q9950-Q9983 S8096-S8490 T4521-T5999
    """,
    # Dialysis
    "58": "36800-36821 36825-36838 36901-36909 90935-90947 90997-90999",
    # Therapy: evaluation, treatment, other rehabilitation
    "212": "92521-92523 97001-97004 97161-97172 97750",
    "213": "92507-92508 97010-97035 97110-97124 97140-97150 97530 97545-97546 97810-97814",
    "215": "93797-93798 97039 97129-97139 97533 97537-97542 97755-97799",
    # Surgery. The rules treat categories 1 to 176 alike, so one stands for them all.
    "176": """
        00100-01999 10004-19499 20100-28899 29800-29999 30000-32999 33010-36299 36465-39599
        40490-49999 50010-51715 51800-53899 54000-55899 56405-58999 59000-59899 60000-60699
        61000-64999 65091-68899 69000-69990 90951-90962 90967-90970 91010-91299 92920-92998
        93451-93662 95004-95079 96360-96379 96900-96999 98925-98943 99100-99157 G0104-G0105 G0121
        G0281-G0283
    """,
}

# By NITOS modality. The rules treat all but three modalities alike, so one stands for the rest.
_IMAGING = {
    "Radiography": """
        70010-70390 71010-71130 72010-72120 72170-72190 72200-72295 73000-73140 73500-73660
        74000-74022 74190-74485 74710 74740-74775 75600-75989 76000-76140 76376-76377 76506-76999
        77001-77022 77051-77057 77061-77067 77071-77077 77080-77086 93303-93356 93880-93998
        G0202-G0206 G0279
    """,
    "Computerized tomography": """
        70450-70498 71250-71275 72125-72133 72191-72194 73200-73206 73700-73706 74150-74178
        74261-74263 75571-75574 75635 76380 76497 77078 G0297
    """,
    "Magnetic resonance": """
        70336 70540-70559 71550-71555 72141-72159 72195-72198 73218-73225 73718-73725 74181-74185
        74712-74713 75557-75565 76390-76391 76498 77046-77049 77058-77059 77084 C8900-C8920
        C8931-C8937
    """,
    "Nuclear medicine": "78012-78999",
}


def range_rows() -> str:
    """A query for the ranges.

    A code matches when `pattern_of` it equals `pattern` and it lies between `first_code` and
    `last_code`. Within one `kind`, the match with the least `width` wins.
    """
    return inline_table(
        ("kind", "first_code", "last_code", "pattern", "width", "stands_for"),
        (*_rows("service", _SERVICES), *_rows("imaging", _IMAGING)),
    )


def pattern_of(code_sql: str) -> str:
    """SQL for a code with its digits as 9, which keeps 1036F out of the text range 10004-19499."""
    return f"regexp_replace({code_sql}, '[0-9]', '9', 'g')"


def _rows(kind: str, ranges_by_class: dict[str, str]) -> Iterator[tuple[Value, ...]]:
    for stands_for, ranges in ranges_by_class.items():
        for code_range in ranges.split():
            first, _, last = code_range.partition("-")
            last = last or first
            width = _number(last) - _number(first) + 1
            yield kind, first, last, re.sub("[0-9]", "9", first), width, stands_for


def _number(code: str) -> int:
    return int(re.sub("[A-Z]", "", code))
