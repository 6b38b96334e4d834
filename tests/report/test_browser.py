import csv
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.report.months import FORMULA, HELD, SCRIPT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"),
    pytest.mark.slow,
]
ROWS = ".failures tbody tr:visible"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, report):
    """Each test also shows that the page logs nothing, asks for nothing and opens no dialog."""
    page, events = browser.new_page(), []
    for kind in ("console", "pageerror"):
        page.on(kind, lambda event: events.append(str(event)))
    page.on("request", lambda request: events.append(request.url))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert events == [report.as_uri()]


def column(page, label):
    return [
        text.strip() for text in page.locator(f"{ROWS} [data-label='{label}']").all_inner_texts()
    ]


def test_a_source_named_as_a_script_stays_text(page):
    assert page.locator(".verdict h3").all_inner_texts() == [SCRIPT, FORMULA, HELD]
    assert page.locator("script").count() == 1


def test_failures_are_ranked_by_severity_and_then_by_dollars(page):
    paid = [t.split()[0].strip("$").replace(",", "") for t in column(page, "Paid affected")]
    severities = page.locator(f"{ROWS} td:first-child").all_inner_texts()
    ranks = [(s, -float(p) if p[0].isdigit() else 0) for s, p in zip(severities, paid, strict=True)]
    assert page.locator(f"{ROWS} code").first.inner_text() == "medical_claim__primary_key_correct"
    assert ranks[1:] == sorted(ranks[1:])
    assert min(amount for _, amount in ranks) <= -9000


def test_a_verdict_links_to_its_failure_and_back_restores_the_filters(page):
    page.get_by_label("Source", exact=True).select_option(label=FORMULA)
    page.locator(".verdict li", has_text="duplicate keys").get_by_role("link").click()
    expect(page.locator("tr:target")).to_be_in_viewport()
    expect(page.locator("tr:target")).to_contain_text("medical_claim__primary_key_correct")
    page.go_back()
    expect(page.locator("#failure-1")).to_be_hidden()
    assert set(column(page, "Source")) == {FORMULA}


def test_filters_still_apply_on_coming_back_from_another_page(browser, report):
    page = browser.new_page()
    page.goto(report.as_uri())
    page.get_by_label("Source", exact=True).select_option(label=FORMULA)
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#failure-1")).to_be_hidden()
    assert set(column(page, "Source")) == {FORMULA}


def test_a_charts_table_opens_by_keyboard_and_has_totals(page):
    figure = page.locator("figure", has_text="PMPM").first
    figure.locator("summary").press("Enter")
    expect(figure.locator(".totals td").last).to_be_visible()
    assert figure.locator(".totals td").last.inner_text() == "$35.00"


def test_filters_and_search_narrow_the_failures(page):
    total = page.locator(ROWS).count()
    page.get_by_label("Source", exact=True).select_option(label=SCRIPT)
    assert set(column(page, "Source")) == {SCRIPT}
    page.get_by_label("Table", exact=True).select_option("medical_claim")
    tests = page.locator(f"{ROWS} summary code")
    assert {name.partition("__")[0] for name in tests.all_inner_texts()} == {"medical_claim"}
    page.get_by_label("Severity", exact=True).select_option("2")
    assert set(page.locator(f"{ROWS} td:first-child").all_inner_texts()) == {"S2"}
    page.get_by_label("Search", exact=True).fill("NO_MATCHING span")
    assert tests.all_inner_texts() == ["medical_claim__no_matching_eligibility_span"]
    assert page.inner_text("#shown") == f"Showing 1 of {total}"


def test_the_csv_has_the_rows_shown_and_keeps_a_formula_as_text(page):
    page.get_by_label("Source", exact=True).select_option(label=FORMULA)
    with page.expect_download() as download:
        page.click("#download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == page.locator(ROWS).count()
    assert {row["data_source"] for row in rows} == {f"'{FORMULA}"}
    assert float(rows[0]["paid_amount_affected"]) >= 9000


def test_it_fits_a_narrow_screen_and_prints_without_its_controls(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360
    assert page.locator(".flows").first.bounding_box()["width"] < 360
    assert page.locator("#filters").is_visible()
    page.emulate_media(media="print")
    assert not page.locator("#filters").is_visible()
