"""Column names of real extracts, with made-up rows.

Each header is given with what it holds: an Input Layer column, or a kind of decoy. Fillers, most
of the numbered repeats and most columns about addresses and drugs are left out.
"""

import csv
import io
import random

LAYOUTS = {
    "arkansas_apcd": {
        "medical": """MC001_submitter=constant, MC137_CarrierSpecificUniqueMembe=person_id,
        MC003_InsuranceType_ProductCode=letter, MC004_PayerClaimControlNumber=claim_id,
        MC005_LineNumber=claim_line_number, MC005A_VersionNumber=zero, MC012_MemberGender=gender,
        MC013_MemberDateOfBirth=born, MC023_FinalDischargeStatus=discharge_disposition_code,
        MC036_TypeOfBill_Institutional=bill_type_code, MC037_FacilityType=place_of_service_code,
        MC041_PrincipalDiagnosis=diagnosis_code_1, MC042_OtherDiagnosis1=diagnosis_code_2,
        MC054_RevenueCode=revenue_center_code, MC055_ProcedureCode=hcpcs_code,
        MC059_DateOfServiceFrom=claim_start_date, MC060_DateOfServiceThru=claim_line_end_date,
        MC018_AdmissionDate=empty, MC024_ServiceProviderNumber=provider,
        MC026_NationalServiceProviderId=rendering_npi, MC134_NationalServiceOrganizatio=other_npi,
        MC077_NationalBillingProviderId=billing_npi, MC061_Quantity=service_unit_quantity,
        MC062_ChargeAmount=charge_amount, MC063_PaidAmount=paid_amount,
        MC063A_HeaderLinePaymentIndicato=letter, MC063C_WithholdAmount=money,
        MC064_CapitationAmount=money, MC065_CopayAmount=copayment_amount, MC094_TypeOfClaim=digit"""
    },
    "washington_apcd": {
        "medical_claim": """medical_claim_service_line_id=row, medical_claim_header_id=claim_id,
        submitter_id=constant, internal_member_id=person_id, submitter_clm_control_num=other_claim,
        product_code_id=digit, subscriber_relationship_id=digit, line_counter=claim_line_number,
        first_service_dt=claim_start_date, last_service_dt=claim_line_end_date,
        first_paid_dt=later, last_paid_dt=later, admission_dt=empty,
        type_of_bill_code=bill_type_code, place_of_service_code=place_of_service_code,
        revenue_code=revenue_center_code, procedure_code=hcpcs_code, national_drug_code=empty,
        payment_arrangement_ind_id=digit, quantity=service_unit_quantity, charge_amt=charge_amount,
        fee_for_service_equiv_amt=money, admitting_diagnosis_code=other_diagnosis,
        principal_diagnosis_code=diagnosis_code_1, diagnosis_code_other_1=diagnosis_code_2,
        eci_diagnosis=other_diagnosis, discharge_status_code=discharge_disposition_code,
        rendering_provider_id=provider, billing_provider_id=provider, claim_type_id=digit,
        place_of_setting_id=digit, submitted_claim_type_id=digit, row_number=row"""
    },
    "medicaid_taf": {
        "other_services_header": """BENE_ID=person_id, MSIS_ID=other_person, STATE_CD=letter,
        CLM_ID=claim_id, CLM_TYPE_CD=digit, SRVC_BGN_DT=claim_start_date,
        SRVC_END_DT=claim_line_end_date, BLG_PRVDR_NPI=billing_npi, MC_PLAN_ID=constant,
        POS_CD=place_of_service_code, MDCD_PD_AMT=claim_paid, DGNS_CD_1=diagnosis_code_1""",
        "other_services_line": """BENE_ID=person_id, MSIS_ID=other_person, CLM_ID=claim_id,
        LINE_NUM=claim_line_number, SRVC_PRVDR_NPI=rendering_npi, SRVC_PRVDR_ID=provider,
        LINE_PRCDR_CD=hcpcs_code, LINE_PRCDR_CD_SYS=digit, REV_CNTR_CD=revenue_center_code,
        LINE_BILLED_AMT=charge_amount, LINE_MDCD_PD_AMT=paid_amount, LINE_MDCR_PD_AMT=money,
        LINE_MDCD_FFS_EQUIV_AMT=money, LINE_COPAY_AMT=copayment_amount""",
    },
    "hcsc": {
        "medical": """Account_Number=constant, Claim_Number=claim_id, Claim_Extention=zero,
        Line_Number=claim_line_number, Line_of_Business_Code=digit,
        First_Date_of_Service=claim_start_date, Paid_Date=later, Member_Key=person_id,
        Disposition_Code=letter, Group_Number=constant, Subscriber_ID=family, Patient_DOB=born,
        Patient_SSN=other_person, Patient_Gender=gender, Last_Date_of_Service=claim_line_end_date,
        Received_Date=later, Diagnosis_Classification_Code=digit, Diagnosis_Category_Code=digit,
        Diagnosis_Code_1=diagnosis_code_1, Diagnosis_Code_2=diagnosis_code_2,
        HCPCS_CPT_Code=hcpcs_code, Revenue_Code=revenue_center_code,
        Place_of_Treatment=place_of_service_code, Type_of_Service=digit,
        Patient_Status=discharge_disposition_code, Payment_Tier_Code=digit,
        Services=service_unit_quantity, Day_Count=zero, Copay_Amount=copayment_amount,
        Paid_Amount=paid_amount, Bill_Type_Class_Code=bill_2, Bill_Frequency_Code=bill_3,
        Bill_Institutional_Code=bill_1, RX_National_Drug_Code=empty, RX_Metric_Quantity=empty"""
    },
    "blue_cross_minnesota": {
        "medical": """EMPLOYEE IDENTIFICATION=family, EMPLOYEE AGREEMENT NUMBER=other_family,
        GROUP NUMBER=constant, SUBMITTING PLAN IDENTIFIER=constant, CLAIM NUMBER=claim_id,
        SCCF NUMBER=other_claim, TYPE OF CLAIM IDENTIFIER=digit, SOURCE FILE IDENTIFIER=letter,
        PATIENT STATUS=discharge_disposition_code, PATIENT DATE OF BIRTH=born,
        PATIENT GENDER CODE=gender, DATE CLAIM RECEIVED=later, INCURRED DATE=claim_start_date,
        FINALIZATION DATE=later, PLACE OF SERVICE=place_of_service_code,
        LINE NUMBER=claim_line_number, TYPE OF SERVICE=digit, PRIMARY PROCEDURE CODE=hcpcs_code,
        BILLING PROVIDER IDENTIFIER=provider, PERFORMING PROVIDER IDENTIFIER=provider,
        MEDICAL RECORD NUMBER=chart, TYPE OF REIMBURSEMENT=digit, PAYMENT RECIPIENT CODE=digit,
        PROVIDER ALLOW CHARGE=allowed_amount, COPAY AMOUNT=copayment_amount, OTHER COB AMOUNT=money,
        SERVICE ADDITIONAL PAYMENT OR SURCHARGE AMOUNT=money,
        PROVIDER APPROVED TO PAY AMOUNT=paid_amount, INGREDIENT COST PAID=zero,
        REVENUE CODE=revenue_center_code, NUMBER OF UNITS=service_unit_quantity,
        NATIONAL PROVIDER IDENTIFIER - BILLING PROVIDER=billing_npi,
        NATIONAL PROVIDER IDENTIFIER - PERFORMING PROVIDER=rendering_npi,
        PRIMARY DIAGNOSIS CODE=diagnosis_code_1, SECONDARY DIAGNOSIS (2)=diagnosis_code_2,
        FACILITY TYPE OF BILL=bill_type_code, CLAIM LINE SERVICE END DATE=claim_line_end_date,
        CLIENT ASSIGN ID=person_id"""
    },
}


def roles(headers):
    return dict(each.strip().split("=") for each in headers.split(","))


def made_up_lines():
    chance, lines = random.Random(1), []
    for claim in range(24):
        person, is_facility = claim % 8, claim % 3 == 0
        bill = chance.choice(["131", "111", "851"]) if is_facility else ""
        paid = [chance.randint(500, 40_000) / 100 for _ in range(1 + claim % 4)]
        diagnoses = chance.sample(["E119", "I10", "J069", "M5450", "R079", "Z0000"], 3)
        of_claim = {
            "person_id": f"70{person}415",
            "other_person": f"93{person}118227",
            "family": f"55{person // 2}901",
            "other_family": f"66{person // 2}902",
            "chart": f"R{claim}77" if is_facility else "",
            "gender": "MF"[person % 2],
            "born": f"19{60 + person}-02-14",
            "claim_id": f"2024{claim:03}19",
            "other_claim": f"X{claim:03}88",
            "claim_start_date": f"2024-03-{claim + 1:02}",
            "claim_line_end_date": f"2024-03-{claim + 2:02}",
            "later": f"2024-04-{claim + 1:02}",
            "bill_type_code": bill,
            "bill_1": bill[:1],
            "bill_2": bill[1:2],
            "bill_3": bill[2:],
            "place_of_service_code": "" if is_facility else chance.choice(["11", "22", "81"]),
            "discharge_disposition_code": chance.choice(["01", "06"]) if is_facility else "",
            "diagnosis_code_1": diagnoses[0],
            "diagnosis_code_2": diagnoses[1],
            "other_diagnosis": diagnoses[2] if is_facility else "",
            "rendering_npi": "1234567893",
            "billing_npi": "1111111112",
            "other_npi": "1222222228",
            "provider": f"8{claim % 5}0042",
            "claim_paid": f"{sum(paid):.2f}",
            "digit": chance.choice("123"),
            "letter": chance.choice("AL"),
            "constant": "40417",
            "zero": "0",
            "empty": "",
        }
        for number, amount in enumerate(paid, start=1):
            of_line = {
                "row": str(9_000_000 + len(lines)),
                "claim_line_number": str(number),
                "hcpcs_code": chance.choice(["G0438", "G0008", "J1100", "A0425"]),
                "revenue_center_code": chance.choice(["0450", "0300"]) if is_facility else "",
                "service_unit_quantity": chance.choice("112"),
                "paid_amount": f"{amount:.2f}",
                "allowed_amount": f"{amount + 10 + number:.2f}",
                "copayment_amount": f"{10 + number:.2f}",
                "charge_amount": f"{amount * 3:.2f}",
                "money": chance.choice(["0.00", "0.00", "0.00", "7.25"]),
            }
            lines.append(of_claim | of_line)
    return lines


def file_text(headers, lines):
    held = roles(headers)
    if "claim_line_number" not in held.values():
        lines = [line for line in lines if line["claim_line_number"] == "1"]
    text = io.StringIO()
    csv.writer(text).writerows([held, *([line[role] for role in held.values()] for line in lines)])
    return text.getvalue()
