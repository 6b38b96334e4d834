"""Risk scores of a few members each. All share one build, and the payment year is 2026."""

import json
from datetime import date
from decimal import Decimal

import pytest

from sayan.engines import open_engine
from sayan.errors import ConfigError
from sayan.tools.explain.risk import explain_risk
from tests.support.builds import given_rows
from tests.support.rows import inpatient, institutional, professional, span

SETTINGS = {
    "as_of": "2028-03-15",
    "marts": "cms_hcc",
    "vars": {"cms_hcc_payment_year": 2026, "cms_hcc_chronic_snp_plans": ["c-snp"]},
}


def member(sex, age, *, year=2026, start=None, end=None, orec="0", status="Continuing", **columns):
    """Of that age on 1 February of the payment year, and covered from the year before."""
    usual = {
        "sex": {"F": "female", "M": "male"}.get(sex, sex),
        "birth_date": date(year - age, 2, 1),
        "payer_type": "medicare",
        "original_reason_entitlement_code": orec,
        "enrollment_status": status,
        "dual_status_code": "00",
        "long_term_institutional_flag": 0,
    }
    return span(start or f"{year - 1}-01-01", end or f"{year}-12-31", **usual | columns)


def coded(codes):
    numbered = {f"diagnosis_code_{n}": code for n, code in enumerate(codes.split(), 1)}
    return {"diagnosis_code_type": "icd-10-cm", **numbered}


def visit(codes, day="2025-12-01", **columns):
    return professional(f"V{day}", day, **coded(codes) | columns)


def given(members, *lines):
    spans = members if isinstance(members, list) else [members]
    return given_rows(eligibility=spans, medical_claim=list(lines), **SETTINGS)


def factors(built, day="2025-12-31"):
    rows = built.rows(
        "cms_hcc.patient_risk_factors_monthly",
        "risk_factor_code, coefficient",
        where=f"collection_end_date = date '{day}'",
    )
    assert len(rows) == len(dict(rows))
    return {code: float(coefficient) for code, coefficient in rows}


def diseases(built, day="2025-12-31"):
    return {code for code in factors(built, day) if code.startswith("HCC")}


def scores(built, columns, day="2025-12-31"):
    where = f"collection_end_date = date '{day}'"
    return built.rows("cms_hcc.patient_risk_scores_monthly", columns, where=where)


def explained(built, **options):
    with open_engine(built.target) as engine:
        [risk] = explain_risk(engine, "P1", built.source, **options)
    return risk


def example(name, person, codes, expected, payment):
    rows = given(person, visit(codes))
    return pytest.param(expected, payment, id=name, marks=rows)


FOUR_DISEASES = "E1122 I509 J449 N185"

# fmt: off
EXAMPLES = [
    example("three interactions", member("F", 76), FOUR_DISEASES,
            {"F75_79": 0.465, "HCC37": 0.166, "HCC226": 0.36, "HCC280": 0.319, "HCC326": 0.815,
             "DIABETES_HF_V28": 0.112, "HF_CHR_LUNG_V28": 0.078, "HF_KIDNEY_V28": 0.176}, "2.197"),
    example("new enrollee", member("M", 51, orec="1", status="New"), "C3490",
            {"NMCAID_NORIGDIS_NEM45_54": 0.906}, "0.799"),
    example("new at 64", member("F", 64, status="New"), "I10",
            {"NMCAID_NORIGDIS_NEF65": 0.532}, "0.470"),
    example("new in a chronic SNP", member("F", 64, status="New", plan="c-snp"), "I10",
            {"NMCAID_NORIGDIS_NEF65": 0.9}, "0.793"),
    example("originally disabled", member("M", 70, orec="1", dual_status_code="02"), "E119 E1122",
            {"M70_74": 0.626, "HCC37": 0.186, "OriginallyDisabled_Male": 0.158}, "0.855"),
    example("an interaction is paid once",
            member("F", 50, orec="1", long_term_institutional_flag=1, medicaid_indicator=1),
            "G35 G20A1",
            {"F45_54": 1.031, "HCC198": 0.226, "HCC199": 0.219, "DISABLED_NEURO_V28": 0.154,
             "LTIMCAID": 0.13}, "1.552"),
    example("age and sex edits", member("F", 49, orec="1"), "C50911 D66",
            {"F45_54": 0.34, "HCC22": 0.366, "HCC112": 0.64}, "1.187"),
    example("invalid at this age", member("F", 70), "C58", {"F70_74": 0.395}, "0.348"),
    example("a lone heart assist device", member("M", 70), "Z95811 I429",
            {"M70_74": 0.396, "HCC227": 0.189}, "0.516"),
    example("a dropped parent drops nothing", member("M", 70), "Z944 K7210 G931",
            {"M70_74": 0.396, "HCC62": 0.376, "HCC202": 0.543}, "1.159"),
    example("a dropped child stays dropped", member("M", 70), "G800 G8250 G8220",
            {"M70_74": 0.396, "HCC191": 0.855}, "1.103"),
]
# fmt: on


@pytest.mark.parametrize(("expected", "payment"), EXAMPLES)
def test_a_worked_example(built, expected, payment):
    assert factors(built) == expected
    assert built.rows("cms_hcc.patient_risk_scores", "payment_risk_score") == [Decimal(payment)]


@given(member("F", 76, year=2025), visit(FOUR_DISEASES, "2024-12-01"))
def test_2025_blends_two_models_and_rounds_each(built):
    columns = "v24_risk_score, v28_risk_score, normalized_risk_score, payment_risk_score"
    wanted = tuple(map(Decimal, ("0.708", "1.669", "2.211", "2.081")))
    assert scores(built, columns, "2024-12-31") == [wanted]
    assert [str(model.raw_risk_score) for model in explained(built).models] == ["2.146", "2.491"]


@given(
    member("M", 80, year=2023, dual_status_code="01"),
    visit("E119 I509 I480 F319 C61", "2022-12-01"),
)
def test_2023_is_v24_alone_and_counts_the_hccs(built):
    found = factors(built, "2022-12-31")
    others = {code: value for code, value in found.items() if not code.startswith("HCC")}
    assert others == {"M80_84": 0.544, "DIABETES_CHF": 0.113, "D5": 0.037}
    assert found["HCC85_HCC96"] == 0.101
    assert scores(built, "v24_risk_score, v28_risk_score, payment_risk_score", "2022-12-31") == [
        (Decimal("1.942"), None, Decimal("1.621"))
    ]


@given(
    member("F", 76, dual_status_code="02", esrd_status=1, low_income_subsidy_indicator=1),
    visit(FOUR_DISEASES),
)
def test_a_member_with_esrd_has_dialysis_and_part_d_scores_only(built):
    assert built.rows("cms_hcc.patient_other_risk_scores", "risk_model_code, raw_risk_score") == [
        ("CE_Low_Aged", Decimal("1.701")),
        ("DIAL", Decimal("0.885")),
    ]
    assert scores(built, "payment_risk_score") == []


@given(
    member("F", 76, start="2024-01-01"),
    visit("A419 E1122 I509 J449", "2024-06-01"),
    visit("E119 I5023 I480"),
)
def test_last_years_chronic_hccs_are_closed_by_their_relatives(built):
    assert built.rows("hcc_recapture.gap_status", "hcc_code, closing_hcc_code, gap_status") == [
        ("226", "224", "closed - higher coefficient hcc in hierarchy group"),
        ("238", None, "new"),
        ("280", None, "open"),
        ("37", "38", "closed - lower coefficient hcc in hierarchy group"),
    ]
    rates = "payment_year, closed_hccs, open_hccs, total_hccs, no_suspects_recapture_rate"
    assert built.rows("hcc_recapture.recapture_rates", rates) == [
        (2026, 2, 1, 3, Decimal("0.666667"))
    ]


@given(
    member("M", 70),
    visit("G931", "2025-02-10"),
    visit("K7210", "2025-04-10"),
    visit("Z944 Z95811", "2025-06-10"),
    visit("I509", "2025-07-31"),
)
def test_each_month_is_scored_on_the_diagnoses_so_far(built):
    days = ("01-31", "02-28", "04-30", "06-30", "07-31")
    assert [diseases(built, f"2025-{day}") for day in days] == [
        set(),
        {"HCC202"},
        {"HCC63"},
        {"HCC62", "HCC202"},
        {"HCC62", "HCC202", "HCC223"},
    ]
    assert scores(built, "payment_risk_score", "2025-08-31") == []


@given(
    [
        member("F", 70, status=None, end="2025-03-01"),
        member("F", 70, status=None, start="2025-05-31", end="2026-04-02"),
    ],
    visit("E119", "2025-01-05"),
    visit("I10"),
)
def test_without_a_status_a_member_is_new_from_the_first_uncovered_month(built):
    columns = "enrollment_status, enrollment_status_default, member_months"
    assert scores(built, columns, "2025-03-31") == [("Continuing", True, 4)]
    assert scores(built, columns, "2025-04-30") == [("New", True, 4)]
    assert scores(built, columns) == [("New", True, 4)]
    assert {each.reason for each in explained(built).uncounted} == {
        "a new enrollee's score takes no diagnoses"
    }
    assert any("1 member as new enrollees for 2026" in each for each in built.result.notices)


@given(
    member("Female ", 70, payer_type="Medicare", dual_status_code="2", status="continuing"),
    visit("e11.9", hcpcs=" g0439"),
)
def test_codes_count_as_files_spell_them(built):
    assert scores(built, "risk_model_code, enrollment_status_default") == [("CFA", False)]
    assert diseases(built) == {"HCC38"}


@given(
    [
        member("unknown", 70),
        member("F", 70, person_id="P2", birth_date=None),
        member("F", 70, person_id="P3", payer_type="commercial"),
    ],
    visit("E119"),
)
def test_who_cannot_be_scored_is_counted(built):
    assert scores(built, "person_id") == []
    assert any("could not score 2 members for 2026" in each for each in built.result.notices)
    assert "There is no score" in explained(built).notes[0]


@given(
    member("F", 70, year=2027),
    visit("E119", "2026-01-10", hcpcs_modifier_3="93"),
    visit("I509", "2026-01-11", hcpcs="36415"),
    institutional("SNF", "2026-01-12", bill="211", hcpcs="99213", **coded("J449")),
    institutional("CLINIC", "2026-01-13", bill="871", hcpcs="99213", **coded("I480 I10")),
    inpatient("STAY", "2026-01-14", "2026-01-16", **coded("N184 N185 C58 I480")),
    visit("Z95811", "2026-01-20"),
)
def test_an_explanation_gives_each_claim_and_each_reason(built):
    risk = explained(built, year=2027)
    [model] = risk.models
    behind = {f.risk_factor_code: f.evidence.claim_id for f in model.factors if f.evidence}
    assert behind == {"HCC238": "CLINIC", "HCC326": "STAY"}
    assert diseases(built, "2026-01-31") == behind.keys()
    assert [risk.payment_risk_score] == scores(built, "payment_risk_score", "2026-01-31")
    assert {each.evidence.diagnosis_code: each.reason for each in risk.uncounted} == {
        "E119": "the claim's eligible services were audio only (modifier 93 or FQ)",
        "I509": "the claim has no service on CMS's list",
        "J449": "CMS takes no diagnoses from the claim's bill type",
        "I10": "the code has no payment HCC",
        "N184": "HCC 327 is dropped by HCC 326",
        "C58": "CMS does not accept the code at this age or sex",
        "Z95811": "HCC 223 counts only beside heart failure",
    }
    with pytest.raises(ConfigError, match="Give --year one of 2027"):
        explained(built, year=2024)


@given(member("F", 70), visit("E119", hcpcs_modifier_1="93"))
def test_audio_only_visits_count_before_2026(built):
    assert diseases(built) == {"HCC38"}


@given(member("F", 70, year=2029), visit("E119", "2028-02-29"), visit("I509", "2028-05-01"))
def test_a_later_year_uses_the_latest_tables_and_stops_at_the_run_date(built):
    days = built.rows("cms_hcc.patient_risk_scores_monthly", "collection_end_date")
    assert days == [date(2028, 1, 31), date(2028, 2, 29), date(2028, 3, 31)]
    assert diseases(built, "2028-03-31") == {"HCC38"}
    assert any("payment years after 2027" in each for each in built.result.notices)


@pytest.mark.only_on("duckdb")
@given(member("F", 76), visit("E1122 E119"))
def test_the_command_prints_an_explanation(built, cli):
    command = ("explain", "risk", "P1", "--source", built.source, "--target", built.result.target)
    text = cli(*command).stdout
    assert "HCC37   0.166  E1122  V2025-12-01 (2025-12-01)" in text
    assert "HCC 38 is dropped by HCC 37" in text
    [risk] = json.loads(cli(*command, "--json").stdout)
    assert risk["models"][0]["raw_risk_score"] == 0.631


@pytest.mark.slow
@pytest.mark.only_on("duckdb")
def test_a_source_is_scored_again_alone_and_only_when_it_can_have_changed(build):
    def build_on(day, codes_of_b, target=None):
        return build(
            target,
            eligibility=[member("F", 76, data_source=source) for source in "ab"],
            medical_claim=[visit("E119", data_source="a"), visit(codes_of_b, data_source="b")],
            marts="cms_hcc",
            as_of=day,
            code_sets=None,
        )

    def state(built):
        columns = "data_source, payment_risk_score, member_months, day(tuva_last_run)"
        return built.rows("cms_hcc.patient_risk_scores", columns)

    target = build_on("2026-03-01", "E119").result.target
    with_diabetes, with_heart_failure = Decimal("0.556"), Decimal("0.727")
    assert state(build_on("2026-03-02", "I509", target)) == [
        ("a", with_diabetes, 3, 1),
        ("b", with_heart_failure, 3, 2),
    ]
    assert state(build_on("2026-04-03", "I509", target)) == [
        ("a", with_diabetes, 4, 3),
        ("b", with_heart_failure, 4, 3),
    ]
