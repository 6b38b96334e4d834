"""The forms that deliveries come in, and what is refused."""

import shutil

import pytest

from sayan.connectors.cclf import CclfConnector
from sayan.errors import InputError
from sayan.inputs.files import limits
from tests.connectors.cclf_files import (
    ADJUSTMENT,
    CANCELLATION,
    MBI,
    ROSTER,
    deliver,
    extract,
    file_name,
    fill,
    header,
    person,
    physician,
    revenue,
    write_tables,
    zipped,
)

CLAIM = "0000000000777"
FIRST = [header(CLAIM, 300), header("8", 5), revenue("8", 1), physician("9", 90), fill("4", 10)]
SECOND = [
    header("2", 300, CANCELLATION, "2025-02-20"),
    header("3", 340, ADJUSTMENT, "2025-02-20"),
    person(bene_last_name='O\'MUÑOZ, "JR"', geo_usps_state_cd="CO"),
]
DAYS = {"250212": FIRST, "250312": SECOND}


def deliver_both(folder, **options):
    return [deliver(folder, day, *records, **options) for day, records in DAYS.items()]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    deliver_both(folder)
    got = extract(folder)
    assert got.paid() == {"3": 340, "8": 5, "9": 90}
    return got.everything()


def test_copies_zips_and_their_order_change_nothing(tmp_path, clean):
    first, second = deliver_both(tmp_path / "elsewhere")
    zipped(second, tmp_path / "in" / "a" / second.name)
    zipped(first, tmp_path / "in" / "b [1].zip", inside="../../")
    shutil.copytree(first, tmp_path / "in" / "z")
    shutil.copytree(second, tmp_path / "in" / "z", dirs_exist_ok=True)
    assert extract(tmp_path / "in").everything() == clean
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["elsewhere", "in"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n", 1).encode("cp1252") + b"\r\n\r\n",
        lambda text: "".join(f"{x.rstrip()}\r\n" for x in text.splitlines()).encode("utf-8-sig"),
    ],
    ids=["mixed line ends", "trailing blanks stripped"],
)
def test_files_that_were_saved_again_read_the_same(tmp_path, saved):
    # Real records always fill these late fields, by which a stripped record is known to be whole.
    late = {"clm_idr_ld_dt": "2025-01-21", "clm_line_srvc_unit_qty": "0".zfill(24)}
    late |= {
        "clm_line_cvrd_pd_amt": "5".zfill(15),
        "clm_line_rx_fill_num": 0,
        "clm_bill_freq_cd": 1,
    }
    for day, records in DAYS.items():
        deliver(tmp_path, day, *((file, late | row) for file, row in records if file != "2"))
    before = extract(tmp_path).everything()
    for file in tmp_path.glob("*/*"):
        file.write_bytes(saved(file.read_text()))
    assert extract(tmp_path).everything() == before


def test_older_lengths_read_the_same(tmp_path, clean):
    deliver_both(tmp_path, old=True)
    assert extract(tmp_path).everything() == clean


def test_delimited_tables_read_the_same_and_must_be_complete(tmp_path, clean):
    write_tables(tmp_path / "in", DAYS)
    got = extract(tmp_path / "in")
    assert got.everything() == clean
    assert "without a CCLF0" in got.notices
    table = tmp_path / "in" / "parta_claims_header.csv"
    table.write_text(table.read_text().replace("CLM_PMT_AMT", "PAID"))
    with pytest.raises(InputError, match=r"header\.csv: has no column CLM_PMT_AMT"):
        extract(tmp_path / "in")
    table.unlink()
    with pytest.raises(InputError, match="incomplete: there is no CCLF1"):
        extract(tmp_path / "in")


def test_characters_beyond_the_layout_are_reported(tmp_path):
    file = deliver(tmp_path, "250212", fill("4", 10)) / file_name("7", "250212")
    file.write_text(file.read_text().replace("\n", "NEW\n"))
    assert "CCLF7 has records of 233 characters" in extract(tmp_path).notices


def second_line(change):
    return lambda text: f"{text.splitlines()[0]}\n{change(text.splitlines()[1])}\n"


@pytest.mark.parametrize(
    ("number", "damage", "message"),
    [
        ("1", None, "incomplete: CCLF0 promises CCLF1, which is missing"),
        ("0", None, "incomplete: it has no CCLF0"),
        ("0", lambda text: "", "has no record counts"),
        ("1", lambda text: text[:438], "has 1 records, but CCLF0 promises 2"),
        ("1", lambda text: text[:-100], r"ZC1Y25.*line 2: the record is short. It has 338"),
        ("1", second_line(lambda x: x[:160]), "line 2: the record is short"),
        ("1", second_line(lambda x: x[:81] + MBI + x[92:]), "line 2: CLM_PMT_AMT is not a number"),
        ("1", second_line(lambda x: x.replace("01-06", "02-30")), "line 2: CLM_FROM_DT is not a"),
        ("1", second_line(lambda x: x[:148] + "7" + x[149:]), "line 2: CLM_ADJSMT_TYPE_CD is not"),
        ("1", lambda text: text.replace(CLAIM, " " * 13), "line 1: CUR_CLM_UNIQ_ID is blank"),
        ("1", lambda text: text.replace(" ", "\1", 1), "line 1: the record is short"),
        ("1", lambda text: text.replace("\n", "") * 5000, "line 1: is longer than the limit"),
    ],
)
def test_a_damaged_delivery_is_refused_without_an_identifier(tmp_path, number, damage, message):
    delivery = deliver(tmp_path / "elsewhere", "250212", *FIRST)
    file = delivery / file_name(number, "250212")
    if damage:
        file.write_text(damage(file.read_text()))
    else:
        file.unlink()
    with pytest.raises(InputError, match=message) as raised:
        extract(zipped(delivery, tmp_path / "month.zip"))
    assert "month.zip" in str(raised.value)
    assert raised.value.file == tmp_path / "month.zip"
    assert MBI not in str(raised.value)
    assert CLAIM not in str(raised.value)


def test_zips_that_are_cut_short_nested_or_too_large_are_refused(tmp_path, monkeypatch):
    delivery = deliver(tmp_path / "elsewhere", "250212", *FIRST)
    file = zipped(delivery, tmp_path / "in" / delivery.name)
    with pytest.raises(InputError, match="holds another zip"):
        extract(zipped(file.parent, tmp_path / "outer.zip"))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than 1,000 bytes"):
        extract(file)
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(InputError, match="damaged or cut short"):
        extract(file.parent)


def test_a_path_without_deliveries_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no CCLF files"):
        extract(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        extract(tmp_path / "absent")


def test_deliveries_are_recognised_with_the_roster_beside_them(tmp_path):
    folder = tmp_path / "deliveries"
    folder.mkdir()
    (folder / "claims.csv").write_text("claim_id,paid\n1,2\n")
    assert CclfConnector.recognise(folder) is None
    deliver(folder, "250212")
    assert CclfConnector.recognise(folder) == {"path": folder}
    (tmp_path / "members.csv").write_text(ROSTER)
    assert CclfConnector.recognise(folder) == {"path": folder, "roster": tmp_path / "members.csv"}
