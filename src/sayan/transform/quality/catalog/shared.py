"""Scopes, code systems and tests that several tables have in common."""

from sayan.transform.claims.categories.rules import INPATIENT_BILLS
from sayan.transform.quality.declare import Condition, Kind, Listing
from sayan.transform.quality.families.lookups import lookup
from sayan.transform.quality.families.related import constant_in_group
from sayan.transform.quality.families.values import (
    allowed_values,
    date_order,
    date_range,
    required,
    required_if,
    zero_or_one,
)

PROFESSIONAL = Condition("rec.claim_type = 'professional'", "a professional line")
INSTITUTIONAL = Condition("rec.claim_type = 'institutional'", "an institutional line")
_BILL = f"{INSTITUTIONAL.sql} and substring(rec.bill_type_code, 1, 2)"
INPATIENT = Condition(f"{_BILL} in {INPATIENT_BILLS}", "an inpatient line")
ACUTE_INPATIENT = Condition(f"{_BILL} in ('11', '12')", "an acute inpatient line")

DIAGNOSES = {"icd-10-cm": Listing("icd_10_cm", "."), "icd-9-cm": Listing("icd_9_cm", ".")}
DRGS = {"ms-drg": Listing("ms_drg"), "apr-drg": Listing("apr_drg")}
ICD_9_PROCEDURES = {"icd-9-pcs": Listing("icd_9_pcs", ".")}

UNSUPPORTED = "outside_supported_date_range"
INGESTED = date_range("ingest_datetime")
FILED = (date_range("file_date", UNSUPPORTED), INGESTED)

SEX = (required("sex", 3), allowed_values("sex", ("male", "female", "unknown"), 3))
RACE_INVALID = lookup("race", "race", 3)
BORN_AFTER_DEATH = date_order("birth_date_after_death_date", "birth_date", "death_date")
DEATH_FLAG = (
    zero_or_one("death_flag", 3),
    required_if(
        "death_flag_without_death_date",
        "death_date",
        Condition("rec.death_flag = 1", "a record whose death_flag is 1", ("death_flag",)),
        Kind.CONSISTENCY,
        3,
    ),
)
ONE_SEX = constant_in_group("multiple_sexes_per_person", "sex", "person", 3)
ONE_BIRTH_DATE = constant_in_group("multiple_birth_dates_per_person", "birth_date", "person")
