"""How some tables connect, through others if need be. A join that no key declares is tried on the data."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, permutations

from tools.sql.catalog.catalog import Catalog
from tools.sql.catalog.names import quoted
from tools.sql.catalog.references import Reference, declared, is_named_as_key, is_own_key, keys_of
from tools.sql.probe import Probe
from tools.sql.table import Column, Table

_TRIED_ROWS = 500
_MOST_TRIALS = 60
_MOST_OF_ONE = 8
_LONGEST_WAY = 4.5
_BY_VALUES_ALONE, _SAME_NAME = 0.1, 0.3
_SURE_BY_NAME = 0.65


@dataclass(frozen=True)
class _Trial:
    values: int
    """How many distinct ones were looked for."""
    found: int
    rows: int
    """Those that they were found in."""


@dataclass
class Connections:
    catalog: Catalog
    probe: Probe
    defined: Sequence[Reference] = ()
    _trials: dict[Reference, _Trial | None] = field(default_factory=dict)

    def between(self, tables: Sequence[Table]) -> list[Reference]:
        """The joins among them, and the shortest ways between the rest. For one table, its own."""
        candidates = self._candidates(tables)
        if len(tables) == 1:
            own = [each for each in candidates if tables[0] in (each.table, each.target)]
            own.sort(key=lambda each: (each.table is not tables[0], _cost(each)))
            return self._borne_out(own[:_MOST_OF_ONE])
        found = self._borne_out(each for each in candidates if {each.table, each.target} <= {*tables})
        for table in tables[1:]:
            joined = _joined_to(table, found)
            while (way := _way(candidates, joined, {*tables})) and way != self._borne_out(way):
                candidates = [each for each in candidates if each not in way or self._holds(each)]
            found += way
        apart = [pair for pair in permutations(tables, 2) if pair[1] not in _joined_to(pair[0], found)]
        taken = {
            (each.table, each.columns) for each in (*found, *candidates) if each in found or not each.likeness
        }
        unnamed = (e for pair in apart for e in _by_values(*pair) if (e.table, e.columns) not in taken)
        return list(dict.fromkeys([*found, *self._borne_out(unnamed)]))

    def from_table(self, table: Table) -> list[Reference]:
        return self._borne_out(each for each in self._candidates([table]) if each.table is table)

    def _candidates(self, tables: Sequence[Table]) -> list[Reference]:
        """Those that are defined or declared, then those that names suggest in these tables' schemas."""
        keys = {str(each).lower(): each for each in (*self.defined, *declared(self.catalog.tables))}
        known = {(each.table, each.columns) for each in keys.values()}
        candidates = list(keys.values())
        for schema in dict.fromkeys(table.path[:-1] for table in tables):
            candidates += [e for e in self.catalog.suggested(schema) if (e.table, e.columns) not in known]
        return candidates

    def worded(self, reference: Reference) -> str:
        if not reference.likeness:
            return str(reference)
        trial = self._trials.get(reference)
        alone = (
            "values" if reference.likeness == _BY_VALUES_ALONE else "" if trial and trial.values else "names"
        )
        return f"{reference} (inferred{alone and f' from {alone} alone'})"

    def _borne_out(self, references: Iterable[Reference]) -> list[Reference]:
        """Of several for one column, those that the names fit best."""
        held = [each for each in references if self._holds(each)]
        best: dict[object, float] = defaultdict(float)
        for each in held:
            best[each.table, each.columns] = max(best[each.table, each.columns], each.likeness)
        chosen = [each for each in held if each.likeness in (0, best[each.table, each.columns])]
        # One to one, a join holds both ways.
        ends = ({(each.table, each.columns), (each.target, each.targets)} for each in reversed(chosen))
        once = set(dict(zip(map(frozenset, ends), reversed(chosen), strict=True)).values())
        return [each for each in chosen if each in once]

    def _holds(self, reference: Reference) -> bool:
        if not reference.likeness:
            return True
        if reference not in self._trials:
            self._trials[reference] = self._tried(reference) if len(self._trials) < _MOST_TRIALS else None
        trial = self._trials[reference]
        if trial is None or not trial.values:
            return reference.likeness >= _SURE_BY_NAME
        if trial.rows > trial.found or (reference.likeness <= _SAME_NAME and trial.values < 3):
            return False
        if reference.likeness == _BY_VALUES_ALONE:
            return trial.found == trial.values
        return trial.found >= trial.values * (0.5 if reference.likeness >= _SURE_BY_NAME else 0.9)

    def _tried(self, reference: Reference) -> _Trial | None:
        dialect = self.probe.dialect
        own, key = (quoted(names, dialect) for names in (reference.columns, reference.targets))
        if not self.probe.engine.quick_queries:  # each query is slow, or is paid for
            return None
        many, one = (quoted(table.parts, dialect) for table in (reference.table, reference.target))
        counted = self.probe.attempt(
            f"SELECT COUNT(DISTINCT v.k), COUNT(DISTINCT t.{key}), COUNT(t.{key}) FROM (SELECT DISTINCT k"
            f" FROM (SELECT {own} AS k FROM {many} WHERE {own} IS NOT NULL LIMIT {_TRIED_ROWS}) s) v"
            f" LEFT JOIN {one} t ON t.{key} = v.k"
        )
        return _Trial(*map(int, counted[0])) if counted else None


def _cost(reference: Reference) -> float:
    return 1.5 - 0.4 * reference.likeness if reference.likeness else 1


def _joined_to(table: Table, references: Sequence[Reference]) -> set[Table]:
    joined, size = {table}, 0
    while size < (size := len(joined)):
        joined |= {end for e in references if {e.table, e.target} & joined for end in (e.table, e.target)}
    return joined


def _way(references: Sequence[Reference], start: set[Table], ends: set[Table]) -> list[Reference]:
    """The shortest from some tables to another of `ends`. Two that merely share a parent come last."""
    steps: dict[Table, list[tuple[Table, Reference]]] = defaultdict(list)
    for each in references:
        steps[each.table].append((each.target, each))
        steps[each.target].append((each.table, each))
    order, seen = count(), set()
    pending = [(0.0, next(order), table, list[Reference]()) for table in sorted(start, key=lambda t: t.path)]
    while pending:
        cost, _, table, way = heapq.heappop(pending)
        if table in ends and table not in start:
            return way
        if table not in seen and cost < _LONGEST_WAY:
            seen.add(table)
            for other, each in steps[table]:
                shares_a_parent = bool(way) and way[-1].target is table is each.target
                heapq.heappush(
                    pending, (cost + _cost(each) + 0.3 * shares_a_parent, next(order), other, [*way, each])
                )
    return []


def _by_values(table: Table, target: Table) -> Iterator[Reference]:
    """Small whole numbers fit any key, so a column of numbers has to be named like one."""

    def is_text(column: Column) -> bool:
        return not column.is_ordered and "bool" not in column.type

    keys = keys_of(target) or target.columns[:1]
    for column in (each for each in table.columns if not is_own_key(table, each)):
        if (namesake := target.column(column.name)) and is_text(namesake):
            yield Reference(table, (column.name,), target, (namesake.name,), _SAME_NAME)
        for key in keys:
            if (is_text(column) and is_text(key)) or is_named_as_key(column):
                yield Reference(table, (column.name,), target, (key.name,), _BY_VALUES_ALONE)
