"""Time and peak memory of loading N made-up FHIR resources: python benchmarks/fhir.py 100000

Loading is all that a build does with them before the Input Layer: reading, mapping, and writing
each table as Parquet.
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date
from itertools import count, islice
from pathlib import Path
from typing import Any
from uuid import UUID

from sayan.connectors import Workspace
from sayan.connectors.fhir import FhirConnector
from sayan.engines import local
from sayan.sql.quoting import literal

Resource = dict[str, Any]
HL7 = "http://terminology.hl7.org/CodeSystem/"
UUID_BITS = 128
SCATTER = 0x9E3779B97F4A7C15F39CC0605CEDC835
"""Odd, so that its multiples give ids that look random and never repeat."""
_serial = count(1)


def concept(system: str, code: str) -> Resource:
    display = f"Made-up wording for the code {code}"
    return {"coding": [{"system": system, "code": code, "display": display}], "text": display}


def made(kind: str, **elements: Any) -> Resource:
    name = str(UUID(int=next(_serial) * SCATTER % 2**UUID_BITS))
    meta = {"lastUpdated": "2024-12-01T08:00:00Z"}
    return {"resourceType": kind, "id": name, "meta": meta, **elements}


def to(target: Resource) -> Resource:
    return {"reference": f"{target['resourceType']}/{target['id']}"}


def visit(patient: Resource, coverage: Resource, number: int) -> Iterator[Resource]:
    when = f"2024-{number % 12 + 1:02}-15T09:30:00-05:00"
    period = {"start": when, "end": when}
    encounter = made("Encounter", status="finished", subject=to(patient), period=period)
    yield encounter | {"class": {"code": "AMB"}}
    context = {"subject": to(patient), "encounter": to(encounter)}
    diagnosis = concept("http://hl7.org/fhir/sid/icd-10-cm", f"E11.{number % 10}")
    yield made("Condition", code=diagnosis, recordedDate=when, **context)
    yield made("Procedure", code=concept("urn:local", "P1"), performedPeriod=period, **context)
    drug = concept("http://www.nlm.nih.gov/research/umls/rxnorm", str(number))
    yield made("MedicationRequest", medicationCodeableConcept=drug, authoredOn=when, **context)
    observations = [
        made(
            "Observation",
            status="final",
            category=[concept(f"{HL7}observation-category", category)],
            code=concept("urn:local", f"T{place}"),
            effectiveDateTime=when,
            valueQuantity={"value": number + place / 8, "unit": "mg/dL"},
            **context,
        )
        for place, category in enumerate(["laboratory"] * 3 + ["vital-signs"] * 2)
    ]
    yield from observations
    results = [to(each) for each in observations[:3]]
    yield made("DiagnosticReport", code=concept("urn:local", "R1"), result=results, **context)
    paid = [{"category": concept(f"{HL7}adjudication", "benefit"), "amount": {"value": 20.25}}]
    yield made(
        "ExplanationOfBenefit",
        status="active",
        type=concept(f"{HL7}claim-type", "professional"),
        patient=to(patient),
        billablePeriod=period,
        insurance=[{"focal": True, "coverage": to(coverage)}],
        diagnosis=[{"sequence": 1, "diagnosisCodeableConcept": diagnosis}],
        item=[{"sequence": n, "servicedPeriod": period, "adjudication": paid} for n in (1, 2, 3)],
        payment={"amount": {"value": 60.75}},
    )


def resources() -> Iterator[Resource]:
    while True:
        yield (patient := made("Patient", gender="female", birthDate="1970-01-01"))
        terms = {"period": {"start": "2024-01-01"}, "payor": [{"display": "A plan"}]}
        yield (coverage := made("Coverage", beneficiary=to(patient), **terms))
        for number in range(10):
            yield from visit(patient, coverage, number)


def write_export(folder: Path, size: int) -> None:
    folder.mkdir()
    with ExitStack() as stack:
        streams = {}
        for each in islice(resources(), size):
            if (kind := each["resourceType"]) not in streams:
                streams[kind] = stack.enter_context((folder / f"{kind}.ndjson").open("w"))
            streams[kind].write(json.dumps(each) + "\n")


def load(folder: Path) -> int:
    with local.connect(folder / "spill") as db:
        workspace = Workspace(db, folder, folder, date.today(), "x_")
        tables = FhirConnector(path="export").extract(workspace).tables
        return sum(
            db.execute(f"copy ({query}) to {literal(folder / f'{name}.parquet')}").fetchall()[0][0]
            for name, query in tables.items()
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("resources", type=int)
    size = parser.parse_args().resources
    with tempfile.TemporaryDirectory() as name:
        write_export(export := Path(name) / "export", size)
        megabytes = sum(file.stat().st_size for file in export.iterdir()) / 1e6
        wall, cpu = time.perf_counter(), time.process_time()
        rows = load(Path(name))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    print(
        f"{size:,} resources ({megabytes:,.0f} MB) to {rows:,} rows: {wall:.1f} s,"
        f" {cpu:.1f} CPU s, {peak / 1e6:,.0f} MB at peak"
    )


if __name__ == "__main__":
    main()
