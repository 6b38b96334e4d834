"""However a history of claims is cut into deliveries, Core is that of its final state."""

from dataclasses import replace
from random import Random

import pytest

from tests.deliveries.histories import WAYS
from tests.deliveries.projects import build_project, write_files, write_settings

pytestmark = pytest.mark.batched

NAMES = ("claims_2024{:02}.csv", "2024/{:02}/claims.csv", "claims.D24{:02}15.T1030000.csv")
CUTS = [(way, seed) for way in WAYS for seed in range(3)]
COMPARED = {
    "medical_claim": "claim_id, claim_line_number, claim_start_date, paid_date, paid_amount,"
    " service_category_2, encounter_type, x_seq, x_original",
    "encounter": "encounter_type, encounter_start_date, claim_count, paid_amount",
}


@pytest.fixture(scope="module")
def core(engine, tmp_path_factory):
    """Each cut is a source, and so is its final state, delivered once."""
    folder, rules, files = tmp_path_factory.mktemp("cuts"), [], {}
    for way, seed in CUTS:
        history, cut, rule = WAYS[way]
        source, draw = f"{way}{seed}", Random(f"{way}{seed}")
        events, final = history(draw)
        files.setdefault("final.csv", []).extend(
            row | {"data_source": f"final_{source}"} for row in final
        )
        for month, rows in enumerate(cut(draw, events), 1):
            files.setdefault(NAMES[seed].format(month), []).extend(
                row | {"data_source": source} for row in draw.sample(rows, len(rows))
            )
        rules.append(rule | {"data_source": source})
    write_files(folder / "medical_claim", files)
    write_settings(folder, rules)
    return build_project(folder, engine.new_target())


@pytest.mark.parametrize("table", COMPARED)
def test_any_cut_gives_the_core_of_the_final_state(core, table):
    by_source = {}
    for source, *row in core.rows(table, f"data_source, {COMPARED[table]}"):
        by_source.setdefault(source, []).append(row)
    for way, seed in CUTS:
        assert by_source[f"{way}{seed}"] == by_source[f"final_{way}{seed}"], (way, seed)


def test_the_rows_set_aside_explain_the_difference_between_files_and_input_layer(core):
    own = replace(core, source="chains0")
    entries = own.rows("data_quality.reconciliation", "stage, reason, row_count, paid_amount")
    (read,) = [entry[2:] for entry in entries if entry[0] == "file"]
    placed = [entry for entry in entries if entry[0] == "input_layer"]
    assert {"replaced under another id", "void", None} <= {entry[1] for entry in placed}
    assert read == (sum(entry[2] for entry in placed), sum(entry[3] for entry in placed))
