"""A folder of documents as rows: one passage each, with its file and heading."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa

from tools.core.context import SourceContext
from tools.core.extras import needs_extra
from tools.core.files import file_name_for, private_folder, version_of, write_atomically
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.readers.document import Document
from tools.readers.passages import Block, split_passages
from tools.readers.read_document import read_document
from tools.readers.tabular.decoding import decode
from tools.text.feed import Feed, Look
from tools.text.pruning import remove
from tools.text.words import UNSPACED

MAX_FILES = 100_000
MAX_FILE_BYTES = 100_000_000
_PLAIN = (".md", ".markdown", ".txt")
_SUFFIXES = (*_PLAIN, ".html", ".htm", ".pdf", ".docx")
_HIDDEN = (".", "~$")
_SCHEMA = pa.schema({"file": pa.string(), "heading": pa.string(), "page": pa.int64(), "text": pa.string()})
_MOST_NAMED = 3
_READING = 3  # raised when the readers give other passages, so that the kept ones are not used
# A PDF wraps Chinese in the middle of a word. A short line is more likely a heading.
_WRAP = re.compile(rf"(?<=.{{9}}[{UNSPACED}])\n(?=[{UNSPACED}])")
# Word keeps a second copy of moved text, and of each text box.
_SHOWN = "not(ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback'])"


class FolderFeed(Feed):
    heading = "heading"

    def __init__(self, root: Path, encoding: str | None, reports: list[Path]) -> None:
        self.identity = f"{root.name} {encoding} {root}"
        self._root, self._encoding = root.resolve(), encoding
        # Our own reports are no evidence, and on a team's server they are other users'.
        self._passed_over = {each.resolve() / inner for each in reports for inner in ("", "users")}

    def look(self, context: SourceContext, folder: Path) -> AbstractContextManager[Look]:
        stamps: dict[Path, str] = {}
        others: list[Path] = []
        for path in self._files(context):
            if path.suffix.lower() not in _SUFFIXES:
                others.append(path)
                continue
            with suppress(FileNotFoundError):
                stamps[path] = file_name_for(f"{_READING} {version_of(path)} {path}")
        if not stamps:
            raise Problem.unavailable(
                f"{self._root} holds no Markdown, text, HTML, DOCX or PDF file.",
                "For a CSV, XLSX or JSON export, set path to the file itself.",
            )
        kinds = sorted({path.suffix.lower() for path in others if path.suffix})[:8]
        notes = [f"Files of other kinds are not searched: {' '.join(kinds)}"] if kinds else []
        # Installing the office extra makes more of the same files readable.
        stamp = file_name_for(" ".join([*stamps.values(), *notes, str(bool(find_spec("docx")))]))
        return nullcontext(Look(stamp, lambda: self._read(stamps, private_folder(folder / "files"), notes)))

    def _files(self, context: SourceContext) -> Iterator[Path]:
        count = 0
        for parent, folders, names in os.walk(self._root, onerror=_raise):
            context.deadline.check()
            folders[:] = sorted(
                name
                for name in folders
                if not name.startswith(_HIDDEN) and Path(parent, name) not in self._passed_over
            )
            if (count := count + len(names)) > MAX_FILES:
                raise Problem.refused(f"{self._root} has over {MAX_FILES:,} files.", "Name a smaller folder.")
            for path in (Path(parent, name) for name in sorted(names) if not name.startswith(_HIDDEN)):
                # A link must not bring in a file that the config does not name.
                if path.is_file() and (not path.is_symlink() or path.resolve().is_relative_to(self._root)):
                    yield path

    def _read(self, stamps: dict[Path, str], kept: Path, notes: list[str]) -> Rows:
        """Each file's passages are kept, so that only a changed file is parsed again."""
        tables, failures = [_SCHEMA.empty_table()], []
        for path, stamp in stamps.items():
            name = os.fsencode(path.relative_to(self._root).as_posix()).decode(errors="replace")
            try:
                tables.append(_kept_passages(path, name, self._encoding, kept / stamp))
                if gap := tables[-1].schema.metadata[b"gap"]:
                    failures.append(f"{name}: {gap.decode()}")
            except Problem as problem:
                failures.append(f"{name}: {problem}")
        wanted = set(stamps.values())
        remove(path for path in kept.iterdir() if path.name not in wanted)
        rows = Rows([pa.concat_tables(tables).combine_chunks()], notes=notes)
        if failures:
            named = " ".join(failures[:_MOST_NAMED])
            rows.gap = f"{len(failures)} of {len(stamps)} files are not read in full. {named}"
        return rows


def _raise(error: OSError) -> None:
    raise error


def _kept_passages(path: Path, name: str, encoding: str | None, kept: Path) -> pa.Table:
    with suppress(OSError, ValueError):
        return pa.ipc.open_file(kept.read_bytes()).read_all()
    document = _document(path, encoding)
    records = [
        {
            "file": name,
            "heading": p.section,
            "page": p.page,
            "text": _WRAP.sub("", p.text) if p.page else p.text,
        }
        for p in document.passages
    ]
    table = pa.Table.from_pylist(records, _SCHEMA.with_metadata({"gap": document.gap or ""}))
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write(table)
    write_atomically(kept, sink.getvalue().to_pybytes())
    return table


def _document(path: Path, encoding: str | None) -> Document:
    suffix = path.suffix.lower()
    try:
        size = path.stat().st_size
        if size > MAX_FILE_BYTES:
            raise Problem.refused(f"It is over {MAX_FILE_BYTES // 10**6} MB.", "Split it.")
        if size == 0:
            return Document([])
        if suffix == ".docx":
            return Document(split_passages(_word_blocks(path)))
        data = path.read_bytes()
    except OSError as error:
        raise Problem.unavailable(f"{error.strerror}.") from None
    if suffix in _PLAIN:
        return read_document(decode(data, encoding).encode(), "text/markdown", "utf-8")
    return read_document(data, "application/pdf" if suffix == ".pdf" else "text/html")


def _word_blocks(path: Path) -> list[Block]:
    with needs_extra("office", "Reading DOCX"):
        import docx

    try:
        document = docx.Document(str(path))
        headings = {s.style_id for s in document.styles if (s.name or "").startswith(("Heading", "Title"))}
        # By XPath, since python-docx's own text skips tracked insertions, content controls and text boxes.
        blocks = []
        for item in document.element.body.xpath("(.//w:p | .//w:tr)[not(ancestor::w:p or ancestor::w:tr)]"):
            parts = item.xpath(f"(self::w:p | .//w:p)[{_SHOWN}]")
            text = " | ".join(filter(None, map(_word_text, parts)))
            blocks.append(Block(text, heading=getattr(item, "style", None) in headings))
    except Exception as error:  # A damaged file fails in zipfile, lxml or python-docx, each its own way.
        raise Problem.unavailable("It is not a readable DOCX file.", "Save it again from Word.") from error
    return [block for block in blocks if block.text.strip()]


def _word_text(paragraph: Any) -> str:
    """Without the paragraphs of text boxes inside it, which are read on their own."""
    depth = len(paragraph.xpath("ancestor-or-self::w:p"))
    return "".join(run.text for run in paragraph.xpath(f".//w:r[count(ancestor::w:p) = {depth}][{_SHOWN}]"))
