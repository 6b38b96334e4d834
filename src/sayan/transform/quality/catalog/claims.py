"""Tuva's tests of the claims tables, in the order of their flag columns."""

from dataclasses import replace

from sayan.transform.normalize.medical_claim import CLAIM_TYPES
from sayan.transform.normalize.rows import POSITIONS
from sayan.transform.quality.catalog import shared
from sayan.transform.quality.catalog.shared import (
    ACUTE_INPATIENT,
    INPATIENT,
    INSTITUTIONAL,
    PROFESSIONAL,
    UNSUPPORTED,
)
from sayan.transform.quality.declare import ALWAYS, Condition, FlagTable, Listing, Test
from sayan.transform.quality.families import related
from sayan.transform.quality.families.lookups import lookup, typed_lookup, typed_lookup_of_many
from sayan.transform.quality.families.values import (
    allowed_values,
    at_most,
    contradiction,
    date_order,
    date_range,
    having,
    not_negative,
    positive,
    required,
    required_if,
    written_as,
    zero_or_one,
)

DIAGNOSIS_COLUMNS = tuple(f"diagnosis_code_{n}" for n in POSITIONS)
_WITH_DIAGNOSIS = having(*DIAGNOSIS_COLUMNS)
_WITH_PROCEDURE = having(*(f"procedure_code_{n}" for n in POSITIONS))
_PROCEDURES = {"icd-10-pcs": Listing("icd_10_pcs", "."), **shared.ICD_9_PROCEDURES}
CLAIM_DATES = (
    "claim_start_date",
    "claim_end_date",
    "claim_line_start_date",
    "claim_line_end_date",
)
_ADMISSION_CODES = ("admit_source_code", "admit_type_code", "discharge_disposition_code")
_FACILITY_FIELDS = having("bill_type_code", "drg_code", *_ADMISSION_CODES, "revenue_center_code")
_CHECK_CLAIM_TYPE = "Check how claim_type is derived, and null the other form's fields."

_AMOUNTS = (
    required("paid_amount"),
    not_negative("paid_amount"),
    required("allowed_amount"),
    not_negative("allowed_amount"),
    at_most("paid_amount", "allowed_amount"),
)


def _on_inpatient(column: str) -> Test:
    return required_if(f"{column}_null_for_inpatient_claim", column, INPATIENT)


def _on(claim_type: str, column: str) -> Test:
    scope = PROFESSIONAL if claim_type == "professional" else INSTITUTIONAL
    return required_if(f"{column}_null_for_{claim_type}_claim", column, scope)


def _code(column: str, scope: Condition) -> Test:
    return lookup(column, column.removesuffix("_code"), scope=scope)


def _one_per(
    claim: str, column: str, severity: int = 2, scope: Condition = ALWAYS, *, strict: bool = True
) -> Test:
    flag = f"{column}_has_multiple_values_per_{claim}"
    return related.constant_in_group(flag, column, "claim", severity, scope=scope, strict=strict)


_ONE_PERSON = related.constant_in_group("multiple_person_ids_per_claim", "person_id", "claim", 1)

_SPAN = (
    *shared.SEX,
    required("race", 3),
    shared.RACE_INVALID,
    required("birth_date"),
    shared.BORN_AFTER_DEATH,
    date_range("birth_date", since=1900),
    date_range("death_date", since=1900),
    date_range("enrollment_start_date", UNSUPPORTED, since=1900, year_ahead=True),
    date_range("enrollment_end_date", UNSUPPORTED, since=1900, year_ahead=True, may_be_open=True),
    *shared.FILED,
    *shared.DEATH_FLAG,
    *map(zero_or_one, ("hospice_flag", "institutional_snp_flag", "long_term_institutional_flag")),
    date_order(
        flag="enrollment_start_after_end",
        earlier="enrollment_start_date",
        later="enrollment_end_date",
        severity=1,
        also=related.IS_CLOSED,
    ),
    related.overlapping_spans(),
    related.several_open_spans(),
    required("payer_type"),
    lookup("payer_type", "payer_type"),
)

_PERSON = (
    shared.ONE_SEX,
    related.constant_in_group(
        "multiple_races_per_person", "race", "person", 3, compared_as="lower({})"
    ),
    shared.ONE_BIRTH_DATE,
)

_MEDICAL_LINE = (
    positive("claim_line_number", 1),
    required("claim_type", 1),
    allowed_values("claim_type", CLAIM_TYPES, 1),
    contradiction(
        "institutional_indicators_present_for_professional_claim",
        replace(PROFESSIONAL, columns=("claim_type",)),
        replace(_FACILITY_FIELDS, words="a bill type, DRG, admission, discharge or revenue code"),
        _CHECK_CLAIM_TYPE,
    ),
    required("person_id", 1),
    zero_or_one("in_network_flag"),
    *(required(column, 1) for column in CLAIM_DATES),
    *map(date_range, CLAIM_DATES),
    date_order("claim_start_after_claim_end", *CLAIM_DATES[:2]),
    date_order("claim_line_start_after_claim_line_end", CLAIM_DATES[2], CLAIM_DATES[3]),
    date_order("admission_date_after_discharge_date", "admission_date", "discharge_date"),
    date_range("admission_date"),
    _on_inpatient("admission_date"),
    _on_inpatient("discharge_date"),
    date_range("discharge_date"),
    required("paid_date", 3),
    date_range("paid_date"),
    date_order("paid_date_before_claim_end_date", "claim_end_date", "paid_date"),
    *(date_range(f"procedure_date_{n}", UNSUPPORTED) for n in POSITIONS),
    *shared.FILED,
    *_AMOUNTS,
    *(_code(column, INSTITUTIONAL) for column in _ADMISSION_CODES),
    _code("place_of_service_code", PROFESSIONAL),
    _code("bill_type_code", INSTITUTIONAL),
    _code("revenue_center_code", INSTITUTIONAL),
    _on("professional", "place_of_service_code"),
    contradiction(
        "place_of_service_code_present_for_institutional_claim",
        INSTITUTIONAL,
        replace(having("place_of_service_code"), words="a place of service"),
        _CHECK_CLAIM_TYPE,
    ),
    _on("institutional", "bill_type_code"),
    _on("institutional", "revenue_center_code"),
    _on("professional", "hcpcs_code"),
    *(lookup(f"{role}_npi", "provider") for role in ("rendering", "billing", "facility")),
    required("rendering_npi"),
    required("billing_npi"),
    _on_inpatient("facility_npi"),
    required_if("drg_code_type_null_when_drg_code_present", "drg_code_type", having("drg_code")),
    allowed_values("drg_code_type", list(shared.DRGS)),
    typed_lookup("drg_code_type", "drg_code", shared.DRGS, scope=INSTITUTIONAL),
    required_if("drg_code_null_for_acute_inpatient_claim", "drg_code", ACUTE_INPATIENT),
    required("diagnosis_code_1"),
    required_if(
        "diagnosis_code_type_null_when_diagnosis_code_present",
        "diagnosis_code_type",
        _WITH_DIAGNOSIS,
    ),
    allowed_values("diagnosis_code_type", list(shared.DIAGNOSES)),
    typed_lookup("diagnosis_code_type", "diagnosis_code_1", shared.DIAGNOSES),
    typed_lookup_of_many("diagnosis_code", 2, shared.DIAGNOSES),
    required_if(
        "procedure_code_type_null_when_procedure_code_present",
        "procedure_code_type",
        _WITH_PROCEDURE,
    ),
    allowed_values("procedure_code_type", list(_PROCEDURES)),
    typed_lookup_of_many("procedure_code", 1, _PROCEDURES),
    related.claim_within_coverage("claim_line_start_date", "claim_start_date", "admission_date"),
)

_MEDICAL_CLAIM = (
    related.constant_in_group("claim_type_count_ne_one_per_claim", "claim_type", "claim", 1),
    _ONE_PERSON,
    *(_one_per("claim", column) for column in ("member_id", "payer", "plan")),
    *(_one_per("claim", column, 1) for column in CLAIM_DATES[:2]),
    _one_per("claim", "billing_npi"),
    _one_per("claim", "facility_npi", strict=False),
    _one_per("inpatient_claim", "admission_date", scope=INPATIENT, strict=False),
    _one_per("inpatient_claim", "discharge_date", scope=INPATIENT, strict=False),
    *(_one_per("inpatient_claim", column, scope=INPATIENT) for column in _ADMISSION_CODES),
    related.constant_in_group(
        flag_name="bill_type_code_count_ne_one_for_institutional_claim",
        column="bill_type_code",
        group="claim",
        scope=INSTITUTIONAL,
    ),
    related.constant_in_group(
        flag_name="drg_code_count_ne_one_for_acute_inpatient_claim",
        column="drg_code",
        group="claim",
        scope=ACUTE_INPATIENT,
    ),
    _one_per("acute_inpatient_claim", "drg_code_type", scope=ACUTE_INPATIENT),
    _one_per("claim", "diagnosis_code_type", scope=_WITH_DIAGNOSIS),
    _one_per("claim", "procedure_code_type", scope=_WITH_PROCEDURE),
    related.constant_in_group(
        "diagnosis_code_count_gt_one_per_position_for_institutional_claim",
        DIAGNOSIS_COLUMNS,
        "claim",
        scope=INSTITUTIONAL,
        compared_as="replace({}, '.', '')",
    ),
)

_PHARMACY_LINE = (
    positive("claim_line_number", 1),
    required("person_id", 1),
    zero_or_one("in_network_flag"),
    required("dispensing_date", 1),
    required("paid_date", 1),
    date_range("dispensing_date"),
    date_range("paid_date"),
    *shared.FILED,
    required("prescribing_provider_npi", 3),
    lookup("prescribing_provider_npi", "provider"),
    required("dispensing_provider_npi", 3),
    lookup("dispensing_provider_npi", "provider"),
    required("ndc_code"),
    lookup("ndc_code", "coderx_packages"),
    required("quantity"),
    positive("quantity"),
    required("days_supply"),
    positive("days_supply"),
    not_negative("refills"),
    *_AMOUNTS,
    related.claim_within_coverage("paid_date"),
)

_ATTRIBUTION = (
    written_as("year_month", "[0-9]{4}(0[1-9]|1[0-2])", "a month written as YYYYMM", 1),
    shared.INGESTED,
)

# fmt: off
FLAG_TABLES = (
    FlagTable("eligibility_span_flags", "eligibility", "eligibility span", _SPAN),
    FlagTable("eligibility_person_flags", "eligibility", "person", _PERSON, "person_id"),
    FlagTable("medical_claim_line_flags", "medical_claim", "medical claim line", _MEDICAL_LINE),
    FlagTable("medical_claim_claim_flags", "medical_claim", "medical claim", _MEDICAL_CLAIM,
              "claim_id"),
    FlagTable("pharmacy_claim_line_flags", "pharmacy_claim", "pharmacy claim line", _PHARMACY_LINE),
    FlagTable("pharmacy_claim_claim_flags", "pharmacy_claim", "pharmacy claim", (_ONE_PERSON,),
              "claim_id"),
    FlagTable("provider_attribution_flags", "provider_attribution", "provider attribution record",
              _ATTRIBUTION),
)
# fmt: on
