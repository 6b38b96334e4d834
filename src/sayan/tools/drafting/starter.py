"""A project to start from when there are no files yet. It builds as it is."""

STARTER = {
    "sayan.yml": """\
fill_missing: true  # Input Layer columns that a model leaves out are null
terminology_tables: true  # the code sets and the calendar are stored in the target
marts: all          # the tables on top of Core, such as finance.pmpm
sources:            # each is read in models as raw.<name>
  roster:
    path: data/roster*.csv
    types: {From: date, To: date}
""",
    "data/roster_example.csv": "Member No,From,To\nexample,1/1/2024,12/31/2024\n",
    "models/eligibility.sql": """\
-- A model named for an Input Layer table supplies that table.
-- Add medical_claim.sql and pharmacy_claim.sql in the same way.
select
    "Member No" as person_id,
    "Member No" as member_id,
    "From" as enrollment_start_date,
    "To" as enrollment_end_date,
    'my payer' as payer,
    'my plan' as "plan",
    'example' as data_source
from raw.roster
""",
}
