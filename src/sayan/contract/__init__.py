"""The tables that Sayan reads and writes: their names, columns, types and keys."""

from sayan.contract import claims_core, claims_inputs, clinical_core, clinical_inputs, merged_core
from sayan.contract.table import Column, Domain, Table, Type

__all__ = ["CLAIM_TABLES", "CORE_TABLES", "INPUT_TABLES", "Column", "Domain", "Table", "Type"]

CLAIM_TABLES = ("medical_claim", "pharmacy_claim")

INPUT_TABLES: dict[str, Table] = {
    table.name: table for table in (*claims_inputs.TABLES, *clinical_inputs.TABLES)
}

CORE_TABLES: dict[str, Table] = {
    table.name: table for table in (*claims_core.TABLES, *merged_core.TABLES, *clinical_core.TABLES)
}
