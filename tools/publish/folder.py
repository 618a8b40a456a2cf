"""Writes a report's folder: all of it or none of it, and never over another."""

import logging
import os
import re
import secrets
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import pyarrow as pa

from tools.core.files import put_in_place, write_atomically
from tools.core.problem import Problem
from tools.publish import charts, outline
from tools.publish.brand import Brand
from tools.publish.evidence import keep
from tools.publish.formats import choose_formats, format_named, renderer
from tools.publish.saved import BASIS, MANIFEST, MODEL, RECIPE, Manifest, SavedReport, chart_file, sources_of
from tools.report.model import Mark, Report

_ABANDONED_AFTER_S = 3600
_SLUG = 28  # it is twice in a path, and Windows allows a path 260 characters
# XML cannot hold these, a terminal would obey some, and the overrides reverse how digits read.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")


def publish(
    report: Report,
    reports: Path,
    *,
    formats: Sequence[str] | None,
    recipe: str | None,
    rows: Callable[[str], Iterable[pa.RecordBatch]],
    brand: Brand | None = None,
    basis: str | None = None,
    about: Mapping[str, Any] | None = None,
) -> SavedReport:
    """`rows` streams a result by its handle; only the start of it is read. `about` is for the manifest."""
    chosen, brand = choose_formats(formats), brand or Brand()
    report = Report.model_validate(_printable(report.model_dump()))
    with _writing(reports), _draft(reports, report) as (draft, name):
        manifest = Manifest(
            report=name,
            title=report.title,
            created=report.created,
            sources_used=report.banner.sources_used,
            sources_total=report.banner.sources_total,
            evidence=[keep(evidence, rows(evidence.result), draft) for evidence in report.evidence],
            sources=sources_of(report),
            **(about or {}),
        )
        (draft / MANIFEST).write_bytes(manifest.model_dump_json(indent=2).encode())
        (draft / MODEL).write_bytes(report.model_dump_json().encode())
        for file, text in ((RECIPE, recipe), (BASIS, basis)):
            if text is not None:
                (draft / file).write_bytes(text.encode())
        for number, chart in enumerate(outline.charts(report), 1):
            path = draft / chart_file(number)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(charts.draw(chart, report.language, brand=brand).encode())
        # Rendering from the folder alone shows that it holds all that a later export needs.
        unfinished = SavedReport(draft, manifest, brand)
        for format_name in chosen:
            unfinished.path(format_name).write_bytes(renderer(format_name).render(unfinished))
        _flush(draft)
        put_in_place(draft, reports / name)
    return replace(unfinished, folder=reports / name)


def export(saved: SavedReport, format_name: str) -> Path:
    """Adds a format to a saved report. A file that is there stays: someone may have edited it."""
    name = format_named(format_name)
    path = saved.path(name)
    if not path.exists():
        content = renderer(name).render(saved)
        for note in (*saved.brand.notes, *saved.notes):
            logging.getLogger(__name__).warning(note)
        with _writing(saved.folder):
            write_atomically(path, content, mode=0o666)
    return path


def _printable(value: Any) -> Any:
    if isinstance(value, str):
        return _UNPRINTABLE.sub("\ufffd", value.replace("\r\n", "\n").replace("\r", "\n"))
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    return [_printable(item) for item in value] if isinstance(value, list) else value


def _new_name(report: Report) -> str:
    marks = "|".join(re.escape(f"[{report.label(mark)}]") for mark in get_args(Mark))
    title = unicodedata.normalize("NFKC", re.sub(marks, "", report.title)).lower()
    title = os.fsdecode(title.encode(sys.getfilesystemencoding(), "ignore"))  # an ASCII locale holds less
    slug = "-".join(re.findall(r"[^\W_]+", title.partition(": ")[0] if len(title) > _SLUG else title))
    if len(slug) > _SLUG:
        slug = slug[: _SLUG + 1].rpartition("-")[0] or slug[:_SLUG]
    suffix = "".join(secrets.choice("23456789abcdefghjkmnpqrstuvwxyz") for _ in range(4))
    return f"{report.created:%Y-%m-%d}-{slug or 'report'}-{suffix}"


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Problem.unavailable(
            f"Cannot write the report in {folder}: {error.strerror or error}. Nothing was changed.",
            hint="Free some space there, or set `reports` in the config to a folder you can write to.",
        ) from error


@contextmanager
def _draft(reports: Path, report: Report) -> Iterator[tuple[Path, str]]:
    """A hidden folder and the name it will take. Making it reserves the name against other writers."""
    reports.mkdir(parents=True, exist_ok=True)
    while True:
        name = _new_name(report)
        draft = reports / f".{name}.draft"
        try:
            draft.mkdir()
        except FileExistsError:
            continue
        try:
            if not (reports / name).exists():
                _remove_abandoned(reports, draft.stat().st_mtime)
                yield draft, name
                return
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _remove_abandoned(reports: Path, now: float) -> None:
    """Drafts of killed processes. `now` is by the disk's clock, which may be behind ours."""
    for draft in reports.glob(".????-??-??-*-????.draft"):
        with suppress(OSError):  # its writer may have finished since it was listed
            if now - draft.stat().st_mtime > _ABANDONED_AFTER_S:
                shutil.rmtree(draft)


def _flush(folder: Path) -> None:
    """Without this, a power cut could leave the renamed folder holding empty files."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
