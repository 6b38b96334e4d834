"""Versions, amounts and codes of CCLF claims."""

import random
from decimal import Decimal

from sayan.connectors.cclf import versions
from tests.connectors.cclf_files import (
    ADJUSTMENT,
    CANCELLATION,
    MBI,
    ORIGINAL,
    deliver,
    extract,
    fill,
    header,
    new_mbi,
    physician,
    record,
    revenue,
)


def test_header_amounts_are_placed_once(tmp_path):
    deliver(
        tmp_path,
        "250212",
        header("stay", 8400, clm_mdcr_instnl_tot_chrg_amt=9000),
        *(revenue("stay", 2), revenue("stay", 3), revenue("stay", 10, center="0001")),
        header("visit", 100, clm_mdcr_instnl_tot_chrg_amt=300),
        *(revenue("visit", 1, 70), revenue("visit", 2, 30)),
        header("bare", "-12.50"),
        revenue("lost", 1, 5),
        *[record("A", "stay", clm_pbp_rdctn_amt=40)] * 2,
    )
    got = extract(tmp_path, pbp_reduction=True)
    columns = "claim_id, claim_line_number, paid_amount, charge_amount, x_pbp_reduction_amount"
    assert got.rows("medical_claim", columns) == [
        ("bare", 1, Decimal("-12.50"), None, None),
        ("stay", 2, 8400, None, 40),
        ("stay", 3, 0, None, None),
        ("stay", 10, 0, 9000, None),
        ("visit", 1, 70, 300, None),
        ("visit", 2, 30, None, None),
    ]
    assert got.dropped()[versions.NO_HEADER] == (1, 0)
    line_dates = got.rows("medical_claim", "distinct claim_line_start_date, claim_line_end_date")
    assert line_dates == [("2025-01-06", "2025-01-06")]


def test_codes_of_a_stay_and_of_a_visit(tmp_path):
    def diagnosis(category, place, code, poa):
        fields = {"clm_val_sqnc_num": place, "clm_dgns_cd": code, "clm_poa_ind": poa}
        return record("4", "stay", clm_prod_type_cd=category, **fields)

    stay = {"clm_type_cd": 60, "dgns_drg_cd": "0193", "bene_ptnt_stus_cd": 1}
    deliver(
        tmp_path,
        "250212",
        header("stay", 1, prncpl_dgns_cd="J189", dgns_prcdr_icd_ind=0, **stay),
        diagnosis("E", 1, "W19XXXA", "U"),
        diagnosis("D", 10, "I10", "N"),
        diagnosis("D", 2, "E119", "~"),
        diagnosis("D", 1, "J189", "Y"),
        record("3", "stay", clm_val_sqnc_num=1, clm_prcdr_cd="0BH17EZ"),
        header("visit", 1, dgns_drg_cd="0000", clm_admsn_type_cd="~", dgns_prcdr_icd_ind=9),
    )
    got = extract(tmp_path)
    columns = "admission_date, admit_type_code, discharge_disposition_code, drg_code, drg_code_type"
    assert got.rows("medical_claim", f"{columns}, diagnosis_code_type, procedure_code_type") == [
        ("2025-01-06", None, "01", "193", "ms-drg", "icd-10-cm", "icd-10-pcs"),
        (None, None, None, None, None, "icd-9-cm", None),
    ]
    codes = ", ".join(f"diagnosis_code_{n}, diagnosis_poa_{n}" for n in range(1, 6))
    assert got.rows("medical_claim", codes)[0] == (
        *("J189", "Y", "E119", None, "I10", "N", "W19XXXA", "U", None, None),
    )


def test_a_redelivered_version_comes_whole_from_its_latest_delivery(tmp_path):
    early = [header("a", 9), revenue("a", 1), revenue("a", 2), physician("b", 5, clm_pos_cd=11)]
    deliver(tmp_path, "250212", *early, physician("b", 3, line=2))
    deliver(tmp_path, "250313", header("a", 9), revenue("a", 1), physician("b", 5), kind="R24")
    got = extract(tmp_path)
    assert got.rows("medical_claim", "claim_id, paid_amount, place_of_service_code, file_date") == [
        ("a", 9, None, "2025-03-13"),
        ("b", 5, None, "2025-03-13"),
    ]
    assert got.dropped()[versions.REDELIVERED] == (5, 17)


def test_one_claim_id_with_a_new_effective_date_is_one_claim(tmp_path):
    deliver(tmp_path, "250212", header("a", 9), revenue("a", 1), physician("b", 5))
    later = {"effective": "2025-02-20"}
    deliver(
        tmp_path, "250312", header("a", 8, **later), revenue("a", 1), physician("b", 4, **later)
    )
    got = extract(tmp_path)
    assert got.paid() == {"a": 8, "b": 4}
    assert got.dropped()[versions.REPLACED] == (3, 14)


def test_denials_are_dropped_and_counted(tmp_path):
    deliver(
        tmp_path,
        "250212",
        *(header("a", 7, clm_mdcr_npmt_rsn_cd="N"), revenue("a", 1)),
        physician("b", 2, clm_carr_pmt_dnl_cd=0, file="6"),
        *(physician("c", 60), physician("c", 1, line=2, clm_prcsg_ind_cd="N")),
    )
    got = extract(tmp_path)
    assert got.paid() == {"c": 60}
    assert got.dropped()[versions.DENIED_CLAIM] == (3, 9)
    assert got.dropped()[versions.DENIED_LINE] == (1, 1)


def test_each_of_cmss_denial_codes_drops_a_part_b_claim(tmp_path):
    codes = ("0", "D", "P", "1", "A")
    deliver(tmp_path, "250212", *(physician(code, 5, clm_carr_pmt_dnl_cd=code) for code in codes))
    got = extract(tmp_path)
    assert got.paid() == {"1": 5, "A": 5}
    assert got.dropped()[versions.DENIED_CLAIM] == (3, 15)


def test_a_cancellation_finds_its_claim_across_mbis_and_record_lengths(tmp_path):
    deliver(
        tmp_path,
        "250212",
        header("1", 70, bene_mbi_id="FIRST"),
        new_mbi("FIRST", "SECOND"),
        old=True,
    )
    deliver(
        tmp_path,
        "250312",
        header("2", 70, CANCELLATION, "2025-02-20", clm_blg_prvdr_oscar_num="990001"),
        header("3", 72, ADJUSTMENT, "2025-02-20", bene_mbi_id="SECOND"),
        *(new_mbi("SECOND", MBI), new_mbi(MBI, MBI), new_mbi(MBI, "HICN", indicator="H")),
    )
    got = extract(tmp_path)
    assert got.rows("medical_claim", "claim_id, person_id, member_id") == [("3", MBI, MBI)]
    changes = got.rows("cclf_mbi_changes", "previous_mbi, current_mbi")
    assert changes == [("FIRST", MBI), ("SECOND", MBI)]


def test_a_cycle_of_mbis_is_one_person_and_is_reported(tmp_path):
    deliver(tmp_path, "250212", new_mbi("TAIL", "B"), new_mbi("A", "B"))
    deliver(tmp_path, "250312", new_mbi("B", "A"))
    got = extract(tmp_path)
    assert got.rows("cclf_mbi_changes", "previous_mbi, current_mbi") == [("B", "A"), ("TAIL", "A")]
    assert "(cycles: 1)" in got.notices


def test_only_the_latest_version_of_a_fill_counts(tmp_path):
    deliver(tmp_path, "250212", fill("1", 10), fill("3", 25, prescription="72"), old=True)
    prescriber = {"prvdr_prsbng_id_qlfyr_cd": "01", "clm_prsbng_prvdr_gnrc_id_num_35": "9999900006"}
    pharmacy = {"prvdr_srvc_id_qlfyr_cd": "07", "clm_srvc_prvdr_gnrc_id_num": "1234567"}
    deliver(
        tmp_path,
        "250312",
        fill("2", 7, ADJUSTMENT, **prescriber),
        fill("4", None, CANCELLATION, prescription="72"),
        fill("5", 4, prescription=None, **pharmacy),
        fill("6", 3, prescription=None, bene_mbi_id="OTHER", **pharmacy),
    )
    got = extract(tmp_path)
    columns = "paid_amount, copayment_amount, prescribing_provider_npi, dispensing_provider_npi"
    assert got.rows("pharmacy_claim", f"claim_id, {columns}") == [
        ("2", None, 7, "9999900006", None),
        ("5", None, 4, None, None),
        ("6", None, 3, None, None),
    ]
    assert "CCLF7 has no plan payment" in got.notices
    as_tuva = extract(tmp_path, part_d_paid="patient_share")
    assert as_tuva.rows("pharmacy_claim", "paid_amount") == [3, 4, 7]
    assert as_tuva.dropped("pharmacy_claim")[versions.CANCELLED] == (1, 25)


def settle(related, is_part_a):
    """The rule, one cancellation at a time: what remains, and what found nothing to cancel."""
    ordered = sorted(related, key=lambda v: (v["moment"], v["id"]))
    left, unmatched = [v for v in ordered if v["kind"] != CANCELLATION], 0
    for cancel in (v for v in ordered if v["kind"] == CANCELLATION):
        equal = [v for v in left if v["paid"] == cancel["paid"]]
        originals = [v for v in equal if is_part_a and v["kind"] == ORIGINAL]
        if choices := originals or [v for v in equal if v["moment"] < cancel["moment"]]:
            left.remove(choices[0])
        else:
            unmatched += cancel["paid"]
    return left, unmatched


def test_random_histories_agree_with_the_rule_and_hold_the_control_total(tmp_path):
    draw = random.Random(7)
    days = {"250212": [], "250312": [], "250410": []}
    expected, signed, unmatched = {}, 0, 0
    for group in range(600):
        is_part_a, related = group % 2 == 0, []
        for number in draw.sample(range(10), draw.randint(1, 9)):
            claim, kind, paid = f"{group}-{number}", draw.randrange(3), draw.choice([0, 40, 40, 90])
            effective = draw.choice([None, "2025-01-10", "2025-01-20", "2025-01-30"])
            denied, sent = draw.random() < 0.1, draw.sample(list(days), draw.randint(1, 2))
            fields = {"bene_mbi_id": f"P{group}", "kind": kind, "effective": effective}
            if is_part_a:
                records = [header(claim, paid, clm_mdcr_npmt_rsn_cd="N" * denied, **fields)]
            else:
                part, fields["clm_carr_pmt_dnl_cd"] = draw.randint(0, paid), int(not denied)
                records = [physician(claim, part, **fields)]
                records.append(physician(claim, paid - part, line=2, **fields))
            for day in sent:
                days[day] += records
            moment = (effective or "", min(sent))
            related.append(
                {"id": claim, "kind": kind, "paid": paid, "moment": moment, "denied": denied}
            )
            signed += -paid if kind == CANCELLATION else paid
        left, missed = settle(related, is_part_a)
        expected |= {v["id"]: v["paid"] for v in left if not v["denied"]}
        unmatched += missed
    for day, records in days.items():
        deliver(tmp_path, day, *draw.sample(records, len(records)))

    got = extract(tmp_path)
    assert got.paid() == expected
    assert got.dropped()[versions.UNMATCHED][1] == unmatched > 0
    assert sum(got.paid().values()) + got.dropped()[versions.DENIED_CLAIM][1] == signed + unmatched
