"""Small FHIR exports, read by the connector on a plain DuckDB."""

import json
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

import duckdb

from sayan.connectors import NO_TABLE, Workspace
from sayan.connectors.fhir import FhirConnector

CMS = "https://bluebutton.cms.gov/resources/"
CLAIM_TYPE = "http://terminology.hl7.org/CodeSystem/claim-type"
ADJUDICATION = "http://terminology.hl7.org/CodeSystem/adjudication"
VARIABLE = f"{CMS}variables/"
ICD10 = "http://hl7.org/fhir/sid/icd-10-cm"
LOINC = "http://loinc.org"
NPI = "http://hl7.org/fhir/sid/us-npi"
SNOMED = "http://snomed.info/sct"


def resource(kind, name, /, **elements):
    return {"resourceType": kind, "id": name, **elements}


def concept(*pairs):
    """Takes a system and a code for each coding, or one code alone."""
    if len(pairs) == 1:
        pairs = ("http://terminology.hl7.org/CodeSystem/any", *pairs)
    return {
        "coding": [{"system": s, "code": c} for s, c in zip(pairs[::2], pairs[1::2], strict=True)]
    }


def to(address):
    return {"reference": address}


def bundle(*entries, **elements):
    wrapped = [{"resource": each} if "resourceType" in each else each for each in entries]
    return {"resourceType": "Bundle", "entry": wrapped, **elements}


def ndjson(*resources):
    return "".join(json.dumps(each) + "\n" for each in resources)


def claim(name, paid=None, kind="professional", **elements):
    usual = {"status": "active", "type": concept(CLAIM_TYPE, kind), "patient": to("Patient/p")}
    payment = {} if paid is None else {"payment": {"amount": {"value": paid}}}
    return resource("ExplanationOfBenefit", name, **usual | payment | elements)


def amount(code, value, variable=None):
    own = (f"{CMS}codesystem/adjudication", VARIABLE + variable) if variable else ()
    return {"category": concept(ADJUDICATION, code, *own), "amount": {"value": value}}


def line(sequence, *amounts, **elements):
    return {"sequence": sequence, "adjudication": list(amounts), **elements}


class Read:
    def __init__(self, folder, *resources, files=None, **settings):
        (folder / "export").mkdir(exist_ok=True)
        files = {"all.ndjson": ndjson(*resources)} if resources else files or {}
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            (folder / "export" / name).parent.mkdir(exist_ok=True)
            (folder / "export" / name).write_bytes(data)
        self.db = duckdb.connect()
        scratch = Path(tempfile.mkdtemp(dir=folder))
        workspace = Workspace(self.db, scratch, folder, date(2025, 1, 15), "x_")
        self.extract = FhirConnector(**{"path": "export", **settings}).extract(workspace)
        self.notices = " ".join(self.extract.notices)
        for table, query in self.extract.tables.items():
            self.db.execute(f'create table "handed {table}" as {query}')
        self._assert_tallies_close()

    def rows(self, table, columns):
        """Sorted, with dates as text. One column gives plain values."""
        found = self.db.execute(f'select {columns} from "handed {table}" order by all').fetchall()
        found = [tuple(str(v) if isinstance(v, date) else v for v in row) for row in found]
        return [row[0] if len(row) == 1 else row for row in found]

    def dropped(self, table, measure="rows"):
        totals = Counter()
        for tally in self.extract.tallies:
            if tally.table == table and tally.reason:
                totals[tally.reason] += getattr(tally, measure)
        return dict(totals)

    def _assert_tallies_close(self):
        for table in {tally.table for tally in self.extract.tallies}:
            own = [(-1 if t.reason else 1, t) for t in self.extract.tallies if t.table == table]
            left = [sum(sign * t.rows for sign, t in own), sum(sign * t.paid for sign, t in own)]
            paid = "coalesce(sum(paid_amount), 0)" if table.endswith("claim") else "0::integer"
            handed = (0, 0) if table == NO_TABLE else self.rows(table, f"count(*), {paid}")[0]
            assert left == list(handed), table
