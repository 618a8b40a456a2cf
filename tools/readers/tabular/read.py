"""Reads any tabular file. Importing this module is cheap: each format's library loads when needed."""

from __future__ import annotations

import errno
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, BinaryIO

from tools.core.files import version_of
from tools.core.names import distinct, suggest
from tools.core.problem import Kind, Problem
from tools.readers.tabular.conventions import UNSTATED, Conventions
from tools.readers.tabular.formats import MAX_BYTES, Format, format_of, stem_of, unpacked

if TYPE_CHECKING:
    from tools.readers.tabular.naming import Named
    from tools.readers.tabular.sheet import Sheet

MAX_WORKBOOK_BYTES = 500_000_000
_TRIES = 3

Reader = Callable[[BinaryIO, Format, Conventions], "list[Named]"]


def read_file(path: Path, conventions: Conventions = UNSTATED) -> dict[str, Sheet]:
    """The file's tables: under its stem when there is one, else under their own names."""
    return {each.suffix or stem_of(path.name): each.sheet for each in read_tables(path, conventions)}


def read_tables(path: Path, conventions: Conventions, name: str = "") -> list[Named]:
    """`name` is the file's own, where `path` is a copy of it."""
    with reading(name or path.name):
        tables = _one_version(path, name or path.name, conventions, _tables)
        _check_types(tables, conventions)
    return tables


def read_cells(path: Path, conventions: Conventions, name: str = "") -> list[Named]:
    """The untouched cells of each part of the file."""
    with reading(name or path.name):
        return _one_version(path, name or path.name, conventions, _cells)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """A file that cannot be read is an outage, as no query can mend it. One past a limit is refused."""
    import pyarrow as pa

    cannot = f"Cannot read {name}."
    try:
        yield
    except Problem as problem:
        kind: Kind = "refused" if problem.kind == "refused" else "unavailable"
        message = problem.message if problem.message.startswith(cannot) else f"{cannot} {problem.message}"
        raise Problem(kind, message, problem.hint) from None
    except (
        OSError,
        EOFError,
        UnicodeError,
        pa.ArrowException,
        zipfile.BadZipFile,
        zlib.error,
        LZMAError,
    ) as error:
        is_disk_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        hint = "Free some disk space." if is_disk_full else "Check the file, or export it again."
        reason = str(getattr(error, "strerror", None) or error).rstrip(". \n")
        raise Problem.unavailable(f"{cannot} {reason}.", hint) from None


def _one_version(path: Path, name: str, conventions: Conventions, read: Reader) -> list[Named]:
    """A file that is rewritten in place while it is read gives rows of both versions, or seems broken."""
    for _ in range(_TRIES):
        before = version_of(path)
        try:
            tables = _read(path, name, conventions, read)
        except Exception:
            if version_of(path) == before:
                raise
        else:
            if version_of(path) == before:
                return tables
    raise Problem.unavailable("It kept changing while it was read.", "Try again when it has been written.")


def _read(path: Path, name: str, conventions: Conventions, read: Reader) -> list[Named]:
    from tools.readers.tabular.naming import joined

    with path.open("rb") as packed, unpacked(packed, name) as files:
        if len(files) == 1:
            ((name, file),) = files.items()
            return read(file, _checked_format(file, name), conventions)
        stems = distinct(stem_of(PurePosixPath(each).name) for each in files)
        return [
            replace(table, suffix=joined(stem, table.suffix), part=joined(stem, table.part), aliases={})
            for stem, (name, file) in zip(stems, files.items(), strict=True)
            for table in read(file, _checked_format(file, name), conventions.of(stem))
        ]


def _checked_format(file: BinaryIO, name: str) -> Format:
    kind = format_of(file, name)
    limit = MAX_WORKBOOK_BYTES if kind == "workbook" else MAX_BYTES
    if kind != "parquet" and file.seek(0, 2) > limit:
        raise Problem.refused(f"It is over {limit // 10**6:,} MB.", hint="Split it, or save it as Parquet.")
    return kind


def _tables(file: BinaryIO, kind: Format, conventions: Conventions) -> list[Named]:
    from tools.readers.tabular.naming import named

    if kind == "workbook":
        from tools.readers.tabular.workbook import read_workbook

        return named(read_workbook(file, conventions))
    if kind == "json":
        from tools.readers.tabular.records import read_json

        return named(
            {name: [each] for name, each in read_json(file, conventions).items()}, first_is_main=True
        )
    if kind == "parquet":
        from tools.readers.tabular.parquet import read_parquet

        return named({"": [read_parquet(file, conventions)]})
    from tools.readers.tabular.delimited import DelimitedFile

    return named({"": DelimitedFile(file, conventions).sheets()})


def _cells(file: BinaryIO, kind: Format, conventions: Conventions) -> list[Named]:
    from tools.readers.tabular.delimited import DelimitedFile
    from tools.readers.tabular.naming import Named
    from tools.readers.tabular.parquet import read_parquet
    from tools.readers.tabular.records import read_json
    from tools.readers.tabular.text_cells import cells_of_grid, cells_of_table
    from tools.readers.tabular.workbook import workbook_cells

    bare = Conventions(conventions.encoding, separator=conventions.separator)
    if kind == "workbook":
        parts = {name: cells_of_grid(grid) for name, grid in workbook_cells(file).items()}
    elif kind == "delimited":
        parts = {"": cells_of_grid(DelimitedFile(file, bare).cells())}
    else:
        tables = read_json(file, bare, typed=False) if kind == "json" else {"": read_parquet(file, bare)}
        parts = {name: cells_of_table(sheet) for name, sheet in tables.items()}
    if not parts:
        raise Problem.bad_request("It is empty.", hint="Save it with a header row and data.")
    return [Named(part, part, sheet) for part, sheet in parts.items()]


def _check_types(tables: list[Named], conventions: Conventions) -> None:
    """A misspelt column would be passed over in silence."""
    own = [conventions, *(conventions.of(each.suffix) for each in tables)]
    if stated := [name for each in own for name in each.types or ()]:
        columns = {name.lower(): name for table in tables for name in table.sheet.schema.names}
        if unknown := [name for name in stated if name.lower() not in columns]:
            raise Problem.bad_request(
                f"types names {unknown[0]}, which is no column.", suggest(unknown[0], columns.values())
            )
