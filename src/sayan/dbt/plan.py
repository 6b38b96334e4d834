"""Splits a parsed project into what dbt builds before Sayan's run and what it builds after."""

from collections.abc import Collection, Mapping, Sequence

from sayan.contract import INPUT_TABLES
from sayan.dbt import selectors
from sayan.dbt.folder import TUVA
from sayan.dbt.process import HOOK, DbtNode
from sayan.dbt.reference_tables import REFERENCE_TABLES
from sayan.dbt.selectors import Node, tuva_key
from sayan.errors import ConfigError, ModelError
from sayan.project import Project
from sayan.run.reach import Reach

_TESTS = ("test", "unit_test")
_RELATIONS = ("model", "seed", "snapshot")


class Plan:
    def __init__(
        self,
        parsed: Mapping[str, DbtNode],
        project: Project,
        root: str,
        quality_tables: Collection[str],
        marts: Mapping[str, Node],
        select: Sequence[str],
    ) -> None:
        self.nodes = {
            key: node
            for key, node in parsed.items()
            if node["package_name"] != TUVA
            and key not in marts
            and node["resource_type"] in (*_RELATIONS, *_TESTS)
            and node["config"].get("enabled", True)
        }
        self._hooks = [_node(node) for node in parsed.values() if node["resource_type"] == HOOK]
        named = _inputs(self.nodes, root)
        self.turned_off = [t for t in named if t in project.turned_off_tables]
        self.inputs = {table: key for table, key in named.items() if table not in self.turned_off}
        """The node that supplies each Input Layer table."""
        if not self.inputs:
            raise ConfigError(
                f"The domain of {', '.join(named)} is turned off, so there is nothing to build. Set"
                " claims_enabled or clinical_enabled to true."
            )
        sayans = selectors.tuva_nodes(self.inputs, quality_tables) | dict(marts)
        references = {tuva_key(name): Node(name, TUVA) for name in REFERENCE_TABLES}
        self._graph = sayans | references | {key: _node(n) for key, n in self.nodes.items()}
        self._late = selectors.descendants(self._graph, sayans)
        for key in self._late.intersection(self.inputs.values()):
            raise ModelError(
                f"{self.nodes[key]['original_file_path']} supplies the Input Layer, so it cannot"
                " read Core, a mart, data quality or an input_layer__ model, which are built from"
                " it."
            )
        chosen = selectors.select(self._graph, select)
        self.reach = selectors.reach_of(self._graph, chosen)
        tests = {key for key, node in self.nodes.items() if node["resource_type"] in _TESTS}
        chosen |= {key for key in tests if chosen.intersection(self._graph[key].parents)}
        self._chosen = chosen - self._only_for([named[table] for table in self.turned_off], tests)

    def _only_for(self, unused: Collection[str], tests: set[str]) -> set[str]:
        """What nothing else needs. A fault in a domain that is off must not stop the others."""
        behind = selectors.ancestors(self._graph, unused).intersection(self.nodes)
        needed = selectors.ancestors(self._graph, self._graph.keys() - behind - tests)
        return selectors.descendants(self._graph, behind - needed)

    def before(self) -> dict[str, DbtNode]:
        return self._runnable(self._chosen - self._late)

    def after(self, built: Reach, absent: Collection[str] = ()) -> dict[str, DbtNode]:
        """Without those that wait for a reach which this run was to build and has not, or for
        the `absent` tables of marts."""
        unbuilt = [*absent, *(k for k in self._chosen if self._graph[k].reach > built)]
        return self._runnable(
            (self._chosen & self._late) - selectors.descendants(self._graph, unbuilt)
        )

    def reference_tables(self) -> list[str]:
        """Those that the chosen nodes, or hooks, read."""
        read = selectors.ancestors(self._graph, self._chosen.intersection(self.nodes))
        read |= {parent for hook in self._hooks for parent in hook.parents}
        return [name for name in REFERENCE_TABLES if tuva_key(name) in read]

    def _runnable(self, keys: Collection[str]) -> dict[str, DbtNode]:
        return {
            key: node
            for key, node in self.nodes.items()
            if key in keys and node["config"].get("materialized") != "ephemeral"
        }


def _node(node: DbtNode) -> Node:
    parents = tuple(node["depends_on"].get("nodes", ()))
    tags = tuple(node.get("tags", ()))
    return Node(node["name"], node["package_name"], parents, tags, node["original_file_path"])


def _inputs(nodes: Mapping[str, DbtNode], root: str) -> dict[str, str]:
    """The project's own model wins over a package's, as it does for `ref()`."""
    found = {}
    for table in INPUT_TABLES:
        named = [
            key
            for key, node in nodes.items()
            if node["name"] == table
            and node["resource_type"] in _RELATIONS
            and node.get("version") == node.get("latest_version")
        ]
        candidates = [key for key in named if nodes[key]["package_name"] == root] or named
        if candidates[1:]:
            packages = " and ".join(nodes[key]["package_name"] for key in candidates)
            raise ConfigError(
                f"The packages {packages} each have a model named {table}. Disable all but one,"
                " or combine them in a model of that name in the project."
            )
        if candidates:
            found[table] = candidates[0]
    if not found:
        raise ConfigError(
            f"The dbt project {root} has no enabled model or seed named for an Input Layer table,"
            " such as medical_claim. Add one, or set claims_enabled or clinical_enabled to true."
        )
    return found
