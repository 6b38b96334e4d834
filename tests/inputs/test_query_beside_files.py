from datetime import date
from decimal import Decimal

from sayan.engines import Target, open_engine
from sayan.inputs.destination import Destination
from sayan.inputs.feed import Feed, Query
from sayan.inputs.table import stored_table
from tests.inputs.reading import CLAIM


class ClaimModel(Feed):
    key = origin = "claim.sql"
    rows = Query("""select 'A' as claim_id, cast(20 as decimal(38,0)) as paid,
        cast(1234.56 as float) as allowed""")


def test_a_model_beside_a_connectors_files_loses_no_cents(engine, write):
    file = write("select 'B' as claim_id, 10.49 as paid, 1234567.89 as allowed", "b.parquet")
    with open_engine(Target(engine.new_target()), write=True) as db:
        into = Destination(
            engine=db,
            contract=CLAIM,
            batch="sayan_store.input__claim__1",
            fill_missing=False,
            run_date=date(2025, 1, 15),
        )
        into.store_query(ClaimModel(), ClaimModel.rows, into.read_files([file]))
        table = stored_table(db, CLAIM, into.batch)
        rows = db.rows(f"select paid, allowed from ({table.rows}) as loaded order by claim_id")
    assert rows == [(20, 1234.56), (Decimal("10.49"), 1234567.89)]
