"""Two payers, month after month. Core always equals a first build of what is promoted."""

import json

import pytest

from tests.refresh.deliveries import decisions, payer, with_claim


def timeless(contents):
    """Without `tuva_last_run`, which is that of the run that built a row."""
    return {
        name: (columns, sorted((_without_last_run(columns, row) for row in rows), key=repr))
        for name, (columns, rows) in contents.items()
    }


def _without_last_run(columns, row):
    return [v for name, v in zip(sorted(columns), row, strict=True) if name != "tuva_last_run"]


@pytest.mark.slow
def test_a_run_of_months(new_project, clean_core, cli):
    project = new_project()

    def command(*arguments):
        return cli(*arguments, "--target", project.target, cwd=project.folder)

    def assert_core_is(*sources):
        assert timeless(project.contents("core")) == timeless(clean_core(*sources))

    # A good load.
    a1, b1 = payer("a", 4), payer("b", 4, paid=50)
    first = project.deliver(a1, b1).build(label="January", as_of="2025-01-15")
    assert decisions(first) == {"a": "promoted", "b": "promoted"}
    assert [verdict.ready for verdict in first.quality.verdicts] == [True, True]
    assert_core_is(a1, b1)

    # Duplicate keys in b. Its data quality tables describe the new input.
    a2 = payer("a", 5)
    project.deliver(a2, with_claim(payer("b", 5, paid=50)))
    done = command("build", "--as-of", "2025-02-14")
    assert done.returncode == 1
    assert "a: promoted" in done.stdout
    assert "b: held; Core has its input of run 1" in done.stdout
    assert_core_is(a2, b1)
    assert project.query(
        "select data_source, row_count from data_quality.structural"
        " where primary_key_correct = 'fail'"
    ) == [("b", 6)]
    assert "new: structural__primary_key_correct in medical_claim" in command("diff").stdout

    # b vanishes.
    result = project.deliver(a2).build(as_of="2025-03-17")
    assert decisions(result) == {"a": "promoted", "b": "held"}
    assert "vanished" in result.decisions[1].reasons[0]
    assert_core_is(a2, b1)

    # Half of b's file.
    result = project.deliver(a2, payer("b", 2, paid=50)).build(as_of="2025-04-15")
    assert "fell from 4 to 2 records" in result.decisions[1].reasons[0]
    assert_core_is(a2, b1)

    # b is fixed, while a newly fails an S1 test.
    a3, b2 = with_claim(a2, claim_id="C9", person_id=None), payer("b", 5, paid=50)
    assert decisions(project.deliver(a3, b2).build(as_of="2025-05-16")) == {
        "a": "held",
        "b": "promoted",
    }
    assert_core_is(a2, b2)
    of_a, of_b = json.loads(command("diff", "--json").stdout)
    assert (of_a["before"], of_b["before"], of_b["after"]) == (4, 1, 5)
    assert ("medical_claim__person_id_null", "new") in [
        (test["test_name"], test["change"]) for test in of_a["tests"]
    ]
    assert [(m["month"], m["paid_before"], m["paid_after"]) for m in of_b["months"]] == [
        ("202405", None, 50)
    ]

    # The failure is accepted.
    terms = ("--source", "a", "--cause", "source", "--note", "The payer masks these members.")
    too_early = command("accept", "medical_claim__person_id_null", *terms, "--expires=2020-01-01")
    assert (too_early.returncode, "never count" in too_early.stderr) == (2, True)
    assert command("accept", "medical_claim__person_id_null", *terms).returncode == 0
    assert decisions(project.build(as_of="2025-06-16")) == {"a": "promoted", "b": "promoted"}
    assert_core_is(a3, b2)
    assert project.query(
        "select run_id, status from data_quality.issue_event"
        " where test_name = 'medical_claim__person_id_null' order by 1"
    ) == [(5, "open"), (6, "accepted")]

    # A rollback undoes the last change, which was to a alone.
    assert command("rollback", "--reason", "Too soon.").returncode == 0
    assert_core_is(a2, b2)

    runs = json.loads(command("runs", "--json").stdout)
    assert runs[0]["run"]["label"] == "January"
    assert [" ".join(d["decision"] for d in run["decisions"]) for run in runs] == [
        "promoted promoted",
        *["promoted held"] * 3,
        "held promoted",
        "promoted promoted",
        "rolled_back",
    ]
