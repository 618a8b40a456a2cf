"""Opens the tables of one dataset, under their names."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import unquote

import pyarrow as pa

from tools.core.context import SourceContext
from tools.core.doubt import Doubt
from tools.core.problem import Problem
from tools.readers.tabular.cells import counted
from tools.readers.tabular.conventions import ColumnType, Conventions
from tools.sources.files.copies import About, Copies, FileTable
from tools.sources.files.folder import PARTITION, Dataset
from tools.sources.files.place import Parts, Place
from tools.sources.files.union import Opener, united

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Opening:
    """Its tables stay readable until `opened` closes."""

    name: str
    dataset: Dataset
    place: Place
    conventions: Conventions
    context: SourceContext
    opened: ExitStack

    def tables(self) -> tuple[dict[str, FileTable], dict[str, FileTable]]:
        """Those that are listed, and those that stand under a name which they once had."""
        if not self.dataset.is_one_file:
            return {self.name: self._united(cells=False)}, {}
        tables = self._open(self._copies(self.dataset.files[0]), self.opened)
        listed, aliases = {}, {}
        for table in tables:
            about = table.about
            stacked = [self._named(each.about.suffix) for each in tables if each.about.part == about.part]
            if len(stacked) > 1 and stacked[0] == self._named(about.suffix):
                more = f" to {stacked[-1]}" * (len(stacked) > 2)
                about.remarks.append(f"Other tables stand below it: {stacked[1]}{more}.")
            listed[self._named(about.suffix)] = table
            for suffix, doubt in about.aliases.items():
                update = {"doubts": [*about.doubts, doubt]} if doubt else {}
                aliases[self._named(suffix)] = replace(table, about=about.model_copy(update=update))
        return listed, aliases

    def cells(self) -> dict[str, FileTable]:
        """The cells behind each name of a table, each part of the file, and the file itself."""
        if not self.dataset.is_one_file:
            return {self.name: self._united(cells=True)}
        copies = self._copies(self.dataset.files[0])
        parts = {table.about.part: table for table in self._open(copies, self.opened, cells=True)}
        found = {self._named(part): table for part, table in parts.items()}
        with suppress(Problem):  # the cells are most needed when the tables cannot be read
            for table in self._open(copies, self.opened):
                sure = (suffix for suffix, doubt in table.about.aliases.items() if not doubt)
                for suffix in (table.about.suffix, *sure):
                    found[self._named(suffix)] = parts[table.about.part]
        if self.name not in found:
            openers: dict[str, Opener] = {part: partial(_held, table) for part, table in parts.items()}
            every = united(openers, pa.table({"sheet": list(parts)}), "")
            found[self.name] = _quiet(every) if len(parts) > 1 else next(iter(parts.values()))
        return found

    def _named(self, suffix: str) -> str:
        return f"{self.name}_{suffix}" if suffix else self.name

    def _copies(self, file: Parts) -> Copies:
        self.context.deadline.check()
        return Copies(
            self.place.local(file, self.context), "/".join(file), self.conventions, self.context.folder
        )

    def _open(self, copies: Copies, opened: ExitStack, *, cells: bool = False) -> list[FileTable]:
        with self.context.deadline.paused():
            return copies.open(opened, cells=cells)

    def _united(self, *, cells: bool) -> FileTable:
        dataset = self.dataset
        if not dataset.files:
            raise Problem.unavailable(
                f"No file matches {dataset.pattern}.", "Correct the pattern, or add a file."
            )
        openers: dict[str, Opener] = {
            "/".join(file): partial(self._main_table, self._copies(file), cells) for file in dataset.files
        }
        labels = _partition_keys(dataset.files, self.conventions)
        with openers["/".join(dataset.files[0])]() as first:
            own = {name.lower() for name in first.scan.schema.names}
        labels = {name: values for name, values in labels.items() if name.lower() not in own}
        if dataset.pattern or cells or not labels:
            labels["filename"] = pa.array(list(openers))
        how = f"matching {dataset.pattern}" if dataset.pattern else "in partitions"
        table = united(openers, pa.table(labels), f"{counted(len(openers), 'file')} {how}")
        return _quiet(table) if cells else table

    @contextmanager
    def _main_table(self, copies: Copies, cells: bool) -> Iterator[FileTable]:
        with ExitStack() as opened:
            first, *others = tables = self._open(copies, opened, cells=cells)
            main = next((t for t in tables if not t.about.suffix or "" in t.about.aliases), first)
            if others and not cells:
                main.about.remarks.append(f"Only one of its {len(tables)} tables is read.")
                main.about.doubts += _unread(main, tables)
            yield main


def _unread(main: FileTable, tables: list[FileTable]) -> list[Doubt]:
    """Unless the other tables are only notes."""
    if not main.about.suffix or main.about.aliases.get("", True) is None:
        return []
    note = f"Only {main.about.suffix} of its {len(tables)} sheets is read."
    return [Doubt("guessed_sheet", note, detail=main.about.suffix)]


@contextmanager
def _held(table: FileTable) -> Iterator[FileTable]:
    yield table


def _quiet(table: FileTable) -> FileTable:
    """Untouched cells have no remarks or doubts."""
    return replace(table, about=About())


def _partition_keys(files: tuple[Parts, ...], conventions: Conventions) -> dict[str, pa.Array]:
    """Typed as any cells are, except that month=01 is a number."""
    from tools.readers.tabular.sheet import from_rows

    found = [
        {unquote(m[1]): unquote(m[2]) for m in map(PARTITION.fullmatch, file[:-1]) if m} for file in files
    ]
    names = list(dict.fromkeys(key for keys in found for key in keys))
    rows = [[keys.get(name, "").replace(_NO_VALUE, "") for name in names] for keys in found]
    counts: dict[str, ColumnType] = {
        name: "integer"
        for i, name in enumerate(names)
        if all(re.fullmatch(r"\d?\d?", row[i]) for row in rows)
    }
    table = from_rows(names, rows, replace(conventions, types=counts | dict(conventions.types or {}))).table
    return {name: table[name].combine_chunks() for name in table.column_names}
