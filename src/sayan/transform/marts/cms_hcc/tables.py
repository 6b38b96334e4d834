"""The tables that the mart publishes, under Tuva's names."""

from dataclasses import replace

from sayan.contract.common import DATA_SOURCE, PAYER, PERSON_ID, TUVA_LAST_RUN
from sayan.contract.declare import boolean, date, decimal, integer, string
from sayan.transform.marts.declare import MartTable

WITHOUT_SUSPECTS = "no_suspects_"

_MEMBER = (PERSON_ID, PAYER, DATA_SOURCE)
_PAYMENT_YEAR = integer("payment_year", "The year that CMS pays for, after that of the diagnoses.")
_PERIOD = (
    _PAYMENT_YEAR,
    date("collection_start_date", "1 January of the year before the payment year."),
    date("collection_end_date", "Last day of the last month whose diagnoses count."),
)
_STATUS = string("enrollment_status", "`New`, `Continuing` or `Institutional`.")
_SEGMENT = string("risk_model_code", "The model's segment, such as `CNA`, `INS` or `E` for new.")
_MODEL = string("model_version", "`CMS-HCC-V24` or `CMS-HCC-V28`.")
_FACTOR_TYPE = string(
    "factor_type", "`Demographic`, `Disease`, `Interactions` or `Payment HCC Counts`."
)
_FACTOR = (
    _FACTOR_TYPE,
    string("risk_factor_description", "The factor in words."),
    decimal("coefficient", "What the factor adds to the model's raw score."),
    _MODEL,
)
_FACTOR_CODE = string("risk_factor_code", "CMS's variable, such as `HCC37` or `F75_79`.")

_STATUS_DEFAULT = boolean(
    "enrollment_status_default", "Whether the status was inferred from the covered months."
)
_OREC_DEFAULT = boolean("orec_default", "Whether the reason for entitlement was inferred.")
FLAGS = (
    _STATUS_DEFAULT,
    boolean("medicaid_dual_status_default", "Whether non-dual was assumed for want of a code."),
    _OREC_DEFAULT,
    boolean("institutional_status_default", "Whether community was assumed for want of a flag."),
)
_SCORES = (
    decimal("v24_risk_score", "V24's raw score times its weight; null in a year without V24."),
    decimal("v28_risk_score", "V28's raw score times its weight; null in a year without V28."),
    decimal("blended_risk_score", "The sum of those two."),
    decimal("normalized_risk_score", "The blend, with each model divided by its normalization."),
    decimal("payment_risk_score", "The normalized score after CMS's coding adjustment."),
    decimal("payment_risk_score_weighted_by_months", "The payment score times `member_months`."),
    integer("member_months", "Covered months of the payment year so far; null if none."),
)
_SCORED_AS = (_SEGMENT, _STATUS, _STATUS_DEFAULT, _OREC_DEFAULT)

SCORES = MartTable(
    name="cms_hcc.patient_risk_scores",
    grain="member, in the last collection month of `cms_hcc_payment_year`",
    columns=(*_MEMBER, *_SCORES, _PAYMENT_YEAR, TUVA_LAST_RUN),
)
FACTORS = MartTable(
    name="cms_hcc.patient_risk_factors",
    grain="member, model and factor, in the last collection month of `cms_hcc_payment_year`",
    columns=(*_MEMBER, *FLAGS, *_FACTOR, _PAYMENT_YEAR, _FACTOR_CODE, TUVA_LAST_RUN),
)
SCORES_MONTHLY = MartTable(
    name="cms_hcc.patient_risk_scores_monthly",
    grain="member and collection month",
    columns=(*_MEMBER, *_SCORED_AS, *_PERIOD, *_SCORES, TUVA_LAST_RUN),
)
SCORES_BY_FACTOR_TYPE = MartTable(
    name="cms_hcc.patient_risk_scores_monthly_by_factor_type",
    grain="member, collection month and type of factor",
    columns=(*_MEMBER, _FACTOR_TYPE, *_SCORED_AS, *_SCORES, *_PERIOD, TUVA_LAST_RUN),
)
FACTORS_MONTHLY = MartTable(
    name="cms_hcc.patient_risk_factors_monthly",
    grain="member, collection month, model and factor",
    columns=(*_MEMBER, _STATUS, _SEGMENT, *FLAGS, *_FACTOR, *_PERIOD, _FACTOR_CODE, TUVA_LAST_RUN),
)
OTHER_SCORES = MartTable(
    name="cms_hcc.patient_other_risk_scores",
    grain="member, payment year and dialysis or Part D model",
    columns=(
        *_MEMBER,
        _PAYMENT_YEAR,
        string("model_version", "`CMS-HCC-ESRD-V24` or `RxHCC-V08`."),
        string("risk_model_code", "The model's segment, such as `DIAL` or `CE_Low_Aged`."),
        decimal("raw_risk_score", "The sum of the coefficients in the last collection month."),
        decimal("normalized_risk_score", "The raw score divided by the year's normalization."),
        TUVA_LAST_RUN,
    ),
)
GAP_STATUS = MartTable(
    name="hcc_recapture.gap_status",
    grain="member, payment year, model and chronic HCC of that year or the one before",
    columns=(
        *_MEMBER,
        string("hcc_code", "The HCC's number."),
        string("closing_hcc_code", "The lowest of this year's HCCs that closes the gap."),
        string("gap_hcc_code", "Last year's HCC; null if the status is `new`."),
        string("best_current_year_hcc_code", "The same as `closing_hcc_code`."),
        _SEGMENT,
        _MODEL,
        _PAYMENT_YEAR,
        integer("recapturable_flag", "Always 1, since only chronic HCCs are listed."),
        string("hcc_type", "Always `coded`."),
        string("hcc_source", "Always `payer`."),
        string("gap_status", "`open`, `new`, `closed`, or closed by a higher or a lower HCC."),
        integer("suspect_hcc_flag", "Always 0."),
        TUVA_LAST_RUN,
    ),
)
_RATES = (
    integer("closed_hccs", "Last year's chronic HCCs that are closed in any way."),
    integer("open_hccs", "Those that are still open."),
    integer("total_hccs", "Both together."),
    decimal("recapture_rate", "The share that is closed."),
)
RECAPTURE_RATES = MartTable(
    name="hcc_recapture.recapture_rates",
    grain="payer, source and payment year",
    columns=(
        PAYER,
        DATA_SOURCE,
        _PAYMENT_YEAR,
        *_RATES,
        *(
            replace(
                each,
                name=WITHOUT_SUSPECTS + each.name,
                description=f"The same as `{each.name}`, since no HCC is suspected.",
            )
            for each in _RATES
        ),
        TUVA_LAST_RUN,
    ),
)

ALL = (
    SCORES,
    FACTORS,
    SCORES_MONTHLY,
    SCORES_BY_FACTOR_TYPE,
    FACTORS_MONTHLY,
    OTHER_SCORES,
    GAP_STATUS,
    RECAPTURE_RATES,
)
