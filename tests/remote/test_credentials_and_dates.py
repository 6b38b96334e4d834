"""What a driver gives that must not be passed on."""

from datetime import date

import pyarrow
import pytest

from sayan.credentials import without_secrets
from sayan.errors import ConfigError
from sayan.inputs.remote import through_adbc
from sayan.inputs.remote.secrets import with_variables


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SNOWFLAKE_PRIVATE_KEY", "ab/cd+9"),
        ("SNOWFLAKE_PASSWORD", "ab/cd+9"),
        ("AZURE_STORAGE_CONNECTION_STRING", "AccountName=acme;AccountKey=ab/cd+9"),
    ],
)
def test_a_secret_in_the_environment_is_blotted_out(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert without_secrets("bad ab/cd+9 or ab%2Fcd%2B9") == "bad *** or ***"


def test_a_private_key_may_not_be_written_in_a_url():
    with pytest.raises(ConfigError, match="environment"):
        with_variables("snowflake://etl@acme/db?private_key=MIIE", "here")
    assert with_variables("x://h?private_key_file=k.pem", "here") == "x://h?private_key_file=k.pem"


@pytest.mark.parametrize("days", [2**31 - 1, -(2**31) + 10_956])
def test_an_infinite_date_is_refused(days):
    convert = through_adbc._converter(pyarrow.field("day", pyarrow.date32()))
    usual = [date.min, None, date.max]
    assert convert(pyarrow.array(usual)).to_pylist() == usual
    with pytest.raises(ValueError, match="infinite"):
        convert(pyarrow.array([0, days], pyarrow.date32()))
