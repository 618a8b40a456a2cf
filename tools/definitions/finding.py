"""The metrics, terms and checked queries that bear on a question, or on some tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tools.core.caller import Reply
from tools.core.compact import clipped, json_size
from tools.core.problem import Problem
from tools.definitions.formula import formula_of
from tools.definitions.graph import Graph
from tools.definitions.model import Definitions, Metric, Query
from tools.definitions.reach import reach_of
from tools.sql.advice.unknown import named_tables
from tools.sql.catalog.search import TableIndex
from tools.sql.selects import parse
from tools.sql.table import Table

_KINDS = ("metrics", "terms", "queries")
_FEW = dict(zip(_KINDS, (15, 8, 3), strict=True))
_LEADING = 2
"""How many of the best metrics, and of the best queries, bring their tables to the front."""

Item = Metric | Query | tuple[str, str]


def searchable(definitions: Definitions) -> dict[Table, Item]:
    """Each as a table of no columns, so that it is ranked as tables are."""
    metrics = {
        Table((" ".join([each.name, each.label, *each.aliases]),), comment=each.description): each
        for each in definitions.metrics.values()
    }
    queries = {Table((f"{each.name} {each.question}",)): each for each in definitions.queries.values()}
    terms = {Table((name,), comment=text): (name, text) for name, text in definitions.terms.items()}
    return {**metrics, **queries, **terms}


@dataclass
class Shown:
    """What of a source's definitions to show, in order of merit."""

    definitions: Definitions
    metrics: list[Metric] = field(default_factory=list)
    terms: list[tuple[str, str]] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)
    dimensions: list[str] = field(default_factory=list)
    is_chosen: bool = False
    """Whether they bear on a question or on some tables, and so deserve their details."""

    @classmethod
    def of(cls, definitions: Definitions, items: Sequence[Item], *, is_chosen: bool) -> "Shown":
        return cls(
            definitions,
            [each for each in items if isinstance(each, Metric)],
            [each for each in items if isinstance(each, tuple)],
            [each for each in items if isinstance(each, Query)],
            is_chosen=is_chosen,
        )

    def fitted(self, room: int) -> Reply:
        """Gives up details, then the longest list's last items."""
        counts = {key: min(len(getattr(self, key)), room // 12) for key in (*_KINDS, "dimensions")}
        for chars in (400, 120, 0):
            if json_size(entry := self._entry(counts, chars)) <= room:
                return entry
        while any(counts.values()) and json_size(entry := self._entry(counts, 0)) > room:
            longest = max((key for key in counts if counts[key]), key=lambda key: json_size(entry[key]))
            counts[longest] -= 1 + counts[longest] // 8
        return self._entry(counts, 0)

    def _entry(self, counts: dict[str, int], chars: int) -> Reply:
        """With no `chars` to spare, only the best few keep their details."""

        def spare(place: int) -> int:
            return chars or (200 if self.is_chosen and place < _LEADING else 0)

        metrics, terms, queries = (getattr(self, key)[: counts[key]] for key in _KINDS)
        entry: Reply = {
            "metrics": [self._metric(each, spare(place)) for place, each in enumerate(metrics)],
            "dimensions": self.dimensions[: counts["dimensions"]],
            "terms": {
                name: clipped(text, max(spare(place), 120)) for place, (name, text) in enumerate(terms)
            },
            "queries": [self._query(each, spare(place)) for place, each in enumerate(queries)],
        }
        totals = {key: len(getattr(self.definitions, key)) for key in _KINDS}
        more = {key: total - len(entry[key]) for key, total in totals.items() if total > len(entry[key])}
        return {key: value for key, value in (entry | {"not_shown": more}).items() if value}

    def _metric(self, metric: Metric, chars: int) -> Reply:
        facts: dict[str, Any] = {"name": metric.name}
        if chars:
            facts |= {"format": metric.format, "description": clipped(metric.description, chars)}
            facts |= {
                "aliases": list(metric.aliases[:5]),
                "sql": self.is_chosen and clipped(metric.formula, chars),
            }
        return {key: fact for key, fact in facts.items() if fact}

    def _query(self, query: Query, chars: int) -> Reply:
        """Its SQL is whole, or left out."""
        is_shown = self.is_chosen and len(query.sql) <= 5 * chars
        return {"name": query.name, "question": clipped(query.question, 200)} | (
            {"sql": query.sql} if is_shown else {}
        )


def for_question(
    graph: Graph, items: dict[Table, Item], ranked: Sequence[Table]
) -> tuple[Shown, list[Table]]:
    """What to list, given the items that a search ranked; and the tables that the best of them read."""
    definitions = graph.definitions
    best = Shown.of(definitions, [items[each] for each in ranked], is_chosen=True)
    leading: list[Metric | Query] = [*best.metrics[:_LEADING], *best.queries[:_LEADING]]
    tables = [table for each in leading for table in _tables_of(graph, each)]
    shown = Shown.of(
        definitions, [items[each] for each in dict.fromkeys([*ranked, *items])], is_chosen=bool(ranked)
    )
    for key, few in _FEW.items() if ranked else ():
        if len(getattr(shown, key)) > few:
            setattr(shown, key, getattr(best, key)[:few])
    shown.dimensions = _dimensions(graph, best.metrics[:_LEADING]) or _all_dimensions(definitions)
    return shown, list(dict.fromkeys(tables))


def for_tables(graph: Graph, tables: Sequence[Table]) -> Shown:
    """The metrics of their rows, and the terms that name them, their columns or those metrics."""
    definitions, paths = graph.definitions, {table.path for table in tables}
    metrics = [m for m in definitions.metrics.values() if any(t.path in paths for t in _tables_of(graph, m))]
    terms = {each: item for each, item in searchable(definitions).items() if isinstance(item, tuple)}
    index = TableIndex(list(terms), with_kin=False)
    names = " ".join(
        [*(table.path[-1] for table in tables), *(" ".join([m.name, *m.aliases]) for m in metrics)]
    )
    columns = " ".join(column.name for table in tables for column in table.columns)
    ranked = dict.fromkeys([*index.ranked(names), *index.ranked(columns)])
    shown = Shown.of(definitions, [*metrics, *(terms[each] for each in ranked)], is_chosen=True)
    shown.dimensions = _dimensions(graph, metrics)
    return shown


def _tables_of(graph: Graph, item: Metric | Query) -> Iterator[Table]:
    if isinstance(item, Query):
        tree = parse(item.sql, graph.dialect)
        names = [each.name for each in named_tables(tree)] if tree else []
        yield from filter(None, map(graph.catalog.find_typed, names))
        return
    with suppress(Problem):
        yield from filter(None, (each.scope.fact.table for each in formula_of(graph, item).aggregates))


def _dimensions(graph: Graph, metrics: Sequence[Metric]) -> list[str]:
    facts = dict.fromkeys(graph.node_of(table) for each in metrics for table in _tables_of(graph, each))
    return list(dict.fromkeys(name for fact in facts for name in reach_of(fact).offered))


def _all_dimensions(definitions: Definitions) -> list[str]:
    known = [
        (d.name, each.name)
        for d in definitions.datasets.values()
        for each in d.dimensions.values()
        if not each.is_key
    ]
    counts = Counter(name for _, name in known)
    return [name if counts[name] == 1 else f"{dataset}__{name}" for dataset, name in known]
