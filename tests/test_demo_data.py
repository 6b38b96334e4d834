from collections import defaultdict
from datetime import date
from functools import partial

import duckdb
import pytest

import sayan
from sayan.contract import INPUT_TABLES, Domain, Type
from sayan.engines import Target
from sayan.errors import ConfigError
from sayan.tools.demo import write_demo
from tests.support.builds import Built
from tests.test_docs import BLOCK, ROOT

CLAIMS = ("medical_claim", "pharmacy_claim")
INPUTS = ("eligibility", *CLAIMS)
VERSION_COLUMNS = ["x_replaces_claim_id", "x_claim_status"]
FILES = (*INPUTS, "terminology/provider")
CLINICAL = [name for name, table in INPUT_TABLES.items() if Domain.CLINICAL in table.domains]


def files_of(folder, name):
    return str(folder / name / "*.parquet" if name in CLAIMS else folder / f"{name}.parquet")


def read(folder, name):
    return duckdb.read_parquet(files_of(folder, name))


def contents(folder):
    rows = defaultdict(list)
    for file in sorted([*folder.rglob("*.parquet"), *folder.rglob("*.csv")]):
        table = file.parent.name if file.parent.name in CLAIMS else file.stem
        rows[table] += duckdb.sql("from query_table(?)", params=[str(file)]).fetchall()
    return dict(rows)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder)
    return folder


@pytest.fixture(scope="module")
def built_demo(folder, engine):
    target = engine.new_target()
    result = sayan.build(folder, target=target, as_of="2026-06-30", marts="none")
    return Built(Target(target), result)


@pytest.fixture(scope="module")
def fixed_demo(tmp_path_factory, engine):
    folder, target = tmp_path_factory.mktemp("fixed"), engine.new_target()
    write_demo(folder, members=100)
    blocks = BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text())
    [mapping] = [text for _, title, text in blocks if title == "models/patient.sql"]
    (folder / "models" / "patient.sql").write_text(mapping)
    result = sayan.build(folder, target=target, as_of="2026-06-30", marts="none")
    return Built(Target(target), result)


@pytest.fixture(scope="module")
def demo(folder):
    with duckdb.connect() as connection:
        for name in FILES:
            connection.read_parquet(files_of(folder, name)).create(name.split("/")[-1])
        yield connection


def test_the_seed_alone_decides_the_rows(tmp_path, monkeypatch):
    write_demo(tmp_path / "first", members=60, seed=7)
    write_demo(tmp_path / "other", members=60, seed=8)

    def connect_with_threads(connect, config):
        return connect(config={**config, "threads": 5})

    monkeypatch.setattr(duckdb, "connect", partial(connect_with_threads, duckdb.connect))
    write_demo(tmp_path / "again", members=60, seed=7)

    first, other = contents(tmp_path / "first"), contents(tmp_path / "other")
    assert contents(tmp_path / "again") == first
    assert all(other[name] != first[name] for name in (*INPUTS, "provider", "ehr_patients"))


@pytest.mark.parametrize("name", INPUTS)
def test_keys_are_unique_and_complete(demo, name):
    keys = demo.table(name).select(*INPUT_TABLES[name].key).fetchall()
    assert len(set(keys)) == len(keys) > 1000
    assert all(None not in key for key in keys)


@pytest.mark.parametrize(
    ("name", "extensions"),
    [
        ("eligibility", ["x_care_program"]),
        ("medical_claim", ["x_authorization_number", *VERSION_COLUMNS]),
        ("pharmacy_claim", VERSION_COLUMNS),
    ],
)
def test_columns_match_the_contract(demo, name, extensions):
    expected = [
        (column, "decimal(18,2)" if type_ is Type.FLOAT else type_.sql)
        for column, type_ in INPUT_TABLES[name].types.items()
    ] + [(column, "varchar") for column in extensions]
    described = demo.execute(f"describe {name}").fetchall()
    assert [(row[0], row[1].lower()) for row in described] == expected


@pytest.mark.parametrize("name", ["medical_claim", "pharmacy_claim"])
def test_amounts_add_up(demo, name):
    parts = ["paid_amount", "deductible_amount", "coinsurance_amount", "copayment_amount"]
    sound = f"{' + '.join(parts)} = allowed_amount and least({', '.join(parts)}) >= 0"
    assert demo.execute(f"select distinct {sound} from {name}").fetchall() == [(True,)]


@pytest.mark.parametrize("name", CLAIMS)
def test_a_months_file_holds_what_one_plan_paid_in_that_month(folder, name):
    history, *months = duckdb.sql(
        """
        select parse_filename(filename), min(paid_date), max(paid_date), list(distinct data_source)
        from read_parquet(?, filename = true)
        where filename like '%/demo_commercial_2%.parquet' group by 1 order by 1
    """,
        params=[files_of(folder, name)],
    ).fetchall()
    assert history[0] == "demo_commercial_202301_202510.parquet"
    assert history[2] == date(2025, 10, 31)
    assert len(months) >= 3
    for file, first, last, sources in months:
        assert sources == ["demo_commercial"]
        assert {f"demo_commercial_{day:%Y%m}.parquet" for day in (first, last)} == {file}


@pytest.mark.slow
@pytest.mark.parametrize("name", CLAIMS)
def test_adjusted_and_voided_claims_are_set_aside(demo, built_demo, name):
    [(replaced, void, paid)] = demo.execute(f"""
        select
            count(*) filter (is_replaced),
            count(*) filter (x_claim_status = 'VOID'),
            sum(paid_amount) filter (not is_replaced and x_claim_status <> 'VOID')
        from (
            select *, claim_id in (select coalesce(x_replaces_claim_id, '') from {name})
                as is_replaced
            from {name}
        )
    """).fetchall()
    assert replaced >= void > 0
    assert (replaced > void) == (name == "medical_claim")
    assert built_demo.query(f"""
        select reason, sum(row_count) from data_quality.reconciliation
        where input_table_name = '{name}' and stage = 'input_layer' and reason is not null
        group by reason order by reason
    """) == [("replaced under another id", replaced), ("void", void)]
    [(in_core,)] = built_demo.query(f"select sum(paid_amount) from core.{name}")
    assert float(in_core) == pytest.approx(float(paid), abs=0.005)


def test_care_falls_within_life_and_the_period(demo):
    assert demo.execute("""
        select distinct
            claim_start_date >= greatest(birth_date, date '2023-01-01')
            and claim_end_date between claim_start_date and least(death_date, date '2025-12-31')
            and paid_date between claim_end_date and date '2026-03-31'
        from medical_claim left join eligibility using (person_id)
    """).fetchall() == [(True,)]


def test_spans_of_a_member_are_in_order_and_apart(demo):
    assert demo.execute("""
        select distinct
            enrollment_start_date <= enrollment_end_date
            and enrollment_start_date > lag(enrollment_end_date, 1, date '2022-12-31')
                over (partition by person_id order by enrollment_start_date)
        from eligibility
    """).fetchall() == [(True,)]


def test_a_little_is_paid_outside_enrollment(demo):
    [(share,)] = demo.execute("""
        select sum(paid_amount) filter (eligibility.person_id is null) / sum(paid_amount)
        from medical_claim
        left join eligibility on eligibility.person_id = medical_claim.person_id
            and claim_start_date between enrollment_start_date and enrollment_end_date
    """).fetchall()
    assert 0.003 < share < 0.03


def test_every_npi_is_listed_and_passes_the_luhn_check(demo):
    listed = [npi for (npi,) in demo.execute("select npi from provider").fetchall()]
    used = demo.execute("""
        select unnest([rendering_npi, billing_npi, facility_npi]) from medical_claim
        union select unnest([prescribing_provider_npi, dispensing_provider_npi]) from pharmacy_claim
    """).fetchall()
    assert {npi for (npi,) in used} - set(listed) == {None}
    assert len(set(listed)) == len(listed)
    for npi in listed:
        digits = [int(digit) for digit in reversed("80840" + npi)]
        assert (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


@pytest.mark.slow
def test_the_ehr_fills_every_clinical_table_and_stays_small(built_demo):
    counts = [
        built_demo.query(f"select count(*) from core.{name} where data_source = 'demo_ehr'")[0][0]
        for name in CLINICAL
    ]
    assert len(counts) == 11
    assert min(counts) > 0
    assert sum(counts) < built_demo.result.tables["core.medical_claim"] / 10


@pytest.mark.slow
def test_every_file_and_model_is_used(built_demo):
    assert built_demo.result.filled_columns == {}
    assert [text for text in built_demo.result.notices if "was not" in text] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parent", "columns"),
    [
        ("patient", ["person_id", "patient_id"]),
        ("encounter", ["encounter_id", "person_id", "patient_id"]),
        ("practitioner", ["practitioner_id"]),
        ("location", ["location_id"]),
    ],
)
def test_clinical_rows_point_at_rows_that_exist(built_demo, parent, columns):
    def ids(table):
        return (
            f"select {', '.join(columns)} from input_layer.{table} where {columns[0]} is not null"
        )

    children = [name for name in CLINICAL if set(columns) <= set(INPUT_TABLES[name].types)]
    used = " union ".join(ids(name) for name in children if name != parent)
    assert set() < set(built_demo.query(used)) <= set(built_demo.query(ids(parent)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "column"),
    [
        ("condition", "normalized_description"),
        ("encounter", "encounter_group"),
        ("immunization", "normalized_code"),
        ("lab_result", "normalized_component_code"),
        ("observation", "normalized_code"),
        ("procedure", "normalized_code"),
    ],
)
def test_clinical_codes_are_accepted(built_demo, table, column):
    found = built_demo.rows(table, f"distinct {column} is null", where="data_source = 'demo_ehr'")
    assert found == [False]


def ehr_failures(built):
    findings = built.result.quality.findings
    return {f.test_name for f in findings if f.data_source == "demo_ehr" and f.failed_count}


@pytest.mark.slow
def test_every_source_is_promoted_and_no_total_is_suspect(built_demo):
    assert [each.decision for each in built_demo.result.decisions] == ["promoted"] * 3
    assert built_demo.result.quality.failed_metrics == []


@pytest.mark.slow
def test_the_tutorials_mapping_fixes_the_planted_faults(built_demo, fixed_demo):
    assert ehr_failures(built_demo) == {
        "patient__sex_invalid",
        "patient__birth_date_after_death_date",
    }
    assert ehr_failures(fixed_demo) == set()


@pytest.mark.slow
def test_once_fixed_the_mapped_patients_are_the_plans_members(fixed_demo):
    columns = "person_id, last_name, sex, birth_date, death_date, death_flag, zip_code"
    patients = fixed_demo.rows("patient", columns, where="data_source = 'demo_ehr'")
    members = fixed_demo.rows("patient", columns, where="data_source <> 'demo_ehr'")
    assert set() < set(patients) < set(members)
    statuses = fixed_demo.rows("patient", "distinct x_portal_status")
    assert statuses == ["active", "declined", "invited", None]


@pytest.mark.slow
def test_pmpm_adds_up_to_the_cost_table(built_demo):
    parts = "inpatient_pmpm + outpatient_pmpm + office_based_pmpm + ancillary_pmpm + other_pmpm"
    [(rows, months, paid, rounding)] = built_demo.query(f"""
        select count(*), sum(member_months), sum(member_months * total_pmpm),
            max(abs({parts} + pharmacy_pmpm - total_pmpm))
        from marts.pmpm
    """)
    [(cost_months, cost)] = built_demo.query("select count(*), sum(total_paid) from core.cost")
    assert (rows, months) == (2 * 36, cost_months)
    assert float(paid) == pytest.approx(float(cost), abs=0.005 * cost_months)
    assert rounding <= 0.035


def test_another_demo_is_not_replaced(tmp_path):
    folder = tmp_path / "it's new" / "demo"
    write_demo(folder, members=1)
    with pytest.raises(ConfigError, match="not this demo"):
        write_demo(folder, members=20)
    assert read(folder, "eligibility").select("person_id").distinct().fetchall() == [("P0000001",)]


@pytest.mark.parametrize("name", ["sayan.yml", "medical_claim.parquet", ".hidden"])
def test_a_foreign_folder_is_refused_untouched(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ConfigError, match="not this demo"):
        write_demo(tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


def test_a_file_is_refused_untouched(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(ConfigError, match="Choose another folder"):
        write_demo(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_demo_needs_a_member(tmp_path):
    with pytest.raises(ConfigError, match="1 or more"):
        write_demo(tmp_path / "demo", members=0)
    assert not (tmp_path / "demo").exists()
