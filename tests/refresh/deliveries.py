"""A project that takes one delivery after another, and what its target then holds."""

import shutil

import sayan
from sayan.engines import Target, open_engine
from sayan.opening import recall_project
from sayan.project import Options
from sayan.run.overrides import run_promote, run_retire, run_rollback
from tests.support.builds import RUN_DATE
from tests.support.rows import fill, professional, span, write_inputs

NO_TESTS = {"data_quality_enabled": False}


def payer(source, claims, paid=100, **columns):
    """A source that is ready: one member, one fill, and `claims` office visits."""
    visit = {"paid_amount": paid, "diagnosis_code_type": "icd-10-cm", "diagnosis_code_1": "I10"}
    tables = {
        "eligibility": [span()],
        "medical_claim": [
            professional(f"C{n}", f"{n}/5", **visit | columns) for n in range(1, claims + 1)
        ],
        "pharmacy_claim": [fill("R1", "1/9", paid_amount=7)],
    }
    return {name: [{**row, "data_source": source} for row in rows] for name, rows in tables.items()}


def with_claim(tables, **columns):
    """The tables with their first medical line once more, changed as given."""
    return tables | {
        "medical_claim": [*tables["medical_claim"], tables["medical_claim"][0] | columns]
    }


def together(*sources):
    names = dict.fromkeys(name for tables in sources for name in tables)
    return {name: [row for tables in sources for row in tables.get(name, ())] for name in names}


class Deliveries:
    def __init__(self, folder, target, settings=""):
        self.folder, self.target = folder, target
        folder.mkdir(exist_ok=True)
        self.configure(settings)

    def configure(self, settings):
        (self.folder / "sayan.yml").write_text(settings)

    def deliver(self, *sources, types=None):
        for file in self.folder.glob("*.parquet"):
            file.unlink()
        write_inputs(self.folder, together(*sources), types)
        return self

    def build(self, **options):
        return sayan.build(self.folder, target=self.target, **{"as_of": RUN_DATE} | options)

    def check(self, **options):
        return sayan.check(self.folder, target=self.target, **{"as_of": RUN_DATE} | options)

    def recalled(self):
        return recall_project(self.folder, Options(target=self.target))

    def promote(self, *sources, reason="Checked with the payer."):
        return run_promote(self.recalled(), sources, reason)

    def rollback(self, *sources):
        return run_rollback(self.recalled(), sources, None)

    def retire(self, source, purge=False):
        return run_retire(self.recalled(), source, None, purge)

    def open(self):
        return open_engine(Target(self.target))

    def query(self, sql):
        with self.open() as engine:
            return engine.rows(sql)

    def claims(self):
        """The number of medical lines in Core, by source."""
        return dict(self.query("select data_source, count(*) from core.medical_claim group by 1"))

    def contents(self, *schemas):
        """Each relation's columns and rows, in no particular order of either."""
        with self.open() as engine:
            found = {}
            for name in engine.own(schemas):
                columns = engine.columns(f"select * from {name}")
                listed = ", ".join(f'"{column}"' for column in sorted(columns))
                found[name] = columns, sorted(engine.rows(f"select {listed} from {name}"), key=repr)
            return found

    def stored_claims(self):
        """Every medical line in the store, counted by source."""
        with self.open() as engine:
            loads = [n for n in engine.own(["sayan_store"]) if ".input__medical_claim__" in n]
            lines = " union all ".join(f"select data_source from {name}" for name in loads)
            return dict(engine.rows(f"select data_source, count(*) from ({lines}) as l group by 1"))

    def copy_to(self, folder):
        """For targets that are files."""
        shutil.copytree(self.folder, folder)
        return Deliveries(folder, shutil.copy(self.target, str(folder / "sayan.duckdb")))


def decisions(result):
    return {each.data_source: each.decision for each in result.decisions}
