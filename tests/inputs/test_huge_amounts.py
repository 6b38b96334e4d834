import pytest

from sayan.errors import InputError
from tests.support.builds import build_rows
from tests.support.rows import professional, span


@pytest.mark.parametrize(
    ("name", "written"),
    [("paid", "7" * 21), ("paid", "-" + "7" * 21), ("paid", "7" * 40), ("line", "7" * 11)],
)
def test_text_is_refused_by_row_without_showing_the_number(refusal, name, written):
    message = refusal(f"claim_id,{name}\nA,1\nB,{written}\n")
    assert f"claim.csv, row 3, column {name}: the number does not fit" in message
    assert "7777777" not in message


@pytest.mark.parametrize(("digits", "kind"), [(21, "decimal(38,2)"), (20, "double")])
def test_typed_amounts_too_large_to_add_up_name_their_file(engine, tmp_path, digits, kind):
    claims = [professional(f"C{n}", "1/5", paid_amount="7" * digits) for n in range(20)]
    with pytest.raises(InputError, match=r"medical_claim\.parquet, column paid_amount") as error:
        build_rows(
            tmp_path,
            engine.new_target(),
            medical_claim=claims,
            eligibility=[span()],
            types={"medical_claim": {"paid_amount": kind}},
        )
    assert "7777777" not in str(error.value)
