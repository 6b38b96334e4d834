"""Marked values are planted in every kind of bad input, and must reach no output."""

import gzip
import io
import json
import re

import duckdb
import openpyxl
import pytest

from tests.project.projects import PATIENT, write_files

NAME, ID, MBI, BORN = "Zyxwv", "98765432109", "7ZQ4ZQ5ZQ73", "1947-08-23"
MARKS = re.compile("zyxwv|9876|ZQ4|1947", re.IGNORECASE)
HEADER = "claim_id,person_id,claim_line_number,paid_amount,claim_start_date,data_source\n"
GOOD = f"{ID},{MBI},1,5,2024-01-01,s1\n"


def claims(line="1", paid="5", day="2024-01-01", claim=ID):
    return f"{HEADER}{GOOD}{claim},{NAME},{line},{paid},{day},s1\n"


def text(content, suffix=".csv"):
    return {f"medical_claim{suffix}": content}


def workbook(content):
    book = openpyxl.Workbook()
    for line in content.splitlines():
        book.active.append(line.split(","))
    book.save(saved := io.BytesIO())
    return text(saved.getvalue(), ".xlsx")


def source(content, model=PATIENT, settings="people.csv"):
    return {
        "sayan.yml": f"sources: {{people: {settings}}}",
        "people.csv": content,
        "models/patient.sql": model,
    }


def cast(expression):
    rows = f"id,name,mbi,born\n{ID},{NAME},{MBI},{BORN}\n"
    return source(rows, f"select {expression} as person_id from raw.people")


def fhir(content, name=f"{NAME}_{ID}.json", **settings):
    if isinstance(content, dict):
        content = json.dumps({"resourceType": "Patient", "id": ID} | content)
    connectors = [{"kind": "fhir", "path": "export", **settings}]
    return {"sayan.yml": json.dumps({"connectors": connectors}), f"export/{name}": content}


def cclf(name, content):
    return {"sayan.yml": "connectors: [{kind: cclf, path: cms}]", f"cms/{name}": content}


BAD_INPUTS = {
    "no header": (text(GOOD * 2), "no header"),
    "no header, but a column's name as a value": (text(f"plan,{ID},{ID}\n" * 2), "no header"),
    "long integer": (text(claims(line=ID)), "claim_line_number"),
    "id with marks as an integer": (text(claims(line="9876 543 2109")), "claim_line_number"),
    "long amount": (text(claims(paid=ID * 4 + "e999")), "paid_amount"),
    "name as an amount": (text(claims(paid=NAME)), "paid_amount"),
    "date as an amount": (text(claims(paid="23.08.1947")), "paid_amount"),
    "id as a date": (text(claims(day=ID)), "claim_start_date"),
    "impossible date": (text(claims(day="1947-02-30")), "claim_start_date"),
    "id as a quantity": (text(claims(claim=f"{ID}.0")), "claim_id"),
    "surplus field": (text(claims(paid=f"5,{NAME}")), "more fields"),
    "open quote": (text(claims(paid=f'"{NAME}')), "not closed"),
    "stray quotes": (text(f'{HEADER}"{GOOD}{ID}",{MBI},1,5,,s1\n'), "takes in"),
    "record above the header": (text(GOOD + claims()), "above the header"),
    "NUL": (text(claims(paid="\0")), "NUL"),
    "gzip cut short": (text(gzip.compress(claims().encode())[:-9], ".csv.gz"), "cut short"),
    "text as Parquet": (text(claims(), ".parquet"), "Parquet"),
    "text as a zip": (text(claims(), ".zip"), "damaged"),
    "workbook": (workbook(claims(line=ID)), "claim_line_number"),
    "JSON cut short": (text(f'{{"claim_id": "{NAME}', ".jsonl"), "not a JSON object"),
    "JSON integer": (text(f'{{"claim_line_number": {ID}}}', ".jsonl"), "claim_line_number"),
    "JSON keyed by id": (text(f'{{"{MBI}": 1, "{MBI.lower()}": 2}}', ".jsonl"), "same name"),
    "source without a header": (source(f"{ID},{NAME}\n12345,Bo\n"), "no header"),
    "source of words without a header": (source(f"{NAME},{MBI}\nBo,1AB2CD3\n"), "header row"),
    "source with a value twice": (source(f"{NAME},{NAME}\nBo,Bo\n"), "same name"),
    "typed source": (
        source(f"id,name\n{ID},{NAME}\n", settings="{path: people.csv, types: {id: integer}}"),
        "column id",
    ),
    "model's integer": (cast("id::bigint::integer"), "patient.sql"),
    "model's date": (cast("mbi::date"), "patient.sql"),
    "model's format": (cast("strptime(born, '%m/%d/%Y')"), "patient.sql"),
    "model's own error": (cast("if(id = '', id, error(mbi))"), "patient.sql"),
    "FHIR cut short": (fhir(f'{{"id": "{ID}"'), "file 1 of 1"),
    "FHIR in a patient's folder": (fhir("{", f"{NAME}/Patient.ndjson"), "file 1 of 1"),
    "FHIR as the path": (fhir({"resourceType": "X"}, path=f"export/{NAME}_{ID}.json"), "no FHIR"),
    "FHIR bulk file": (fhir("{", "Patient.ndjson"), "Patient.ndjson, line 1"),
    "FHIR gzip": (fhir(gzip.compress(b"{}")[:-9], f"{NAME}.json.gz"), "cut short"),
    "FHIR binary": (fhir(b"%PDF-"), "not text"),
    "FHIR name in Latin-1": (fhir({}, f"{NAME}\udce9.json"), "not UTF-8"),
    "FHIR date": (fhir({"birthDate": "08/23/1947"}), "birth_date"),
    "FHIR release": (fhir({"resourceType": "Coverage", "grouping": {}}), "STU3"),
    "FHIR amount": (
        fhir({"resourceType": "ExplanationOfBenefit", "payment": {"amount": {"value": NAME}}}),
        "amount",
    ),
    "FHIR roster": (fhir({}, roster="roster.csv") | {"roster.csv": f"{ID},{BORN}\n"}, "no header"),
    "CCLF without a header": (cclf("cclf8.csv", f"{MBI},{NAME},{BORN}\n"), "no header"),
    "CCLF summary": (cclf("P.A1.ACO.ZC0Y25.D250212.T1000000", MBI + NAME), "no record counts"),
}


@pytest.fixture
def output(cli):
    """The status of a command, and all that it prints."""

    def run(*arguments):
        done = cli(*arguments)
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    return run


@pytest.mark.parametrize("flags", [[], ["--json"]], ids=["text", "json"])
@pytest.mark.parametrize("case", BAD_INPUTS)
def test_a_refusal_names_its_cause_and_nobody(tmp_path, output, case, flags):
    files, cause = BAD_INPUTS[case]
    write_files(tmp_path, files)
    status, printed = output("build", "--fill-missing", *flags)
    assert status == 2
    assert cause in printed
    assert not MARKS.search(printed.replace(str(tmp_path), "")), printed


def test_parquet_of_the_wrong_types_holds_the_source_and_names_nobody(tmp_path, output):
    duckdb.connect().sql(
        f"select {ID} as claim_id, {ID} as claim_line_number, '{NAME}' as paid_amount,"
        " 's1' as data_source from range(2)"
    ).write_parquet(str(tmp_path / "medical_claim.parquet"))
    status, printed = output("build", "--fill-missing")
    assert status == 1
    assert not MARKS.search(printed), printed
