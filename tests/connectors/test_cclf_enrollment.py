"""Eligibility from the roster and CCLF8."""

import pytest

from sayan.connectors.cclf import accounts
from sayan.errors import ConfigError, InputError
from tests.connectors.cclf_files import deliver, extract, new_mbi, person

MONTHS = "current_bene_mbi_id,bene_member_month\n"
SPANS = "current_bene_mbi_id,enrollment_start_date,enrollment_end_date\n"
SPAN = "person_id, enrollment_start_date, enrollment_end_date"


@pytest.mark.parametrize("form", ["2025-{:02}-01", "2025{:02}", "{}/28/2025"])
def test_months_join_into_spans_that_end_with_the_month_of_death(tmp_path, form):
    deliver(tmp_path, "250212", new_mbi("OLD", "A"), person("B", bene_death_dt="2025-02-20"))
    rows = [(" o-ld ", 1), ("A", 2), ("A", 2), ("A", 4), ("B", 1), ("B", 2), ("B", 3)]
    got = extract(tmp_path, MONTHS + "".join(f"{who},{form.format(n)}\n" for who, n in rows))
    assert got.rows("eligibility", f"{SPAN}, death_flag") == [
        ("A", "2025-01-01", "2025-02-28", None),
        ("A", "2025-04-01", "2025-04-30", None),
        ("B", "2025-01-01", "2025-02-28", 1),
    ]
    assert got.dropped("eligibility")[accounts.AFTER_DEATH] == (1, 0)
    assert "never in CCLF8: 1 of 2" in got.notices


def test_spans_split_when_a_status_changes_and_may_stay_open(tmp_path):
    deliver(tmp_path, "250212", person("A", bene_dual_stus_cd="02", bene_sex_cd=2, bene_race_cd=5))
    deliver(tmp_path, "250312", person("A", bene_1st_name="ALDER"))
    deliver(tmp_path, "250410", person("A", bene_dual_stus_cd="NA"))
    roster = "A,2024-12-15,\nB,2025-01-01,2025-03-10\nB,2025-02-01,2099-12-31\n"
    got = extract(tmp_path, SPANS + roster)
    assert got.rows("eligibility", f"{SPAN}, dual_status_code, first_name, sex, ethnicity") == [
        ("A", "2024-12-15", "2025-03-31", "02", "ALDER", "female", "2135-2"),
        ("A", "2025-04-01", None, None, "ALDER", "female", "2135-2"),
        ("B", "2025-01-01", "2099-12-31", None, None, None, None),
    ]


def test_a_month_column_beside_whole_spans_is_not_read(tmp_path):
    deliver(tmp_path, "250212", person("A"))
    got = extract(tmp_path, SPANS.replace("\n", ",member_month\n") + "A,2025-01-01,2025-03-31,3\n")
    assert got.rows("eligibility", SPAN) == [("A", "2025-01-01", "2025-03-31")]


def test_presence_in_cclf8_stands_in_for_a_roster_only_when_asked(tmp_path):
    deliver(tmp_path, "250212", person("A"))
    deliver(tmp_path, "250312", person("A"))
    deliver(tmp_path, "250313", person("GONE"), kind="R24")
    with pytest.raises(ConfigError, match=r"has no roster.*Add `roster: FILE`"):
        extract(tmp_path, None)
    got = extract(tmp_path, None, enrollment="cclf8_presence")
    assert got.rows("eligibility", SPAN) == [("A", "2025-01-01", "2025-02-28")]
    assert "approximated" in got.notices


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("current_bene_mbi_id,year\nSECRET,2025\n", "needs the columns"),
        (MONTHS, "has no rows"),
        (MONTHS + "SECRET,2025-01\n,2025-01\n", "record 2: current_bene_mbi_id is empty"),
        (MONTHS + "SECRET,\n", "record 1: it has neither a month nor a start date"),
        (MONTHS + "SECRET,2025-01-01\nSECRET,2025-01-02\n", "day and month seem swapped"),
        (SPANS + "SECRET,2025-03-01,2025-01-31\n", "record 1: it ends before it starts"),
    ],
)
def test_a_bad_roster_is_refused(tmp_path, roster, message):
    deliver(tmp_path, "250212")
    with pytest.raises(InputError, match=message) as raised:
        extract(tmp_path, roster)
    assert "roster.csv" in str(raised.value)
    assert "SECRET" not in str(raised.value)
