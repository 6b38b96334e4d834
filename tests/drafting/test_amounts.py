"""Amounts that a draft must neither overstate nor lose."""

import pytest

CLAIM = "Claim ID,Line No,Member ID,DOS,CPT"


@pytest.mark.parametrize(
    ("header", "amount", "paid"),
    [
        ("Paid (cents)", "12050", 120.5),
        ("paid_amount_cents", "950.0", 9.5),
        ("Paid Cents", "120.50", 120.5),
        ("Paid Dollars and Cents", "120", 120),
    ],
)
def test_whole_numbers_named_for_cents_become_dollars(drafted, header, amount, paid):
    draft = drafted(claims=f"{CLAIM},{header}\nA,1,1,20240307,G0008,{amount}\n")
    assert draft.rows("medical_claim", "paid_amount") == [(paid,)]
    assert [each.paid for each in draft.draft.tie_out] == [paid, paid]
    assert ("divided by 100" in draft.warnings) == (paid != float(amount))


def test_a_claims_total_in_cents_counts_once(drafted):
    draft = drafted(
        claims=f"{CLAIM},Claim Paid Cents\nA,1,1,20240307,G0008,12050\nA,2,1,20240307,G0009,12050\n"
    )
    assert draft.rows("medical_claim", "paid_amount") == [(120.5,), (None,)]


def test_a_claim_that_is_denied_in_part_keeps_what_was_paid(drafted):
    draft = drafted(
        claims=f"{CLAIM},Paid,Claim Status\n"
        "A,1,1,20240307,G0008,80.00,Paid\n"
        "B,1,1,20240308,G0008,15.00,Partially Denied\n"
        "C,1,1,20240309,G0008,7.00,Denied\n"
    )
    assert draft.draft.tie_out[-1].paid == 95
