import html
import re
from dataclasses import replace
from decimal import Decimal

import pytest

import sayan
from sayan.cli.summary import print_build
from sayan.engines import Engine, Target, open_engine
from sayan.errors import ConfigError
from sayan.run.reopening import last_result
from sayan.run.session import actor
from sayan.store.history import MonitorResult
from sayan.tools.report import spreadsheet, write_report
from sayan.tools.report.charts import draw
from sayan.tools.report.contents import gather
from sayan.tools.report.rendering import render
from sayan.tools.report.trends import Unit, _Calendar, _window
from sayan.transform.quality.metrics import DESCRIPTIONS, Metric
from sayan.trust.alerts import alerts_of
from tests.refresh.deliveries import Deliveries, payer
from tests.report.months import FORMULA, HELD, SCRIPT, inputs
from tests.support.builds import RUN_DATE
from tests.support.rows import write_inputs
from tests.test_portability import unsafe_constructs


def words(path):
    """What a reader can see, the charts' titles included."""
    body = re.sub(r"(?s)<(style|script)>.*?</\1>", "", path.read_text())
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_a_held_source_has_its_reasons_and_an_older_core(report_of, target):
    text = words(report_of(target, HELD))
    assert "Run 2 (build)" in text
    assert f"{HELD} Not ready Held" in text
    assert "medical_claim has duplicate keys" in text
    assert "Core is older than the checked input: it has this source's input of run 1." in text
    assert "Left out of Promoted: 3 records, $4,200.00" in text
    assert "Earlier input that stays in Core: 2 records, $4,150.00 , of run 1." in text
    assert not re.search(r"-[$\d,.]+ records?|-\$", text)
    assert "S1 Keys are null or repeated" in text
    assert "The input's claims are incurred through 2024-03-05." in text
    assert "Chiefly because of medical_claim__primary_key_correct" in text


def test_a_promoted_source_is_reconciled_and_charted(report_of, target):
    text = words(report_of(target, FORMULA))
    assert "Promoted" in text.partition("Records")[0]
    assert "Core is older" not in text
    assert "Left out of Cost: 1 record, $9,000.00" in text
    assert "has not changed since 2025-01-15" in text
    for mark in (
        *("2024-01, members: 11", "2024-02, office-based: 11"),
        *("2024-01, pharmacy: $20.00", "2024-02, office-based: $50.00"),
    ):
        assert mark in text
    assert re.search(r"run 1, (\w+): [\d.]+% run 2, \1", text)


def test_a_failing_check_of_totals_shows_its_value_and_limit(target, tmp_path):
    with open_engine(target) as engine:
        report = gather(engine, HELD)
    name = next(iter(DESCRIPTIONS))
    limits = (Decimal(0), Decimal(100), None)
    failed = Metric(HELD, "medical_claim", name, "professional", "202403", *limits, "fail", 2)
    source = replace(report.sources[0], metrics={name: [failed]})
    (tmp_path / "report.html").write_text(render(replace(report, sources=[source])))
    text = words(tmp_path / "report.html")
    assert DESCRIPTIONS[name] in text
    assert "medical_claim professional 202403 0 100 " in text


def test_one_source_leaves_no_trace_of_the_others(report_of, target):
    page = html.unescape(report_of(target, HELD).read_text())
    assert [t for t in (SCRIPT, FORMULA, "9,000", "9000.0", "$300", ".parquet") if t in page] == []


def test_no_identifier_path_or_user_is_in_the_file(report, tmp_path_factory):
    page = report.read_text()
    private = ("PERSON-", "MEMBER-", "CLAIM-", "Zelda", str(tmp_path_factory.getbasetemp()))
    assert [text for text in (*private, "sayan.duckdb", "://") if text in page] == []
    assert not re.search(rf"\b{re.escape(actor())}\b", words(report))


def test_after_only_a_check_under_a_schema_prefix(cli, tmp_path):
    folder = write_inputs(tmp_path / "input", inputs(repeat_a_key=True))
    sayan.check(folder, as_of=RUN_DATE, vars={"tuva_schema_prefix": "dev"})
    done = cli("report", "--project", folder, "--vars", "{tuva_schema_prefix: dev}")
    assert done.returncode == 0, done.stderr
    text = words(tmp_path / "sayan-report.html")
    assert f"{HELD} Not ready A build would hold it" in text
    assert "Core has none of this source's records." in text
    assert "nothing to reconcile" in text
    assert "2024-03, medical_claim: $9,000.00" in text
    with pytest.raises(sayan.SayanError, match="tuva_schema_prefix"):
        write_report_of(Target(str(folder / "sayan.duckdb")), tmp_path / "other.html")


def test_with_data_quality_off_nothing_is_called_ready(build, report_of):
    text = words(report_of(build(**inputs()).target))
    assert f"{HELD} Structure passes Promoted" in text
    assert "Ready" not in text
    assert "The logical tests did not run, so only the other checks count here." in text
    assert "Left out of Cost: 1 record, $9,000.00" in text


def write_report_of(target, path, source=None):
    with open_engine(target) as engine:
        write_report(engine, path, source)


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("out.html", "brich", "no source 'brich'. Did you mean"),
        ("claims.csv", None, "ends in .html"),
        ("claims.csv/out.html", None, "Cannot write"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(target, tmp_path, name, source, message):
    (tmp_path / "claims.csv").write_text("kept")
    with pytest.raises(ConfigError, match=message):
        write_report_of(target, tmp_path / name, source)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"claims.csv": "kept"}


@pytest.mark.only_on("duckdb")
def test_its_queries_are_portable(target, monkeypatch):
    queries, rows = [], Engine.rows
    monkeypatch.setattr(Engine, "rows", lambda *call: queries.append(call[1]) or rows(*call))
    with open_engine(target) as engine:
        gather(engine, None)
    assert len(queries) > 10
    assert {query: found for query in queries if (found := unsafe_constructs(query))} == {}


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_stays_text_in_the_csv(text):
    assert spreadsheet._line([text, "a=b", -1]) == f'"\'{text}","a=b",-1'


@pytest.mark.parametrize(
    ("members", "claims", "months"),
    [
        ({}, {12: 1, 24_000: 80, 24_002: 90, 119_999: 1}, range(24_000, 24_003)),
        (dict.fromkeys(range(100, 160), 5), {110: 9, 111: 9, 400: 1}, range(100, 160)),
        (dict.fromkeys(range(100), 1) | {100: 9, 101: 9}, {100: 9, 102: 1}, range(100, 103)),
    ],
)
def test_a_chart_has_every_enrolled_month_and_no_stray_one(members, claims, months):
    assert _window(members, {"claims": claims}) == months


def test_a_table_weights_pmpm_by_members_and_accounts_for_months_not_drawn():
    paid, members = {"medical": {0: 100, 1: 60, 90: 5}}, {0: 1, 1: 3, 90: 1}
    trend = _Calendar(range(3), last_complete=0).trend("PMPM", "", Unit.DOLLARS, paid, members)
    assert [(p.total, p.is_incomplete) for p in trend.points] == [
        (100, False),
        (20, True),
        (None, True),
    ]
    assert {p.label: p.total for p in trend.totals} == {
        "Complete months": 100,
        "Other months": 5,
        "All months": 33,
    }
    assert [draw(trend).count(mark) for mark in ('class="incomplete"', "fill-opacity")] == [1, 1]


def test_a_held_source_whose_tests_pass_is_not_shown_as_ready(target):
    with open_engine(target) as engine:
        report = gather(engine, HELD)
    (source,) = report.sources
    passing = replace(source, verdict=replace(source.verdict, ready=True, reasons=None))
    card = render(replace(report, sources=[passing])).partition("<article")[2].partition("<dl>")[0]
    assert ("Held" in card, "Ready" in card, "good" in card) == (True, False, False)


def test_a_monitors_months_are_totalled_in_dollars():
    fired = [
        MonitorResult(2, "a", "medical_claim", "history_restated", month, before, after, "fail")
        for month, before, after in [("202401", "1000.00", "21000.00"), ("202402", "5.50", "-1.00")]
    ]
    (alert,) = alerts_of("a", fired)
    assert "from $1,000.00 to $21,000.00" in alert.messages[0]
    assert alert.totals == [
        "In all, 2 months of medical_claim moved from $1,005.50 to $20,999.00, by $19,993.50."
    ]


def test_the_summary_and_a_notebook_show_earlier_input_as_staying(target, capsys):
    with open_engine(target) as engine:
        result = last_result(engine)
    print_build(result)
    summary = " ".join(capsys.readouterr().out.split())
    assert (
        f"stays in Core rows paid {HELD} eligibility 1 0.00 {HELD} medical_claim 2 4,150.00"
        in summary
    )
    assert f"{HELD} unknown 2024-03-05 202312" in summary
    assert "Earlier input that stays in Core" in result._repr_html_()
    assert "-4,150" not in summary + result._repr_html_()


@pytest.mark.slow
def test_one_source_is_shown_nothing_that_the_project_named(tmp_path, report_of):
    own_test = """
      - {{name: {}, table: medical_claim, severity: 1, fails_when: paid_amount > 100}}"""
    project = Deliveries(tmp_path, str(tmp_path / "sayan.duckdb"))
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "birch_savings.sql").write_text("select * from core.medical_claim")
    project.configure("tests:" + own_test.format("birch_dropped"))
    birch = payer("birch", 1, x_birch_tier="1")
    project.deliver(payer("aspen", 1, paid=200, x_birch_tier="none"), birch).build()
    project.deliver(payer("aspen", 1, paid=200, x_birch_tier=None), birch)
    project.configure("tests:" + own_test.format("birch_rate"))
    assert project.build().held == ["aspen"]

    whole = report_of(Target(project.target)).read_text()
    names = ("birch_savings", "birch_dropped", "birch_rate", "x_birch_tier")
    assert [name for name in names if name not in whole] == []
    own = report_of(Target(project.target), "aspen")
    assert "birch" not in own.read_text().lower()
    assert "medical_claim__own_test_1 (S1) fails on 1 of 1 records." in words(own)
