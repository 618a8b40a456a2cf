"""Which columns refer to which tables: as declared, or as their names suggest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tools.sql.table import Column, Table
from tools.text.terms import find_terms

_KEY_WORDS = frozenset(("id", "key", "sk", "code", "no", "num", "number", "uuid", "编号", "代码"))
_MOST_CANDIDATES = 8


@dataclass(frozen=True)
class Reference:
    """From many rows to one."""

    table: Table
    columns: tuple[str, ...]
    target: Table
    targets: tuple[str, ...]
    likeness: float = 0
    """For one that is inferred: how well the names agree, up to 1. Zero for one that is declared."""

    def __str__(self) -> str:
        """As a definitions file has it."""
        sides = (
            (table.name, [f'"{name}"' if set(name) & set("().,") else name for name in names])
            for table, names in ((self.table, self.columns), (self.target, self.targets))
        )
        return " -> ".join(f"{t}.{own[0]}" if len(own) == 1 else f"{t}({', '.join(own)})" for t, own in sides)


def declared(tables: Sequence[Table]) -> list[Reference]:
    by_path = {tuple(map(str.lower, table.path)): table for table in tables}
    return [
        Reference(table, key.columns, target, key.targets or target.primary_key)
        for table in tables
        for key in table.foreign_keys
        if (target := by_path.get(tuple(map(str.lower, key.table))))
    ]


def suggested(tables: Sequence[Table]) -> list[Reference]:
    """For each column with no declared key, the tables of its schema that its name fits best."""
    spellings: dict[tuple[object, str], dict[tuple[Table, str], float]] = defaultdict(dict)
    for table in tables:
        for key in keys_of(table):
            for spelling, likeness in _spellings(table, key):
                known = spellings[table.path[:-1], spelling]
                known[table, key.name] = max(likeness, known.get((table, key.name), 0))
    found = []
    for table in tables:
        taken = {name for key in table.foreign_keys for name in key.columns}
        for column in (each for each in table.columns if each.name not in taken):
            words, fitting = _words(table, column), dict[tuple[Table, str], float]()
            for start in reversed(range(len(words))):  # billing_address_id is an address's id
                known = spellings.get((table.path[:-1], "".join(words[start:])), {})
                fitting |= {key: likeness * (0.8 if start else 1) for key, likeness in known.items()}
            own = fitting.pop((table, column.name), 0)
            best = max(fitting.values(), default=0)
            chosen = [key for key, likeness in fitting.items() if likeness >= 0.8 * best]
            # A table's own key refers to another only if that has as good a claim to its name.
            if (best > own or (best == own and not table.primary_key)) and len(chosen) <= _MOST_CANDIDATES:
                found += [Reference(table, (column.name,), t, (key,), fitting[t, key]) for t, key in chosen]
    return found


def keys_of(table: Table) -> list[Column]:
    """The columns that may each identify its rows."""
    unique = [key[0] for key in (table.primary_key, *table.unique_keys) if len(key) == 1]
    first = [column for column in table.columns[:1] if is_named_as_key(column)]
    guessed = [] if table.primary_key else [c for c in table.columns if c in first or is_own_key(table, c)]
    return [column for column in table.columns if column.name in unique or column in guessed]


def is_own_key(table: Table, column: Column) -> bool:
    """Whether it is called `id`, or after its table, as `order_id` is."""
    spelling, names = "".join(_words(table, column)), _names(table)
    return spelling == "id" or any(spelling == name + word for name in names for word in _KEY_WORDS)


def is_named_as_key(column: Column) -> bool:
    words = _terms(column.name)
    return bool(words) and (words[-1] in _KEY_WORDS or words[-1].endswith(("id", "key")))


def _spellings(table: Table, key: Column) -> Iterator[tuple[str, float]]:
    """What a column that refers to this key may be called."""
    own = "".join(_words(table, key))
    for place, name in enumerate(_names(table)):
        fit = 0.85 if place else 1
        endings = {own, "id"} if own in _KEY_WORDS or own.startswith(name) else {own}
        yield from ((name + ending, fit) for ending in endings)
        yield name, 0.5 * fit
        if own.startswith(name):
            yield own, fit
    if own not in _KEY_WORDS:
        yield own, 0.7 if table.primary_key else 0.6


def _names(table: Table) -> list[str]:
    """Its name, then that without each first word, as `dim_customer` is also `customer`."""
    words = [word for word in _terms(table.path[-1]) if not word.isdigit()]
    return ["".join(words[start:]) for start in range(len(words))]


def _words(table: Table, column: Column) -> tuple[str, ...]:
    """Without a prefix that all the table's columns have, as in `l_orderkey`."""
    words, ends = (
        _terms(column.name),
        (table.columns[0], table.columns[len(table.columns) // 2], table.columns[-1]),
    )
    is_shared = (
        len(words) > 1 and len(words[0]) <= 3 and all(_terms(each.name)[:1] == words[:1] for each in ends)
    )
    return words[1:] if is_shared and len(table.columns) > 2 else words


@lru_cache(maxsize=65536)
def _terms(name: str) -> tuple[str, ...]:
    if not name.isascii():  # Chinese, whose terms overlap, is compared letter by letter
        ending = next((word for word in ("编号", "代码", "id") if name.lower().endswith(word)), "")
        return (*name[: len(name) - len(ending)].strip("_ 表"), *filter(None, [ending]))
    return tuple(term for _, _, term in find_terms(name))
