import pytest

from sayan.contract import INPUT_TABLES
from tests.drafting.layouts import LAYOUTS, file_text, made_up_lines, roles

# Neither the header `Services` nor its small numbers say that they are units.
NOT_FOUND = {"hcsc": {"service_unit_quantity"}}


def plain(value):
    try:
        return float(value)
    except (TypeError, ValueError):
        return value or None


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_real_layout_gives_back_its_lines(drafted, layout):
    files, lines = LAYOUTS[layout], made_up_lines()
    held = {role for headers in files.values() for role in roles(headers).values()}
    held |= {"bill_type_code"} if "bill_1" in held else set()
    columns = [name for name in INPUT_TABLES["medical_claim"].types if name in held]
    missed = NOT_FOUND.get(layout, ())

    draft = drafted(**{name: file_text(headers, lines) for name, headers in files.items()})

    found = draft.rows("medical_claim", ", ".join(columns))
    assert [list(map(plain, row)) for row in found] == [
        [None if name in missed else plain(line[name]) for name in columns] for line in lines
    ]
