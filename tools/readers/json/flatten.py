"""JSON records as an Arrow table: nested objects flattened, numbers exact."""

import re
from contextlib import suppress
from decimal import Decimal
from itertools import chain, repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tools.core.doubt import Doubt
from tools.core.problem import Problem
from tools.net.exact_json import dump_json, encodable
from tools.readers.arrays import FLOAT_SCALE, MAX_DIGITS
from tools.results.widen import digit_counts

MAX_COLUMNS = 2000
_SAMPLE = 200
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")

Path = tuple[str, ...]


class Flattener:
    """Gives a field the same column name in every batch."""

    def __init__(self) -> None:
        self._names: dict[Path, str] = {}
        self._taken: set[str] = set()

    def table(self, records: list[Any]) -> pa.Table:
        objects = [each if isinstance(each, dict) else _as_object(each) for each in records]
        columns: dict[Path, pa.Array] = {}
        self._spread((), objects, columns)
        return self.named(columns, len(records))

    @property
    def paths(self) -> dict[str, Path]:
        """The field that each column so far has come from."""
        return {name: path for path, name in self._names.items()}

    def named(self, columns: dict[Path, pa.Array], height: int) -> pa.Table:
        # The API's own owner_login keeps its name ahead of owner.login.
        for path in sorted(columns.keys() - self._names.keys(), key=lambda path: (len(path), path)):
            self._name(path)
        if not columns:
            return pa.table({"value": pa.nulls(height, pa.string())})
        return pa.table({self._names[path]: column for path, column in columns.items()})

    def _spread(self, prefix: Path, objects: list[dict[str, Any]], columns: dict[Path, pa.Array]) -> None:
        keys = dict.fromkeys(chain.from_iterable(objects))
        if max(len(keys) + len(columns), len(self._names)) > MAX_COLUMNS:
            if not prefix:
                raise Problem.refused(
                    f"The records have more than {MAX_COLUMNS} different fields.",
                    hint="Set records to the path of the list that you need.",
                )
            # An object keyed by ids or dates is a value, not a set of fields.
            columns[(*prefix, "json")] = _column([each or None for each in objects], {dict})
            return
        for key in keys:
            values: list[Any] = list(map(dict.get, objects, repeat(key)))
            kinds = set(map(type, values))
            if dict in kinds:
                inner = values if kinds == {dict} else [each if type(each) is dict else {} for each in values]
                self._spread((*prefix, key), inner, columns)
                if kinds <= {dict, type(None)}:
                    continue
                values = [None if type(each) is dict else each for each in values]
            columns[(*prefix, key)] = _column(values, kinds - {dict, type(None)})

    def _name(self, path: Path) -> None:
        name = base = encodable("_".join(path)) or "value"
        number = 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{base}_{number}"
        self._taken.add(name.casefold())
        self._names[path] = name


def numbers_as_text(table: pa.Table) -> list[Doubt]:
    """The columns of numbers sent as strings, among which 9 sorts after 10."""
    doubts = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.type != pa.string():
            continue
        cells = column[:_SAMPLE].drop_null().to_pylist()
        if all(map(_NUMBER.fullmatch, cells)) and len({len(cell.partition(".")[0]) for cell in cells}) > 1:
            note = f"Column {name} holds numbers as text, which sort as text. Cast it first."
            doubts.append(Doubt("numbers_as_text", note, subject=name, columns=(name,), until="ordered"))
    return doubts


def _as_object(record: Any) -> dict[str, Any]:
    if isinstance(record, list):
        return {f"column_{position}": value for position, value in enumerate(record, 1)}
    return {} if record is None else {"value": record}


def _column(values: list[Any], kinds: set[type]) -> pa.Array:
    if not kinds:
        return pa.nulls(len(values))
    if kinds == {bool}:
        return pa.array(values, pa.bool_())
    if kinds <= {int, Decimal} and (numbers := _numbers(values, kinds)) is not None:
        return numbers
    texts = values
    if kinds != {str}:
        texts = [each if each is None or type(each) is str else dump_json(each) for each in values]
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:
        return pa.array([each and encodable(each) for each in texts], pa.string())


def _numbers(values: list[Any], kinds: set[type]) -> pa.Array | None:
    """None when no numeric type holds every digit."""
    if kinds == {int}:
        with suppress(OverflowError):
            return pa.array(values, pa.int64())
    # Arrow reads digits many times quicker than it reads Decimals.
    texts = pa.array([None if each is None else str(each) for each in values], pa.string())
    if pc.any(pc.match_substring(texts, "E")).as_py():
        decimals = [Decimal(each) for each in values if each is not None]
        scale = max(0, *(-int(each.as_tuple().exponent) for each in decimals))
        whole = max(0, *(each.adjusted() + 1 for each in decimals))
    else:
        whole, scale = digit_counts(pc.utf8_ltrim(texts, "-0"))
    fits = whole + scale <= MAX_DIGITS
    is_floating = Decimal in kinds and (scale > FLOAT_SCALE or not fits)
    if is_floating and all(n is None or Decimal(repr(float(Decimal(n)))) == n for n in values):
        return texts.cast(pa.float64())
    return texts.cast(pa.decimal128(MAX_DIGITS, scale)) if fits else None
