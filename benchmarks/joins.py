"""How many of the joins in Spider's gold queries `get_schema` gives, with declared keys and with none.

python -m benchmarks.joins [SPIDER_FOLDER]
"""

import json
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import anyio
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from benchmarks.table_search import SPIDER
from tools.service import Service

Pair = frozenset[str]


def gold_joins(sql: str) -> set[Pair]:
    found = set()
    for scope in traverse_scope(sqlglot.parse_one(sql.lower(), "sqlite")):
        tables = {alias: each.name for alias, each in scope.sources.items() if isinstance(each, exp.Table)}
        for join in scope.expression.args.get("joins") or ():
            for equality in join.find_all(exp.EQ):
                sides = [equality.left, equality.right]
                if all(isinstance(side, exp.Column) and side.table in tables for side in sides):
                    found.add(frozenset(f"{tables[side.table]}.{side.name}" for side in sides))
    return found


def without_keys(source: Path, copy: Path) -> None:
    with closing(sqlite3.connect(copy)) as connection:
        connection.execute("ATTACH ? AS whole", [str(source)])
        for (name,) in connection.execute(
            "SELECT name FROM whole.sqlite_master WHERE type = 'table'"
        ).fetchall():
            connection.execute(f'CREATE TABLE "{name}" AS SELECT * FROM whole."{name}"')


async def measure(folder: Path, work: Path, keys: bool) -> None:
    questions = map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    asked = [(each, joins) for each in questions if (joins := gold_joins(each["sql"]))]
    config = ""
    for name in {each["db"] for each, _ in asked}:
        file = folder / f"db/{name}.sqlite"
        if not keys:
            without_keys(file, file := work / file.name)
        config += f"[sources.{name}]\nkind = 'sql'\nurl = 'sqlite:///{file}'\n"
    (work / "config.toml").write_text(config, encoding="utf-8")
    given, wanted, offered = 0, 0, set()
    async with Service(work / "config.toml", work / "home") as service:
        for each, joins in asked:
            reply = await service.call("get_schema", {"source": each["db"], "tables": each["tables"]})
            lines = (re.sub(r" \(inferred.*", "", line).lower() for line in reply.get("joins", []))
            pairs = {frozenset(line.split(" -> ")) for line in lines}
            given, wanted = given + len(joins & pairs), wanted + len(joins)
            offered |= {(each["db"], pair) for pair in pairs}
    true = declared_pairs(folder) | {(each["db"], pair) for each, joins in asked for pair in joins}
    print(
        f"{'With' if keys else 'No'} keys: {given} of {wanted} joins ({given / wanted:.1%}); "
        f"{len(offered & true)} of the {len(offered)} distinct ones given are a declared key or a gold join"
    )


def declared_pairs(folder: Path) -> set[tuple[str, Pair]]:
    pairs = set()
    for database in json.loads((folder / "tables.json").read_text(encoding="utf-8")):
        tables = database["table_names_original"]
        names = [f"{tables[owner]}.{name}".lower() for owner, name in database["column_names_original"]]
        pairs |= {(database["db_id"], frozenset(names[at] for at in key)) for key in database["foreign_keys"]}
    return pairs


def main() -> None:
    for keys in (True, False):
        with tempfile.TemporaryDirectory() as work:
            anyio.run(measure, Path(sys.argv[1]) if sys.argv[1:] else SPIDER, Path(work), keys)


if __name__ == "__main__":
    main()
