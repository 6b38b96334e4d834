"""Gives a published view a new query, and keeps what users have attached to it or built on it."""

from collections.abc import Callable, Mapping

from sayan.engines.base import Row
from sayan.engines.postgres.client import still_needed
from sayan.engines.postgres.connection import PostgresConnection
from sayan.sql.quoting import identifier, literal

_PLACEHOLDER = "sayan_dropped_"


def column_types(run: Callable[[str], list[Row]], relation: str) -> dict[str, str]:
    """With their collations, which a view's columns cannot change either."""
    found = run(f"""
        select attname, format_type(atttypid, atttypmod)
            || coalesce(' collate ' || nullif(attcollation, 0)::regcollation::text, '')
        from pg_attribute
        where attrelid = {literal(relation)}::regclass and attnum > 0
        order by attnum""")
    return dict(found)


class PublishedView:
    def __init__(self, connection: PostgresConnection, name: str) -> None:
        self._run = connection.run
        self._label = connection.label
        self._name = name
        self._oid = f"{literal(name)}::regclass"
        self._columns = column_types(self._run, name)
        ((options,),) = self._run(f"select reloptions from pg_class where oid = {self._oid}")
        self._options = f"with ({', '.join(options)})" if options else ""
        """Such as `security_invoker`. A new definition that does not repeat them resets them."""

    def cut_loose(self) -> None:
        """Make it read nothing, so that what it read can be changed."""
        nulls = ", ".join(_null(*column) for column in self._columns.items())
        self._run(f"create or replace view {self._name} as select {nulls}")

    def redefine(self, query: str, columns: Mapping[str, str]) -> None:
        """In place, a view can only gain columns, and only at its end."""
        lost = [name for name, kind in self._columns.items() if columns.get(name) != kind]
        if lost and not self._has_dependents():
            self._make_anew(query, columns)
            return
        self._refuse_if_used([name for name in lost if not name.startswith(_PLACEHOLDER)])
        kept = [
            self._leave_placeholder(name, place) if name in lost else identifier(name)
            for place, name in enumerate(self._columns, 1)
        ]
        gained = [identifier(name) for name in columns if name in lost or name not in self._columns]
        self._run(
            f"create or replace view {self._name} {self._options}"
            f" as select {', '.join(kept + gained)} from ({query}) as v"
        )

    def _has_dependents(self) -> bool:
        """Whether anything would block a drop or go with it, be it a view, function or trigger."""
        return bool(
            self._run(f"""
                select from pg_depend, pg_class
                where pg_class.oid = {self._oid} and deptype <> 'i'
                    and (refclassid, refobjid)
                        in (('pg_class'::regclass, pg_class.oid), ('pg_type'::regclass, reltype))
                    and (classid, objid) not in (
                        select tableoid, oid from pg_rewrite
                        where ev_class = {self._oid} and rulename = '_RETURN')""")
        )

    def _refuse_if_used(self, columns: list[str]) -> None:
        for column in columns:
            users = self._run(f"""
                select distinct case rulename
                    when '_RETURN' then pg_describe_object('pg_class'::regclass, ev_class, 0)
                    else pg_describe_object(classid, objid, objsubid) end,
                    pg_describe_object(refclassid, refobjid, refobjsubid)
                from pg_depend
                join pg_attribute on (attrelid, attnum) = (refobjid, refobjsubid)
                left join pg_rewrite on (pg_rewrite.tableoid, pg_rewrite.oid) = (classid, objid)
                where refclassid = 'pg_class'::regclass and refobjid = {self._oid}
                    and attname = {literal(column)}
                order by 1""")
            if users:
                uses = "; ".join(f"{user} depends on {used}" for user, used in users)
                raise still_needed(self._label, uses)

    def _leave_placeholder(self, column: str, place: int) -> str:
        """The alternative is to make the dependents anew, which only their owners may do."""
        placeholder = f"{_PLACEHOLDER}{place}"
        if column != placeholder:
            self._run(f"alter view {self._name} rename {identifier(column)} to {placeholder}")
        return _null(placeholder, self._columns[column])

    def _make_anew(self, query: str, columns: Mapping[str, str]) -> None:
        ((owner,),) = self._run(f"select relowner::regrole from pg_class where oid = {self._oid}")
        grants = self._grants()
        comments = self._run(f"""
            select attname, col_description(attrelid, attnum) from pg_attribute
            where attrelid = {self._oid} and col_description(attrelid, attnum) is not null""")
        self._run(f"drop view {self._name}")
        self._run(f"create view {self._name} {self._options} as {query}")
        self._run(f"alter view {self._name} owner to {owner}")
        # Default privileges may give it what had been revoked from the old one.
        for role in {role for role, *_ in self._grants()}:
            self._run(f"revoke all on {self._name} from {role}")
        for role, privilege, column, is_grantable in grants:
            if column is None or column in columns:
                only = f"({identifier(column)})" if column else ""
                passed_on = "with grant option" if is_grantable else ""
                self._run(f"grant {privilege} {only} on {self._name} to {role} {passed_on}")
        for column, comment in comments:
            if column in columns:
                self._run(
                    f"comment on column {self._name}.{identifier(column)} is {literal(comment)}"
                )

    def _grants(self) -> list[Row]:
        """Each role, privilege, column if it is for just one, and whether it may be passed on."""
        return self._run(f"""
            select case grantee when 0 then 'public' else grantee::regrole::text end,
                privilege_type, attname, is_grantable
            from (
                select null as attname, coalesce(relacl, acldefault('r', relowner)) as acl
                from pg_class where oid = {self._oid}
                union all
                select attname, attacl from pg_attribute where attrelid = {self._oid}
            ) as lists, aclexplode(acl)""")


def _null(column: str, kind: str) -> str:
    return f"null::{kind} as {identifier(column)}"
