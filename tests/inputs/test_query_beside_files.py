from datetime import date
from decimal import Decimal

from sayan.inputs.layer import Destination

from sayan.engines import Target, open_engine
from tests.inputs.reading import CLAIM


def test_a_model_beside_a_connectors_files_loses_no_cents(engine, write):
    file = write("select 'B' as claim_id, 10.49 as paid, 1234567.89 as allowed", "b.parquet")
    query = """select 'A' as claim_id, cast(20 as decimal(38,0)) as paid,
        cast(1234.56 as float) as allowed"""
    with open_engine(Target(engine.new_target()), write=True) as db:
        table = Destination(db, CLAIM, 1, False, date(2025, 1, 15)).load_query(
            query, "claim.sql", [file]
        )
        rows = db.rows(f"select paid, allowed from ({table.rows}) as loaded order by claim_id")
    assert rows == [(20, 1234.56), (Decimal("10.49"), 1234567.89)]
