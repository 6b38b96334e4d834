"""The tables of the mart pqi."""

from sayan.contract.common import DATA_SOURCE, ENCOUNTER_ID, FACILITY_NPI, PERSON_ID, TUVA_LAST_RUN
from sayan.contract.declare import date, decimal, integer, string
from sayan.transform.marts.declare import MartTable

SCHEMA = "ahrq_quality_indicators"
_NUMBER = string("pqi_number", "AHRQ's number of the indicator, in two characters.")
_YEAR = integer("year_number", "Calendar year; of a stay, the one in which it starts.")

DENOMINATOR = MartTable(
    name=f"{SCHEMA}.pqi_denom_long",
    grain="a member, a year with a member month, and an indicator for their age",
    columns=(_YEAR, PERSON_ID, DATA_SOURCE, _NUMBER, TUVA_LAST_RUN),
)
EXCLUSION = MartTable(
    name=f"{SCHEMA}.pqi_exclusion_long",
    grain="a stay, an indicator and a reason to exclude it, whatever the stay was for",
    columns=(
        DATA_SOURCE,
        ENCOUNTER_ID,
        string("exclusion_reason", "Such as `transfer` or `cardiac procedure`."),
        integer("exclusion_number", "Counts a stay's reasons for an indicator, alphabetically."),
        _NUMBER,
        TUVA_LAST_RUN,
    ),
)
NUMERATOR = MartTable(
    name=f"{SCHEMA}.pqi_num_long",
    grain="a stay and an indicator that counts it",
    columns=(DATA_SOURCE, PERSON_ID, _YEAR, ENCOUNTER_ID, _NUMBER, TUVA_LAST_RUN),
)
SUMMARY = MartTable(
    name=f"{SCHEMA}.pqi_summary",
    grain="a stay and an indicator that counts it",
    columns=(
        _NUMBER,
        string("pqi_name", "AHRQ's name of the indicator."),
        _YEAR,
        ENCOUNTER_ID,
        DATA_SOURCE,
        PERSON_ID,
        FACILITY_NPI,
        string("drg_code", "The stay's diagnosis-related group."),
        string("drg_description", "That group in words."),
        date("encounter_start_date", "Day of admission."),
        date("encounter_end_date", "Day of discharge."),
        integer("length_of_stay", "As in `core.encounter`."),
        decimal("paid_amount", "What the payer paid for the encounter."),
        TUVA_LAST_RUN,
    ),
)
RATE = MartTable(
    name=f"{SCHEMA}.pqi_rate",
    grain="a source, year and indicator with a denominator",
    columns=(
        DATA_SOURCE,
        _YEAR,
        _NUMBER,
        integer("denom_count", "Members of the indicator's ages with any member month that year."),
        integer("num_count", "Stays that count."),
        decimal("rate_per_100_thousand", "Stays per 100,000 members, not risk-adjusted."),
        TUVA_LAST_RUN,
    ),
)
