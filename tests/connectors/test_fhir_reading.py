import gzip
import json
import random

import pytest

from sayan.connectors import NO_TABLE
from sayan.connectors.fhir import FhirConnector
from sayan.errors import ConfigError, InputError
from tests.connectors.fhir_exports import NPI, Read, bundle, ndjson, resource, to


def patient(name, /, **elements):
    return resource("Patient", name, **elements)


def test_every_way_of_saving_resources_is_read(tmp_path):
    files = {
        "Encounter.ndjson": ndjson(patient("misnamed")),
        "packed.ndjson.gz": gzip.compress(ndjson(patient("packed")).encode()),
        "marked [1].json": "\ufeff" + json.dumps(patient("marked"), indent=2),
        "o'windows.JSONL": "\r\n" + ndjson(patient("crlf")).replace("\n", "\r\n\r\n"),
        "wide.json": json.dumps(patient("wide")).encode("utf-16"),
        "bundle.json": json.dumps(bundle(patient("entry"), bundle(patient("nested"))), indent=4),
        "list.json": json.dumps([patient("listed")]),
        "empty.ndjson": "",
        "log.ndjson": ndjson({"eventId": "kickoff"}, resource("Goal", "g")),
        "more.zip": "not read",
    }
    read = Read(tmp_path, files=files)
    assert read.rows("patient", "patient_id") == [
        *("crlf", "entry", "listed", "marked", "misnamed", "nested", "packed", "wide")
    ]
    assert read.dropped(NO_TABLE) == {"not a FHIR resource": 1, "Goal has no table": 1}
    assert "1 file(s) with .zip were not read" in read.notices


def test_a_bundle_larger_than_the_first_buffer_is_read(tmp_path):
    large = bundle(patient("p"), resource("Binary", "b", data="A" * 36_000_000))
    assert Read(tmp_path, large).rows("patient", "patient_id") == ["p"]


def test_the_latest_copy_stays_in_any_order(tmp_path):
    copies = [
        patient("p", gender="male", meta={"lastUpdated": "2024-01-01T12:00:00+05:00"}),
        patient("p", gender="female", meta={"lastUpdated": "2024-01-01T08:00:00Z"}),
        patient("p", gender="other"),
        patient("tied", gender="male"),
        patient("tied", gender="female"),
    ]
    results = []
    for seed in range(3):
        random.Random(seed).shuffle(copies)
        read = Read(tmp_path, *copies)
        results.append(read.rows("patient", "patient_id, sex"))
    assert results[0][0] == ("p", "female")
    assert results == [results[0]] * 3
    assert read.dropped("patient") == {
        "a repeated copy": 2,
        "a copy that differs, with nothing to say which is later": 1,
    }


def test_a_deleted_resource_is_dropped_unless_it_came_back(tmp_path):
    deletions = bundle(
        *({"request": {"method": "DELETE", "url": f"Patient/{name}"}} for name in ("gone", "back")),
        meta={"lastUpdated": "2024-01-01T00:00:00Z"},
    )
    back = patient("back", meta={"lastUpdated": "2024-02-01T00:00:00Z"})
    read = Read(tmp_path, patient("gone"), back, deletions)
    assert read.rows("patient", "patient_id") == ["back"]
    assert read.dropped("patient") == {"deleted": 1}


def test_every_kind_of_reference_resolves_across_files(tmp_path):
    def done(name, subject, doctor="Practitioner/d", **more):
        actor = to(doctor) if isinstance(doctor, str) else doctor
        return resource(
            "Procedure", name, subject=to(subject), performer=[{"actor": actor}], **more
        )

    number = {"system": NPI, "value": "1"}
    people = bundle(
        {"fullUrl": "urn:uuid:aa", "resource": patient("p")},
        {"fullUrl": "urn:uuid:bb", "resource": {"resourceType": "Patient"}},
        resource("Practitioner", "d", identifier=[number]),
        resource("PractitionerRole", "role", practitioner=to("Practitioner/d")),
        link=[{"relation": "next", "url": "https://example.invalid/page2"}],
    )
    procedures = ndjson(
        done("absolute", "https://example.invalid/fhir/Patient/p/_history/3"),
        done("contained", "Patient/p", "#c", contained=[resource("Practitioner", "c")]),
        done("encoded", "Patient/p", f"Practitioner?identifier={NPI}%7C1"),
        done("group", "Group/p"),
        done("identifier", "Patient/p", f"Practitioner?identifier={NPI}|1"),
        done("logical", "Patient/p", {"identifier": number}),
        done("missing", "Patient/absent"),
        done("no id", "urn:uuid:bb", "PractitionerRole/role"),
        done("uuid", "urn:uuid:aa"),
    )
    read = Read(tmp_path, files={"a.json": json.dumps(people), "b.ndjson": procedures})
    assert read.rows("procedure", "source_procedure_id, patient_id, practitioner_id") == [
        ("absolute", "p", "d"),
        ("contained", "p", "Procedure/contained#c"),
        ("encoded", "p", "d"),
        ("group", None, "d"),
        ("identifier", "p", "d"),
        ("logical", "p", "d"),
        ("missing", "absent", "d"),
        ("no id", "bb", "d"),
        ("uuid", "p", "d"),
    ]
    assert read.rows("practitioner", "practitioner_id") == ["Procedure/contained#c", "d"]
    assert "2 reference(s) from Procedure lead to nothing" in read.notices
    assert "1 bundle(s) name a next page" in read.notices


GOOD = json.dumps(patient("secret"))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"{GOOD}\n\n{GOOD[:-1]}\n{GOOD}\n", 3),
        (f"{GOOD[:-1]}\n{GOOD}\n", 1),
        (f"{GOOD}\n{GOOD[:-4]}", 2),
        ('{\n "resourceType": "Patient",\n "id": secret\n}', 3),
        ('<Patient><id value="secret"/></Patient>', 1),
    ],
)
def test_malformed_json_names_its_file_and_line(tmp_path, text, line):
    files = {"a.ndjson": GOOD, "b.ndjson.gz": gzip.compress(text.encode())}
    with pytest.raises(
        InputError, match=rf"export, file 2 of 2 by name \(\d+ bytes\), line {line}: is not valid"
    ) as error:
        Read(tmp_path, files=files)
    assert "secret" not in str(error.value)
    assert error.value.file == tmp_path / "export" / "b.ndjson.gz"


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (resource("Condition", "c", clinicalStatus="active"), "one Condition is FHIR STU3"),
        (bundle(resource("ExplanationOfBenefit", "e", insurance={})), "is FHIR STU3"),
        (resource("Coverage", "c", grouping={}), "is FHIR STU3"),
        (patient("q", birthDate="02/04/1980"), "patient.birth_date is not a date"),
        (resource("Encounter", "e", actualPeriod={}), "is FHIR R5"),
        (
            resource("ExplanationOfBenefit", "e", payment={"amount": {"value": "1,200"}}),
            "an amount that is not a number",
        ),
    ],
)
def test_what_would_be_half_mapped_is_refused(tmp_path, other, message):
    with pytest.raises(InputError, match=f"export, file 1 of 1 .*{message}"):
        Read(tmp_path, patient("p"), other)


def test_a_path_without_resources_is_an_error(tmp_path):
    with pytest.raises(ConfigError, match="absent does not exist"):
        Read(tmp_path, path="absent")
    with pytest.raises(InputError, match=r"has no \.ndjson"):
        Read(tmp_path)
    with pytest.raises(InputError, match="holds no FHIR resource"):
        Read(tmp_path, {"a": 1})
    with pytest.raises(InputError, match="damaged or cut short"):
        Read(tmp_path, files={"cut.json.gz": gzip.compress(GOOD.encode())[:-9]})


def test_an_export_is_recognised_by_its_content(tmp_path):
    (tmp_path / "other.json").write_text("{}")
    assert FhirConnector.recognise(tmp_path) is None
    (file := tmp_path / "a.ndjson.gz").write_bytes(gzip.compress(GOOD.encode()))
    assert FhirConnector.recognise(tmp_path) == {"path": tmp_path}
    assert FhirConnector.recognise(file) == {"path": file}
