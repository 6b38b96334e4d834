import csv
import re
from pathlib import Path

import pytest

from sayan.contract import CORE_TABLES, INPUT_TABLES, Domain
from sayan.contract.measures import COST_LEVEL_1, COST_LEVEL_2, GROUP_COUNTS, TYPE_COUNTS

SPEC = Path(__file__).resolve().parents[2] / "shared" / "spec"

LAYERS = pytest.mark.parametrize(
    ("tables", "file_name"),
    [(INPUT_TABLES, "input_layer_columns.csv"), (CORE_TABLES, "core_columns.csv")],
    ids=["input", "core"],
)


def specified(file_name):
    path = SPEC / file_name
    if not path.exists():
        pytest.skip(f"the specification's {file_name} is not beside this checkout")
    with path.open(encoding="utf-8", newline="") as file:
        return sorted(csv.DictReader(file), key=lambda row: int(row["position"]))


def specified_categories(table, field):
    """Column name to the value of `field` that the specification says it adds up."""
    return [
        (row["column"], match[1])
        for row in specified("core_columns.csv")
        if row["table"] == table
        and (match := re.search(rf"(?:_amount|those) with {field} '(.+?)'", row["rule"]))
    ]


def fed_by(tables, *domains):
    return [name for name, table in tables.items() if table.domains == domains]


def test_columns_types_and_keys_are_the_listed_ones():
    text = Path(__file__).with_name("contract_columns.txt").read_text()
    _, *blocks = (block.splitlines() for block in text.split("\n\n"))
    listed = {name: [line.strip() for line in lines] for name, *lines in blocks}

    assert listed == {
        f"{schema}.{name}": [
            f"{column.name} {column.type}" + (" key" if column.name in table.key else "")
            for column in table.columns
        ]
        for schema, tables in (("input_layer", INPUT_TABLES), ("core", CORE_TABLES))
        for name, table in tables.items()
    }


@LAYERS
def test_columns_have_the_specified_names_order_and_types(tables, file_name):
    expected = {}
    for row in specified(file_name):
        expected.setdefault(row["table"], []).append((row["column"], row["type"]))

    assert expected == {
        name: [(column.name, column.type) for column in table.columns]
        for name, table in tables.items()
    }


@LAYERS
def test_keys_are_the_specified_ones_in_column_order(tables, file_name):
    expected = {}
    for row in specified(file_name):
        if row["primary_key"] == "true":
            expected.setdefault(row["table"], []).append(row["column"])

    assert expected == {name: list(table.key) for name, table in tables.items()}


@pytest.mark.parametrize(
    ("measures", "field"),
    [(COST_LEVEL_1, "service_category_1"), (COST_LEVEL_2, "service_category_2")],
)
def test_cost_columns_add_up_the_specified_categories(measures, field):
    assert specified_categories("cost", field) == [
        (name.format(amount), category)
        for amount in ("paid", "allowed")
        for name, category in measures.items()
    ]


@pytest.mark.parametrize(
    ("measures", "field"), [(GROUP_COUNTS, "encounter_group"), (TYPE_COUNTS, "encounter_type")]
)
def test_utilization_columns_count_the_specified_encounters(measures, field):
    assert specified_categories("utilization", field) == list(measures.items())


def test_everything_is_described():
    for table in (*INPUT_TABLES.values(), *CORE_TABLES.values()):
        assert table.grain.strip(), table.name
        for column in table.columns:
            assert column.description.strip(), f"{table.name}.{column.name}"


def test_inputs_are_listed_claims_first_with_their_domain():
    claims = ["eligibility", "medical_claim", "pharmacy_claim"]
    clinical = fed_by(INPUT_TABLES, Domain.CLINICAL)

    assert fed_by(INPUT_TABLES, Domain.CLAIMS) == claims
    assert fed_by(INPUT_TABLES, Domain.PROVIDER_ATTRIBUTION) == ["provider_attribution"]
    assert list(INPUT_TABLES) == [*claims, "provider_attribution", *sorted(clinical)]


def test_core_tables_name_the_domains_that_feed_them():
    claims = fed_by(CORE_TABLES, Domain.CLAIMS)
    clinical = fed_by(CORE_TABLES, Domain.CLINICAL)
    both = fed_by(CORE_TABLES, Domain.CLAIMS, Domain.CLINICAL)

    assert claims == [
        "eligibility",
        "medical_claim",
        "pharmacy_claim",
        "member_month",
        "cost",
        "utilization",
    ]
    assert clinical == ["appointment", "immunization", "lab_result", "observation"]
    assert {*claims, *clinical, *both} == set(CORE_TABLES)
