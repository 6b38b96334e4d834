"""Which differences `compare` puts down to Sayan's corrections of Tuva's claims logic."""

import json
import shutil

import duckdb
import pytest

from sayan.engines import Target
from sayan.tools.compare import compare
from sayan.tools.compare.corrections import CORRECTIONS
from tests.support.builds import build_rows
from tests.support.rows import HOSPITAL_X, inpatient, institutional, professional, span

pytestmark = pytest.mark.slow

PLACEHOLDER, NO_END, NPI, SAME_DAY, SURGERY, DRG = (each.summary for each in CORRECTIONS)
FOREVER = "9999-12-31"
BILLED = {"facility_npi": None, "billing_npi": HOSPITAL_X}


def claims(*, as_tuva):
    """With `as_tuva`, changed so that Sayan groups them as Tuva groups the real ones."""
    biller = {"facility_npi": None} if as_tuva else BILLED
    by_person = {
        "surgery": [
            institutional("scope", "3/5", hcpcs="0001F" if as_tuva else "45378", paid_amount=900),
            professional("reading", "3/5", pos="81", hcpcs="80053", paid_amount=20),
            professional("unrelated", "8/5", paid_amount=80),
        ],
        "drg": [inpatient("stent", "3/1", "3/5", drg=None if as_tuva else "470", paid_amount=70)],
        "placeholder": [
            inpatient("open", "1/1", "1/5", discharge_date="2024-12-31" if as_tuva else FOREVER),
            professional("visit", "6/15"),
        ],
        "no end": [
            inpatient("unended", "1/6", "10/9" if as_tuva else None),
            inpatient("autumn", "10/1", "10/4"),
        ],
        "npi": [
            inpatient("march", "3/20", "3/31", disp="30", **biller),
            inpatient("april", "4/1", "4/9", **biller),
        ],
        "same day": [
            inpatient("interim", "4/1", "4/5", disp="01" if as_tuva else "30"),
            inpatient("final", "4/5", "4/9"),
        ],
        "untouched": [inpatient("one", "5/1", "5/5"), inpatient("two", "5/3", "5/9")],
    }
    diagnosis = {"diagnosis_code_type": "icd-10-cm", "diagnosis_code_1": "I10"}
    return {
        "eligibility": [span(person_id=person) for person in by_person],
        "medical_claim": [
            line | diagnosis | {"person_id": person}
            for person, lines in by_person.items()
            for line in lines
        ],
    }


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    here, tuva = (
        build_rows(folder, str(folder / "built.duckdb"), **claims(as_tuva=as_tuva)).target
        for as_tuva in (False, True)
        for folder in [tmp_path_factory.mktemp("side")]
    )
    grouped = ("encounter_id", "encounter_type", "encounter_group")
    grouped += tuple(f"service_category_{level}" for level in (1, 2, 3))
    with duckdb.connect(tuva.address) as db:
        db.execute(f"""
            attach '{here.address}' as here (read_only);
            create or replace table core.medical_claim as
            select real.* replace ({", ".join(f"made.{name} as {name}" for name in grouped)})
            from here.core.medical_claim as real
            join core.medical_claim as made using (claim_id);
            create table procedures as
            select real.* replace (line.encounter_id as encounter_id)
            from here.core.procedure as real join core.medical_claim as line using (claim_id);
            delete from core.procedure;
            insert into core.procedure from procedures""")
    return here, tuva


def unexplained(result):
    left = {t.table: t.disagreeing - sum(t.corrected.values()) for t in result.tables}
    return {table: rows for table, rows in left.items() if rows}


def test_each_correction_accounts_for_its_lines_and_all_that_is_built_on_them(sides):
    result = compare(*sides, samples=1)
    tables = {table.table: table for table in result.tables}
    assert tables["medical_claim"].corrected == {
        SURGERY: 2,
        DRG: 1,
        PLACEHOLDER: 2,
        NO_END: 2,
        NPI: 2,
        SAME_DAY: 2,
    }
    assert tables["cost"].corrected == {SURGERY: 1}
    assert tables["encounter"].corrected[NPI] == 3
    assert tables["medical_claim"].samples[0].correction == PLACEHOLDER
    assert (result.agrees, unexplained(result)) == (False, {})


@pytest.mark.parametrize(
    ("change", "claim", "left"),
    [
        ("paid_amount = 901", "scope", {"medical_claim": 1}),
        ("service_category_2 = 'other'", "reading", {"medical_claim": 1}),
        ("encounter_type = 'telehealth'", "unrelated", {"medical_claim": 1}),
        ("encounter_id = 'apart'", "two", {"medical_claim": 2, "encounter": 2, "condition": 2}),
    ],
)
def test_a_correction_hides_no_other_difference(sides, tmp_path, change, claim, left):
    other = shutil.copy(sides[1].address, tmp_path / "other.duckdb")
    with duckdb.connect(other) as db:
        for table in ("medical_claim", *left.keys() & {"condition"}):
            db.execute(f"update core.{table} set {change} where claim_id = '{claim}'")
    result = compare(sides[0], Target(str(other)), samples=1)
    assert unexplained(result) == left
    [sample] = {table.table: table for table in result.tables}["medical_claim"].samples
    assert sample.correction is None


def test_the_command_leads_with_its_verdict_and_names_the_corrections(sides, cli):
    command = ("compare", sides[1].address, "--target", sides[0].address)
    text, data = cli(*command), cli(*command, "--json")
    assert text.returncode == 1
    assert text.stdout.startswith("Differences in ")
    assert "All follow from Sayan's corrections" in text.stdout.splitlines()[0]
    assert text.stdout.index(SURGERY) < text.stdout.index("Columns left out")
    assert {t["table"]: t["corrected"] for t in json.loads(data.stdout)["tables"]}["cost"] == {
        SURGERY: 1
    }
