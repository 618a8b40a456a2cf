"""BigQuery bills by the bytes that a query reads, which LIMIT does not lower.

So each statement has a dry run first, which is free, and the catalogue and samples come from the
API's own listings, which are too.
"""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from tools.core.config import Config
from tools.core.context import SourceContext
from tools.core.extras import needs_extra
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.sql.columns import in_batches, rows_of, table_of
from tools.sql.engines.bigquery import ENGINE
from tools.sql.guard.params import bind
from tools.sql.guard.statement import check, refusal
from tools.sql.runner import Runner
from tools.sql.session import CANCEL_TIMEOUT_S, not_granted, server_limit_ms, stopped_by_database
from tools.sql.settings import DatabaseSettings
from tools.sql.table import Column, Table
from tools.sql.url_options import UrlOptions

with needs_extra("bigquery", "A BigQuery source"):
    from google.api_core.exceptions import GoogleAPICallError, GoogleAPIError
    from google.auth.credentials import AnonymousCredentials
    from google.auth.exceptions import GoogleAuthError
    from google.cloud import bigquery
    from google.oauth2 import service_account
    from requests import RequestException

MOST_BYTES_BILLED = 10 * 2**30
_MOST_BYTES_PROBED = 100 * 2**20  # for our own queries, which nobody asked to pay for
_TABLES_AT_ONCE = 10  # the size of the client's pool
_CAP = "maximum_bytes_billed"
_PARAMETER_TYPES = {bool: "BOOL", int: "INT64", float: "FLOAT64", Decimal: "NUMERIC", date: "DATE"}


class BigQuery(Runner):
    dialect = ENGINE.dialect

    def __init__(self, name: str, settings: DatabaseSettings, config: Config) -> None:
        self.name = name
        url = settings.parsed_url()
        given = UrlOptions(url)
        self._project, self._dataset = url.host, url.database or None
        self._payer = given.take("billingprojectid") or self._project
        self._location = given.take("location")
        self._endpoint = given.take("endpoint") or os.environ.get("BIGQUERY_EMULATOR_HOST")
        key = given.take("credentialspath")
        self._key_file = config.folder / Path(key).expanduser() if key else None
        cap = given.take("maximumbytesbilled") or str(MOST_BYTES_BILLED)
        given.rest([_CAP, "billing_project_id", "credentials_path", "endpoint", "location"])
        if not (self._project and cap.isdecimal() and int(cap)):
            raise Problem.unavailable(
                f"sources.{name}.url cannot be read.",
                f"Write it as bigquery://project/dataset?{_CAP}={MOST_BYTES_BILLED}.",
            )
        self._cap = int(cap)
        self._client: Any = None
        self._opening = threading.Lock()

    def query(self, sql: str, context: SourceContext, params: Mapping[str, Any] | None = None) -> Rows:
        return Rows(self._read(sql, context, params, self._cap))

    def plan(self, sql: str, context: SourceContext) -> None:
        with self._connected(context):
            self._checked(sql, context, None, self._cap)

    def fetch(self, sql: str, context: SourceContext) -> list[tuple[Any, ...]]:
        tables = self._read(sql, context, None, min(self._cap, _MOST_BYTES_PROBED))
        return [row for table in tables for row in rows_of(table)]

    def tables(self, context: SourceContext) -> list[Table]:
        with self._connected(context) as client, ThreadPoolExecutor(_TABLES_AT_ONCE) as threads:

            def described(listed: Any) -> Table:
                context.deadline.check()
                return self._table(client.get_table(listed.reference, **_time_limits(context)))

            datasets = [self._dataset] if self._dataset else []
            datasets = datasets or [
                each.dataset_id for each in client.list_datasets(self._project, **_time_limits(context))
            ]
            lists = (
                client.list_tables(f"{self._project}.{each}", **_time_limits(context)) for each in datasets
            )
            return list(threads.map(described, (listed for each in lists for listed in each)))

    def first_rows(self, table: Table, columns: Sequence[str], count: int, context: SourceContext) -> Rows:
        if table.view:
            raise Problem.refused("Reading a view or an outside table is billed.")
        with self._connected(context) as client:
            found = client.list_rows(
                ".".join([str(self._project), *table.path]), max_results=count, **_time_limits(context)
            )
            return Rows([table_of([tuple(row[name] for name in columns) for row in found], columns)])

    def disconnect(self) -> None:
        if self._client:
            self._client.close()

    def _read(
        self, sql: str, context: SourceContext, params: Mapping[str, Any] | None, cap: int
    ) -> Iterator[pa.Table]:
        with self._connected(context) as client:
            text, options = self._checked(sql, context, params, cap)
            config = bigquery.QueryJobConfig(job_timeout_ms=server_limit_ms(context), **options)
            job = client.query(text, config, job_retry=None, **_time_limits(context))
            try:
                with context.deadline.on_stop(lambda: _cancel(job)):
                    found = job.result(job_retry=None, timeout=server_limit_ms(context) / 1000)
            except Problem:  # stopped while the job was being made
                _cancel(job)
                raise
            names, rows = [field.name for field in found.schema], _tuples(found)
            for table in in_batches(lambda wanted: table_of(islice(rows, wanted), names)):
                context.deadline.check()
                yield table

    def _checked(
        self, sql: str, context: SourceContext, params: Mapping[str, Any] | None, cap: int
    ) -> tuple[str, dict[str, Any]]:
        """The text and options for a job, once BigQuery agrees that it is a read within the cap."""
        text, values = bind(check(sql, ENGINE.rules), params, "@")
        options = {
            _CAP: cap,
            "default_dataset": self._dataset and f"{self._project}.{self._dataset}",
            "query_parameters": [_parameter(f"p{number}", each) for number, each in enumerate(values, 1)],
            "connection_properties": [bigquery.ConnectionProperty("time_zone", context.timezone)],
        }
        config = bigquery.QueryJobConfig(dry_run=True, **options)
        planned = self._client.query(text, config, job_retry=None, **_time_limits(context))
        if planned.statement_type not in (None, "SELECT"):
            raise refusal(f"BigQuery takes this for {planned.statement_type}")
        if (size := planned.total_bytes_processed or 0) > cap:
            raise _over_the_cap(f"The query would read {size:,} bytes; the cap is {cap:,}.")
        return text, options

    def _table(self, found: Any) -> Table:
        return Table(
            (found.dataset_id, found.table_id),
            qualified=found.dataset_id != self._dataset,
            view=found.table_type not in ("TABLE", "SNAPSHOT"),
            row_estimate=found.num_rows or None,
            comment=" ".join(filter(None, [_partitioning(found), found.description])),
            columns=[Column(each.name, _type(each), each.description or "") for each in found.schema],
        )

    @contextmanager
    def _connected(self, context: SourceContext) -> Iterator[Any]:
        try:
            with self._opening:
                self._client = self._client or self._new_client()
            yield self._client
        except (GoogleAPIError, RequestException, TimeoutError) as error:
            context.deadline.check()
            raise self._problem(error) from None
        except GoogleAuthError as error:
            raise Problem.unavailable(
                f"Cannot sign in to {self.name}: {error}",
                "Add credentials_path=KEY.json to its url, or run: gcloud auth application-default login",
            ) from None

    def _new_client(self) -> Any:
        credentials: Any = None  # Google's default ones
        if self._endpoint and self._endpoint.startswith("http://"):  # an emulator, which is sent no token
            credentials = AnonymousCredentials()
        elif self._key_file:
            try:
                credentials = service_account.Credentials.from_service_account_file(self._key_file)
            except (OSError, ValueError) as error:
                raise GoogleAuthError(f"{self._key_file} is no service account's key: {error}") from None
        options = {"api_endpoint": self._endpoint} if self._endpoint else None
        return bigquery.Client(self._payer, credentials, location=self._location, client_options=options)

    def _problem(self, error: Exception) -> Problem:
        if not isinstance(error, GoogleAPICallError):
            return Problem.unavailable(
                f"{self.name} is unavailable: {error}", f"Check the network, and sources.{self.name}.url."
            )
        first = next((each for each in error.errors if isinstance(each, dict)), {})
        reason, message = first.get("reason"), first.get("message") or error.message
        if reason == "bytesBilledLimitExceeded":
            return _over_the_cap(message)
        if reason == "accessDenied":
            return not_granted(message)
        if reason in ("stopped", "timeout"):
            return stopped_by_database(message)
        if error.code in (400, 404):
            return Problem.bad_request(message)
        return Problem.unavailable(f"{self.name} is unavailable: {message}", "Try again later.")


def _time_limits(context: SourceContext) -> dict[str, Any]:
    """Left alone, the client tries again for ten minutes."""
    seconds = max(context.deadline.left, 0.1)
    return {"timeout": seconds, "retry": bigquery.DEFAULT_RETRY.with_timeout(seconds / 4)}


def _cancel(job: Any) -> None:
    job.cancel(retry=None, timeout=CANCEL_TIMEOUT_S)


def _over_the_cap(message: str) -> Problem:
    return Problem.refused(
        message,
        "Select fewer columns, or filter on the partitioning column; LIMIT does not help. "
        f"The cap is {_CAP} in the source's url.",
    )


def _tuples(rows: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    return (row[:] for row in rows)  # a row's values() copies each cell


def _parameter(name: str, value: object) -> Any:
    kind = _PARAMETER_TYPES.get(type(value), "STRING")
    if isinstance(value, datetime):
        kind = "TIMESTAMP" if value.tzinfo else "DATETIME"
    return bigquery.ScalarQueryParameter(name, kind, value)  # type: ignore[arg-type]


def _type(field: Any) -> str:
    inner = ", ".join(f"{each.name} {_type(each)}" for each in field.fields)
    kind = f"struct<{inner}>" if inner else field.field_type.lower()
    return f"array<{kind}>" if field.mode == "REPEATED" else kind


def _partitioning(table: Any) -> str | None:
    by = table.time_partitioning or table.range_partitioning
    return f"Partitioned by {by.field or '_PARTITIONTIME'}." if by else None
