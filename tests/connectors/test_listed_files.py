from datetime import date

import pytest

from sayan.connectors import Connector, Workspace, listed_files
from sayan.connectors.cclf import CclfConnector
from sayan.connectors.fhir import FhirConnector


@pytest.fixture
def listed(tmp_path):
    def listed(connector, *names):
        for name in names:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text("not parsed")
        workspace = Workspace(None, tmp_path, tmp_path, date(2025, 1, 15), "x_")
        found = listed_files(connector, workspace)
        return found and [file.relative_to(tmp_path).as_posix() for file in found]

    return listed


def test_cclf_lists_what_it_would_read_or_name(listed):
    own = ["in/P.A1.ACO.ZC1Y25.D250212.T1000000", "in/cclf notes.doc", "in/may.zip", "roster.csv"]
    assert listed(CclfConnector(path="in", roster="roster.csv"), *own, "in/readme.md") == own


def test_fhir_lists_what_it_would_read_or_count(listed):
    own = ["in/a.ndjson", "in/b.xml", "ids.csv", "roster.csv"]
    connector = FhirConnector(path="in", crosswalk="ids.csv", roster="roster.csv")
    assert listed(connector, *own, "in/readme.md") == own


def test_a_connector_with_a_missing_file_runs_to_say_so(listed):
    assert listed(FhirConnector(path="in", roster="absent.csv"), "in/a.ndjson") is None


@pytest.mark.filterwarnings("error")
def test_a_connector_that_lists_nothing_may_use_the_name_for_itself(listed):
    class Plain(Connector):
        def extract(self, workspace): ...

    class WithSetting(Plain):
        files: list[str]

    class WithHelper(Plain):
        def files(self):
            return ["a.csv"]

    assert WithSetting.model_fields["files"].is_required()
    for connector in (Plain(), WithSetting(files=["a.csv"]), WithHelper()):
        assert listed(connector) is None
        assert connector.reads_date == "day"
