"""The selectors of `--select`, which are dbt's, and how far into a run a selection reaches."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from sayan.contract import CORE_TABLES, INPUT_TABLES
from sayan.dbt.folder import TUVA
from sayan.errors import ConfigError, did_you_mean
from sayan.project.graph import read_models
from sayan.run.reach import Reach
from sayan.sql.model import MART_SCHEMAS
from sayan.transform.marts import BUILT_IN
from sayan.transform.marts.declare import Mart

_LATE_SCHEMAS = ("core", "data_quality", *MART_SCHEMAS)
_TERM = re.compile(r"(?:(\d*)(\+))?(?:([\w.]+):)?(.*?)(?:(\+)(\d*))?", re.DOTALL)


@dataclass(frozen=True)
class Node:
    name: str
    package: str
    parents: tuple[str, ...] = ()
    """Their keys in the graph."""
    tags: tuple[str, ...] = ()
    path: str = ""
    """Its file, within its package."""
    reach: Reach = Reach.NONE
    other_package: str | None = None
    """One more that selects it."""


Graph = Mapping[str, Node]


def tuva_key(name: str) -> str:
    return f"model.{TUVA}.{name}"


def tuva_nodes(inputs: Mapping[str, str], quality: Iterable[str] = ()) -> dict[str, Node]:
    """What Sayan builds, under Tuva's model names. `inputs` has each table's supplying node."""
    nodes = [
        Node(
            name=f"input_layer__{table}",
            package=TUVA,
            parents=(inputs[table],) if table in inputs else (),
            tags=("input_layer",),
            reach=Reach.INPUT_LAYER,
        )
        for table in INPUT_TABLES
    ]
    wrappers = tuple(tuva_key(node.name) for node in nodes)
    for name in sorted({"structural", "logical_test_results", *quality}):
        reach, tag = Reach.LOGICAL, "dq_logical"
        if name.startswith("structural"):
            reach, tag = Reach.STRUCTURAL, "dq_structural"
        tags = ("data_quality", tag)
        nodes.append(Node(f"data_quality__{name}", TUVA, wrappers, tags, reach=reach))
    for table in (*CORE_TABLES, "member_months"):
        nodes.append(Node(f"core__{table}", TUVA, wrappers, ("core",), reach=Reach.CORE))
    return {tuva_key(node.name): node for node in nodes}


def mart_nodes(mart: Mart, package: str) -> dict[str, Node]:
    """A mart's tables, as models of the dbt package that holds them. They come with Core."""
    core = tuple(tuva_key(f"core__{table}") for table in CORE_TABLES)
    return {
        f"model.{package}.{table.dbt_name}": Node(
            name=table.dbt_name,
            package=package,
            parents=core,
            tags=(mart.name, *mart.tags),
            reach=Reach.CORE,
            other_package=mart.package,
        )
        for table in mart.tables
    }


def plain_reach(folder: Path, selectors: Sequence[str], marts: Collection[str] = ()) -> Reach:
    """How far a selection reaches in a project that dbt does not run."""
    package = folder.resolve().name
    models = read_models(folder / "models")
    graph = tuva_nodes({table: table for table in INPUT_TABLES})
    graph |= {
        t: Node(t, package, (), ("input_layer",), "", Reach.INPUT_LAYER) for t in INPUT_TABLES
    }
    for mart in marts:
        graph |= mart_nodes(BUILT_IN[mart], TUVA)
    late = {key for key, node in graph.items() if node.reach is Reach.CORE}
    for name, model in models.items():
        reads = [(r.schema.endswith(_LATE_SCHEMAS), r.name) for r in model.references]
        parents = {key for is_late, read in reads for key in (late if is_late else [read])}
        graph[name] = Node(name, package, tuple(parents), (), str(model.file.relative_to(folder)))
    downstream = descendants(graph, late)
    for name in models.keys() - downstream:
        node = graph[name]
        graph[name] = Node(name, package, node.parents, ("input_layer",), node.path)
    chosen = select(graph, selectors)
    return Reach.CORE if chosen & downstream else max(Reach.INPUT_LAYER, reach_of(graph, chosen))


def reach_of(graph: Graph, keys: Iterable[str]) -> Reach:
    return max((graph[key].reach for key in keys), default=Reach.NONE)


def select(graph: Graph, selectors: Sequence[str]) -> set[str]:
    """Spaces join selections and commas intersect them. No selector selects everything."""
    words = [word for selector in selectors for word in selector.split()]
    chosen = set() if words else set(graph)
    for word in words:
        if not (found := _word(graph, word)):
            advice = _mart_that_is_off(graph, word) or did_you_mean(word, _known(graph))
            advice = advice or (
                " Name a model, or use tag:input_layer, tag:dq_structural, tag:dq_logical,"
                " package:NAME or path:FOLDER."
            )
            raise ConfigError(f"--select {word} selects nothing.{advice}")
        chosen |= found
    return chosen


def ancestors(graph: Graph, keys: Iterable[str], depth: int | None = None) -> set[str]:
    """With `keys` themselves, as is `descendants`."""
    return _spread(
        keys, lambda found: {p for k in found for p in graph[k].parents} & {*graph}, depth
    )


def descendants(graph: Graph, keys: Iterable[str], depth: int | None = None) -> set[str]:
    return _spread(
        keys, lambda found: {k for k, n in graph.items() if found.intersection(n.parents)}, depth
    )


def _spread(
    keys: Iterable[str], neighbours: Callable[[set[str]], set[str]], depth: int | None
) -> set[str]:
    found = set(keys)
    newest, steps = set(found), 0
    while newest and steps != depth:
        newest = neighbours(newest) - found
        found |= newest
        steps += 1
    return found


def _word(graph: Graph, word: str) -> set[str]:
    return set.intersection(*(_term(graph, term) for term in word.split(",")))


def _mart_that_is_off(graph: Graph, word: str) -> str | None:
    names = {node.name for node in graph.values()}
    for mart in BUILT_IN.values():
        is_off = names.isdisjoint(table.dbt_name for table in mart.tables)
        if is_off and _word({**graph, **mart_nodes(mart, TUVA)}, word):
            return f" {mart.is_off}"
    return None


def _term(graph: Graph, term: str) -> set[str]:
    parts = _TERM.fullmatch(term.removeprefix("@"))
    assert parts
    above, up, method, value, down, below = parts.groups()
    method = method or ("path" if "/" in value else "fqn")
    if method not in _METHODS:
        raise ConfigError(
            f"--select {term}: Sayan does not select by {method}. Use a model's name, or one of"
            f" {', '.join(f'{name}:' for name in _METHODS)}."
        )
    pattern = PurePosixPath(value).as_posix() if method == "path" else value
    matched = {
        key
        for key, node in graph.items()
        if any(fnmatchcase(text, pattern) for text in _METHODS[method](node))
    }
    if term.startswith("@"):
        return ancestors(graph, descendants(graph, matched))
    before = ancestors(graph, matched, int(above) if above else None) if up else set()
    after = descendants(graph, matched, int(below) if below else None) if down else set()
    return matched | before | after


def _paths(node: Node) -> list[str]:
    path = Path(node.path)
    return [each.as_posix() for each in (path, *path.parents)] if node.path else []


def _qualified_names(node: Node) -> Iterator[str]:
    """Its name, and each start of `package.folder.name`, with or without the package."""
    yield node.name
    if node.other_package:
        yield from (node.other_package, f"{node.other_package}.{node.name}")
    parts = [node.package, *Path(node.path).parts[1:-1], node.name]
    for start in (0, 1):
        yield from (".".join(parts[start:end]) for end in range(start + 1, len(parts) + 1))


_METHODS: dict[str, Callable[[Node], Iterable[str]]] = {
    "tag": lambda node: node.tags,
    "package": lambda node: filter(None, (node.package, node.other_package)),
    "path": _paths,
    "fqn": _qualified_names,
}


def _known(graph: Graph) -> Iterator[str]:
    for node in graph.values():
        yield from (node.name, f"package:{node.package}", *(f"tag:{tag}" for tag in node.tags))
