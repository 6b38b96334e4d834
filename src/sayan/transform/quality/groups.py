"""Evaluates the tests that a group's records agree, for all of a table's such tests at once.

Nearly every group is uniform, which one fingerprint shows. Only the others are compared value
by value. The result has one bit for each test in `applies` and in `fails`.
"""

from collections.abc import Mapping, Sequence

from sayan.sql.expressions import any_of, bits, fingerprint, listed, same_or_null
from sayan.sql.model import Model
from sayan.transform.quality.checked import checked
from sayan.transform.quality.declare import Constancy


def group_models(table: str, group: str, rules: Sequence[Constancy]) -> tuple[Model, Model]:
    key = f"rec.{group}, rec.data_source"
    scopes: dict[str, list[str]] = {}
    for rule in rules:
        scopes.setdefault(rule.scope, []).extend(rule.values)
    content = fingerprint(
        *(_in_scope(scope, fingerprint(*values)) for scope, values in scopes.items())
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
    # Each scoped value is named once, since the comparisons would repeat it several times.
    scoped = {_in_scope(rule.scope, value): None for rule in rules for value in ("1", *rule.values)}
    names = {value: f"value_{place}" for place, value in enumerate(scoped)}
    groups = Model(
        f"work.group__{table}",
        "a group of records",
        f"""
        select {key}, applies, cast(0 as bigint) as fails
        from {first_pass.name} as rec where uniform
        union all
        select {key}, {bits(_applies(rule, names) for rule in rules)},
            {bits(_fails(rule, names) for rule in rules)}
        from (
            select {key}, {listed(f"{value} as {name}" for value, name in names.items())}
            from {checked(table)} as rec
            join (select * from {first_pass.name} where not uniform) as mixed
                on {same_or_null("mixed", "rec", (group, "data_source"))}
        ) as rec
        group by {key}""",
        stored=False,
    )
    return first_pass, groups


def _in_scope(scope: str, value: str) -> str:
    return value if scope == "true" else f"case when {scope} then {value} end"


def _columns(rule: Constancy, names: Mapping[str, str]) -> list[str]:
    """First the one that counts the records in the rule's scope, and then its values."""
    return [names[_in_scope(rule.scope, value)] for value in ("1", *rule.values)]


def _applies(rule: Constancy, names: Mapping[str, str]) -> str:
    records, *values = _columns(rule, names)
    return f"count({records}) > 1 and {any_of(f'count({value}) > 0' for value in values)}"


def _fails(rule: Constancy, names: Mapping[str, str]) -> str:
    records, *values = _columns(rule, names)
    differs = [f"min({value}) <> max({value})" for value in values]
    if rule.strict:
        differs += [f"count({value}) < count({records})" for value in values]
    return any_of(differs)
