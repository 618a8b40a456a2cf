"""Saves a report that a model has written, with its recipe."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from tools.core.caller import Reply
from tools.core.compact import clipped, compact, json_size
from tools.publish.brand import load_brand
from tools.publish.engine import ENGINE
from tools.publish.folder import publish
from tools.publish.formats import choose_formats
from tools.publish.lines import reading_lines
from tools.publish.saved import SavedReport, sources_of
from tools.recipes.baseline import reader_of
from tools.recipes.recipe import Recipe
from tools.recipes.record import record
from tools.recipes.writing import as_toml
from tools.report.appendix import origins_behind
from tools.report.gathered import Failure, Gathered
from tools.report.grammar.references import results_named
from tools.report.privacy import for_readers
from tools.report.resolve import Resolved, resolve
from tools.results.store import Store
from tools.results.thread import standing_failures
from tools.runtime.call import Call

_BATCH_ROWS = 2000
_MOST_LISTED = 100
_MOST_WARNINGS = 12
_KEPT_BACK = 100


def save(call: Call, title: str, markdown: str, formats: Sequence[str], set_aside: Sequence[str]) -> Reply:
    call.workspace.require_room_for_a_report()
    prepare(markdown, formats)
    gathered = _gathered(call, f"{title} {markdown}", set_aside)
    resolved = resolve(title, markdown, gathered, call.config.timezone, {})
    recipe = record(resolved, title, markdown, formats, gathered, reader_of(call))
    saved, reply = write(call, resolved, recipe, formats)
    missing = {each.source for each in resolved.report.banner.missing}
    reply["warnings"] += [
        f"A request to {each.source} failed ({each.kind}). Make it again or, if the report does not "
        f"need it, give set_aside={compact([each.id])}."
        for each in gathered.failures
        if each.state == "open" and each.source not in missing
    ]
    notes = [*reply.get("notes", []), *_notes(recipe, gathered, set_aside, missing)]
    if resolved.report.doubtful:
        notes.append("Doubtful claims are marked. Mend them, or compute the words, and save again.")
    return with_text(call, saved, reply | ({"notes": notes} if notes else {}))


def _gathered(call: Call, markdown: str, set_aside: Sequence[str]) -> Gathered:
    sources = call.source_names()
    named = Gathered(call.store, call.tools, [], [], sources).still_stored(list(results_named(markdown)))
    entries = call.thread.work(origins_behind(list(named)))
    failures = [
        Failure(
            source=str(entry.source),
            kind=entry.reply["error"]["kind"],
            state="set_aside" if entry.reply.get("failure") in set_aside else "open",
            id=entry.reply.get("failure", ""),
        )
        for entry in standing_failures(entries)
        if entry.source in sources
    ]
    return Gathered(call.store, call.tools, entries, failures, sources)


def _notes(recipe: Recipe, gathered: Gathered, set_aside: Sequence[str], missing: set[str]) -> Iterator[str]:
    if unknown := set(set_aside) - {entry.reply.get("failure") for entry in gathered.entries}:
        yield f"set_aside names no failure of this work: {', '.join(sorted(unknown))[:200]}."
    for source in missing & {each.source for each in gathered.failures if each.state == "set_aside"}:
        yield f"{source} gave nothing at all, so it stays missing."
    for step in recipe.steps:
        if step.masked:
            yield f"What looks like a secret is *** in the recipe's step {step.name}; a replay stops there."


def prepare(markdown: str, formats: Sequence[str]) -> None:
    """Refuses an unknown format before any work, and lets the chart engine start meanwhile."""
    choose_formats(formats)
    if re.search(r"\{\{\s*chart\s", markdown, re.I):
        ENGINE.start()


def write(
    call: Call, resolved: Resolved, recipe: Recipe, formats: Sequence[str]
) -> tuple[SavedReport, Reply]:
    """Writes the report's folder, and gives the tool's reply."""
    report = resolved.report
    report.descriptions = {
        source: for_readers(str(said))
        for source in sources_of(report)
        if (said := call.config.sources.get(source, {}).get("description"))
    }
    saved = publish(
        report,
        call.workspace.reports,
        formats=formats,
        recipe=as_toml(recipe),
        rows=partial(_rows, call.store),
        brand=load_brand(call.config),
    )
    notes = [*saved.brand.notes, *saved.notes]
    if len(report.untraced) > len(resolved.literals):
        notes.append(
            "Untraced numbers are marked in the report. Use references, or cite their result beside them."
        )
    if resolved.literals:
        notes.append("A number written into a query is not evidence, and is marked as untraced.")
    return saved, {
        "report": saved.id,
        "files": {name: str(path) for name, path in saved.files.items()},
        "sources_used": report.banner.sources_used,
        "sources_total": report.banner.sources_total,
        "missing": [each.model_dump() for each in report.banner.missing],
        **({"incomplete": cut} if (cut := [each.model_dump() for each in report.banner.incomplete]) else {}),
        "untraced": report.untraced[:_MOST_LISTED],
        "doubtful": list(_doubtful(resolved, call.config.limits.reply_bytes // 2)),
        "warnings": [f"{each.text} {each.advice}" for each in resolved.concerns[:_MOST_WARNINGS]],
        **({"unknown_links": report.unknown_links[:_MOST_LISTED]} if report.unknown_links else {}),
        **({"notes": notes} if notes else {}),
    }


def with_text(call: Call, saved: SavedReport, reply: Reply) -> Reply:
    """Adds the finished text, in the room that is left. Tables give up their rows first."""
    room = call.config.limits.reply_bytes - json_size(reply) - _KEPT_BACK
    for most_rows in (None, 10, 3):
        text = "\n".join(reading_lines(saved.report, most_rows))
        if json_size(text) <= room:
            return reply | {"text": text}
    while json_size(text) > max(room, 2):
        text = text[: len(text) * max(room, 0) // json_size(text)]
    # A figure is not cut in two, nor parted from its mark.
    whole = max(map(text.rfind, ("\n", ". ", "。"))) + 1
    return reply | {"text": f"{text[:whole].rstrip()}\n… (the rest is in the files)".lstrip()}


def _doubtful(resolved: Resolved, room: int) -> Iterator[Reply]:
    for count, each in enumerate(sorted(resolved.doubtful, key=lambda each: each.fault == "number")):
        entry = {"claim": each.claim, "fault": each.fault, "data": clipped(each.data, 300)}
        if (room := room - json_size(entry)) < 0:
            yield {"claim": f"{len(resolved.doubtful) - count} more are marked.", "fault": "", "data": ""}
            return
        yield entry


def _rows(store: Store, handle: str) -> Iterator[pa.RecordBatch]:
    # A result that a cited one was computed from may have been pruned since.
    if store.has(handle):
        with pq.ParquetFile(store.path(handle), buffer_size=1 << 16, pre_buffer=False) as file:
            yield from file.iter_batches(_BATCH_ROWS, use_threads=False)
            if not file.metadata.num_rows:
                yield pa.RecordBatch.from_pylist([], schema=file.schema_arrow)
