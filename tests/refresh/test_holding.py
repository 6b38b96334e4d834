"""A held source keeps its rows, whatever else changes, until a person decides otherwise."""

import duckdb
import pytest

from sayan.errors import ConfigError, InputError
from tests.refresh.deliveries import NO_TESTS, decisions, payer, together, with_claim
from tests.support.rows import span

WITHOUT_TESTS = "vars: {data_quality_enabled: false}\n"


@pytest.mark.slow_on("duckdb")
def test_extension_columns_are_added_removed_and_retyped_meanwhile(new_project, clean_core):
    project = new_project(WITHOUT_TESTS)
    old = {"x_gone": "old", "x_kind": 7}
    b = payer("b", 2, **old)
    project.deliver(payer("a", 2, **old), b, types={"medical_claim": {"x_kind": "integer"}}).build()

    a = payer("a", 3, x_new="new", x_kind="seven")
    assert project.deliver(a, with_claim(payer("b", 3))).build().held == ["b"]

    assert project.contents("core") == clean_core(a, b)
    assert project.query(
        "select distinct data_source, x_gone, x_kind, x_new from core.medical_claim order by 1"
    ) == [("a", None, "seven", "new"), ("b", "old", "7", None)]


@pytest.mark.slow_on("duckdb")
def test_a_whole_domain_vanishes_and_a_check_comes_between(new_project, clean_core):
    project = new_project()
    ehr = {"patient": [{"person_id": "P7", "patient_id": "7", "data_source": "ehr"}]}
    later = together(ehr, {"patient": [ehr["patient"][0] | {"person_id": "P8", "patient_id": "8"}]})
    project.deliver(payer("a", 2), ehr).build(vars=NO_TESTS)
    published = project.contents("core", "normalized_layer", "claims_preprocessing")

    assert not project.deliver(later).check(select="tag:dq_structural").ready
    assert project.contents("core", "normalized_layer", "claims_preprocessing") == published

    assert decisions(project.build(vars=NO_TESTS)) == {"a": "held", "ehr": "promoted"}
    assert project.contents("core") == clean_core(payer("a", 2), later)


@pytest.mark.slow_on("postgres")
def test_promote_needs_a_reason_and_records_it(new_project, cli):
    project = new_project(WITHOUT_TESTS)
    project.deliver(payer("a", 4)).build()
    assert project.deliver(payer("a", 2)).build().held == ["a"]

    assert cli("promote", "a", "--target", project.target).returncode == 2
    with pytest.raises(ConfigError, match="needs a reason"):
        project.promote("a", reason=" ")
    with pytest.raises(ConfigError, match="No source 'z' has input waiting"):
        project.promote("z")
    assert project.claims() == {"a": 4}

    project.promote(reason="A group's contract ended.")
    assert project.claims() == {"a": 2}
    assert project.query(
        "select reasons from data_quality.promotion where decision = 'overridden'"
    ) == [("A group's contract ended.",)]


def test_input_that_cannot_be_built_is_held_by_any_gate_and_cannot_be_promoted(new_project):
    project = new_project(WITHOUT_TESTS)
    project.deliver(payer("a", 1, paid="lots"), types={"medical_claim": {"paid_amount": "varchar"}})
    assert project.build(gate="off").held == ["a"]
    with pytest.raises(InputError, match=r"medical_claim\.paid_amount"):
        project.promote("a")


@pytest.mark.slow_on("duckdb")
def test_a_retired_source_is_not_missed_and_can_return_until_it_is_purged(new_project):
    project = new_project(WITHOUT_TESTS + "expected_sources: [a, b]")
    project.deliver(payer("a", 1), payer("b", 2)).build()

    project.retire("b")
    assert decisions(project.deliver(payer("a", 1)).build()) == {"a": "promoted"}
    assert project.claims() == {"a": 1}

    project.rollback()
    assert project.claims() == {"a": 1, "b": 2}

    project.retire("b", purge=True)
    assert project.claims() == project.stored_claims() == {"a": 1}
    with pytest.raises(ConfigError, match="earlier input"):
        project.rollback("b")


@pytest.mark.slow_on("duckdb")
def test_snapshots_are_bounded_and_stored_once(new_project):
    project = new_project(WITHOUT_TESTS + "keep_snapshots: 2")
    for claims in (1, 2, 3):
        project.deliver(payer("growing", claims), payer("steady", 4)).build()
    assert project.stored_claims() == {"growing": 2 + 3, "steady": 4}

    # The latest change is now a new source, so a bare rollback must not reach for an older one.
    project.deliver(payer("growing", 3), payer("steady", 4), payer("new", 1)).build()
    with pytest.raises(ConfigError, match="name one of: 'growing'"):
        project.rollback()


@pytest.mark.slow
@pytest.mark.only_on("duckdb")
def test_freeing_another_sources_rows_leaves_a_held_sources_codes_on_their_lines(new_project):
    """DuckDB renumbers a table's rows once a whole row group is deleted."""
    project = new_project(WITHOUT_TESTS + "keep_snapshots: 1")
    project.deliver(payer("a", 1), payer("b", 2)).build()
    with duckdb.connect(project.target) as db:
        stored = "sayan_store.input__medical_claim__1"
        db.execute(f"create temp table own as from {stored}")
        db.execute(f"insert into {stored} (data_source) select 'a' from range(250000)")
        db.execute(f"delete from {stored} where data_source = 'b'")
        db.execute(f"insert into {stored} from own where data_source = 'b'")

    assert project.deliver(payer("a", 1)).build().held == ["b"]

    assert project.query(
        "select data_source, claim_id from normalized_layer.normalized__medical_claim_diagnoses"
        " order by 1, 2"
    ) == [("a", "C1"), ("b", "C1"), ("b", "C2")]
    assert project.stored_claims() == {"a": 1, "b": 2}


@pytest.mark.slow
def test_a_held_source_gains_no_member_months_even_in_a_full_refresh(new_project):
    def open_ended(source, claims):
        return payer(source, claims) | {"eligibility": [span(end=None, data_source=source)]}

    project = new_project(WITHOUT_TESTS)
    project.deliver(open_ended("a", 3), open_ended("b", 3)).build(as_of="2024-03-31")
    project.deliver(open_ended("a", 4), with_claim(open_ended("b", 4)))
    months = "select data_source, count(*) from core.cost group by 1 order by 1"
    for full_refresh in (False, True):
        assert project.build(as_of="2024-04-30", full_refresh=full_refresh).held == ["b"]
        assert project.query(months) == [("a", 4), ("b", 3)]


@pytest.mark.slow
def test_rolled_back_input_stays_held_until_it_changes_or_is_promoted(new_project):
    project = new_project(WITHOUT_TESTS)
    project.deliver(payer("a", 2), payer("b", 2)).build()
    project.deliver(payer("a", 2), payer("b", 3)).build(as_of="2025-02-14")
    project.rollback()

    # The other payer's new column is b's too, but b's records are those that were rolled back.
    project.deliver(payer("a", 3, x_new="1"), payer("b", 3))
    result = project.build(as_of="2025-03-14", gate="off")
    assert result.decisions[1].reasons[0].startswith("Run 3 rolled this input back.")
    assert project.claims() == {"a": 3, "b": 2}

    project.promote("b")
    assert project.build(as_of="2025-03-15").held == []
    project.rollback("b")
    assert project.deliver(payer("a", 3), payer("b", 4)).build(as_of="2025-04-14").held == []


@pytest.mark.slow
def test_a_retired_source_whose_files_remain_stays_out_without_an_alarm(new_project):
    project = new_project(WITHOUT_TESTS)
    project.deliver(payer("a", 1), payer("b", 2)).build()
    project.retire("b")

    result = project.deliver(payer("a", 2), payer("b", 3)).build(as_of="2025-02-14")
    assert decisions(result) == {"a": "promoted"}
    assert "b" not in result.alerted
    assert ("b", "the source is retired", 300) in [
        (entry.data_source, entry.reason, entry.paid_amount) for entry in result.reconciliation
    ]
    assert project.claims() == {"a": 2}

    project.promote()
    assert project.claims() == {"a": 2, "b": 3}


@pytest.mark.slow
@pytest.mark.only_on("duckdb")
def test_fail_on_turns_a_monitor_or_an_unready_source_into_status_1(new_project, cli):
    project = new_project(WITHOUT_TESTS)

    def status(concern):
        return cli("build", project.folder, "--target", project.target, "--fail-on", concern)

    project.deliver(payer("a", 1) | {"pharmacy_claim": []})
    assert status("monitor").returncode == 0
    assert status("not-ready").returncode == 1
    project.deliver(payer("a", 1) | {"pharmacy_claim": []}, payer("new", 2, paid=60))
    done = status("monitor")
    assert (done.returncode, "held" in done.stdout) == (1, False)
