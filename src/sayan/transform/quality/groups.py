"""Evaluates the tests that a group's records agree, for all of a table's such tests at once.

Nearly every group is uniform, which one fingerprint shows. Only the others are compared value
by value. The result has one bit for each test in `applies` and in `fails`.
"""

from collections.abc import Sequence

from sayan.sql.expressions import any_of, bits, fingerprint, same_or_null
from sayan.sql.model import Model
from sayan.transform.quality.checked import checked
from sayan.transform.quality.declare import Constancy


def group_models(table: str, group: str, rules: Sequence[Constancy]) -> tuple[Model, Model]:
    key = f"rec.{group}, rec.data_source"
    scopes = dict.fromkeys(rule.scope for rule in rules if rule.scope != "true")
    content = fingerprint(
        *(f"coalesce({scope}, false)" for scope in scopes),
        *(_in_scope(rule, value) for rule in rules for value in rule.values),
    )
    has_value = bits(
        f"{rule.scope} and {any_of(f'{value} is not null' for value in rule.values)}"
        for rule in rules
    )
    first_pass = Model(
        f"work.uniform__{table}",
        "a group of records",
        f"""
        select {key}, min(content) = max(content) as uniform,
            case when count(*) > 1 then max(has_value) else 0 end as applies
        from (
            select {key}, {content} as content, {has_value} as has_value
            from {checked(table)} as rec
        ) as rec
        group by {key}""",
    )
    groups = Model(
        f"work.group__{table}",
        "a group of records",
        f"""
        select {key}, applies, cast(0 as bigint) as fails
        from {first_pass.name} as rec where uniform
        union all
        select {key}, {bits(map(_applies, rules))}, {bits(map(_fails, rules))}
        from {checked(table)} as rec
        join (select * from {first_pass.name} where not uniform) as mixed
            on {same_or_null("mixed", "rec", (group, "data_source"))}
        group by {key}""",
        stored=False,
    )
    return first_pass, groups


def _in_scope(rule: Constancy, value: str) -> str:
    return value if rule.scope == "true" else f"case when {rule.scope} then {value} end"


def _applies(rule: Constancy) -> str:
    filled = any_of(f"count({_in_scope(rule, value)}) > 0" for value in rule.values)
    return f"count({_in_scope(rule, '1')}) > 1 and {filled}"


def _fails(rule: Constancy) -> str:
    values = [_in_scope(rule, value) for value in rule.values]
    differs = [f"min({value}) <> max({value})" for value in values]
    if rule.strict:
        differs += [f"count({value}) < count({_in_scope(rule, '1')})" for value in values]
    return any_of(differs)
