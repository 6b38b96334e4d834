"""What follows from a mart's declaration, with `finance` as the example."""

import pytest

import sayan
from sayan.cli.summary import print_build
from sayan.contract import Domain
from sayan.dbt.selectors import plain_reach
from sayan.opening import open_project
from sayan.project import Options
from sayan.run.reach import Reach
from sayan.sql.model import MART_SCHEMAS, in_build_order
from sayan.sql.run_date import DAILY
from sayan.terminology import find_terminology
from sayan.tools.explain.sql import explain_sql
from sayan.tools.export import export
from sayan.transform import tables
from sayan.transform.marts import BUILT_IN, MART_OF_TABLE
from sayan.trust import outputs, reconciliation
from tests.dbt.connector import write_files
from tests.refresh.deliveries import Deliveries, payer, with_claim
from tests.support.code_sets import write_code_sets
from tests.support.mart_lists import MART_LISTS
from tests.support.rows import span

FINANCE = [table.name for table in BUILT_IN["finance"].tables]
SETTINGS = "marts: [finance]\nvars: {data_quality_enabled: false}\n"
SPEND = {"models/spend.sql": "select sum(paid_amount) as paid from finance.pmpm"}


def test_the_marts_schemas_are_those_declared():
    assert set(MART_SCHEMAS) == {schema for mart in BUILT_IN.values() for schema in mart.schemas}


def test_no_mart_is_rebuilt_every_day(tmp_path):
    project = open_project(tmp_path, Options(marts="all"))
    lists = write_code_sets(tmp_path / "lists", MART_LISTS)
    terminology = find_terminology(lists, [], project.release)
    models = tables.models(project.context(frozenset(Domain), terminology, {}))
    behind = in_build_order(models, MART_OF_TABLE)
    assert len(behind) > len(FINANCE)
    assert [model.name for model in behind if model.parameters & DAILY] == []


@pytest.mark.slow_on("duckdb")
def test_marts_follow_holding_reuse_and_rollback_and_vanish_when_off(engine, tmp_path):
    project = Deliveries(tmp_path, engine.new_target(), SETTINGS)

    def paid():
        by_source = "select data_source, sum(paid_amount) from {} group by 1 order by 1"
        tables = ("finance.pmpm", "finance.completion", "finance.high_cost_member")
        first, *others = (project.query(by_source.format(table)) for table in tables)
        assert others == [first, first]
        return dict(first)

    project.deliver(payer("a", 2), payer("b", 2)).build()
    first = project.contents("finance")
    assert paid() == {"a": 207, "b": 207}

    result = project.deliver(payer("a", 3), with_claim(payer("b", 3))).build()
    assert (result.held, result.reused, paid()) == (["b"], ["b"], {"a": 307, "b": 207})

    project.rollback("a")
    assert project.contents("finance") == first

    assert project.build(marts="none").marts == {}
    assert project.contents("finance") == {}


@pytest.fixture(scope="module")
def project(engine, tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("project"), SPEND)
    project = Deliveries(folder, engine.new_target(), "marts: finance\n").deliver(payer("a", 2))
    project.result = project.build()
    return project


def test_a_result_lists_the_marts_tables_and_so_does_a_reopened_one(project):
    reopened = sayan.open(project.folder, target=project.target)
    assert project.result.marts == reopened.marts == {"finance": FINANCE}
    assert project.result.tables == reopened.tables
    assert reopened.tables["finance.high_cost_member"] == 1


def test_the_summary_gives_a_mart_one_line(project, capsys):
    print_build(project.result)
    assert capsys.readouterr().out.count("finance") == 1


def test_a_users_model_reads_a_mart(project):
    assert project.query("select paid from marts.spend") == [(207,)]


def test_a_marts_tables_are_outputs_of_impact_only_while_it_is_on(project):
    statuses = {name for (name,) in project.query("select output from data_quality.output_status")}
    assert statuses & MART_OF_TABLE.keys() == set(FINANCE)
    reads = outputs.built_in()
    assert "paid_date" in reads["finance.completion"]["medical_claim"]
    assert "eligibility" not in reads["finance.lag_triangle"]


def test_marts_are_exported_and_explained(project, tmp_path):
    recalled = project.recalled()
    with project.open() as engine:
        assert tmp_path / "finance" / "pmpm.csv" in export(engine, tmp_path, ".csv", [])
        assert explain_sql(recalled, engine, "finance.trend").reads == ["finance.pmpm"]


def test_pmpm_that_does_not_sum_to_cost_stops_the_run(project):
    entries = [each for each in project.result.reconciliation if each.stage != "pmpm"]
    with pytest.raises(sayan.SayanError, match=r"paid in cost, but 0 and 0 accounted for in pmpm"):
        reconciliation.verify(entries, reach_pmpm=True)


@pytest.mark.parametrize(
    ("marts", "message"),
    [("none", "The mart finance is off"), ("finance", "was skipped. It needs claims data")],
)
def test_a_model_on_a_mart_that_is_not_built_says_why(marts, message, tmp_path):
    project = Deliveries(write_files(tmp_path, SPEND), str(tmp_path / "sayan.duckdb"), SETTINGS)
    project.deliver({"patient": [{"person_id": "P1", "patient_id": "P1"}]})
    with pytest.raises(sayan.ModelError, match=rf"spend.sql reads finance.pmpm\..*{message}"):
        project.build(marts=marts, gate="off")


@pytest.mark.slow_on("duckdb")
def test_another_tools_mart_is_replaced_only_on_request(engine, tmp_path):
    project = Deliveries(write_files(tmp_path, SPEND), engine.new_target(), SETTINGS)
    engine.execute(project.target, "create schema finance; create table finance.pmpm as select 7 a")
    with pytest.raises(sayan.TargetError, match=r"finance\.pmpm.*leave that mart out"):
        project.deliver({"eligibility": [span()]}).build(gate="off")
    result = project.build(gate="off", take_over=True)
    assert (result.taken_over, result.tables["marts.spend"]) == (["finance.pmpm"], 1)


@pytest.mark.parametrize("selector", ["tag:finance", "+finance__pmpm", "finance__*"])
def test_a_selector_reaches_a_mart_that_is_on(selector, tmp_path):
    assert plain_reach(tmp_path, [selector], ["finance"]) is Reach.CORE
    with pytest.raises(sayan.ConfigError, match="The mart finance is off"):
        plain_reach(tmp_path, [selector])


def test_a_model_on_a_mart_is_selected_as_downstream(tmp_path):
    assert plain_reach(write_files(tmp_path, SPEND), ["spend"], ["finance"]) is Reach.CORE
