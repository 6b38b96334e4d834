"""The categories of adjudication that Sayan knows, in lower case.

For each column there are sets of codes that add up to it. The first set that is present is used.
CMS's version 2 comes first, then its version 3, HL7 and CARIN, and CARIN's drafts of 2020.
"""

from collections.abc import Mapping, Sequence

Categories = Mapping[str, Sequence[list[str]]]

MEDICAL: Categories = {
    "paid_amount": (
        ["line_nch_pmt_amt", "rev_cntr_pmt_amt_amt"],
        ["line_prvdr_pmt_amt", "line_bene_pmt_amt"],
        ["clm_line_cvrd_pd_amt"],
        ["clm_line_prvdr_pmt_amt", "clm_line_bene_pd_amt"],
        ["clm_prvdr_pmt_amt", "clm_bene_pd_amt", "clm_mdcr_instnl_bene_pd_amt"],
        ["paidtoprovider", "paidtopatient"],
        ["benefit"],
        ["paymentamount"],
        ["payment"],
    ),
    "allowed_amount": (
        ["line_alowd_chrg_amt"],
        ["clm_line_alowd_chrg_amt", "clm_alowd_chrg_amt"],
        ["eligible"],
        ["allowedamount"],
        ["allowed"],
        ["drugcost"],
    ),
    "charge_amount": (
        ["line_sbmtd_chrg_amt", "rev_cntr_tot_chrg_amt"],
        ["clm_line_sbmt_chrg_amt", "clm_sbmt_chrg_amt"],
        ["submitted"],
        ["submittedamount"],
    ),
    "coinsurance_amount": (
        ["line_coinsrnc_amt", "rev_cntr_coinsrnc_wge_adjstd_c"],
        ["clm_line_mdcr_coinsrnc_amt", "clm_mdcr_coinsrnc_amt"],
        ["clm_line_instnl_adjstd_amt", "clm_bene_pmt_coinsrnc_amt"],
        ["coinsurance"],
        ["coinsuranceamount"],
    ),
    "copayment_amount": (["copay"], ["copayamount"]),
    "deductible_amount": (
        ["line_bene_ptb_ddctbl_amt", "rev_cntr_cash_ddctbl_amt", "rev_cntr_blood_ddctbl_amt"],
        ["clm_line_mdcr_ddctbl_amt", "clm_mdcr_ddctbl_amt"],
        ["deductible"],
        ["deductibleamount"],
    ),
}
DRUG: Categories = {
    **MEDICAL,
    "paid_amount": (
        ["cvrd_d_plan_pd_amt", "ncvrd_plan_pd_amt"],
        ["clm_line_cvrd_pd_amt", "clm_line_ncvrd_pd_amt"],
        *MEDICAL["paid_amount"],
    ),
    "allowed_amount": (["tot_rx_cst_amt"], *MEDICAL["allowed_amount"]),
    "copayment_amount": (
        ["ptnt_pay_amt"],
        ["clm_line_bene_pmt_amt", "clm_bene_pmt_amt"],
        *MEDICAL["copayment_amount"],
    ),
}
PART_A_DEDUCTIBLE = "clm_mdcr_ip_bene_ddctbl_amt"

# What others owe or paid, and amounts that the columns' own restate.
_WITHOUT_COLUMN = """
    noncovered priorpayerpaid paidbypatient paidbypatientcash paidbypatientother
    paidbypatienthealthaccount memberliability discount unallocdeduct eligpercent tax
    innetwork outofnetwork other benefitpaymentstatus adjustmentreason rejectreason allowedunits
    noncoveredamount cobamount patientpayamount denialreason in-network out-of-network inoutnetwork
    innetworkbenefitpaymentstatus outofnetworkbenefitpaymentstatus otherbenefitpaymentstatus"""
_READ = sorted({code for sets in DRUG.values() for codes in sets for code in codes})
KNOWN = [*_READ, *_WITHOUT_COLUMN.split()]
