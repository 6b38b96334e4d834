"""The YAML that users write by hand: `sayan.yml`, `--vars` and `accepted.yml`."""

import pytest

from sayan.errors import ConfigError
from sayan.project.acceptances import add_acceptance, read_acceptances
from sayan.strict import parse_yaml

ENTRY = {"source": "a", "test": "t", "cause": "source", "note": "Known.", "max_failure_rate": 0.1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gate: strict\ngate: default", "line 2 .* the key gate is given twice"),
        ("gate: strict\nmarts:\u00a0all\nvars: {}", "no-break space"),
        ("label: café".encode("cp1252"), "not UTF-8"),
        ("expires_on: 2025-02-30", "a date that does not exist"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(ConfigError, match=message):
        parse_yaml(text, "sayan.yml")


def test_acceptances_must_be_a_list(tmp_path):
    (tmp_path / "accepted.yml").write_text("source: a")
    with pytest.raises(ConfigError, match="must be a YAML list"):
        read_acceptances(tmp_path)


def test_a_list_that_cannot_be_added_to_stays_as_it_is(tmp_path):
    file, text = tmp_path / "accepted.yml", f"[{ENTRY}]\n"
    file.write_text(text)
    with pytest.raises(ConfigError, match=r"accepted\.yml"):
        add_acceptance(tmp_path, ENTRY | {"test": "u"})
    assert file.read_text() == text
    assert len(read_acceptances(tmp_path)) == 1
