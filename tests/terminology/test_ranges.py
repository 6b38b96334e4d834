import pytest

from sayan.sql.quoting import literal
from sayan.terminology.ranges import pattern_of, range_rows
from tests.terminology.reading import rows


@pytest.mark.parametrize(
    ("code", "classes"),
    [
        ("99213", {"service": "227"}),
        ("80053", {"service": "233"}),
        ("J1100", {"service": "240"}),
        ("E0601", {"service": "243"}),
        ("90935", {"service": "58"}),
        ("97110", {"service": "213"}),
        ("29881", {"service": "176"}),
        ("45378", {"service": "176"}),
        ("G0121", {"service": "176"}),
        ("31622", {"service": "176"}),
        ("33208", {"service": "176"}),
        ("93458", {"service": "176"}),
        ("64721", {"service": "176"}),
        ("69436", {"service": "176"}),
        ("36415", {"service": "233"}),
        ("36821", {"service": "58"}),
        ("36430", {}),
        ("93000", {}),
        ("0500U", {"service": "233"}),
        ("0500M", {}),
        ("1036F", {}),
        ("992130", {}),
        ("71046", {"imaging": "Radiography"}),
        ("70450", {"imaging": "Computerized tomography"}),
        ("70336", {"imaging": "Magnetic resonance"}),
        ("75635", {"imaging": "Computerized tomography"}),
        ("78815", {"imaging": "Nuclear medicine"}),
    ],
)
def test_a_code_takes_the_class_of_its_narrowest_range(code, classes):
    matches = rows(f"""
        select kind, arg_min(stands_for, width) from ({range_rows()})
        where pattern = {pattern_of(literal(code))}
            and {literal(code)} between first_code and last_code
        group by kind
    """)
    assert dict(matches) == classes


def test_both_ends_of_every_range_have_its_pattern_and_are_in_order():
    assert rows(f"""
        select count(*), count(*) filter (
            pattern = {pattern_of("first_code")} and pattern = {pattern_of("last_code")}
            and first_code <= last_code and width > 0
        )
        from ({range_rows()})
    """) == [(154, 154)]


def test_overlapping_ranges_never_tie():
    ties = rows(f"""
        with ranges as ({range_rows()})
        select a.first_code, b.first_code
        from ranges as a join ranges as b using (kind, pattern, width)
        where a.first_code <= b.last_code and b.first_code <= a.last_code
            and a.stands_for <> b.stands_for
    """)
    assert ties == []
