"""A small connector project, written as Tuva's users write theirs, for the contract of 0.18."""

from sayan.contract import INPUT_TABLES

NEWER = ("sex", "medicaid_indicator", "metal_level")


def mapping(table, source, **given):
    nulls = {
        name: f"cast(null as {kind.sql})"
        for name, kind in INPUT_TABLES[table].types.items()
        if name not in NEWER
    }
    member = {"person_id": "member", "member_id": "member", "payer": "'Acme'"}
    columns = nulls | member | {"plan": "'gold'", "data_source": "'acme'"} | given
    listed = "\n  , ".join(f"{value} as {name}" for name, value in columns.items())
    return f"select\n    {listed}\nfrom {source}\n"


FILES = {
    "dbt_project.yml": """
name: acme
profile: acme
vars:
  claims_enabled: true
  cms_hcc_payment_year: 2024
  high_cost: 1000
models:
  acme:
    +materialized: table
    staging: {+schema: _input_layer, +tags: input_layer}
    final: {+schema: input_layer, +tags: input_layer}
    reports: {+schema: reports}
seeds:
  acme:
    members:
      +column_types: {state_code: varchar}
""",
    "profiles.yml": """
acme:
  target: dev
  outputs:
    dev: {type: duckdb, path: "{{ env_var('ACME_DATABASE', 'acme.duckdb') }}"}
    cloud: {type: snowflake, password: "{{ env_var('ACME_PASSWORD') }}"}
""",
    "packages.yml": """
packages:
  - git: https://example.org/tuva-health/tuva-core.git
    revision: v1.0.0
  - package: acme/helpers
    version: 1.0.0
""",
    "dbt_packages/helpers/dbt_project.yml": "name: helpers\n",
    "dbt_packages/helpers/packages.yml": """
packages: [{package: tuva-health/the_tuva_project, version: 0.18.0}]
""",
    "dbt_packages/helpers/macros/money.sql": (
        "{% macro dollars(cents) %}cast({{ cents }} / 100 as decimal(18, 2)){% endmacro %}\n"
    ),
    "macros/generate_schema_name.sql": """
{% macro default__generate_schema_name(custom_schema_name, node) -%}
  {{ custom_schema_name or target.schema }}
{%- endmacro %}
""",
    "seeds/members.csv": "member,gender,state_code,contract\nM1,female,06,HMO\nM2,male,36,PPO\n",
    "seeds/fills.csv": "fill,member,filled\nF1,M1,2024-02-01\n",
    "data/claims.csv": """claim,member,served,cents
C1,M1,2024-03-05,12550
C2,M2,2024-04-01,250000
""",
    "models/staging/stg_members.sql": """
select members.*, states.ansi_fips_state_abbreviation as state
from {{ ref('members') }} as members
join {{ ref('terminology__ansi_fips_state') }} as states
  on states.ansi_fips_state_code = members.state_code
""",
    "models/final/eligibility.sql": mapping(
        *("eligibility", "{{ ref('stg_members') }}"),
        gender="gender",
        state="state",
        death_flag="false",
        enrollment_start_date="date '2024-01-01'",
        enrollment_end_date="date '2024-06-30'",
        file_date="timestamp '2024-07-01 06:00:00'",
        x_contract_type="contract",
    ),
    # A view over a file, under a name and in a schema of its own.
    "models/final/medical_claim.sql": (
        "{{ config(materialized='view', schema='mapped', alias='claims',"
        " enabled=the_tuva_project.tuva_boolean_var('claims_enabled')) }}\n"
    )
    + mapping(
        *("medical_claim", "read_csv('data/claims.csv')"),
        claim_id="claim",
        claim_line_number="1",
        claim_type="'professional'",
        claim_start_date="{{ the_tuva_project.try_to_cast_date('served') }}",
        claim_end_date="served",
        place_of_service_code="'11'",
        paid_amount="{{ helpers.dollars('cents') }}",
    ),
    "models/final/pharmacy_claim.sql": mapping(
        *("pharmacy_claim", "{{ ref('fills') }}"),
        claim_id="fill",
        claim_line_number="1",
        dispensing_date="filled",
        paid_date="filled",
    ),
    "models/final/encounter.sql": "select unfinished from nowhere\n",
    "models/reports/high_cost.sql": """
{{ config(materialized='view') }}
select person_id, sum(paid_amount) as paid from {{ ref('core__medical_claim') }}
group by 1 having sum(paid_amount) > {{ var('high_cost') }}
""",
    "models/reports/coverage.sql": """
select count(*) as months, (select count(*) from {{ ref('data_quality__structural') }}) as checked
from {{ ref('core__member_months') }}
join {{ ref('reference_data__calendar') }} as calendar using (year_month)
where calendar.day = 1
""",
    "models/_models.yml": """
version: 2
models:
  - name: medical_claim
    columns:
      - {name: claim_id, tests: [unique]}
      - {name: paid_date, tests: [{not_null: {config: {severity: warn}}}]}
  - name: high_cost
    columns:
      - {name: person_id, tests: [not_null]}
""",
}

HOOKS = {
    "dbt_project.yml": FILES["dbt_project.yml"]
    + """
on-run-start: "{{ helpers.record('start') }}"
on-run-end: ["{{ helpers.record('end', results, schemas) }}"]
""",
    "dbt_packages/helpers/dbt_project.yml": """
name: helpers
on-run-start: ["{{ helpers.record('package start') }}"]
on-run-end: "{{ helpers.record('package end') }}"
""",
    "dbt_packages/helpers/macros/record.sql": """
{% macro record(hook, results=[], schemas=[]) %}
  create sequence if not exists turn;
  create table if not exists fired (
    turn integer, run text, hook text, has_core boolean, built text[], schemas text[]);
  insert into fired
  select nextval('turn'), '{{ invocation_id }} {{ run_started_at }}', '{{ hook }}', count(*) > 0,
    {{ results | selectattr('status', 'eq', 'success') | map(attribute='node.name') | list }},
    {{ schemas }}
  from duckdb_tables() where schema_name = 'core'
{% endmacro %}
""",
}
"""Laid over `FILES`, it has each hook of the project and of a package record itself."""


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
