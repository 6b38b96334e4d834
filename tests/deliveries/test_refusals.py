import pytest

from sayan.errors import ConfigError, InputError
from tests.deliveries.projects import build_project, claim, write_files, write_settings

ONE = [claim("SECRET1", 1)]
BY_KEY = {"combine": "by_key"}
CHAIN = {"replaces": "x_original"}


def refusal(folder, kind, rules, files, **settings):
    write_files(folder / ("raw" if settings else "medical_claim"), files, data_source="acme")
    write_settings(folder, rules, **settings)
    with pytest.raises(kind) as caught:
        build_project(folder, str(folder / "sayan.duckdb"))
    assert "SECRET" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("rule", "files", "cause"),
    [
        (BY_KEY, {"c_202401.csv": ONE, "c_fix.csv": ONE}, "no date was found"),
        (BY_KEY, {"c_202401.csv": ONE, "c_20240115.csv": ONE}, "dates overlap"),
        (BY_KEY, {"c_202401.csv": ONE, "c_202401_v2.csv": ONE}, "dates overlap"),
        ({"combine": "newest"}, {"a.csv": ONE, "b.csv": [claim("B", 1)]}, "no date was found"),
        (
            CHAIN,
            {
                "a.csv": [claim("SECRET1", 1, x_original="SECRET2")],
                "b.csv": [claim("SECRET2", 1, x_original="SECRET1")],
            },
            "in a circle",
        ),
        (CHAIN, {"a.csv": [claim(c, 1, x_original="SECRET") for c in "AB"]}, "which of two claims"),
        (
            CHAIN,
            {"a.csv": [claim(c, 1, x_original="0", person_id=c) for c in "ABC"]},
            "3 different people",
        ),
        ({"version": "x_seq"}, {"a.csv": [claim("A", 1, x_seq="SECRET")]}, "is not a number"),
        (
            {"combine": "by_month", "month_of": "x_seq"},
            {"a.csv": [claim("A", 1, x_seq="1/5/2024")]},
            "not a date or a month",
        ),
    ],
)
def test_files_that_a_rule_cannot_settle_are_named(tmp_path, rule, files, cause):
    message = refusal(tmp_path, InputError, [rule], files)
    assert cause in message
    assert all(f"medical_claim/{name}" in message for name in files)


@pytest.mark.parametrize(
    ("rules", "advice"),
    [
        ([{"version": "x_sq"}], "Did you mean x_seq?"),
        ([{"void": "x_state = 'V'"}], "Did you mean x_status?"),
        ([{"void": "true; drop table core.patient"}], "void"),
        ([{"void": "paid_date < current_date"}], "the row alone"),
        ([{"void": "claim_id + 1"}], "void cannot be run"),
        ([BY_KEY | {"data_source": "acne"}], "Did you mean acme?"),
        ([BY_KEY, {"combine": "newest"}], "an earlier entry is also for"),
        ([{"combine": "by_month"}], "needs month_of"),
        ([{"combine": "by_keys"}], "such as by_key"),
        ([{"table": "eligibility", "net": True}], "no amounts"),
    ],
)
def test_a_wrong_rule_is_explained(tmp_path, rules, advice):
    assert advice in refusal(tmp_path, ConfigError, rules, {"c.csv": ONE})


def test_a_model_that_drops_the_file_is_told_what_to_select(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/medical_claim.sql").write_text("select * from raw.claims")
    files = {"202401.csv": ONE, "202402.csv": ONE}
    message = refusal(tmp_path, InputError, [BY_KEY], files, sources={"claims": "raw"})
    assert "`_file as file_name`" in message
