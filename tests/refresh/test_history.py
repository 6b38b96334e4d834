"""What is on record after runs that succeed and fail, and what never is."""

import re

import pytest

from sayan.engines import Target, open_engine
from sayan.errors import ConfigError, TargetError
from sayan.sql.model import PUBLISHED_SCHEMAS, Model
from sayan.store import history
from sayan.tools.explain.claim import explain_claim
from sayan.tools.explain.diff import diff_runs
from sayan.tools.explain.runs import list_runs
from tests.refresh.deliveries import NO_TESTS, payer, with_claim
from tests.support.builds import RUN_DATE

PLANTED = "quokka"


def planted(source):
    ids = {"person_id": f"{PLANTED}-p", "member_id": f"{PLANTED}-m"}
    own = {
        "eligibility": {"first_name": PLANTED, "last_name": PLANTED, "sex": PLANTED},
        "medical_claim": {"claim_id": f"{PLANTED}-c", "x_note": PLANTED, "hcpcs_code": PLANTED},
        "pharmacy_claim": {"claim_id": f"{PLANTED}-r", "ndc_code": PLANTED},
    }
    return {name: [rows[0] | ids | own[name]] for name, rows in payer(source, 1).items()}


@pytest.mark.slow_on("duckdb")
def test_failed_runs_change_only_the_history_and_no_output_names_a_patient(
    new_project, cli_process
):
    project, printed = new_project(), []

    def command(status, *arguments):
        done = cli_process(*arguments, "--target", project.target, cwd=project.folder)
        assert done.returncode == status, done.stderr
        printed.append(done.stdout + done.stderr)

    project.deliver(planted("a"), with_claim(planted("b")))
    command(1, "build", "--json", "--as-of", RUN_DATE)
    misplaced = with_claim(planted("a"), paid_amount=PLANTED)
    project.deliver(misplaced, types={"medical_claim": {"paid_amount": "varchar"}})
    command(1, "check", "--json", "--as-of", RUN_DATE)
    before = project.contents(*PUBLISHED_SCHEMAS)

    (project.folder / "medical_claim.parquet").unlink()
    bad_file = project.folder / "medical_claim.csv"
    bad_file.write_text(
        f"claim_id,claim_line_number,data_source,claim_start_date\n{PLANTED},1,a,{PLANTED}\n"
    )
    command(2, "build", "--json", "--fill-missing")
    bad_file.unlink()
    (project.folder / "models").mkdir()
    (project.folder / "models" / "ages.sql").write_text(
        "select cast(last_name as integer) as age from core.patient"
    )
    project.deliver(planted("a"))
    command(2, "build", "--json", "--vars", str(NO_TESTS))
    command(0, "runs", "--json")
    command(0, "diff", "--json")

    after = project.contents(*PUBLISHED_SCHEMAS)
    assert PLANTED in repr(after["core.patient"])
    assert PLANTED not in repr([printed, [after.get(name) for name in history.TABLES]]).lower()
    assert [name for name in before | after if before.get(name) != after.get(name)] == [
        "data_quality.run"
    ]
    failed = project.query(
        "select error from data_quality.run where status = 'failed' order by run_id"
    )
    assert failed == [
        ("An input file or table could not be used.",),
        ("One of the project's models failed.",),
    ]
    for words in ("claim_start_date", "ages.sql", "Could not convert|invalid input syntax"):
        assert re.search(words, repr(printed))
    with project.open() as engine, pytest.raises(ConfigError, match="Run 3 loaded no input"):
        diff_runs(engine, 1, 3)


def test_a_store_in_a_newer_format_is_refused(new_project):
    project = new_project().deliver(payer("a", 1))
    with open_engine(Target(project.target), write=True) as engine:
        engine.create(Model("sayan_store.format", "a format", "select 999 as version"))
        engine.publish()

    for run in (project.build, project.check, project.rollback):
        with pytest.raises(TargetError, match="newer Sayan, in format 999"):
            run()
    for read in (list_runs, lambda engine: explain_claim(engine, "C1")):
        with project.open() as engine, pytest.raises(TargetError, match="Upgrade Sayan"):
            read(engine)
    assert list(project.contents(*PUBLISHED_SCHEMAS)) == ["sayan_store.format"]
