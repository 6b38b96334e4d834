"""Every limit that a check or a monitor uses. `thresholds` in `sayan.yml` overrides them."""

from decimal import Decimal

_DECLARED = {
    "days_after_death": ("60", "A service fails this many days after death."),
    "months_enrolled_after_death": ("2", "A span fails if it runs this many months past death."),
    "payment_tolerance": ("0.01", "By how much payments may exceed the allowed amount."),
    "max_days_supply": ("365", "The longest plausible supply of a drug."),
    "medical_maturity_months": ("3", "Months after which a medical service month is mature."),
    "pharmacy_maturity_months": ("1", "Months after which a pharmacy service month is mature."),
    "min_expected_claims": ("10", "Claims that a month must expect before it can be missing."),
    "volume_ratio_low": ("0.6", "Lowest claims per member, against the past year's median."),
    "volume_ratio_high": ("1.5", "Highest claims per member, against that median."),
    "min_monthly_claims": ("500", "Claims a month needed to judge that ratio."),
    "paid_month_ratio": ("0.25", "Lowest lines paid in a month, against its neighbours."),
    "min_paid_lines": ("100", "Lines a month needed to judge that ratio."),
    "min_completion": ("0.95", "Lowest estimated share of a service month that has been paid."),
    "enrollment_step": ("0.10", "Largest change in members from one month to the next."),
    "january_enrollment_step": ("0.25", "The same, into January."),
    "min_members": ("500", "Members needed to judge enrollment and use."),
    "min_medical_users": ("0.5", "Lowest share of full-year members with a medical claim."),
    "min_pharmacy_users": ("0.3", "The same for pharmacy."),
    "max_users": ("0.99", "Highest such share."),
    "max_unpaid_share": ("0.10", "Highest share of claims with nothing paid."),
    "min_inpatient_diagnoses": ("5", "Lowest mean of diagnoses on an acute inpatient claim."),
    "min_yearly_claims": ("100", "Claims a year needed to judge those two."),
    "max_birth_date_share": ("0.01", "Highest share of persons born on one date."),
    "max_first_of_month_share": ("0.20", "Highest share of claims dated on the 1st."),
    "min_heaping_records": ("1000", "Persons or claims needed to judge those two."),
    "volume_drop": ("0.05", "A larger fall in a table's records or persons holds the source."),
    "mapping_loss": ("0.20", "Most that a mapping may newly drop or add, of a usual month's paid."),
    "volume_jump": ("0.5", "A larger rise in a table's records is reported."),
    "stale_days": ("45", "An older latest `file_date` is reported."),
    "restatement": ("0.05", "A larger move in a mature month's paid amount is reported."),
    "null_share_rise": ("0.20", "This rise in a column's share of nulls is reported."),
    "max_s2_rate": ("1", "The strict gate holds a source with a higher S2 failure rate."),
}

DEFAULT_THRESHOLDS = {name: Decimal(value) for name, (value, _) in _DECLARED.items()}
THRESHOLD_MEANINGS = {name: meaning for name, (_, meaning) in _DECLARED.items()}
