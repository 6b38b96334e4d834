"""Reconciliation from the user's files through models, and the payer's control totals."""

import random
from dataclasses import replace
from decimal import Decimal

import pytest

from sayan.errors import ConfigError, InputError
from sayan.store.history import MappingTotal, MonthTotal
from sayan.store.receipts import read_receipts
from sayan.tools.report import write_report
from sayan.trust.mapping_loss import losses
from tests.project.projects import write_files
from tests.refresh.deliveries import NO_TESTS, payer


def lines(*rows):
    return "\n".join(["id,day,kind,Paid Amt", *rows, ""])


def claims(raw, source, *, paid='cast("Paid Amt" as decimal(12,2))', file="_file", rest=""):
    return f"""
        select id as claim_id, 1 as claim_line_number, 'professional' as claim_type,
            'P1' as person_id, cast(day as date) as claim_start_date, {source} as data_source,
            {paid} as paid_amount, cast({file} as varchar) as file_name
        from {raw} {rest or "where kind = 'M'"}"""


SETTINGS = """
fill_missing: true
sources:
  named: {path: data/named, paid: paid_amt}
  pooled: {path: data/pooled, paid: Paid Amt}
  cents: {path: data/cents.csv, paid: Paid Amt}
  shared: {path: data/shared.csv, paid: Paid Amt}
  header: {path: data/header.csv, paid: total}
  detail: {path: data/detail.csv, paid: Paid Amt}
  untied: data/untied.csv
"""
MEDICAL = [
    "select * from stg_named",
    claims("raw.pooled", "'pooled'", file="null"),
    claims("raw.cents", "'cents'", paid='cast(cast("Paid Amt" as integer) / 100 as decimal(12,2))'),
    claims("raw.shared", "kind", rest="where kind <> 'X'"),
    claims("raw.detail", "'joined'", file="null", rest="join raw.header using (id)"),
    claims("raw.untied", "'untied'"),
]
FILES = {
    "sayan.yml": SETTINGS,
    "models/stg_named.sql": claims("raw.named", "'named'"),
    "models/medical_claim.sql": "\nunion all\n".join(MEDICAL),
    "models/pharmacy_claim.sql": """
        select id as claim_id, 1 as claim_line_number, 'named' as data_source, _file as file_name,
            cast("Paid Amt" as decimal(12,2)) as paid_amount
        from raw.named where kind = 'R'""",
    "data/named/jan.csv": lines(
        "1,2024-01-05,M,100", "2,2024-01-06,R,7", '3,2024-01-07,X,"$1,000"'
    ),
    "data/named/old.csv": lines("4,2023-12-05,X,20"),
    "data/pooled/jan.csv": lines("1,2024-01-05,M,100"),
    "data/pooled/feb.csv": lines("2,2024-02-05,M,100"),
    "data/cents.csv": lines("1,2024-01-05,M,12345", "2,2024-01-05,X,500"),
    "data/shared.csv": lines("1,2024-01-05,east,1", "2,2024-01-05,west,2", "3,2024-01-05,X,4"),
    "data/header.csv": "id,total\n1,30\n",
    "data/detail.csv": lines("1,2024-01-05,M,30", "2,2024-01-05,M,9"),
    "data/untied.csv": lines("1,2024-01-05,M,50", "2,2024-01-05,X,60"),
}


def started(new_project, files=()):
    project = new_project()
    write_files(project.folder, FILES | dict(files))
    return project


@pytest.fixture(scope="module")
def first(new_project):
    project = started(new_project)
    return project, project.build(vars=NO_TESTS)


def before_the_gate(result, source, table="medical_claim"):
    return [
        (e.reason or e.stage, e.row_count, float(e.paid_amount))
        for e in result.reconciliation
        if (e.data_source, e.input_table_name) == (source, table)
        and e.stage in ("file", "input_layer")
    ]


LEFT_OUT = "the mapping leaves them out"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "named",
            [
                ("file", 3, 1120),
                ("input_layer", 1, 100),
                ("the mapping leaves out a whole file", 1, 20),
                (LEFT_OUT, 1, 1000),
            ],
        ),
        ("pooled", [("file", 2, 200), ("input_layer", 2, 200)]),
        ("cents", [("file", 2, 128.45), ("input_layer", 1, 123.45), (LEFT_OUT, 1, 5)]),
        ("joined", [("file", 2, 39), ("input_layer", 1, 30), (LEFT_OUT, 1, 9)]),
        ("east", [("file", 1, 1), ("input_layer", 1, 1)]),
        (None, [("file", 1, 4), (f"{LEFT_OUT}, in files that several sources share", 1, 4)]),
        ("untied", [("input_layer", 1, 50)]),
    ],
)
def test_each_source_is_followed_from_its_own_files(first, source, expected):
    assert before_the_gate(first[1], source) == expected


def test_a_file_that_feeds_two_tables_is_counted_once(first):
    assert before_the_gate(first[1], "named", "pharmacy_claim") == [
        ("file", 1, 7),
        ("input_layer", 1, 7),
    ]


def test_each_file_has_its_figures_before_and_after_the_mapping(first):
    assert first[0].query("""
        select file_name, row_count, paid_amount, mapped_row_count, mapped_paid_amount
        from data_quality.file_total where data_source in ('named', 'pooled') order by 1""") == [
        ("data/named/jan.csv", 3, 1107, 2, 107),
        ("data/named/old.csv", 1, 20, 0, 0),
        ("data/pooled/feb.csv", 1, 100, None, None),
        ("data/pooled/jan.csv", 1, 100, None, None),
    ]


def test_the_build_says_what_is_left_out_and_what_is_not_counted(first):
    (advice,) = [each for each in first[1].notices if "is not counted" in each]
    assert "raw.untied" in advice
    assert any("raw.named hold 1,127.00" in n and "out 1,020.00" in n for n in first[1].notices)


def test_the_receipts_know_the_sources_that_a_raw_source_feeds(first):
    with first[0].open() as engine:
        receipts = read_receipts(engine, engine.scalar("select basis from sayan_store.receipt"))
    assert receipts.sources_fed_by("header") == {"joined"}
    assert receipts.sources_fed_by("untied") == {"untied"}
    assert receipts.sources_fed_by("shared", "data/shared.csv") == {"east", "west"}


@pytest.mark.parametrize(
    ("source", "is_complete"), [("named", True), ("untied", False), ("east", False)]
)
def test_the_report_claims_only_what_was_counted(first, tmp_path, source, is_complete):
    with first[0].open() as engine:
        write_report(engine, tmp_path / "report.html", source)
    page = (tmp_path / "report.html").read_text()
    assert ("Every difference" in page, "not counted" in page) == (is_complete, not is_complete)
    assert not [name for name in FILES if name.endswith(".csv") and name.split("/")[-1] in page]


def reasons(result):
    return {each.data_source: " ".join(each.reasons) for each in result.decisions if each.reasons}


@pytest.mark.slow
def test_a_month_that_the_mapping_drops_holds_its_source_alone(new_project):
    project = started(new_project)
    project.build(vars=NO_TESTS)
    month = {
        "data/pooled/mar.csv": lines("3,2024-03-05,medical,100"),
        "data/untied.csv": lines("1,2024-01-05,M,50", "3,2024-02-05,M,50"),
    }
    write_files(project.folder, month)
    held = reasons(project.build(vars=NO_TESTS))
    assert list(held) == ["pooled"]
    assert "leaves out 100.00 of 300.00 paid" in held["pooled"]
    assert (project.claims()["pooled"], project.claims()["untied"]) == (2, 2)


def totals(*rows):
    return "\n".join(["table,data_source,file_name,row_count,paid_amount", *rows, ""])


@pytest.mark.slow
def test_control_totals_are_compared_with_the_files_before_the_mapping(new_project):
    rows = {
        'medical_claim,named,jan.csv,3,"$1,107.00"': "agrees",
        "medical_claim,named,,4,1127": "agrees",
        "medical_claim,,data/named,4,": "agrees",
        "pharmacy_claim,named,,1,7": "agrees",
        "medical_claim,cents,,2,128.45": "agrees",
        "medical_claim,,cents.csv,,12845": "agrees",
        "medical_claim,,header.csv,1,30": "agrees",
        "medical_claim,east,,1,1": "agrees",
        "medical_claim,untied,,2,110": "not compared",
        # The row that the mapping leaves out may be partly this source's.
        "medical_claim,west,,,3": "not compared",
        "medical_claim,,pooled/feb.csv,2,150": "differs",
        "medical_claim,joined,mar.csv,1,": "missing",
        "medical_claim,nobody,,1,": "missing",
    }
    settings = SETTINGS + "control_totals: totals.csv"
    project = started(new_project, {"sayan.yml": settings, "totals.csv": totals(*rows)})
    result = project.build(vars=NO_TESTS)
    found = project.query("select status from data_quality.control_total order by control_number")
    assert dict(zip(rows, (status for (status,) in found), strict=True)) == rows
    held = reasons(result)
    assert sorted(held) == ["joined", "nobody", "pooled"]
    assert "gives 2 rows and 150.00 paid" in held["pooled"]
    assert "hold 1 row and 100.00 paid (a gap of -1 row and -50.00 paid)" in held["pooled"]
    assert not [each for each in result.notices if "was not used" in each]
    assert ".csv" not in repr(project.query("select * from data_quality.monitor_result"))

    # No data changes, so the figures are those of the receipts.
    write_files(project.folder, {"totals.csv": totals("medical_claim,named,,5,")})
    again = project.build(vars=NO_TESTS)
    assert again.held == ["named"]
    assert before_the_gate(again, "named") == before_the_gate(result, "named")


def test_control_totals_check_files_that_need_no_model(new_project):
    project = new_project("control_totals: totals.csv").deliver(payer("a", 2), payer("b", 3))
    given = totals("medical_claim,a,,2,200.01", "medical_claim,,medical_claim.parquet,5,")
    write_files(project.folder, {"totals.csv": given})
    assert project.build(vars=NO_TESTS).held == ["a"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"totals.csv": None}, "totals.csv, which is not a file"),
        ({"totals.csv": totals("medical_claims,,,1,")}, "record 1.*Did you mean medical_claim"),
        ({"totals.csv": totals("medical_claim,,,many,")}, "column row_count"),
        ({"totals.csv": "table,row_count,paid_amt\neligibility,1,2\n"}, "mean paid_amount"),
        ({"data/header.csv": "id,totl\n1,30\n"}, "paid names total"),
        ({"data/header.csv": "id,total\n1,lots\n"}, "header.csv, .* column total"),
    ],
)
def test_bad_figures_are_refused_with_their_place(new_project, files, message):
    settings = {"sayan.yml": SETTINGS + "control_totals: totals.csv"}
    with pytest.raises((ConfigError, InputError), match=message):
        started(new_project, settings | files).build(vars=NO_TESTS)


def month_of_claims(generator, number, rows, dropping):
    paid = [Decimal(round(generator.lognormvariate(4.5, 1.5))) + 1 for _ in range(rows)]
    paid += [Decimal(10**6)] * (generator.random() < 0.15)
    lost = [amount for amount in paid if generator.random() < dropping]
    return MappingTotal(
        run_id=1,
        data_source="a",
        input_table_name="medical_claim",
        file_hash=str(number),
        paying_rows=len(paid),
        paid_amount=sum(paid),
        rows_left_out=len(lost),
        paid_left_out=sum(lost, Decimal()),
    )


def alarms(files, by_file):
    files = [each if by_file else replace(each, file_hash=None) for each in files]
    months = [
        MonthTotal(1, "a", "medical_claim", "", 1, each.paid_amount - each.paid_left_out, True)
        for each in files[:-1]
    ]
    return any(each.is_alarming for each in losses(files, files[:-1], months, Decimal("0.2")))


@pytest.mark.parametrize("by_file", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_ordinary_months_pass_and_one_bad_month_in_three_years_does_not(seed, by_file):
    generator, rows = random.Random(seed), (400, 2000)[seed % 2]
    files = [month_of_claims(generator, number, rows, dropping=0.08) for number in range(36)]
    assert not [count for count in range(4, 37) if alarms(files[:count], by_file)]
    assert alarms([*files, month_of_claims(generator, 36, rows, dropping=0.9)], by_file)


def test_a_file_that_every_delivery_has_and_the_mapping_drops_is_ordinary():
    generator = random.Random(0)
    files = [month_of_claims(generator, n, rows=400, dropping=n % 2) for n in range(8)]
    (loss,) = losses(files, files[:-2], months=[], limit=Decimal("0.2"))
    assert loss.left_out == files[-1].paid_amount
    assert not loss.is_alarming
