"""The part on the population, as a browser shows it, against the target's own tables."""

import html
import re
from dataclasses import replace
from decimal import Decimal

import pytest
from playwright.sync_api import sync_playwright

from sayan.engines import Engine, open_engine
from sayan.sql.quoting import literal
from sayan.store.history import Usability
from sayan.tools.report.contents import gather
from sayan.tools.report.population import read_population
from sayan.tools.report.rendering import render
from tests.report import plan
from tests.report.plan import LARGE, THIN
from tests.report.test_browser import CHROMIUM
from tests.report.test_contents import words
from tests.support.rows import professional, span
from tests.test_portability import unsafe_constructs

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"),
    pytest.mark.slow_on("duckdb"),
]
HIDDEN = "hidden"
OWN = f"data_source = {literal(LARGE)}"
READ_FIGURES = """cards => Object.fromEntries(cards.map(card => [
  card.querySelector("h3").innerText,
  Object.fromEntries([...card.querySelectorAll("figure")].map(figure => [
    figure.querySelector("b").innerText,
    {
      text: figure.innerText,
      marks: [...figure.querySelectorAll("svg title")].map(title => title.textContent),
      bars: [...figure.querySelectorAll(".bar rect")].map(bar => bar.getBoundingClientRect().width),
      rows: [...figure.querySelectorAll("tr")].map(row =>
        [...row.cells].map(cell => cell.innerText).filter(Boolean)),
    },
  ])),
]))"""


@pytest.fixture(scope="module")
def built(build):
    """`THIN` is held in the second build."""
    settings = {
        "as_of": plan.RUN_DATE,
        "code_sets": plan.code_sets(),
        "gate": "default",
        "marts": "all",
    }
    first = build(**plan.inputs(), **settings)
    return build(first.target.address, **plan.inputs(repeat_a_key=True), **settings)


@pytest.fixture(scope="module")
def seen(built, report_of):
    """Each source's figures by title, on a phone's screen, and the width that the page takes."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        logged = []
        page.on("console", lambda message: logged.append(message.text))
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(report_of(built.target).as_uri())
        figures = page.locator("#population article").evaluate_all(READ_FIGURES)
        assert page.evaluate("() => document.documentElement.scrollWidth") == 390
        assert logged == []
    return figures


def value(text):
    if text in (HIDDEN, "–"):  # noqa: RUF001
        return HIDDEN if text == HIDDEN else None
    number = Decimal(text.replace("$", "").replace(",", "").removesuffix("%"))
    # Equal to the last digit that the page shows.
    scale = 100 if text.endswith("%") else 1
    return pytest.approx(
        float(number) / scale, abs=0.501 * 10 ** number.as_tuple().exponent / scale
    )


def column(figure, name):
    """By the rows' labels."""
    head, *rows = figure["rows"]
    return {row[0].removesuffix(" *"): value(row[head.index(name)]) for row in rows}


def numbers(built, query):
    return [None if each is None else float(each) for each in built.query(query)[0]]


def by_month(built, query):
    found = built.query(query)
    return {f"{m[:4]}-{m[4:]}": None if amount is None else float(amount) for m, amount in found}


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("Paid", "paid_pmpm"),
        ("Completed", "completed_pmpm"),
        ("Inpatient", "case when service_category_1 = 'inpatient' then paid_pmpm end"),
        ("Pharmacy", "case when claim_kind = 'pharmacy' then paid_pmpm end"),
    ],
)
def test_pmpm(built, seen, name, measure):
    shown = column(seen[LARGE]["Cost per member per month"], name)
    query = f"select year_month, sum({measure}) from finance.pmpm where {OWN} group by 1"
    stored = by_month(built, query)
    assert len(shown) >= 24
    assert shown == {month: stored[month] for month in shown}


def test_the_chart_has_the_tables_values(seen):
    figure = seen[LARGE]["Cost per member per month"]
    head, *_, first = figure["rows"]
    assert f"{first[0]}, Office-based: {first[head.index('Office-based')]}" in figure["marks"]


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("Year before", "prior_pmpm"),
        ("Last year", "current_pmpm"),
        ("Change", "pmpm_change"),
        ("From use", "use_effect"),
        ("From unit cost", "unit_cost_effect"),
    ],
)
def test_the_trend(built, seen, name, measure):
    query = f"select service_category_1, sum({measure}) from finance.trend where {OWN} group by 1"
    stored = {category.capitalize(): float(amount) for category, amount in built.query(query)}
    shown = column(seen[LARGE]["What drove the trend"], name)
    assert shown == stored | {"All": sum(stored.values())}


@pytest.mark.parametrize(
    ("name", "lags"), [("Same month", "= 0"), ("Month 2", "= 2"), ("Paid", ">= 0")]
)
def test_the_triangle(built, seen, name, lags):
    stored = by_month(
        built,
        f"""select year_month, sum(case when lag_months {lags} then paid_amount end)
        from finance.lag_triangle where {OWN} and year_month like '2024%' group by 1""",
    )
    assert column(seen[LARGE]["How long claims take to be paid"], name) == stored


def test_admissions_and_visits(built, seen):
    figure = seen[LARGE]["Admissions and ED visits"]
    counts, rates = column(figure, "Count"), column(figure, "Per 1,000")
    assert len(counts) == 4
    for label in counts:
        kind, months = label.split(", ")
        first, last = months.replace("-", "").split(" to ")
        counted = {"Admissions": "acute_inpatient", "ED visits": "emergency_department"}[kind]
        events, member_months = numbers(
            built,
            f"""select sum({counted}_count), count(*) from core.utilization
            where {OWN} and year_month between '{first}' and '{last}'""",
        )
        assert (counts[label], rates[label]) == (events, 12_000 * events / member_months)


def test_readmissions(built, seen):
    stays, readmitted = numbers(
        built,
        f"""select count(*), sum(unplanned_readmit_30_flag)
        from quality_measures.readmission_summary where {OWN} and index_admission_flag = 1""",
    )
    figure = seen[LARGE]["Readmission rate"]
    assert readmitted == 15
    assert column(figure, "Stays")["Stays followed"] == stays
    assert column(figure, "Rate")["Readmitted"] == readmitted / stays


def test_avoidable_admissions(built, seen):
    query = f"select pqi_number, sum(num_count) from ahrq_quality_indicators.pqi_rate where {OWN}"
    stored = dict(built.query(f"{query} group by 1"))
    assert (stored["08"], stored["11"]) == (25, 14)
    assert column(seen[LARGE]["Avoidable admissions"], "Admissions") == {
        "Possibly avoidable": 39,
        "Diabetes": 0,
        "COPD and asthma": 0,
        "Heart failure and hypertension": 25,
        "Pneumonia and urinary infection": 14,
        "Other admissions": 105 - 39,
    }


def test_avoidable_visits(built, seen):
    query = f"select ed_classification_order, count(*) from ed_classification.summary where {OWN}"
    assert dict(built.query(f"{query} group by 1")) == {2: 40, 5: 30, None: 20}
    assert column(seen[LARGE]["Avoidable ED visits"], "Share") == {
        "Possibly avoidable": 40 / 90,
        "Not an emergency": 0,
        "Treatable in primary care": 40 / 90,
        "Preventable emergency": 0,
        "Other visits": 30 / 90,
        "Not classified": 20 / 90,
    }


def test_risk_scores_and_gaps(built, seen):
    query = f"select sum(payment_risk_score), count(*) from cms_hcc.patient_risk_scores where {OWN}"
    total, members = numbers(built, query)
    scores = column(seen[LARGE]["Risk scores"], "Average score")
    assert scores["2025, on diagnoses through 2024-12"] == total / members
    stored = numbers(
        built,
        f"""select open_hccs, closed_hccs, recapture_rate from hcc_recapture.recapture_rates
        where {OWN} and payment_year = 2025""",
    )
    gaps = seen[LARGE]["Open gaps in risk coding"]
    assert [column(gaps, name)["2025"] for name in ("Open", "Closed", "Share closed")] == stored


def test_conditions(built, seen):
    heart, lungs, either, members = numbers(
        built,
        f"""select sum(heart_failure_and_non_ischemic_heart_disease), sum(pneumonia_all_cause),
            sum(ischemic_heart_disease), count(*)
        from chronic_conditions.cms_chronic_conditions_wide where {OWN}""",
    )
    assert column(seen[LARGE]["Common conditions"], "Share") == {
        "Heart failure and non ischemic heart disease": heart / members,
        "Ischemic heart disease": either / members,
        "Pneumonia all cause": lungs / members,
    }


def test_concentration_leaves_out_a_share_that_is_a_few_members(built, seen):
    query = f'select paid_amount from finance.high_cost_member where {OWN} and "year" = 2023'
    assert "Cost concentration\n2023\n" in seen[LARGE]["Cost concentration"]["text"]
    paid = sorted((float(amount) for (amount,) in built.query(query)), reverse=True)
    assert column(seen[LARGE]["Cost concentration"], "Paid") == {
        "Costliest 10%": sum(paid[:12]),
        "Costliest 20%": sum(paid[:24]),
        "Costliest 50%": sum(paid[:60]),
        "All": sum(paid),
    }


def hidden_rows(figure):
    return [row[0] for row in figure["rows"] if set(row[1:]) == {HIDDEN}]


def test_a_small_group_is_hidden_with_what_would_give_it_away(seen):
    figures = seen[THIN]
    assert hidden_rows(figures["Readmission rate"]) == ["Readmitted", "Not readmitted"]
    assert figures["Readmission rate"]["bars"] == [0, 0, 0]
    assert len(hidden_rows(figures["Avoidable admissions"])) == 4
    assert column(figures["Avoidable admissions"], "Admissions")["Possibly avoidable"] == 28
    assert hidden_rows(figures["Avoidable ED visits"]) == ["Other visits", "Not classified"]
    # Heart failure, which 25 of these have, would give away the 3 with pneumonia.
    assert column(figures["Common conditions"], "Members") == {"Ischemic heart disease": 28}


def test_each_figure_of_a_held_source_says_so_and_no_other_does(seen):
    warning = "This source is held. This describes its earlier input, of run 1."
    assert [warning in figure["text"] for figure in seen[THIN].values()] == [True] * 11
    assert not any("held" in figure["text"] for figure in seen[LARGE].values())


def test_a_source_that_is_not_ready_warns_on_the_figures_that_a_fault_bears_on(built):
    with open_engine(built.target) as engine:
        report = gather(engine, LARGE)
        (source,) = report.sources
        faults = [
            replace(status, status=Usability.NOT_USABLE)
            for status in source.statuses
            if status.output == "finance.pmpm"
        ]
        population = read_population(engine, LARGE, source.core_through, faults)
    failing = replace(source, verdict=replace(source.verdict, ready=False), population=population)
    page = render(replace(report, sources=[failing]))
    assert page.count("This source's latest input is not ready.") == 11
    assert page.count("Do not rely on this") == 2


def test_one_source_has_its_own_figures_and_no_identifier(built, report_of):
    page = html.unescape(report_of(built.target, THIN).read_text())
    assert page.count("Readmission rate</b>") == 1
    assert [text for text in (LARGE, "PERSON-", "MEMBER-", "CLAIM-") if text in page] == []


@pytest.mark.only_on("duckdb")
def test_its_queries_are_portable(built, monkeypatch):
    queries, rows = [], Engine.rows
    monkeypatch.setattr(Engine, "rows", lambda *call: queries.append(call[1]) or rows(*call))
    with open_engine(built.target) as engine:
        gather(engine, LARGE)
    assert any("pqi_num_long" in query for query in queries)
    assert {query: found for query in queries if (found := unsafe_constructs(query))} == {}


def test_a_mart_that_is_off_says_how_to_get_it(build, report_of):
    people = [{"person_id": f"P{n}", "member_id": f"M{n}"} for n in range(11)]
    built = build(
        eligibility=[span(**own) for own in people] + [span(data_source="tiny")],
        medical_claim=[
            professional(f"{own['person_id']}-{month}", f"{month}/28", paid_amount=5, **own)
            for own in people
            for month in range(1, 9)
        ],
    )
    text = words(report_of(built.target)).partition("The population")[2]
    assert "The mart finance was not built. If it is off, name it under marts" in text
    assert text.count("was not built") == 10
    assert "run sayan terminology download" in text
    assert re.search(r"Admissions, 2024-01 to 2024-\d\d 0 0.0", text)
    assert "tiny This source has too few members for any figure to be shown." in text
