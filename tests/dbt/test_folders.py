"""What Sayan reads from a dbt project's files by itself."""

import subprocess
import sys

import pytest

import sayan
from sayan.dbt.copying import copy_project
from sayan.dbt.packages import find_packages
from sayan.dbt.reference_tables import reference_queries
from sayan.opening import open_project
from sayan.project import Options
from tests.dbt.connector import write_files


def opened(folder, **options):
    return open_project(folder, Options(**options))


def test_the_target_is_the_profiles_unless_one_is_named(folder, monkeypatch):
    assert opened(folder).target.address == str(folder / "acme.duckdb")
    monkeypatch.setenv("ACME_DATABASE", "other.duckdb")
    assert opened(folder, target="dev").target.address == str(folder / "other.duckdb")
    assert opened(folder, target="mine.duckdb").target.address == "mine.duckdb"


PROFILES = """
acme:
  target: prod
  outputs:
    prod: {type: duckdb, path: prod.duckdb}
    dev: {type: duckdb, path: dev.duckdb}
    own: {type: duckdb, path: "{{ env_var('DBT_TARGET') }}_copy.duckdb"}
other:
  outputs: {default: {type: duckdb, path: other.duckdb}}
"""


@pytest.mark.parametrize(
    ("variables", "database"),
    [
        ({}, "prod"),
        ({"DBT_TARGET": "dev"}, "dev"),
        ({"DBT_ENGINE_TARGET": "dev"}, "dev"),
        ({"DBT_ENGINE_TARGET": "dev", "DBT_TARGET": "prod"}, "dev"),
        ({"DBT_ENGINE_TARGET": "", "DBT_TARGET": "dev"}, "dev"),
        ({"DBT_ENGINE_TARGET": "own"}, "own_copy"),
        ({"DBT_PROFILE": "other"}, "other"),
        ({"DBT_ENGINE_PROFILE": "other", "DBT_PROFILE": "acme"}, "other"),
        ({"DBT_PROFILES_DIR": "ci"}, "ci"),
        ({"DBT_ENGINE_PROFILES_DIR": "ci", "DBT_PROFILES_DIR": "."}, "ci"),
    ],
)
def test_dbts_variables_choose_the_database_under_either_name(
    variables, database, folder, monkeypatch
):
    in_ci = "acme: {outputs: {default: {type: duckdb, path: ci.duckdb}}}"
    monkeypatch.chdir(write_files(folder, {"profiles.yml": PROFILES, "ci/profiles.yml": in_ci}))
    for variable in variables.items():
        monkeypatch.setenv(*variable)
    assert opened(folder).target.address == str(folder / f"{database}.duckdb")


def test_a_profile_that_was_asked_for_and_is_missing_is_not_passed_over(folder, monkeypatch):
    monkeypatch.setenv("DBT_ENGINE_PROFILE", "acne")
    with pytest.raises(sayan.ConfigError, match="names the profile acne"):
        _ = opened(folder).target


def test_only_what_dbt_parses_is_copied_and_all_of_it_inside_the_copy(tmp_path):
    project = f"""
model-paths: [transform, ../common, '{tmp_path / "far"}']
macro-paths: ["macros/{{{{ target.name }}}}"]
data-paths: [lists]
"""
    copied = [".dbtignore", "transform/a/b.SQL", "macros/dev/m.sql", "lists/l.csv", "tests/t.sql"]
    others = ["transform/claims.csv", "models/m.sql", "seeds/s.csv", "data/claims.csv", "a.duckdb"]
    files = dict.fromkeys([*copied, *others, "../common/c.sql", "../far/f.sql"], "")
    source = write_files(tmp_path / "project", files | {"dbt_project.yml": project})
    copy = tmp_path / "copy"

    config = copy_project(source, copy)
    usual, common, far = config["model-paths"]
    assert (usual, config["macro-paths"]) == ("transform", ["macros/{{ target.name }}"])
    found = {file.relative_to(copy).as_posix() for file in copy.rglob("*") if file.is_file()}
    assert found == {*copied, f"{common}/c.sql", f"{far}/f.sql"}


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("cloud", "is of type snowflake.*`sayan push`.*warehouses.md#a-dbt-project-on-a-warehouse"),
        ("deb", "not an output"),
    ],
)
def test_an_output_that_cannot_be_used_is_refused(folder, target, message):
    with pytest.raises(sayan.ConfigError, match=message):
        _ = opened(folder, target=target).target


def test_variables_are_tuvas_under_their_new_names(folder, monkeypatch):
    monkeypatch.setenv("CLINICAL", "true")
    project = """
name: acme
vars:
  tuva_schema_prefix: everyone
  clinical_enabled: "{{ env_var('CLINICAL') | as_bool }}"
  tuva_last_run: "{{ run_started_at }}"
  enable_data_quality: false
  the_tuva_project: {tuva_schema_prefix: scoped}
"""
    write_files(folder, {"dbt_project.yml": project})
    found = opened(folder, vars="{token: secret, passthrough: {strip: true}}")
    variables = found.variables
    assert (variables.clinical_enabled, variables.claims_enabled) == (True, False)
    assert (variables.tuva_schema_prefix, variables.data_quality_enabled) == ("scoped", False)
    assert found.recorded_settings()["vars"] == {"passthrough": {"strip": True}}
    with pytest.raises(sayan.ConfigError, match="claims_enabled must be true or false"):
        opened(folder, vars={"claims_enabled": "true"})


@pytest.mark.parametrize(
    "entry",
    [
        "{package: tuva-health/the_tuva_project, version: ['>=0.15.0']}",
        "{git: 'git@example.org:tuva-health/tuva.git'}",
        "{git: 'https://example.org/tuva-health/tuva-core'}",
        "{local: ../tuva-core}",
    ],
)
def test_tuva_is_stood_in_for_however_it_is_named(folder, entry):
    installed = "dbt_packages/the_tuva_project/dbt_project.yml"
    write_files(
        folder, {"dependencies.yml": f"packages: [{entry}]", installed: "name: the_tuva_project"}
    )
    assert list(find_packages(opened(folder).host)) == ["helpers"]


def test_a_missing_package_says_how_to_install_it(folder):
    nested = "dbt_packages/helpers/packages.yml"
    write_files(folder, {nested: "packages: [{package: dbt-labs/dbt_utils}]"})
    with pytest.raises(sayan.ConfigError, match=r"names the package dbt_utils.*`dbt deps`"):
        find_packages(opened(folder).host)


def test_an_absent_code_set_is_not_passed_off_as_an_empty_one(folder):
    with pytest.raises(sayan.TerminologyError, match="sayan terminology download provider"):
        reference_queries(opened(folder), ["provider_data__provider"])


def test_without_the_extra_the_message_says_what_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "dbt", None)
    with pytest.raises(sayan.ConfigError, match=r"pip install '/path/to/sayan\[dbt\]'"):
        sayan.build(folder)


def test_sayan_never_imports_dbt():
    script = "import sys, sayan.api, sayan.cli; sys.exit('dbt' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("declared", "year"),
    [
        ("cms_hcc_payment_year: '2018'", 2018),
        ("cms_hcc: {cms_hcc_payment_year: 2025}", 2025),
        ("cms_hcc_payment_year: '{{ run_started_at.year }}'", None),
    ],
)
def test_a_marts_variable_is_read_as_dbt_projects_write_it(folder, declared, year):
    write_files(folder, {"dbt_project.yml": f"name: acme\nvars:\n  {declared}\n"})
    assert opened(folder).variables.cms_hcc_payment_year == year
