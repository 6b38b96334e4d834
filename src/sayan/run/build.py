"""The fourth stage: Core, from each source's promoted input."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time

from sayan.contract import INPUT_TABLES, Domain
from sayan.contract.extensions import find_extensions
from sayan.project import Project
from sayan.run.decide import Decided
from sayan.run.session import Session
from sayan.run.stage import Written
from sayan.sql.model import Model
from sayan.store.history import digest
from sayan.store.ownership import Stage
from sayan.store.portions import Batches
from sayan.store.promoted import merged_columns, promoted_views
from sayan.store.reuse import Plan, Subject, refresh
from sayan.store.state import Store
from sayan.terminology import Terminology
from sayan.transform import flows, marts, notices, tables
from sayan.transform.context import Context
from sayan.transform.normalize.rows import promoted


@dataclass(frozen=True, kw_only=True)
class Built(Written):
    stage = Stage.BUILD
    context: Context | None
    """None if there is no Core yet."""
    reused: Sequence[str | None]
    notices: Sequence[str]


def build(session: Session, decided: Decided) -> Built:
    store = decided.store
    if decided.held and not store.snapshots.current and not session.engine.own(["core"]):
        notice = "Core was not built, because no source has been promoted yet."
        return Built(relations=frozenset(), context=None, reused=[], notices=[notice])

    batches, portions = Batches(session.engine, store.portions), store.promoted_portions()
    context = core_context(session.project, session.terminology, store, batches, decided.domains)

    def input_views(sources: Collection[str | None]) -> Iterator[Model]:
        own = [each for each in portions if each.data_source in sources]
        return promoted_views(batches, own, context.extensions)

    has_claims = Domain.CLAIMS in context.domains
    plan = Plan(
        models=list(core_models(context)),
        input_views=input_views,
        dated_rows=lambda table: promoted(table) if table in context.extensions else None,
        subjects={
            source: Subject(
                digest(context.extensions, store.exact_content(source, load)),
                _as_of(session.project, store, load),
            )
            for source, load in store.snapshots.current.items()
        },
        terminology=session.terminology,
        record="sayan_store.core_provenance",
    )
    refreshed = refresh(
        session.steps, plan, 0.9, may_reuse=not session.project.options.full_refresh
    )
    query = f"select * from {notices.NOTICES} order by 1, 2"
    return Built(
        relations=refreshed.relations,
        context=context,
        reused=refreshed.reused,
        notices=[
            *notices.worded(session.engine.rows(query) if has_claims else (), context),
            *marts.notices(context, session.engine.rows),
        ],
    )


def core_context(
    project: Project,
    terminology: Terminology,
    store: Store,
    batches: Batches,
    loaded_domains: Collection[Domain],
) -> Context:
    """A held source keeps its domains, unless a variable turns them off."""
    portions = store.promoted_portions()
    kept = {INPUT_TABLES[each.input_table_name].domains[0] for each in portions if each.has_rows}
    domains = {domain for domain in kept.union(loaded_domains) if not project.is_turned_off(domain)}
    if Domain.CLAIMS not in domains:
        domains.discard(Domain.PROVIDER_ATTRIBUTION)
    passthrough = project.variables.passthrough
    extensions = {
        name: find_extensions(
            name,
            merged_columns(batches, (each for each in portions if each.input_table_name == name)),
            passthrough.prefix,
            passthrough.strip,
        )
        for name, table in INPUT_TABLES.items()
        if domains.intersection(table.domains)
    }
    return project.context(frozenset(domains), terminology, extensions)


def core_models(context: Context) -> Iterator[Model]:
    yield from tables.models(context)
    yield from flows.models(context)
    if Domain.CLAIMS in context.domains:
        yield notices.counted_notices()


def _as_of(project: Project, store: Store, load: int) -> datetime:
    """A source stays at the date of its promoted input, or it would gain months without claims."""
    loaded_on = store.load_dates[load]
    is_today = loaded_on == project.timestamp.date()
    return project.timestamp if is_today else datetime.combine(loaded_on, time())
