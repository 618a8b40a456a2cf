"""Our own definitions file."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from tools.core.period import UNITS
from tools.core.problem import Problem
from tools.core.settings import Settings, as_list, validated
from tools.definitions.model import (
    Cumulation,
    Dataset,
    Definitions,
    Dimension,
    Join,
    Length,
    Metric,
    Notes,
    Query,
)

FORMAT = 1
_SIDE = re.compile(r"""(.+?)\s*\(((?:"[^"]+"|[^()"])+)\)|(.+)\.("[^"]+"|[^.()"]+)""")
_COLUMN = re.compile(r'"[^"]+"|[^,\s][^,]*')
_UNIT = f"({'|'.join(UNITS)})"

S = TypeVar("S", bound=Settings)


def _matching(pattern: str, example: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, phrase := " ".join(text.lower().split())):
            raise ValueError(f"write it as {example}")
        return phrase

    return check


def as_format(text: str) -> str:
    """A currency's code in capitals, and `percent` however it is spelt."""
    from babel.numbers import is_currency

    text = unicodedata.normalize("NFKC", text).strip(" .。")
    if text.lower() in ("%", "percent", "percentage"):
        return "percent"
    return text.upper() if len(text) == 3 and is_currency(text.upper()) else text


Words = Annotated[tuple[str, ...], BeforeValidator(as_list)]
_LENGTH = rf"[1-9][0-9]{{0,3}} {_UNIT}s?"
_Offset = _matching(rf"{_LENGTH}|start of {_UNIT}", '"1 month" or "start of year"')
_Cumulative = _matching(rf"all|{_LENGTH}|{_UNIT} to date", '"all", "7 days" or "month to date"')


class _File(Settings):
    format: int = Field(FORMAT, ge=1, le=FORMAT)
    joins: Annotated[tuple[Any, ...], BeforeValidator(as_list)] = ()
    tables: dict[str, Any] = Field(default_factory=dict)
    metrics: dict[str, Any] = Field(default_factory=dict)
    terms: dict[str, Any] = Field(default_factory=dict)
    queries: dict[str, Any] = Field(default_factory=dict)


class _Dimension(Settings):
    sql: str = ""
    label: str = ""
    description: str = ""
    aliases: Words = ()


def _dimensions(written: object) -> object:
    """A list of columns, or a table of names with each one's SQL or keys."""
    if isinstance(names := as_list(written), list) and all(isinstance(name, str) for name in names):
        return {name: {} for name in names}
    if isinstance(written, dict):
        return {name: {"sql": each} if isinstance(each, str) else each for name, each in written.items()}
    return written


class _Table(Settings):
    source: str = ""
    time: str = ""
    grain: Annotated[str, AfterValidator(_matching(_UNIT, '"month"'))] = ""
    dimensions: Annotated[dict[str, _Dimension], BeforeValidator(_dimensions)] = Field(default_factory=dict)
    description: str = ""
    aliases: Words = ()


class _Metric(Settings):
    sql: str
    where: Words = ()
    table: str = ""
    time: str = ""
    offset: Annotated[str, AfterValidator(_Offset)] = ""
    cumulative: Annotated[str, AfterValidator(_Cumulative)] = ""
    format: Annotated[str, AfterValidator(as_format)] = ""
    label: str = ""
    aliases: Words = ()
    description: str = ""


class _Query(Settings):
    question: str
    sql: str


def read_own(text: str, found: Definitions) -> None:
    """Raises ValueError or a Problem where nothing of it can be read."""
    document = tomllib.loads(text)
    if isinstance(version := document.get("format"), int) and version > FORMAT:
        raise Problem.bad_request(f"It has format {version}, from a newer Sourcebrief.", "Upgrade this one.")
    file = _validated(_File, document, "")

    @contextmanager
    def alone(what: str, name: str) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            found.refuse(what, name, str(problem))

    for name, table in file.tables.items():
        with alone("table", name):
            _add_table(name, _validated(_Table, table, f"tables.{name}"), found)
    for line in file.joins:
        with alone("join", str(line)):
            found.joins.append(_join(str(line)))
    for name, table in file.metrics.items():
        with alone("metric", name):
            table = {"sql": table} if isinstance(table, str) else table
            found.add_metric(_metric(name, _validated(_Metric, table, f"metrics.{name}")))
    for name, table in file.queries.items():
        with alone("query", name):
            query = _validated(_Query, table, f"queries.{name}")
            found.queries[name] = Query(name, query.question, query.sql)
    for name, meaning in file.terms.items():
        if isinstance(meaning, str):
            found.terms[name] = meaning
        else:
            found.refuse("term", name, f'Write it as "{name}" = "what it means".')


def _validated(model: type[S], table: Any, where: str) -> S:
    return validated(model, table, where, Path())


def _add_table(name: str, table: _Table, found: Definitions) -> None:
    """It adds to one that an earlier file defined."""
    dataset = found.datasets.setdefault(name.lower(), Dataset(name, name))
    dataset.source, dataset.time = table.source or dataset.source, table.time or dataset.time
    dataset.grain = table.grain or dataset.grain
    for own, each in table.dimensions.items():
        dataset.dimensions[own.lower()] = Dimension(own, **each.model_dump())
    notes = found.notes.setdefault(dataset.source, Notes())
    notes.description, notes.aliases = table.description or notes.description, notes.aliases + table.aliases


def _join(line: str) -> Join:
    sides = [_SIDE.fullmatch(side.strip()) for side in line.split("->")]
    if len(sides) == 2 and sides[0] and sides[1]:
        (source, columns), (target, targets) = (
            (side[1] or side[3], tuple(name.strip('" ') for name in _COLUMN.findall(side[2] or side[4])))
            for side in (sides[0], sides[1])
        )
        if len(columns) == len(targets) > 0:
            return Join(source, columns, target, targets)
    raise Problem.bad_request(
        "It is not a join.", 'Write it from many rows to one, as "orders.product_id -> products.id".'
    )


def _metric(name: str, metric: _Metric) -> Metric:
    offset, cumulative = metric.offset, metric.cumulative
    to_date = cumulative.split()[0] if cumulative.endswith("to date") else None
    return Metric(
        name,
        offset=_length(offset),
        offset_to=offset.split()[-1] if offset.startswith("start") else None,
        cumulation=Cumulation(_length(cumulative), to_date) if cumulative else None,
        **metric.model_dump(exclude={"offset", "cumulative"}),
    )


def _length(phrase: str) -> Length | None:
    count, _, unit = phrase.partition(" ")
    return (int(count), unit.removesuffix("s")) if count.isdigit() else None
