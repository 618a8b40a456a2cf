"""Definitions as every importer gives them: still text, and not yet read against a database."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

Length = tuple[int, str]
"""A count of days, weeks, months, quarters or years."""


@dataclass(frozen=True)
class Dimension:
    name: str
    sql: str = ""
    """Over its dataset's columns; empty for the column of its name."""
    is_time: bool = False
    grain: str = "day"
    """The finest that a time is kept by."""
    is_key: bool = False
    """Whether it only identifies rows, and so is not offered."""
    label: str = ""
    description: str = ""
    aliases: tuple[str, ...] = ()


@dataclass
class Dataset:
    name: str
    source: str
    """A table's name, or a query."""
    dialect: str | None = None
    """sqlglot's name for that of its SQL; None for the database's own."""
    entities: tuple[str, ...] = ()
    """What one row is, as dbt prefixes its dimensions."""
    time: str = ""
    """The dimension or column that dates its rows."""
    grain: str = "day"
    """The period that one row stands for, as a month in a budget."""
    dimensions: dict[str, Dimension] = field(default_factory=dict)
    """By their names in lower case."""
    follows_keys: bool = True
    """Whether the database's foreign keys are joins too."""
    hides_columns: bool = False
    """Whether a metric's `table.name` is the dimension, where a column has that name too."""


@dataclass(frozen=True)
class Join:
    """From many rows to one."""

    source: str
    columns: tuple[str, ...]
    target: str
    targets: tuple[str, ...]
    name: str = ""

    def __str__(self) -> str:
        return f"{self.source}({', '.join(self.columns)}) -> {self.target}({', '.join(self.targets)})"


@dataclass(frozen=True)
class Cumulation:
    """With neither a window nor a unit to date, it runs from the first row."""

    window: Length | None = None
    to_date: str | None = None
    as_of: Literal["end", "first", "last", "average"] = "end"
    """Which day stands for a longer period. All but `end` are dbt's, and count months back from a day."""


@dataclass(frozen=True)
class Metric:
    name: str
    sql: str
    """Arithmetic over aggregates and other metrics."""
    dialect: str | None = None
    table: str = ""
    """The dataset whose rows it aggregates, where its columns do not say."""
    time: str = ""
    where: tuple[str, ...] = ()
    offset: Length | None = None
    offset_to: str | None = None
    """Takes the value at the start of this unit."""
    cumulation: Cumulation | None = None
    inputs: tuple["Metric", ...] = ()
    """Metrics that only its own `sql` can name."""
    fill: float | None = None
    """Its value where there are no rows."""
    every_period: bool = False
    label: str = ""
    description: str = ""
    format: str = ""
    aliases: tuple[str, ...] = ()

    @property
    def formula(self) -> str:
        """For a reader, in SQL's words alone, which suit any language."""
        cumulation = self.cumulation
        window = cumulation and (
            "{} {}".format(*cumulation.window) if cumulation.window else cumulation.to_date or ""
        )
        clauses = [
            self.sql + (f" FROM {self.table}" if self.table else ""),
            self.where and "WHERE " + " AND ".join(self.where),
            self.offset and "OFFSET {} {}".format(*self.offset),
            self.offset_to and f"OFFSET TO {self.offset_to}",
            cumulation and f"CUMULATIVE {window}",
        ]
        own = " ".join(" ".join(str(clause).split()) for clause in clauses if clause)
        return "; ".join([own, *(f"{each.name} = {each.formula}" for each in self.inputs)])


@dataclass(frozen=True)
class Query:
    name: str
    question: str
    sql: str


@dataclass
class Notes:
    """What the definitions say of a table, beside its own comments."""

    description: str = ""
    aliases: tuple[str, ...] = ()
    columns: dict[str, str] = field(default_factory=dict)


@dataclass
class Definitions:
    """Datasets and metrics are kept by their names in lower case."""

    datasets: dict[str, Dataset] = field(default_factory=dict)
    joins: list[Join] = field(default_factory=list)
    metrics: dict[str, Metric] = field(default_factory=dict)
    terms: dict[str, str] = field(default_factory=dict)
    queries: dict[str, Query] = field(default_factory=dict)
    notes: dict[str, Notes] = field(default_factory=dict)
    """By the table's name, as the definitions spell it."""
    calendar: tuple[str, str] | None = None
    """A table of days, and its column."""
    broken: dict[tuple[str, str], str] = field(default_factory=dict)
    """Why each could not be read, by what it is (`metric`, `file`…) and its name."""

    def add_metric(self, metric: Metric) -> None:
        self.metrics[metric.name.lower()] = metric
        self.broken.pop(("metric", metric.name.lower()), None)
        vars(self).pop("_by_any_name", None)

    def refuse(self, what: str, name: str, reason: str) -> None:
        if what == "metric":
            self.metrics.pop(name := name.lower(), None)
            vars(self).pop("_by_any_name", None)
        self.broken[what, name] = reason

    def metric(self, name: str) -> Metric | None:
        """By its name or, where only one has it, by a label or an alias."""
        if found := self.metrics.get(name.lower()):
            return found
        known = self._by_any_name.get(folded(name), [])
        return known[0] if len(known) == 1 and ("metric", name.lower()) not in self.broken else None

    @cached_property
    def _by_any_name(self) -> dict[str, list[Metric]]:
        named: dict[str, list[Metric]] = {}
        for metric in self.metrics.values():
            for name in names_of(metric):
                named.setdefault(name, []).append(metric)
        return named


def folded(name: str) -> str:
    return "_".join(name.lower().split())


def names_of(named: Metric | Dimension) -> set[str]:
    return {folded(name) for name in (named.name, named.label, *named.aliases) if name}


def in_words(name: str) -> str:
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]
