"""Trino: the cluster joins and aggregates, and only the answer comes back.

A query there cannot write, except through the table functions that the guard refuses.
"""

import base64
import json
import re
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
from sqlalchemy import Engine, NullPool, create_engine

from tools.core.config import Config
from tools.core.extras import needs_extra
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.sql.columns import TextColumn, decimal_type, from_values, in_batches
from tools.sql.session import Session, not_granted, stopped_by_database, timeout_s
from tools.sql.settings import DatabaseSettings

with needs_extra("trino", "A Trino source"):
    from requests import RequestException
    from trino import exceptions
    from trino.mapper import TimestampWithTimeZoneValueMapper

_MICROSECONDS = 6
_TYPES = {
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
}


class TrinoSession(Session):
    marker = "?"
    _cursor: Any = None

    @classmethod
    def create_engine(cls, settings: DatabaseSettings, config: Config) -> Engine:
        url = settings.parsed_url()
        options = {
            "source": "sourcebrief",
            "user": url.username or "sourcebrief",
            "timezone": config.timezone,
            # Trino's own text for each value: the driver's Python values lose digits and months.
            "legacy_primitive_types": True,
            "request_timeout": timeout_s(settings, config) + 5,
        }
        if url.password or "access_token" in url.query:
            options["http_scheme"] = "https"
        if "http_scheme" in url.query:
            options["http_scheme"] = url.query["http_scheme"]
        # A connection is only an HTTP session, and keeps what a statement sets in it.
        return create_engine(url, connect_args=options, poolclass=NullPool, pool_reset_on_return=None)

    @classmethod
    def problem(cls, error: Exception) -> Problem | None:
        if isinstance(error, exceptions.TrinoQueryError):
            if error.error_name == "PERMISSION_DENIED":
                return not_granted(error.message)
            if error.error_name == "EXCEEDED_TIME_LIMIT":
                return stopped_by_database(error.message)
            if error.error_type == "USER_ERROR" and not str(error.error_name).endswith(
                ("CANCELED", "KILLED")
            ):
                return Problem.bad_request(error.message)
            return Problem.unavailable(error.message, "The cluster's web page has the query's details.")
        if isinstance(error, exceptions.Error | exceptions.HttpError | RequestException):
            return Problem.unavailable(str(error))
        return None

    def begin(self, params: Mapping[str, Any] | None) -> None:
        super().begin(params)
        self._cursor = self.connection.cursor()
        # A cluster that forbids session properties has its own limits, and the URL then gives none.
        if "session_properties" not in self.alchemy.url.query:
            self.connection._client_session.properties = {"query_max_run_time": f"{self.time_limit_ms}ms"}

    def read(self, rows: Rows) -> Generator[pa.Table, None, None]:
        self.running = True
        self._cursor.execute(self.text, self.values or None)
        names = [column.name for column in self._cursor.description]
        kinds = [column.type_code for column in self._cursor.description]

        def take(wanted: int) -> pa.Table:
            found = self._cursor.fetchmany(wanted)
            columns = zip(*found, strict=True) if found else [()] * len(names)
            return pa.Table.from_arrays(list(map(self._column, kinds, columns)), names)

        yield from in_batches(take)
        self.running = False

    def plan(self) -> None:
        self._cursor.execute(f"EXPLAIN (TYPE VALIDATE) {self.text}")
        self._cursor.fetchall()

    def cancel(self) -> None:
        if self._cursor:
            self._cursor.cancel()

    def _column(self, kind: str, values: Sequence[Any]) -> pa.Array:
        name = re.split(r"[( ]", kind)[0]
        sizes = [int(size) for size in re.findall(r"\d+", kind)]
        if name in ("tinyint", "smallint", "integer", "bigint"):
            return pa.array(values, pa.int64())
        if name in ("real", "double"):
            return pa.array([None if value is None else float(value) for value in values], pa.float64())
        if name == "boolean":
            return pa.array(values, pa.bool_())
        if name == "varbinary":
            return from_values([value and base64.b64decode(value) for value in values])
        if name in ("array", "map", "row"):
            values = [None if value is None else json.dumps(value, ensure_ascii=False) for value in values]
        elif kind.endswith("with time zone"):
            if name == "timestamp" and max(sizes, default=0) <= _MICROSECONDS:
                return self._instants(values)
            name = "varchar"
        typed = decimal_type(*sizes) if name == "decimal" else _TYPES.get(name, pa.string())
        return TextColumn("", typed).read(pa.array(values, pa.string()))

    def _instants(self, values: Sequence[str | None]) -> pa.Array:
        with suppress(ValueError, exceptions.TrinoDataError):
            moments = list(map(TimestampWithTimeZoneValueMapper(_MICROSECONDS).map, values))
            return pa.array(moments, pa.timestamp("us", self.context.timezone))
        return pa.array(values, pa.string())
