"""Projects whose sources lie elsewhere."""

import json
from datetime import date

import sayan
from sayan.engines import Target, local
from sayan.inputs.copies import Copies
from sayan.inputs.files import FILE_COLUMN
from sayan.opening import open_project
from sayan.project import Options
from sayan.project.sources import find_sources, read_source
from tests.project.projects import write_files
from tests.support.builds import RUN_DATE, Built

MARCH_7 = date(2024, 3, 7)
FILLS = """select id as claim_id, 1 as claim_line_number, 'P1' as person_id, 'M1' as member_id,
    'Acme' as payer, 'gold' as plan, filled as dispensing_date, paid as paid_amount,
    source as data_source, _file as file_name
from raw.fills"""


def write_project(folder, sources, files=None, **settings):
    text = json.dumps({"fill_missing": True, "sources": sources, **settings})
    write_files(folder, {"sayan.yml": text, **(files or {})})


def build(folder, **options):
    options = {"gate": "off", "vars": {"data_quality_enabled": False}, **options}
    result = sayan.build(folder, as_of=RUN_DATE, **options)
    return Built(Target(str(folder / "sayan.duckdb")), result)


def reasons_held(built):
    decisions = built.result.decisions
    return {d.data_source: " ".join(d.reasons) for d in decisions if d.decision == "held"}


def found(folder, source, name="claims"):
    """A source's files, and what fetches them, without a build."""
    write_project(folder, {name: source})
    project = open_project(folder, Options(as_of=RUN_DATE))
    scratch = folder / f"scratch-{len(list(folder.iterdir()))}"
    scratch.mkdir()
    copies = Copies(scratch)
    return project, copies, find_sources(project, copies)[name]


def read(folder, source, columns=f"* exclude ({FILE_COLUMN})"):
    """The types and the sorted rows that a model would see."""
    project, copies, files = found(folder, source)
    copies.fetch(files)
    relation = read_source(project, "claims", files, copies.scratch)
    with local.connect(None) as db:
        rows = db.execute(f"select {columns} from ({relation.query}) order by all").fetchall()
    return relation.columns, rows


def digest(folder, source):
    _, copies, files = found(folder, source)
    return copies.digest(files)
