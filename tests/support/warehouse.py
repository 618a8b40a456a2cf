"""Loads the same Arrow tables into any engine."""

import itertools
import sqlite3
from contextlib import closing
from datetime import date, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

_SERVERS = {"postgresql": "postgres", "mysql": "mariadb", "mysql_proper": "mysql", "clickhouse": "clickhouse"}
_CLICKHOUSE = {
    "DOUBLE PRECISION": "Float64",
    "TIMESTAMP": "DateTime",
    "TIMESTAMP WITH TIME ZONE": "DateTime('UTC')",
}
_schemas = (f"loaded_{number}" for number in itertools.count())


def loaded(engine, request, folder, tables):
    """A source's settings, as TOML. No table has a key; columns that end in `id` have an index in MySQL."""
    if engine == "files":
        for name, table in tables.items():
            pq.write_table(table, folder / f"{name}.parquet")
        return f"kind = 'files'\npath = '{folder}'\n"
    return f"kind = 'sql'\nurl = '{_url(engine, request, folder, tables)}'\n"


def _url(engine, request, folder, tables):
    if engine == "duckdb":
        with duckdb.connect(folder / "data.duckdb") as connection:
            for name, table in tables.items():
                connection.from_arrow(table).create(name)
        return f"duckdb:///{folder / 'data.duckdb'}"
    if engine == "trino":
        return _trino_url(request, tables)
    script = [each for name, table in tables.items() for each in _statements(engine, name, table)]
    if engine == "sqlite":
        with closing(sqlite3.connect(folder / "data.db")) as connection:
            connection.executescript(";\n".join(script))
        return f"sqlite:///{folder / 'data.db'}"
    opening = ["SET time_zone = '+00:00'"] * engine.startswith("mysql")
    return request.getfixturevalue(_SERVERS[engine]).create(";\n".join(opening + script) + ";\n")


def _trino_url(request, tables):
    """By way of PostgreSQL, as Trino takes many seconds to plan each long INSERT."""
    trino, postgres = (request.getfixturevalue(f"{name}_shop") for name in ("trino", "postgresql"))
    schema = next(_schemas)
    postgres.run(f"CREATE SCHEMA {schema}")
    trino.run(f"CREATE SCHEMA memory.{schema}")
    for name, table in tables.items():
        postgres.run(";".join(_statements("postgresql", f"{schema}.{name}", table)))
        trino.run(f"CREATE TABLE memory.{schema}.{name} AS SELECT * FROM shop.{schema}.{name}")
    postgres.run(f"DROP SCHEMA {schema} CASCADE")
    return trino.url.replace("/default", f"/{schema}")


def _statements(engine, name, table):
    columns = [f"{field.name} {_type(engine, field.type)}" for field in table.schema]
    if engine.startswith("mysql"):
        columns += [f"INDEX ({column})" for column in table.column_names if column.endswith("id")]
    yield f"CREATE TABLE {name} ({', '.join(columns)})" + " ENGINE = Memory" * (engine == "clickhouse")
    for batch in table.to_batches(500):
        rows = (", ".join(_literal(engine, cell) for cell in row.values()) for row in batch.to_pylist())
        yield f"INSERT INTO {name} VALUES ({'), ('.join(rows)})"


def _type(engine, kind):
    if pa.types.is_timestamp(kind):
        name = "TIMESTAMP WITH TIME ZONE" if kind.tz else "TIMESTAMP"
        name = ("TIMESTAMP NULL" if kind.tz else "DATETIME") if engine.startswith("mysql") else name
    elif pa.types.is_decimal(kind):
        name = f"DECIMAL(16, {kind.scale})"
    elif pa.types.is_integer(kind):
        name = "INTEGER"
    else:
        name = {pa.date32(): "DATE", pa.bool_(): "BOOLEAN", pa.float64(): "DOUBLE PRECISION"}.get(
            kind, "VARCHAR(200)"
        )
    return f"Nullable({_CLICKHOUSE.get(name, name)})" if engine == "clickhouse" else name


def _literal(engine, cell):
    if isinstance(cell, datetime):
        return f"'{cell:%Y-%m-%d %H:%M:%S}{'+00' * bool(cell.tzinfo and engine == 'postgresql')}'"
    if isinstance(cell, date):
        return f"'{cell}'"
    if isinstance(cell, str):
        return "'{}'".format(cell.replace("'", "''"))
    return "NULL" if cell is None else str(cell)


def stored_rows(service, reply):
    assert "error" not in reply, reply
    path = next(service.home.rglob(f"{reply['result']}.parquet"))
    return [list(row.values()) for row in pq.read_table(path).to_pylist()]


def comparable(rows, digits=4):
    """In one order, with days as text and numbers rounded, as engines differ in both."""

    def plain(cell):
        if cell is None or isinstance(cell, str):
            return cell
        return str(cell)[:10] if isinstance(cell, date) else round(float(cell) + 1e-9, digits) + 0.0

    return sorted(([plain(cell) for cell in row] for row in rows), key=str)
