"""How often `search` puts all of a question's tables in its top 10, over Spider's pooled schemas.

python -m benchmarks.table_search [SPIDER_FOLDER [MODEL]]
"""

import asyncio
import json
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from tools.core.context import SourceContext
from tools.core.deadline import Deadline
from tools.core.problem import Problem
from tools.sql.catalog.search import TableIndex, in_words
from tools.sql.table import Column, ForeignKey, Table
from tools.text.meaning.models import model_for
from tools.text.meaning.names import NameVectors
from tools.text.settings import ModelSettings

SPIDER = Path(__file__).resolve().parents[2] / "shared/data/spider"
LAYOUTS = {
    "a schema for each database": lambda number, database, table: (database, table),
    "one schema, database__table": lambda number, database, table: (f"{database}__{table}",),
    "one schema, table_number": lambda number, database, table: (f"{table}_{number}",),
    "one schema, each table numbered apart": lambda number, database, table: (
        f"{table}_{zlib.crc32(f'{database}.{table}'.encode())}",
    ),
}


def pooled(databases: list[Any], layout: str, keys: bool) -> dict[tuple[str, str], Table]:
    """By database and name. Only the original names are used, not Spider's plain-English ones."""
    pool = {}
    for number, database in enumerate(databases):
        names, columns = database["table_names_original"], database["column_names_original"]
        tables = [Table(LAYOUTS[layout](number, database["db_id"], name), qualified=True) for name in names]
        for owner, name in columns[1:]:
            tables[owner].columns.append(Column(name, ""))
        for own, other in database["foreign_keys"] if keys else []:
            key = ForeignKey((columns[own][1],), tables[columns[other][0]].path, ())
            tables[columns[own][0]].foreign_keys.append(key)
        pool |= {(database["db_id"], name.lower()): table for name, table in zip(names, tables, strict=True)}
    return pool


def recall(
    pool: dict[tuple[str, str], Table], questions: list[Any], likeness: list[Any] | None = None
) -> float:
    index = TableIndex(list(pool.values()))
    found = 0
    for question, alike in zip(questions, likeness or [None] * len(questions), strict=True):
        top = index.ranked(question["question"], alike)[:10]
        found += all(pool[question["db"], name.lower()] in top for name in question["tables"])
    return found / len(questions)


async def by_meaning(model: str, pool: dict[tuple[str, str], Table], questions: list[Any]) -> list[Any]:
    names, tables = NameVectors(model_for(ModelSettings(model=model), Path())), list(pool.values())
    texts, context = list(map(in_words, tables)), SourceContext(Deadline(600, "the model"), Path())
    found: list[Any] = []
    while len(found) < len(questions):
        with suppress(Problem):  # until the names are all read
            likeness = await names.likeness(questions[len(found)]["question"], texts, context)
            found.append(dict(zip(tables, likeness, strict=True)))
    return found


def load(folder: Path) -> tuple[list[Any], list[Any]]:
    lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    return json.loads((folder / "tables.json").read_text(encoding="utf-8")), [
        json.loads(each) for each in lines
    ]


def main() -> None:
    databases, questions = load(Path(sys.argv[1]) if sys.argv[1:] else SPIDER)
    for layout in LAYOUTS:
        for keys in (True, False):
            pool, started = pooled(databases, layout, keys), time.process_time()
            likeness = asyncio.run(by_meaning(sys.argv[2], pool, questions)) if sys.argv[2:] else None
            share = recall(pool, questions, likeness)
            ms = (time.process_time() - started) * 1000 / len(questions)
            print(f"{share:.3f}  {len(pool)} tables, {layout}, {'with' if keys else 'no'} keys  {ms:.1f} ms")


if __name__ == "__main__":
    main()
