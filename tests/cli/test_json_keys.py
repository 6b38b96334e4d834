import pytest

from sayan.cli.looking import _distinct


@pytest.mark.parametrize(
    ("names", "keys"),
    [("a b a", "a b a_3"), ("a a a_2", "a a_2_2 a_2"), ("a_3 a a", "a_3 a a_3_3")],
)
def test_no_column_of_a_query_takes_anothers_key(names, keys):
    assert _distinct(names.split()) == keys.split()
