"""These run real dbt: `make test-dbt`."""

import signal
from datetime import datetime
from importlib.util import find_spec

import duckdb
import pytest

import sayan
from sayan.dbt.process import Dbt
from tests.dbt.connector import FILES, HOOKS, write_files

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(find_spec("dbt") is None, reason="needs the dbt extra: make test-dbt"),
]


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def rows(folder, query):
    with duckdb.connect(folder / "acme.duckdb", read_only=True) as db:
        return db.execute(query).fetchall()


EACH_HOOK_ONCE = ["start", "package start", "end", "package end"]


def hooks_by_run(folder):
    fired = "select list(hook order by turn) from fired group by run order by min(turn)"
    return [hooks for (hooks,) in rows(folder, fired)]


def test_a_connector_runs_unchanged_and_failures_are_told_truly(folder, cli_process):
    before = contents(write_files(folder, HOOKS))
    result = sayan.build(folder, as_of="2025-01-15")

    assert (result.held, result.downstream_errors) == ([], [])
    members = "select person_id, fips_state_name, x_contract_type from core.eligibility order by 1"
    assert rows(folder, members) == [("M1", "California", "HMO"), ("M2", "New York", "PPO")]
    assert rows(folder, "select sex from core.patient order by 1") == [("female",), ("male",)]
    assert rows(folder, "from reports.coverage") == [(12, 3)]
    assert rows(folder, "from duckdb_tables() where table_name like 'from_dbt%'") == []
    assert result.filled_columns == {"eligibility": ["medicaid_indicator", "metal_level"]}
    notices = "\n".join(result.notices)
    assert "gender as sex" in notices
    assert "dbt warns of test not_null_medical_claim_paid_date" in notices
    assert "turned off: encounter" in notices
    assert rows(folder, "select hook from fired where has_core") == [("end",), ("package end",)]
    ((built, schemas),) = rows(folder, "select built, schemas from fired where hook = 'end'")
    assert set(built) == {
        *("members", "fills", "stg_members", "eligibility", "medical_claim", "pharmacy_claim"),
        *("high_cost", "coverage"),
    }
    assert set(schemas) >= {"input_layer", "reports"}
    after = contents(folder)
    del after["acme.duckdb"]
    assert after == before
    assert (folder / "acme.duckdb").stat().st_mode & 0o077 == 0
    assert "M2" in cli_process("query", "select * from reports.high_cost", cwd=folder).stdout

    paid = "select sum(paid_amount)::double from core.medical_claim"
    write_files(folder, {"data/claims.csv": FILES["data/claims.csv"] + "C2,M2,2024-05-01,100\n"})
    done = cli_process("build", cwd=folder)
    assert done.returncode == 2
    assert "unique_medical_claim_claim_id" in done.stderr
    assert rows(folder, paid) == [(2625.5,)]

    write_files(folder, {"data/claims.csv": FILES["data/claims.csv"] + "C3,M2,2024-05-01,100\n"})
    options = ("--as-of", "2025-01-15", "--gate", "off", "--full-refresh")
    done = cli_process("build", *options, "--vars", "{high_cost: no_such_column}", cwd=folder)
    assert done.returncode == 1
    assert "Run 2 is published, but dbt failed" in done.stderr
    assert "no_such_column" in done.stderr
    assert rows(folder, paid) == [(2626.5,)]
    assert hooks_by_run(folder) == [EACH_HOOK_ONCE] * 3


def test_hooks_fire_when_dbt_has_nothing_to_build_and_sayan_fails(folder):
    no_view = {"models/final/medical_claim.sql": "select 1"}
    with pytest.raises(sayan.ModelError, match="has not been built"):
        sayan.build(write_files(folder, HOOKS | no_view), select="package:the_tuva_project")
    assert hooks_by_run(folder) == [EACH_HOOK_ONCE]


MACROS = {
    "try_to_cast_int(\"'007'\")": 7,
    "try_to_cast_int(\"'1036F'\")": None,
    "try_to_cast_datetime(\"'2024-03-05 10:30'\")": datetime(2024, 3, 5, 10, 30),
    "try_to_cast_datetime(\"'soon'\")": None,
    "date_part('year', \"date '2024-03-05'\")": 2024,
    "year_month(\"'2024-03-05'\")": "202403",
    "yyyymm(date=\"timestamp '2024-03-05'\")": "202403",
    "apply_regex(\"'A12'\", '[0-9]+')": True,
    "concat_custom([\"'a'\", \"'b'\"])": "ab",
    "concat_strings([\"'a'\", 'null'])": None,
    "length(\"'abc'\")": 3,
    "ltrim(\"'0450'\", '0')": "450",
    "substring(\"'E119'\", 1, 3)": "E11",
    "least('null', 2)": 2,
    "quote_column('plan')": "gold",
    "column_ref('given', 'plan')": "gold",
}


def test_a_model_outside_the_project_calls_tuvas_macros_and_is_not_written_over(folder):
    calls = ", ".join(f"{{{{ the_tuva_project.{call} }}}}" for call in MACROS)
    model = f"""
        select {calls} from (
            select 'gold'::{{{{ the_tuva_project.varchar() }}}} as plan
            union all (select 'none' {{{{ the_tuva_project.limit_zero() }}}})) as given"""
    files = {
        "dbt_project.yml": FILES["dbt_project.yml"] + "model-paths: [models, ../common]",
        "../common/called.sql": model,
    }
    sayan.build(write_files(folder, files), select="called")
    assert rows(folder, "from called") == [tuple(MACROS.values())]
    assert (folder / "../common/called.sql").read_text() == model


def test_the_input_layer_can_be_built_alone_and_filled_from_a_local_bucket(folder, cli_process):
    hook = "{{ the_tuva_project.load_seed('bucket/v1', 'fills.csv', headers=true) }}"
    seed = f"""
seeds:
  - name: fills
    config:
      column_types: {{fill: varchar, member: varchar, filled: date}}
      post_hook: "{hook}"
"""
    files = {"bucket/v1/fills.csv_0": FILES["seeds/fills.csv"], "seeds/_seeds.yml": seed}
    write_files(folder, files | {"seeds/fills.csv": "fill,member,filled\n"})

    done = cli_process(
        "build", "--select", "path:seeds", "package:acme,tag:input_layer", cwd=folder
    )
    assert done.returncode == 0, done.stderr
    assert "Core was not rebuilt" in done.stdout
    assert rows(folder, "select claim_id from input_layer.pharmacy_claim") == [("F1",)]
    schemas = {name for (name,) in rows(folder, "select schema_name from duckdb_tables()")}
    assert schemas == {"main", "terminology", "_input_layer", "input_layer"}


def test_ctrl_c_in_the_downstream_models_says_that_core_is_published(folder, monkeypatch):
    monkeypatch.setattr(Dbt, "finish", lambda *_: signal.raise_signal(signal.SIGINT))
    result = sayan.build(folder, as_of="2025-01-15")
    assert result.downstream_errors == [
        "Ctrl-C stopped dbt, after Sayan's own tables were published."
    ]
    assert rows(folder, "select count(*) from core.patient") == [(2,)]


def test_a_failing_model_shows_dbts_error_without_a_members_id(folder):
    model = "select cast(member as integer) as n from {{ ref('members') }}"
    write_files(folder, {"models/staging/stg_members.sql": model})
    with pytest.raises(sayan.ModelError, match=r"(?s)stg_members.sql.*Could not convert") as raised:
        sayan.check(folder)
    assert "M1" not in str(raised.value)
