import pytest

from sayan.project.models import read_model


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("with C as (from t) select * from c, s.c", ["s.c", "t"]),
        ("with a as (from b), b as (from a) from b", ["b"]),
        ("with t as (from t) from t union from t", ["t"]),
        ("from (with c as (from t) from c), c", ["c", "t"]),
        ("with recursive r as (from t union all select * from r where false) from r", ["t"]),
        (
            "with c as (from t) select (from c) from u where x in (from c) order by (from c)",
            ["t", "u"],
        ),
        ("with c as (from t) select * from u, lateral (from c), unnest((from c))", ["t", "u"]),
        ("with c as (from t) select * from (c join u on exists (from c))", ["t", "u"]),
        ("with c as (from t) select * from u semi join c using (x) limit (from c)", ["t", "u"]),
        ("with c as (from t) select * from range((from c)), (values ((from c)))", ["t"]),
        ("with c as (from t) (from c) union (from c) order by (from c)", ["t"]),
        ("with c as (from t) pivot c on x using sum(y)", ["t"]),
        ("with c as (from t) from (pivot (from c) on x in (from c) using sum(y))", ["t"]),
        ("with c as (from t), d as (unpivot c on x, y) from d", ["t"]),
        ("with c as (from t) from c pivot (sum(y) for x in (1, 2))", ["t"]),
    ],
)
def test_a_common_table_expression_hides_a_table_only_in_its_scope(tmp_path, sql, tables):
    (tmp_path / "model.sql").write_text(sql)
    assert sorted(map(str, read_model(tmp_path / "model.sql").references)) == tables
