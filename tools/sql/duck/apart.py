"""Runs a query in a process of its own, which is ended if it takes too much memory.

DuckDB's limit counts its joins, sorts and aggregates, but not the texts and lists that a query
builds, and it cannot be interrupted while it builds one. A process takes a good part of a second to
start, so only a query that can build large values pays for one.
"""

import math
import pickle
import re
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol, cast

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from tools.core.context import SourceContext
from tools.core.problem import Problem
from tools.sql.duck import instance
from tools.sql.duck.job import FAILED, Job
from tools.sql.duck.quoting import identifier
from tools.sql.duck.values import BATCH_ROWS
from tools.sql.guard.tokens import Token

# Each of these gives a value whose size does not follow from its arguments' sizes.
_BUILDS = re.compile(
    r"\w*_agg|group_concat|listagg|list|array|histogram\w*|json_group_\w+"
    r"|repeat|[lr]pad|printf|format|bar|bitstring|range|generate_series|equi_width_bins"
    r"|(?:list_|array_)?(?:resize|transform|apply|reduce|select|zip)"
)
# Each of these multiplies a value's size by a little, so it takes many.
_JOINS = re.compile(r"\||\[|\{|\w*(?:concat|replace|_cat|json)\w*|\w*hex|\w*base64|to_binary|bin|list_value")
_MANY_JOINS = 12
_MOST_GROWTH = 200  # of a text, by replacing each of its characters
_WATCH_EVERY_S = 0.005

_turns: dict[Path, threading.Lock] = defaultdict(threading.Lock)


class QueriedTable(Protocol):
    def has_long_cell(self) -> bool: ...


def needs_own_process(tokens: Sequence[Token], tables: Sequence[QueriedTable]) -> bool:
    """A join, a window or a subquery can repeat one long cell in every row of a batch."""
    repeats = len(tables) + sum(token.word in ("from", "join", "over") for token in tokens) > 2
    return _builds_large_values(tokens) or (repeats and any(table.has_long_cell() for table in tables))


def _builds_large_values(tokens: Sequence[Token]) -> bool:
    joins, growth, has_lists = 0, 1.0, any(token.text == "[" for token in tokens)
    for place, (before, token, after) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False)):
        name = token.text.lower()
        is_called = after.text == "(" and before.word not in ("from", "join")
        loops = token.word == "recursive" or (token.word == "for" and has_lists)
        if loops or (is_called and _BUILDS.fullmatch(name)):
            return True
        if (is_called or token.kind == "symbol") and _JOINS.fullmatch(name) and before.text != "|":
            joins += 1
        if is_called and name.endswith("replace"):
            growth *= _replacement_length(tokens[place + 2 :])
    return joins >= _MANY_JOINS or growth > _MOST_GROWTH


def _replacement_length(call: Sequence[Token]) -> float:
    """That of the third argument, from the opening bracket on. One that is computed may have any."""
    depth, commas, third = 0, 0, []
    for token in call:
        depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
        if not depth:
            break
        if depth == 1 and token.text == ",":
            commas += 1
        elif commas == 2:
            third.append(token)
    if not third:  # SELECT * REPLACE (…)
        return 1
    return max(1, len(third[0].text) - 2) if [each.kind for each in third] == ["string"] else math.inf


def copied_tables(
    connection: duckdb.DuckDBPyConnection, folder: Path, context: SourceContext
) -> dict[str, Path]:
    """The tables that were handed to a connection, as files that another process can read."""
    paths = {}
    views = connection.sql("SELECT view_name FROM duckdb_views() WHERE temporary AND NOT internal").fetchall()
    for number, (name,) in enumerate(views):
        paths[name] = folder / f"{number}.parquet"
        table = connection.sql(f"FROM {identifier(name)}")
        with (
            closing(table.to_arrow_reader(8 * BATCH_ROWS)) as reader,
            pq.ParquetWriter(paths[name], reader.schema, compression="lz4", use_dictionary=False) as file,
        ):
            for batch in reader:
                context.deadline.check()
                file.write_batch(batch)
    return paths


def batches_apart(job: Job, context: SourceContext) -> Iterator[pa.RecordBatch]:
    with _turn(context), _started(job, context) as (process, is_too_large):
        with suppress(pa.ArrowInvalid, OSError):  # it was ended part-way through a batch
            while process.stdout.peek(1):
                yield from pa.ipc.open_stream(process.stdout)
        said = process.stderr.read().decode(errors="replace")
        code = process.wait()
        context.deadline.check()
        if is_too_large.is_set():
            raise duckdb.Error("Out of Memory Error: ")
        if code == FAILED:
            raise duckdb.Error(said)
        if code:
            raise Problem.unavailable(f"DuckDB ended with status {code}. {said[-300:]}", "Ask for less.")


@contextmanager
def _turn(context: SourceContext) -> Iterator[None]:
    """One at a time for each user, so that the limit is not multiplied."""
    turn = _turns[context.folder]
    while not turn.acquire(timeout=0.05):
        context.deadline.check()
    try:
        yield
    finally:
        turn.release()


@contextmanager
def _started(job: Job, context: SourceContext) -> Iterator[tuple[Any, threading.Event]]:
    pipe, is_too_large = subprocess.PIPE, threading.Event()
    command = [sys.executable, "-P", "-m", Job.__module__]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as started:
        process = cast(Any, started)
        try:
            with context.deadline.on_stop(process.kill):
                with context.deadline.paused():
                    process.stdout.read(1)  # it is ready
                threading.Thread(target=_watch, args=(process, is_too_large), daemon=True).start()
                with suppress(OSError):
                    pickle.dump(vars(job), process.stdin)
                    process.stdin.flush()
                yield process, is_too_large
        finally:
            process.kill()


def _watch(process: subprocess.Popen[bytes], is_too_large: threading.Event) -> None:
    import psutil

    with suppress(psutil.Error):
        watched = psutil.Process(process.pid)
        # On Windows, a virtual environment's python only starts the real one.
        watched = next(iter(watched.children()), watched)
        while process.returncode is None and not is_too_large.wait(_WATCH_EVERY_S):
            if watched.memory_info().rss > instance.MEMORY_BYTES:
                is_too_large.set()
                watched.kill()
