"""All that we use of PyMySQL below its public interface.

Its cursors turn a negative TIME into nonsense, drain a result that is closed early, and cannot
reset a session. They also spend several times longer on each row than this does.
"""

import math
import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pymysql
from pymysql.constants import FIELD_TYPE, FLAG

from tools.sql.columns import TextColumn, from_values, in_batches

_COM_RESET_CONNECTION = 0x1F
_BINARY_CHARSET = 63
_NULL = 251
_LENGTH_BYTES = {252: 2, 253: 3, 254: 8}
_TYPES = {
    getattr(FIELD_TYPE, name): kind
    for names, kind in [
        ("TINY SHORT INT24 LONG LONGLONG YEAR BIT", pa.int64()),
        ("FLOAT DOUBLE", pa.float64()),
        ("DECIMAL NEWDECIMAL", None),
        ("DATE NEWDATE", pa.date32()),
        ("DATETIME TIMESTAMP", pa.timestamp("us")),
        ("TIME JSON", pa.string()),  # a TIME is a span, of up to 838 hours either way
    ]
    for name in names.split()
}


class _Connection(pymysql.Connection):  # type: ignore[misc]
    def _create_ssl_ctx(self, options: Any) -> Any:
        """With no TLS option PyMySQL checks no certificate, yet spends 20 ms loading every authority."""
        if options:
            return super()._create_ssl_ctx(options)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


def connect(options: Mapping[str, Any], seconds: float) -> Any:
    """`connect_timeout` alone would wait for ever on a port that accepts and then stays silent."""
    limits = {"connect_timeout": math.ceil(seconds), "read_timeout": math.ceil(seconds)}
    connection: Any = _Connection(**{**limits, **options})
    connection._read_timeout = None
    return connection


@contextmanager
def answering_within(connection: Any, seconds: float | None) -> Iterator[None]:
    connection._read_timeout = seconds
    try:
        yield
    finally:
        connection._read_timeout = None


def reset(connection: Any) -> None:
    """Rolls back, and drops variables, locks and settings."""
    connection._execute_command(_COM_RESET_CONNECTION, b"")
    connection._read_ok_packet()


def descriptor(connection: Any) -> int:
    return int(connection._sock.fileno())


class ResultStream:
    """A query's rows, read as they come."""

    def __init__(self, connection: Any, sql: str) -> None:
        connection.query(sql, unbuffered=True)
        self._connection, self._result = connection, connection._result
        self._fields = self._result.fields if self._result.field_count else []
        self.has_timestamps = any(field.type_code == FIELD_TYPE.TIMESTAMP for field in self._fields)

    @property
    def has_warnings(self) -> bool:
        return bool(self._result.warning_count)

    def tables(self) -> Iterator[pa.Table]:
        names, readers = [field.name for field in self._fields], [_reader(field) for field in self._fields]

        def take(wanted: int) -> pa.Table:
            columns = _columns(*self._rows(wanted), len(names))
            return pa.Table.from_arrays([read(c) for read, c in zip(readers, columns, strict=True)], names)

        return in_batches(take)

    def abandon(self) -> bool:
        """Whether rows were still coming. If so, they are never read, and the connection is spoilt."""
        unfinished, self._result.unbuffered_active = self._result.unbuffered_active, False
        return bool(unfinished)

    def _rows(self, wanted: int) -> tuple[bytearray, list[int]]:
        """The rows end to end, and where each starts."""
        data, starts, next_packet = bytearray(), [], self._connection._read_packet
        for _ in range(wanted if self._result.unbuffered_active else 0):
            packet = next_packet()
            row = packet.get_all_data()
            if row[0] == 254 and self._result._check_packet_is_eof(packet):
                self._result.unbuffered_active = False
                break
            starts.append(len(data))
            data += row
        return data, starts


def _columns(data: bytearray, starts: list[int], width: int) -> Iterator[pa.Array]:
    """Each column's cells as bytes. A cell is its length and then its value; all rows advance together."""
    octets, at = np.frombuffer(data, np.uint8), np.array(starts, np.int64)
    edges = np.zeros(2 * len(at) + 1, np.int64)  # gaps and values take turns between them
    values = np.arange(1, len(edges), 2)
    for _ in range(width):
        first, null = octets[at], None
        size, at = first.astype(np.int64), at + 1
        if first.max(initial=0) >= _NULL:
            null = first == _NULL
            size[null] = 0
            for mark, count in _LENGTH_BYTES.items():
                long, places = first == mark, np.arange(count)
                size[long] = octets[at[long, None] + places] @ 256**places
                at[long] += count
        edges[1::2] = at
        edges[2::2] = at = at + size
        spans = pa.Array.from_buffers(
            pa.large_binary(), len(edges) - 1, [None, pa.py_buffer(edges), pa.py_buffer(data)]
        )
        spans.validate(full=True)
        yield spans.take(pa.array(values, mask=null))


def _reader(field: Any) -> Callable[[pa.Array], pa.Array]:
    # A BIT column arrives as bytes; an expression over one is flagged binary, and arrives as digits.
    if field.type_code == FIELD_TYPE.BIT and not field.flags & FLAG.BINARY:
        return lambda cells: from_values([cell and int.from_bytes(cell) for cell in cells.to_pylist()])
    if field.type_code not in _TYPES and field.charsetnr == _BINARY_CHARSET:
        return lambda cells: from_values(cells.to_pylist())
    column = TextColumn(field.name, _TYPES.get(field.type_code, pa.string()))
    return lambda cells: column.read(_text(cells))


def _text(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(pa.string())
    except pa.ArrowInvalid:  # this slower way holds over 2 GB, and names a cell that is not UTF-8
        return pa.array(cells.to_pylist(), pa.string())
