"""One run of a dbt project, from top to bottom: the connector, Sayan, the downstream models."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from sayan.dbt.feed import Supplier
from sayan.dbt.folder import DbtFolder
from sayan.dbt.plan import Plan
from sayan.dbt.process import Dbt, DbtNode, Outcome, shown, stand_in_node
from sayan.dbt.reference_tables import reference_queries
from sayan.dbt.selectors import tuva_key
from sayan.dbt.shadow import Shadow
from sayan.engines import open_engine
from sayan.engines.base import Relation
from sayan.errors import ConfigError, ModelError, SayanError, TargetError, require_extra
from sayan.interrupts import interruptible
from sayan.paths import user_path
from sayan.project import Project
from sayan.results import BuildResult, CheckResult
from sayan.run.reach import Reach
from sayan.steps import Progress
from sayan.transform.marts import BUILT_IN

Result = TypeVar("Result", BuildResult, CheckResult)


def run_around(
    project: Project,
    folder: DbtFolder,
    select: Sequence[str],
    least: Reach,
    run_sayan: Callable[[Project, Reach], Result],
    progress: Progress | None,
) -> Result:
    started = time.perf_counter()
    announce = progress or (lambda step, done: None)
    existing = _existing_relations(project)
    with TemporaryDirectory(prefix="sayan-dbt-") as private:
        shadow = Shadow(project, folder, Path(private))
        dbt = Dbt(project, shadow)
        announce("dbt: reading the project", 0)
        root = str(folder.config.get("name"))
        plan = Plan(
            _parsed(dbt, project), project, root, shadow.quality_tables, shadow.mart_nodes, select
        )
        plan.reach = max(plan.reach, least)
        _refuse_overwriting(plan, shadow)
        suppliers = _suppliers(plan, shadow)
        made_for_it = list(_define_reference_tables(project, plan, shadow, existing))
        made_for_it += _define_copies(plan, shadow, suppliers)

        announce("dbt: building the connector", 0)
        before = dbt.begin(plan.before() | {tuva_key(m): stand_in_node(m) for m in made_for_it})
        if before.errors:
            errors = before.errors + dbt.finish({}).errors
            raise ModelError(f"dbt failed, and Core is as it was.\n{shown(errors)}")
        supplied = replace(project, host=replace(folder, suppliers=suppliers))
        try:
            result = run_sayan(supplied, plan.reach)
        except SayanError:
            # To dbt, this is as if one of Tuva's models had failed.
            dbt.finish({})
            raise

        announce("dbt: building the downstream models", 1)
        downstream = plan.after(_reach_built(plan, result), _absent_mart_tables(shadow, result))
        after = _build_downstream(dbt, downstream, is_published=bool(result.run_id))
    notices = _report("before", before) + result.notices + _report("after", after)
    if plan.turned_off:
        notices.append(f"Not used, as their domain is turned off: {', '.join(plan.turned_off)}.")
    if left := len(plan.after(Reach.CORE)) - len(downstream):
        notices.append(f"dbt left out {left} models and tests that read what was not built.")
    seconds = round(time.perf_counter() - started, 2)
    return replace(
        result,
        notices=notices,
        downstream_errors=after.errors,
        seconds=seconds,
        stored_in=project.target,
    )


def _parsed(dbt: Dbt, project: Project) -> Mapping[str, DbtNode]:
    try:
        return dbt.parse()
    except SayanError as error:
        for mart in (mart for name, mart in BUILT_IN.items() if name not in project.marts):
            for table in mart.tables:
                if f"node named '{table.dbt_name}'" in str(error):
                    raise ModelError(f"The project reads {table.dbt_name}. {mart.is_off}") from None
        raise


def _absent_mart_tables(shadow: Shadow, result: BuildResult | CheckResult) -> list[str]:
    """The nodes of those that a build of Core left out, as it does a skipped mart's."""
    if not (isinstance(result, BuildResult) and result.tables):
        return []
    return [
        key
        for key, node in shadow.mart_nodes.items()
        if ".".join(shadow.stand_in.places[node.name]) not in result.tables
    ]


def _build_downstream(dbt: Dbt, nodes: Mapping[str, DbtNode], *, is_published: bool) -> Outcome:
    try:
        with interruptible():
            return dbt.finish(nodes)
    except KeyboardInterrupt:
        if not is_published:
            raise
        return Outcome(errors=["Ctrl-C stopped dbt, after Sayan's own tables were published."])


def _existing_relations(project: Project) -> dict[tuple[str, str], Relation]:
    """Also refuses, before dbt starts, a target that it could not use."""
    for module in ("dbt", "dbt.cli", "dbt.adapters.duckdb"):
        require_extra("dbt", module, f"{project.folder} is a dbt project, and running it")
    target = project.target
    if target.session or "://" in target.address:
        raise ConfigError(
            "Sayan runs dbt projects in a DuckDB file only. Name one with --target. For another"
            " database, build the connector with dbt itself into schema input_layer, and run"
            " `sayan build --target ...` in an empty folder."
        )
    file = user_path(target.address)
    if not file.parent.is_dir():
        raise TargetError(f"{file.parent} does not exist. Create it, or choose another --target.")
    if not file.exists() and target.address != ":memory:":
        return {}
    with open_engine(target) as engine:
        return engine.relations()


def _refuse_overwriting(plan: Plan, shadow: Shadow) -> None:
    """dbt replaces whatever it finds, and would do so outside any publication."""
    ours = {place for model, place in shadow.stand_in.places.items() if model.startswith("core__")}
    ours |= {shadow.stand_in.places[node.name] for node in shadow.mart_nodes.values()}
    for node in plan.nodes.values():
        if node.get("relation_name") and (node["schema"].lower(), node["alias"].lower()) in ours:
            raise ModelError(
                f"{node['original_file_path']} would replace {node['schema']}.{node['alias']},"
                " which Sayan builds. Give it another schema or alias."
            )


def _suppliers(plan: Plan, shadow: Shadow) -> dict[str, Supplier]:
    """A view may read files or databases that only dbt's connection finds, so it is copied."""
    found = {}
    for table, key in plan.inputs.items():
        node = plan.nodes[key]
        is_table = node["config"]["materialized"] in ("table", "incremental", "seed", "snapshot")
        is_here = node["database"].lower() == shadow.database.stem.lower()
        copy = None if is_table and is_here else f"sayan_store.from_dbt__{table}"
        found[table] = Supplier(node["original_file_path"], node["schema"], node["alias"], copy)
    return found


def _define_copies(plan: Plan, shadow: Shadow, suppliers: dict[str, Supplier]) -> Iterator[str]:
    for table, supplier in suppliers.items():
        if supplier.copy and plan.reach > Reach.NONE:
            model = f"sayan_copy__{table}"
            package = plan.nodes[plan.inputs[table]]["package_name"]
            shadow.stand_in.declare({model: supplier.copy})
            shadow.stand_in.define_copy(model, package, table)
            yield model


def _define_reference_tables(
    project: Project, plan: Plan, shadow: Shadow, existing: dict[tuple[str, str], Relation]
) -> Iterator[str]:
    """One that is there already and is not Sayan's, such as Tuva's own, is read as it stands."""
    taken = {place for place, relation in existing.items() if not relation.ours}
    wanted = [m for m in plan.reference_tables() if shadow.stand_in.places[m] not in taken]
    for model, query in reference_queries(project, wanted).items():
        shadow.stand_in.define_query(model, query)
        yield model


def _reach_built(plan: Plan, result: BuildResult | CheckResult) -> Reach:
    if isinstance(result, BuildResult) and result.tables:
        return Reach.CORE
    return min(plan.reach, Reach.LOGICAL)


def _report(when: str, outcome: Outcome) -> list[str]:
    tally = f"dbt, {when} Sayan: {outcome.built} built, {outcome.passed} tests passed."
    warnings = [f"dbt warns of {warning}" for warning in outcome.warnings]
    return [tally, *warnings] if outcome.built or outcome.passed else warnings
