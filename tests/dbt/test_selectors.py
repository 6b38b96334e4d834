import pytest

import sayan
from sayan.cli.selecting import with_selectors_joined
from sayan.dbt.selectors import Node, plain_reach, reach_of, select, tuva_key, tuva_nodes
from sayan.run.reach import Reach
from tests.dbt.connector import write_files
from tests.support.rows import span, write_inputs

GRAPH = tuva_nodes({"eligibility": "eligibility"}) | {
    "seed": Node("seed", "acme", path="seeds/seed.csv"),
    "stg": Node("stg", "acme", ("seed",), path="models/staging/stg.sql"),
    "eligibility": Node("eligibility", "acme", ("stg",), ("input_layer",), "models/final/e.sql"),
    "report": Node("report", "acme", (tuva_key("core__cost"),), path="models/report.sql"),
}


@pytest.mark.parametrize(
    ("selector", "own", "reach"),
    [
        ("tag:input_layer", "eligibility", Reach.INPUT_LAYER),
        ("+tag:input_layer", "seed stg eligibility", Reach.INPUT_LAYER),
        ("package:acme,tag:input_layer", "eligibility", Reach.NONE),
        ("package:the_tuva_project,tag:input_layer", "", Reach.INPUT_LAYER),
        ("package:the_tuva_project", "", Reach.CORE),
        ("+core__eligibility", "seed stg eligibility", Reach.CORE),
        ("tag:dq_structural", "", Reach.STRUCTURAL),
        ("tag:dq_logical", "", Reach.LOGICAL),
        ("path:models/staging/ path:./models/final", "stg eligibility", Reach.NONE),
        ("stg+", "stg eligibility report", Reach.CORE),
        ("1+eligibility report", "stg eligibility report", Reach.NONE),
        ("staging", "stg", Reach.NONE),
    ],
)
def test_a_selector_chooses_models_and_a_reach(selector, own, reach):
    chosen = select(GRAPH, [selector])
    assert {key for key in chosen if GRAPH[key].package == "acme"} == set(own.split())
    assert reach_of(GRAPH, chosen) is reach


@pytest.mark.parametrize(
    ("selector", "message"),
    [("tag:input_layr", "Did you mean tag:input_layer"), ("state:new", "not select by state")],
)
def test_a_selector_that_chooses_nothing_is_refused(selector, message):
    with pytest.raises(sayan.ConfigError, match=message):
        select(GRAPH, [selector])


def test_selectors_may_follow_one_option(tmp_path):
    typed = ["build", "--select", "tag:a", "path:b", "c", str(tmp_path), "--json"]
    assert with_selectors_joined(typed) == [*typed[:2], "tag:a path:b c", *typed[5:]]


def test_a_plain_projects_models_can_be_selected(tmp_path):
    models = {
        "models/final/eligibility.sql": "select * from raw.members",
        "models/marts/spend.sql": "select * from core.cost",
    }
    write_files(tmp_path, models)
    assert plain_reach(tmp_path, ["path:models/final"]) is Reach.INPUT_LAYER
    assert plain_reach(tmp_path, ["path:models/marts"]) is Reach.CORE


def test_a_plain_build_stops_where_its_selection_does(tmp_path):
    folder = write_inputs(tmp_path / "input", {"eligibility": [span(data_source="acme")]}, None)
    result = sayan.build(folder, select="tag:input_layer", vars={"data_quality_enabled": False})
    assert (result.reached_core, result.tables) == (False, {})
    assert sayan.build(folder, select="+core__eligibility").tables["core.eligibility"] == 1
