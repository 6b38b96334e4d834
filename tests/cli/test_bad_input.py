"""Each mistake ends with a message naming its cause, and leaves Core as it was."""

import json
from hashlib import sha256

import duckdb
import pytest

HEADER = "claim_id,claim_line_number,paid_amount,data_source\n"
# Most cases start from the same file, and reading all its tables is slow.
_TABLES_BY_DIGEST = {}


def files_in(folder):
    return {path: path.is_file() and content(path) for path in folder.rglob("*")}


def content(path):
    """A database is the same if all is but its list of runs, which records failed ones."""
    if path.suffix != ".duckdb":
        return path.read_bytes()
    digest = sha256(path.read_bytes()).digest()
    if digest not in _TABLES_BY_DIGEST:
        _TABLES_BY_DIGEST[digest] = tables_in(path)
    return _TABLES_BY_DIGEST[digest]


def tables_in(path):
    with duckdb.connect(path, read_only=True) as db:
        tables = db.sql("select schema_name, table_name from duckdb_tables()").fetchall()
        return {
            (schema, name): db.sql(f"from {schema}.{name} order by all").fetchall()
            for schema, name in tables
            if name != "run"
        }


@pytest.fixture
def refused(cli, project):
    def run(*arguments):
        before = files_in(project)
        done = cli("build", *arguments)
        assert done.returncode == 2
        assert files_in(project) == before
        return done

    return run


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], ["nowhere", "does not exist"]),
        (["--vars", "{claim_enabled: true}"], ["claim_enabled", "claims_enabled"]),
        (["--vars", "{claims_enabled: 'true'}"], ["claims_enabled", "true or false"]),
        (["--as-of", "01/15/2025"], ["--as-of", "YYYY-MM-DD"]),
        (["--memory-limit", "plenty"], ["memory limit", "plenty"]),
        (["--memory-limit", "1MB", "--target", "new.duckdb"], ["--memory-limit"]),
        (["--target", "eligibility.parquet"], ["eligibility.parquet", "--target"]),
    ],
)
def test_a_wrong_argument(refused, arguments, words):
    message = refused(*arguments).stderr
    assert [word for word in words if word not in message] == [], message


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("pharmacy_claim.csv", HEADER + "R1,1,5,s1\nR2,1,free,s1\n", ["row 3", "paid_amount"]),
        ("sayan.yml", "targt: other.duckdb\n", ["targt", "Did you mean target"]),
        ("sayan.yml", "vars:\n\tclaims_enabled: true\n", ["line 2"]),
    ],
    ids=["not a number", "unknown key", "not YAML"],
)
def test_a_wrong_file(refused, project, name, text, words):
    (project / name).write_text(text)
    message = refused("--fill-missing").stderr
    assert [word for word in [name, *words] if word not in message] == [], message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("claim_id,data_source\nR1,s1\n", ["key", "claim_line_number"]),
        (HEADER + "R1,1,5,s1\nR1,1,6,s1\n", ["duplicate"]),
    ],
    ids=["no key column", "duplicate keys"],
)
def test_a_wrong_key_holds_the_source(cli, project, text, words):
    def core():
        return {k: rows for k, rows in content(project / "sayan.duckdb").items() if k[0] == "core"}

    before = core()
    (project / "pharmacy_claim.csv").write_text(text)
    done = cli("build", "--fill-missing", "--as-of", "2025-01-15")
    assert done.returncode == 1
    assert [w for w in ["pharmacy_claim.csv", *words] if w not in done.stdout] == [], done.stdout
    assert core() == before != {}


def test_a_failed_first_build_leaves_no_target_and_answers_in_json(refused, project):
    (project / "sayan.duckdb").unlink()
    (project / "pharmacy_claim.csv").write_text(HEADER + "R1,1,free,s1\n")
    assert "paid_amount" in json.loads(refused("--json").stdout)["message"]


def test_a_target_that_another_process_holds(cli_process, project):
    before = files_in(project)
    # Not `refused`: reading the file in this process would release the lock.
    with duckdb.connect(project / "sayan.duckdb"):
        done = cli_process("build")
    assert done.returncode == 2
    assert "another process" in done.stderr
    assert files_in(project) == before


@pytest.mark.parametrize("relation", ["core.patient", "intermediate.normalized__medical_claim"])
def test_a_table_that_sayan_did_not_make(refused, project, relation):
    with duckdb.connect(project / "theirs.duckdb") as db:
        db.execute(f"create schema {relation.split('.')[0]}")
        db.execute(f"create table {relation} as select 1 as theirs")
    assert relation in refused("--target", "theirs.duckdb").stderr
