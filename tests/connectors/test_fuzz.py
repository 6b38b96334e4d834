"""Damaged deliveries and exports: each record is read or counted, or its file is refused."""

import json
import random
from datetime import date

import pytest

from sayan.connectors import Workspace
from sayan.connectors.cclf.finding import find_files
from sayan.connectors.cclf.reading import Reader
from sayan.connectors.fhir import reading
from sayan.connectors.fhir.datatypes import define_macros
from sayan.engines import local
from sayan.errors import InputError
from tests.connectors.cclf_files import deliver, file_name, fill, header, person, physician
from tests.connectors.fhir_exports import amount, bundle, claim, line, ndjson, resource
from tests.support.damage import damaged, seeds

RECORDS = {
    "1": [header(f"{n}", 10 * n) for n in range(3)],
    "5": [physician(f"{n}", 10 * n) for n in range(3)],
    "7": [fill(f"{n}", n) for n in range(3)],
    "8": [person(f"1S00X00AA0{n}", bene_last_name="MUÑOZ") for n in range(3)],
}
RESOURCES = [
    resource("Patient", "p", name=[{"family": "Muñoz"}], birthDate="1950-03-17"),
    claim("c", 12.5, item=[line(1, amount("benefit", 12.5))]),
    resource("Basic", "b"),
]
EXPORTS = [ndjson(*RESOURCES), json.dumps(bundle(*RESOURCES), indent=1), json.dumps(RESOURCES)]


@pytest.fixture
def workspace(tmp_path):
    with local.connect(tmp_path / "spill") as db:
        db.execute("set threads = 1")
        yield Workspace(db, tmp_path, tmp_path, date(2025, 6, 15), "x_")


def refusal_of(read):
    try:
        read()
    except InputError as error:
        return error
    return None


@pytest.mark.parametrize("seed", seeds(20))
def test_cclf_has_every_promised_record(seed, workspace, tmp_path):
    draw = random.Random(seed)
    number = draw.choice(list(RECORDS))
    delivery = deliver(tmp_path / "in", "250212", *RECORDS[number])
    file = delivery / file_name(draw.choice([number, number, number, "0"]), "250212")
    file.write_bytes(damaged(file.read_bytes(), draw))

    if refusal := refusal_of(lambda: Reader(workspace).read(find_files(delivery))):
        assert refusal.file.parent == delivery
    else:
        assert workspace.db.execute(f"select count(*) from cclf{number}").fetchall() == [(3,)]


@pytest.mark.parametrize("seed", seeds(30))
def test_fhir_has_every_resource_that_is_still_in_the_file(seed, workspace, tmp_path):
    draw = random.Random(seed)
    content = damaged(draw.choice(EXPORTS).encode(), draw)
    (file := tmp_path / "export.json").write_bytes(content)
    define_macros(workspace.db)

    if refusal := refusal_of(lambda: reading.read(workspace, file, [file], ["Patient"])):
        assert refusal.file == file
    else:
        [(read,)] = workspace.db.execute("select count(*) from resource").fetchall()
        assert read >= content.count(b'"resourceType"') - content.count(b'"Bundle"'), content
