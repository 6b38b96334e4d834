"""The marts' code lists, from a server that is laid out as Tuva publishes them."""

import gzip
import json

import duckdb
import pytest

import sayan
from sayan.terminology import Origin, find_terminology
from sayan.terminology.download import Status, chosen_sets
from sayan.terminology.mart_lists import MART_LISTS
from sayan.transform.marts import BUILT_IN
from tests.support.reference_data import SHARED, needs_reference_data
from tests.support.rows import inpatient, institutional, span, write_inputs
from tests.terminology.downloading import cached, download
from tests.terminology.reading import rows

pytestmark = pytest.mark.usefixtures("own_cache")

VALUE_SETS = SHARED / "data" / "value_sets"
HIERARCHY = "cms-chronic-conditions/1.0.0/cms_chronic_conditions__cms_chronic_conditions_hierarchy"
DIAGNOSIS_MAP = "quality-measures/1.0.0/readmissions__icd_10_cm_to_ccs"


def publish(server, place, text):
    server.files[f"/data-marts/{place}.csv.gz"] = 200, gzip.compress(text.encode(), 1), {}


def test_a_mart_stands_for_its_lists():
    assert chosen_sets(["pqi", "pqi__measures"]) == ["pqi__value_sets", "pqi__measures"]
    assert {each.name for each in MART_LISTS} <= set(chosen_sets([]))


def test_the_project_chooses_each_packages_version(server, cli, tmp_path):
    text = "icd_10_pcs,prccsr,prccsr_description,clinical_domain\n0016070,AAA001,One,Head\n"
    publish(server, "ccsr/1.0.0/prccsr_v2023_1_cleaned_map", text)
    (tmp_path / "sayan.yml").write_text("vars: {ccsr_data_asset_version: v1.0.0}")
    assert cli("terminology", "download", "ccsr__prccsr_map", "--from", server.url).returncode == 0
    listed = json.loads(cli("terminology", "list", "--json").stdout)
    assert [
        (each["name"], each["version"][:6]) for each in listed if each["origin"] == "cache"
    ] == [("ccsr__prccsr_map", "2023.1")]
    assert find_terminology(None)["ccsr__prccsr_map"].origin is Origin.ABSENT


def test_a_folder_mirror_has_the_servers_layout(tmp_path):
    file = tmp_path / "mirror/data-marts/ccsr/2.0.0/prccsr_v2027_1_cleaned_map.csv"
    file.parent.mkdir(parents=True)
    file.write_text(
        "icd_10_pcs,prccsr,prccsr_description,clinical_domain\n"
        "0016070,AAA001,One,Head\n0016071,AAA001,One again,Head\n"
    )
    download(str(tmp_path / "mirror"), "ccsr__prccsr_categories")
    assert cached("ccsr__prccsr_categories") == {"AAA001": ("One", "Head")}
    missing = download(str(tmp_path / "mirror"), "pqi__measures")
    assert "ahrq-quality-indicators/1.0.0/pqi__measures.csv.gz" in missing.note


def test_a_later_diagnosis_takes_the_category_that_its_relatives_agree_on(server):
    header = "icd_10_cm,description,ccs_diagnosis_category,ccs_description\n"
    publish(server, DIAGNOSIS_MAP, header + "R05,,1,\nR51,,2,\nM545,,3,\nM5440,,4,\nD690,,5,\n")
    download(server.url, "readmissions__icd_10_cm_to_ccs")
    found = cached("readmissions__icd_10_cm_to_ccs")
    assert (found["R051"], found["R519"], found["M5450"]) == (("1",), ("2",), ("3",))
    # As old as the map, and so left out on purpose.
    assert "D691" not in found


def test_a_later_diagnosis_whose_relatives_disagree_stays_unmapped(server):
    publish(server, DIAGNOSIS_MAP, "icd_10_cm,ccs_diagnosis_category\nM542,1\nM546,2\n")
    download(server.url, "readmissions__icd_10_cm_to_ccs")
    assert cached("readmissions__icd_10_cm_to_ccs") == {"M542": ("1",), "M546": ("2",)}


def published_queries():
    """Each of Tuva's files, put together again from the reference lists."""
    packages = {
        "readmissions": "quality-measures",
        "ed_classification": "nyu-ed-classification",
        "pqi": "ahrq-quality-indicators",
    }
    own_names = {
        f"{package}/1.0.0/{file.stem}": f"from {file.stem}"
        for mart, package in packages.items()
        for file in VALUE_SETS.glob(f"{mart}__*.parquet")
    }
    pairs = ", ".join(
        f"ccsr_category_{n}, (select ccsr_category_description from ccsr__dxccsr_categories "
        f"where ccsr_category = ccsr_category_{n}) as ccsr_category_{n}_description"
        for n in range(1, 7)
    )
    return own_names | {
        DIAGNOSIS_MAP: """
            select icd_10_cm, 'x' as description, ccs_diagnosis_category, 'x' as ccs_description
            from readmissions__icd_10_cm_to_ccs where not inferred""",
        HIERARCHY: """
            select condition_id, condition, condition_column_name, chronic_condition_type,
                condition_category, null as additional_logic, claims_qualification,
                inclusion_type, code_system, code
            from chronic_conditions__conditions
            join (
                from chronic_conditions__codes union all select 1, 'Include', 'HCC', '1', false
            ) using (condition_id)""",
        "ccsr/2.0.0/dxccsr_v2027_1_cleaned_map": f"""
            select icd_10_cm_code, 'x' as icd_10_cm_code_description,
                default_ccsr_category_ip, 'x' as default_ccsr_category_description_ip,
                default_ccsr_category_op, 'x' as default_ccsr_category_description_op, {pairs}
            from ccsr__dxccsr_map""",
        "ccsr/2.0.0/dxccsr_v2027_1_body_systems": "from ccsr__dxccsr_body_systems",
        "ccsr/2.0.0/prccsr_v2027_1_cleaned_map": """
            select icd_10_pcs, 'x' as icd_10_pcs_description, ccsr__prccsr_categories.*
            from ccsr__prccsr_map join ccsr__prccsr_categories using (prccsr)""",
    }


@pytest.fixture
def downloaded_lists(server, tmp_path, own_cache):
    with duckdb.connect() as db:
        for file in VALUE_SETS.glob("*.parquet"):
            db.read_parquet(str(file)).create_view(file.stem)
        for place, query in published_queries().items():
            db.sql(query).write_csv(str(tmp_path / "published.csv"))
            publish(server, place, (tmp_path / "published.csv").read_text())
    for each in MART_LISTS:
        outcome = download(server.url, each.name)
        assert (outcome.status, outcome.note) == (Status.DOWNLOADED, None)


@pytest.mark.slow
@needs_reference_data
def test_downloaded_lists_have_the_folders_rows(downloaded_lists):
    in_cache, in_folder = find_terminology(None), find_terminology(VALUE_SETS)
    for each in MART_LISTS:
        published = ", ".join(column for column in each.columns if column not in each.optional)
        ours, theirs = (
            f"(select {published} from ({found[each.name].query}))"
            for found in (in_cache, in_folder)
        )
        differences = f"({ours} except all {theirs}) union all ({theirs} except all {ours})"
        assert rows(differences) == [], each.name


HEART_FAILURE = {"diagnosis_code_type": "icd-10-cm", "diagnosis_code_1": "I5023"}
NEWER_THAN_CCS = HEART_FAILURE | {"diagnosis_code_1": "R051"}
PROCEDURE = {"procedure_code_type": "icd-10-pcs", "procedure_code_1": "0016070"}
STAYS_AND_A_VISIT = [
    inpatient("C1", "3/1", "3/4", **HEART_FAILURE),
    inpatient("C2", "3/10", "3/12", **HEART_FAILURE),
    inpatient("C3", "6/1", "6/3", **NEWER_THAN_CCS, **PROCEDURE),
    institutional("C4", "9/1", rev="0450", **HEART_FAILURE),
]


@pytest.mark.slow
@needs_reference_data
def test_a_build_on_downloaded_lists_equals_one_on_the_folder(downloaded_lists, tmp_path):
    names = sorted({each.name.partition("__")[0] for each in MART_LISTS})
    member = span("2023-01-01", birth_date="1950-01-01", gender="female")
    inputs = write_inputs(
        tmp_path / "input", {"eligibility": [member], "medical_claim": STAYS_AND_A_VISIT}
    )

    # A list's version names its origin, and so has to differ.
    all_but_versions = "columns(lambda name: not ends_with(name, 'version'))"

    def marts_built_on(terminology, target):
        variables = {"data_quality_enabled": False, "tuva_last_run": "2025-01-15 06:00:00"}
        sayan.build(inputs, target=target, terminology=terminology, marts=names, vars=variables)
        with duckdb.connect(target, read_only=True) as db:
            return {
                table.name: db.sql(
                    f"select {all_but_versions} from {table.name} order by all"
                ).fetchall()
                for name in names
                for table in BUILT_IN[name].tables
            }

    on_downloads = marts_built_on(None, tmp_path / "downloads.duckdb")
    assert on_downloads == marts_built_on(VALUE_SETS, tmp_path / "folder.duckdb")
    for name in names:
        assert any(on_downloads[table.name] for table in BUILT_IN[name].tables), name
