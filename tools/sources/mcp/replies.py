"""A tool's answer as rows."""

import json
import re
from dataclasses import replace
from typing import Any

import mcp_types as types
import pyarrow as pa

from tools.core.compact import clipped
from tools.core.names import distinct
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.core.shortfall import Shortfall
from tools.net.body import MB, too_large
from tools.net.masks import Masks
from tools.readers.document import PageTable
from tools.readers.json.flatten import Flattener, numbers_as_text
from tools.readers.json.records import at, find_path, has_id, other_lists, records_at
from tools.readers.read_document import read_document
from tools.readers.tabular.delimited import read_delimited
from tools.readers.tabular.sheet import from_rows
from tools.results.landmarks import Outline, landmarks
from tools.sources.api.errors import stated_error
from tools.sources.mcp.cuts import cut_by_count, cut_in_fields, cut_in_words
from tools.sources.mcp.text import Found
from tools.sources.web.rows import passage_table
from tools.sources.web.tables import table_rows

_MOST_TABLES = 20
_SHOWN_CHARS = 300
_ONLY_AN_ERROR = re.compile(r"(?:error(?: [\w ]{1,40})?|错误)[:：].{1,500}", re.I | re.S)  # sent as a success
_MENDABLE = re.compile(
    r"invalid|validation|syntax|unknown|no such|not (?:found|exist|allowed)|required|missing|must|expected"
    r"|read.?only|ambiguous|parse|outside|不存在|参数|语法",
    re.I,
)
_ACCESS = re.compile(
    r"unauthori[sz]ed|authenticat|credential|api.?key|connect|ECONN|ENOTFOUND|认证|令牌"
    r"|token\W+\w*\W*expired|(?:invalid|missing)\W+(?:\w+ )?token",
    re.I,
)


def as_rows(answer: types.CallToolResult, masks: Masks, max_mb: float) -> Rows:
    """Its first table, with any others and its prose as `tables`; or, where it has none, its passages."""
    texts, unread = _texts(answer)
    encoded = [(text.encode(errors="replace"), is_csv) for text, is_csv in texts]
    if sum(len(text) for text, _ in encoded) > max_mb * MB:
        raise too_large(max_mb)
    texts = [(masks.applied(text).decode(), is_csv) for text, is_csv in encoded]
    if answer.is_error or (len(texts) == 1 and _ONLY_AN_ERROR.fullmatch(texts[0][0])):
        raise _failure(" ".join(" ".join(text for text, _ in texts)[:2000].split()))
    found = Found()
    for text, is_csv in texts:
        found.read(text, is_csv)
    tables = [*_from_json(found.documents), *map(_from_cells, found.tables)]
    passages = _passages(found.prose)
    main, *others = tables or [passages]
    gaps = [each.gap for each in tables] + [cut_in_words(found.prose)]
    if tables:
        gaps.append(cut_by_count(found.prose, sum(len(batch) for each in tables for batch in each.batches)))
    if found.broken:
        gaps.append(f"The answer seems cut: {found.broken}.")
    if len(others) > _MOST_TABLES:
        gaps.append(f"Stored the first {_MOST_TABLES + 1} of {len(tables)} tables.")
    if unread:
        note = f"Left out what is not text: {', '.join(unread)}."
        (main.notes if texts else gaps).append(note)
    main.gap = " ".join(dict.fromkeys(filter(None, gaps))) or None
    main.shortfall = Shortfall("more")
    if tables and found.prose:
        main.fields["text"] = clipped(
            " ".join(" ".join(found.prose)[: 10 * _SHOWN_CHARS].split()), _SHOWN_CHARS
        )
    main.tables = others[:_MOST_TABLES] + ([passages] if tables and found.prose else [])
    outlines = [Outline(each.fields.get("title", ""), _names(each), [[None]]) for each in main.tables]
    for each, landmark in zip(main.tables, landmarks(outlines), strict=True):
        each.landmark, each.gap, each.shortfall = landmark, main.gap, main.shortfall
    return main


def _texts(answer: types.CallToolResult) -> tuple[list[tuple[str, bool]], list[str]]:
    """Each text, with whether it is declared to be CSV; and the kinds of content that are not text."""
    texts: list[tuple[str, bool]] = []
    unread: list[str] = []
    for block in answer.content:
        match block:
            case types.TextContent():
                texts.append((block.text, False))
            case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
                texts.append((resource.text, "csv" in (resource.mime_type or "")))
            case types.ResourceLink():
                texts.append((f"{block.name}: {block.uri}", False))
            case _:
                unread.append(block.type)
    structured = answer.structured_content
    if structured in (None, {}) or (answer.is_error and texts):
        return texts, unread
    if isinstance(structured, dict) and len(structured) == 1:
        [(key, inner)] = structured.items()
        if isinstance(inner, str) and (key in ("result", "content") or (inner, False) in texts):
            return [(inner, False)], unread  # SDKs wrap plain text so
    beside = []
    for text, _ in texts:
        try:
            if json.loads(text) == structured:  # the text has every digit, which the SDK's floats have lost
                structured = None
                beside.append((text, False))
        except (ValueError, RecursionError):
            # Any data in it is the structured content again, but its words may say that this was cut.
            (shown := Found()).read(text)
            beside += [(each, False) for each in shown.prose if not shown.broken]
    whole = [] if structured is None else [(json.dumps(structured, ensure_ascii=False), False)]
    return [*whole, *beside], unread


def _failure(said: str) -> Problem:
    """A failure that is not plainly the caller's is an outage, so that the report tells of it."""
    message = f"The tool failed: {said[:500] or 'it gave no reason.'}"
    if _MENDABLE.search(said) and not _ACCESS.search(said):
        return Problem.bad_request(message)
    return Problem.unavailable(
        message, "Check the arguments and the server's credentials, or try again later."
    )


def _from_json(documents: list[Any]) -> list[Rows]:
    """Several objects that are each one record, as in JSON Lines, are one table."""
    if len(documents) > 1 and len({type(each) for each in documents}) == 1:
        first = documents[0]
        if not isinstance(first, dict | list) or (isinstance(first, dict) and not find_path(first)):
            documents = [documents]
    return [rows for document in documents for rows in _from_document(document)]


def _from_document(document: Any) -> list[Rows]:
    path = find_path(document)
    error, value = stated_error(document, path), at(document, path)
    if error and not (path and isinstance(value, list) and value):
        raise error
    records = records_at(document, path)
    gap = error.message if error else cut_in_fields(document, path, len(records))
    if records and len(records) <= _MOST_TABLES and all(map(_is_result_set, records)):
        # One for each statement of a query
        return [replace(rows, gap=rows.gap or gap) for each in records for rows in _from_document(each)]
    tables = [_table(records, at(document, path.rpartition(".")[0]))]
    others = other_lists(document, path) if path else []
    tables += [_table(records_at(document, other), None) for other in others]
    titles = [{}, *({"title": other} for other in others)]
    return [
        Rows([table], gap, fields=title, doubts=numbers_as_text(table))
        for table, title in zip(tables, titles, strict=True)
    ]


def _is_result_set(record: Any) -> bool:
    return isinstance(record, dict) and not has_id(record) and isinstance(record.get("rows"), list)


def _table(records: list[Any], holder: Any) -> pa.Table:
    """Rows that are lists take their names from `columns` beside them."""
    columns = holder.get("columns") if isinstance(holder, dict) else None
    if isinstance(columns, list) and all(isinstance(r, list) and len(r) == len(columns) for r in records):
        names = distinct(str(each.get("name") if isinstance(each, dict) else each) for each in columns)
        named = [dict(zip(names, row, strict=True)) for row in records]
        return Flattener().table(named or [dict.fromkeys(names)]).slice(0, len(named))
    return Flattener().table(records)


def _from_cells(table: PageTable | str) -> Rows:
    """CSV is read as a file is, and a Markdown table as a page's is."""
    if isinstance(table, str):
        sheet = read_delimited(table)
        return Rows([sheet.table], notes=[*sheet.remarks], doubts=[*sheet.doubts], meanings=sheet.meanings)
    if not table.rows:
        return Rows([from_rows(table.header, []).table])
    return replace(table_rows([table])[0], landmark=None)


def _passages(prose: list[str]) -> Rows:
    document = read_document("\n".join(prose).encode(errors="replace"), "text/markdown", "utf-8")
    return Rows([passage_table(document.passages)])


def _names(rows: Rows) -> list[str]:
    return list(next(iter(rows.batches)).schema.names)
