"""The history has the gate's own judgement, in words that name nothing of the user's."""

from datetime import date
from decimal import Decimal

import pytest

from sayan.contract import INPUT_TABLES
from sayan.engines.base import Numbered
from sayan.inputs.table import InputTable
from sayan.trust import counting, gate
from sayan.trust.evidence import Evidence
from sayan.trust.issues import Acceptances


@pytest.mark.parametrize("kind", ["STRUCT(Ada VARCHAR)", "ENUM('Ada')[]"])
def test_a_held_source_is_held_in_the_history_too(kind):
    contract = INPUT_TABLES["patient"]
    columns = {name: wanted.sql for name, wanted in contract.types.items()} | {"sex": kind}
    table = InputTable(contract, Numbered(""), columns, origin="Ada.parquet")
    failures = map(" ".join, counting.shape(table).key_failures)
    counts = {"patient": {"ehr": {"records": 1, **dict.fromkeys(failures, 0)}}}
    admission = counting.admit([table], counts)
    evidence = Evidence(
        source="ehr",
        matrix=admission.matrix,
        outcomes=[],
        changes=[],
        monitors=[],
        unbuildable=[],
        acceptances=Acceptances([], date(2025, 1, 1)),
        impersonal=admission.impersonal,
    )

    judgement = gate.judge(evidence, gate.Gate.DEFAULT, Decimal(1))
    kept = judgement.impersonal()

    assert "Ada.parquet" in judgement.held_because[0]
    assert len(kept.held_because) == len(kept.not_ready_because) == 1
    assert "Ada" not in repr(kept)
