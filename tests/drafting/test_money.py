"""What a draft's model and its `deliveries` make of versions, reversals and dated files."""

import random
from pathlib import Path

import pytest

import sayan
from sayan.tools.drafting import draft_project

LINE = "Claim ID,Line No,Member ID,DOS,CPT,Paid Date,Paid Amt"
FILL = "Rx Claim ID,Member ID,Fill Date,NDC,Paid Date,Paid Amt"
SPAN = "Member ID,Eff Date,Term Date"


def lines(more, *rows):
    """Each row is a claim, a line, the day it was paid, the amount and what `more` names."""
    text = ",".join(filter(None, (LINE, more)))
    for row in rows:
        claim, line, day, *rest = row.split(",")
        text += f"\n{claim},{line},M1,2025-03-01,G0008,2025-04-0{day},{','.join(rest)}"
    return text + "\n"


def standing(drafted, table="medical_claim"):
    [found] = [t for t in drafted.draft.tie_out if (t.table, t.stage) == (table, "draft")]
    return found.rows, found.paid


def rule(drafted):
    [entry] = drafted.draft.settings["deliveries"]
    return entry


@pytest.mark.parametrize(
    ("more", "rows", "expected"),
    [
        ("Claim Status", ["A,1,1,80,Paid", "B,1,1,92,Cancelled", "C,1,1,0,Denied"], (1, 80)),
        ("CLM_STAT_CD", ["A,1,1,80,P", "A,2,1,5,D", "B,1,1,9,P", "B,1,2,9,V"], (1, 80)),
        ("Claim Status", ["A,1,1,80,1", "B,1,1,9,1", "B,1,2,9,22", "C,1,1,0,4"], (1, 80)),
        ("Status", ["A,1,1,9,PAID", "A,1,2,9,REVERSED", "A,1,2,80,PAID"], (1, 80)),
        ("Status", ["A,1,1,9,PAID", "A,1,1,9,VOID", "A,1,1,9,PAID", "B,1,1,5,PAID"], (2, 14)),
        ("Status", ["A,1,1,9,PAID", "A,1,1,9,VOID", "B,1,1,5,PAID"], (1, 5)),
        ("FINAL_ACTION", ["A,1,1,80,F", "B,1,1,92,N"], (1, 80)),
        ("", ["A,1,1,100", "A,1,2,90", "B,1,1,7", "B,1,1,-7", "B,1,1,5"], (2, 95)),
        ("Void Ind", ["A,1,1,80,N", "B,1,1,92,Y"], (1, 80)),
        ("Version", ["A,1,1,60,9", "A,2,1,40,9", "A,1,2,90,10"], (1, 90)),
        ("Bill Type", ["A,1,1,60,131", "A,2,1,40,131", "A,1,2,90,137"], (1, 90)),
        ("Bill Type", ["A,1,1,6,0131", "A,2,1,4,0131", "A,1,2,6,0138", "B,1,1,8,0131"], (1, 8)),
        ("Orig Claim ID", ["A,1,1,100,0", "B,1,2,90,A", "C,1,1,5,0"], (2, 95)),
        ("Orig Claim ID", ["A,1,1,100,", "B,1,2,-100,A", "C,1,1,5,"], (1, 5)),
        ("Orig Claim ID", ["A,1,1,100,", "B,1,2,-20,A"], (2, 80)),
        ("", ["A,1,1,100", "A,1,2,-100", "A,1,2,80", "B,1,1,7", "B,1,2,-7"], (1, 80)),
        ("Status", ["A,1,1,100,PAID", "A,1,2,-20,REVERSAL"], (1, 80)),
        ("", ["A,1,1,100", "A,1,2,90", "B,1,1,7", "B,1,2,-7"], (1, 90)),
    ],
)
def test_only_what_stands_is_paid(drafted, more, rows, expected):
    draft = drafted(claims=lines(more, *rows))
    assert standing(draft) == expected
    assert "REVIEW" in draft.draft.models["medical_claim"]


@pytest.mark.parametrize(
    ("more", "rows", "said"),
    [
        ("Claim Status", ["A,1,1,80,K", "B,1,1,92,Z"], "codes of the payer's own on 2 rows"),
        ("Bill Type", ["A,1,1,100,131", "B,1,2,90,137"], "no column names the original"),
    ],
)
def test_what_cannot_be_settled_is_flagged(drafted, more, rows, said):
    assert said in drafted(claims=lines(more, *rows)).warnings


def test_a_plain_file_needs_no_review(drafted):
    draft = drafted(claims=lines("POS", "A,1,1,80,11"))
    assert "REVIEW" not in draft.draft.models["medical_claim"]
    assert draft.draft.settings["sources"]["claims"]["paid"] == "Paid Amt"


@pytest.mark.parametrize("seed", range(2))
def test_a_ledger_keeps_its_sum(drafted, seed):
    chance, months, total = random.Random(seed), {4: [], 5: []}, 0
    for claim in range(12):
        paid, again = chance.sample(range(1, 500), 2)
        for step, amount in enumerate([paid, -paid, again][: claim % 3 + 1]):
            month = chance.choice([4, 5]) if step == 1 else 4 + bool(step)
            months[month].append(f"R{claim},M1,2025-03-01,00093104801,2025-0{month}-02,{amount}\n")
            total += amount
    draft = drafted(**{f"rx_20250{m}": FILL + "\n" + "".join(own) for m, own in months.items()})
    assert standing(draft, "pharmacy_claim") == (8, total)


@pytest.mark.parametrize(
    ("more", "april", "may", "expected"),
    [
        ("", ["A,1,1,100", "B,1,1,7"], ["A,1,2,90", "B,1,2,-7"], (1, 90)),
        ("", ["A,1,1,60", "A,2,1,40"], ["A,2,2,-40"], (1, 60)),
        ("Status", ["A,1,1,100,PAID", "B,1,1,7,PAID"], ["A,1,2,100,REVERSED"], (1, 7)),
    ],
)
def test_a_later_file_restates_and_reverses(drafted, more, april, may, expected):
    draft = drafted(claims_202504=lines(more, *april), claims_202505=lines(more, *may))
    assert standing(draft) == expected


def months(*claims):
    return LINE + "".join(f"\n{c},1,M1,2025-0{c[1]}-01,G0008,2025-0{c[1]}-09,10" for c in claims)


@pytest.mark.parametrize(
    ("april", "may", "combine", "rows"),
    [
        ("A3 B4", "C5 A3", "by_key", 3),
        ("A1 B2 C3 D3 E3", "A1 B2 C3 D3 F4", "newest", 5),
        ("A1 B2 C2 D3 E3", "B2 C2 D3 F4", "by_month", 5),
    ],
)
def test_files_combine_as_they_overlap(drafted, april, may, combine, rows):
    draft = drafted(claims_202504=months(*april.split()), claims_202505=months(*may.split()))
    assert (rule(draft)["combine"], standing(draft)[0]) == (combine, rows)


@pytest.mark.parametrize(
    ("header", "april", "may", "rows"),
    [
        (SPAN, "1,2025-01-01,\n2,2025-01-01,", "1,2025-01-01,2025-04-30", 2),
        (SPAN, "1,2025-04-01,2025-04-30", "1,2025-05-01,2025-05-31", 2),
        ("Member ID,Elig Month", "1,202504\n2,202504", "1,202504\n2,202504\n1,202505", 3),
    ],
)
def test_enrollment_is_neither_lost_nor_doubled(drafted, header, april, may, rows):
    draft = drafted(members_202504=f"{header}\n{april}\n", members_202505=f"{header}\n{may}\n")
    assert standing(draft, "eligibility")[0] == rows


def test_lines_meet_the_header_of_their_own_delivery(drafted):
    header, line = "Claim ID,Member ID,DOS,Status,Billing NPI", "Claim ID,Line No,CPT,Paid"
    draft = drafted(
        header_202504=f"{header}\nA,1,20250301,PAID,1234567893\nB,1,20250301,PAID,1234567893\n",
        line_202504=f"{line}\nA,1,G0008,60\nA,2,G0009,40\nB,1,G0008,7\n",
        header_202505=f"{header}\nA,1,20250301,PAID,1234567893\nB,1,20250301,VOID,1234567893\n",
        line_202505=f"{line}\nA,1,G0008,90\n",
    )
    assert standing(draft) == (1, 90)
    assert draft.rows("medical_claim", "distinct billing_npi") == [("1234567893",)]


def test_npis_are_looked_up_by_the_payers_ids(drafted):
    draft = drafted(
        claims=lines("Billing Provider ID,Facility ID", "A,1,1,80,P1,P2"),
        providers="Provider ID,NPI\nP1,1234567893\nP1,1234567893\nP2,1245319599\n",
    )
    assert draft.rows("medical_claim", "billing_npi, facility_npi") == [
        ("1234567893", "1245319599")
    ]
    assert draft.draft.left_out == []


def test_a_file_that_is_not_mapped_is_named_with_what_it_lacks(drafted):
    draft = drafted(claims="Claim ID,Member ID,CPT,Paid\nA,1,G0008,5\n")
    [reason] = draft.draft.left_out
    assert "claims.csv" in reason
    assert "no header was found for claim_start_date" in reason


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("claims_202504.csv", "claims_202505.csv"),
        ("claims [a] Apr2025.csv", "claims [a] May2025.csv"),
        ("2025-04/claims.csv", "2025-05/claims.csv"),
        ("2025/12/claims.csv", "2026/01/claims.csv"),
    ],
)
def test_the_path_matches_the_next_file(tmp_path, monkeypatch, first, later):
    monkeypatch.chdir(tmp_path)
    write(Path("in", first), lines("", "A,1,1,80"))
    write(Path("in/members.csv"), f"{SPAN}\nM1,2025-01-01,\n")
    sources = draft_project(Path("p"), ["in"]).settings["sources"]
    [path] = [each["path"] for each in sources.values() if "paid" in each]
    assert Path("../in", later).match(path)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.mark.slow
def test_a_later_file_is_read_and_its_neighbours_are_named_without_people(tmp_path):
    write(tmp_path / "in/claims_202504.csv", lines("", "A,1,1,100", "B,1,1,7"))
    write(tmp_path / "in/members.csv", f"{SPAN}\nM1,2025-01-01,\n")
    draft_project(tmp_path / "p", [str(tmp_path / "in")])
    write(tmp_path / "in/claims_202505.csv", lines("", "A,1,2,-100", "C,1,2,5"))
    for name in ("dental_202505", "claims_Zzyzx_20100304", *(f"Q{n}77123" for n in range(50))):
        write(tmp_path / f"in/{name}.csv", "")
    result = sayan.build(tmp_path / "p", as_of="2025-06-01")
    assert result.tables["core.medical_claim"] == 2
    [notice] = [each for each in result.notices if "Nothing reads" in each]
    assert (
        "52 files beside those of the source claims: dental_202505.csv, Q*.csv, claims_*.csv."
        in notice
    )


def test_a_claims_total_is_not_placed_on_a_denied_line(drafted):
    text = lines("Status", "A,1,1,80,DENIED", "A,2,1,80,PAID").replace("Paid Amt", "Claim Paid Amt")
    assert standing(drafted(claims=text)) == (1, 80)


def test_deliveries_in_dated_folders_are_told_apart(tmp_path):
    write(tmp_path / "in/2025-04/claims.csv", lines("", "A,1,1,100", "B,1,1,7"))
    write(tmp_path / "in/2025-05/claims.csv", lines("", "A,1,2,90"))
    assert draft_project(tmp_path / "p", [str(tmp_path / "in")]).tie_out[-1].paid == 97
