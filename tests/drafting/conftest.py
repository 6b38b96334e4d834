import duckdb
import pytest

from sayan.inputs.copies import Copies
from sayan.opening import open_project
from sayan.project import Options
from sayan.project.models import read_model
from sayan.project.sources import find_sources, read_source
from sayan.tools.drafting import draft_project


class Drafted:
    """A draft whose models are run by themselves, which is much quicker than a build."""

    def __init__(self, root, files):
        (root / "in").mkdir()
        for name, text in files.items():
            (root / "in" / name).write_bytes(text.encode())
        self.folder = root / "acme"
        self.draft = draft_project(self.folder, [str(root / "in")])
        self.warnings = " ".join(w for each in self.draft.mapped for w in each.warnings)
        self.db = duckdb.connect()
        self.db.execute("create schema raw")
        project = open_project(self.folder, Options())
        for name, found in find_sources(project, Copies(root)).items():
            query = read_source(project, name, found, root).query
            self.db.execute(
                f'create table raw."{name}" as select *, _sayan_file as _file from ({query})'
            )

    def rows(self, table, columns):
        model = read_model(self.folder / "models" / f"{table}.sql").sql
        query = f"select {columns} from ({model}\n) order by all"
        return [tuple(map(_plain, row)) for row in self.db.execute(query).fetchall()]


def _plain(value):
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value if value is None or isinstance(value, str) else float(value)


@pytest.fixture
def drafted(tmp_path):
    return lambda **files: Drafted(tmp_path, {f"{name}.csv": text for name, text in files.items()})
