"""Files are checked under the run's memory limit, and are not blamed if it is too low."""

import duckdb
import pytest

from sayan.errors import TargetError
from sayan.inputs.files import read_files
from sayan.terminology import find_terminology
from tests.inputs.reading import CLAIM


@pytest.fixture
def starved():
    return duckdb.connect(config={"memory_limit": "100KB"})


def test_an_input_file_is_not_blamed(starved, write, tmp_path):
    with pytest.raises(TargetError, match="Raise --memory-limit"):
        read_files([write("claim_id,paid\nA,1.50\n")], CLAIM, tmp_path, db=starved)


def test_a_code_set_is_not_blamed(starved, write):
    file = write("admit_type_code,admit_type_description\n1,Emergency\n", "admit_type.csv")
    with pytest.raises(TargetError, match="Raise --memory-limit"):
        find_terminology(file.parent, db=starved)
