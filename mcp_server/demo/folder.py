"""Keeps the demo's folder up to date: a database, a feedback export, a config, definitions and recipes."""

import csv
import hashlib
import io
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from mcp_server.demo import MARKER, company, feedback
from mcp_server.demo.language import HERE, words_in
from tools.core.config import FILE_NAME, Config
from tools.core.dates import today_in
from tools.core.files import write_atomically
from tools.core.problem import Problem

PORTS = {"en": 8477, "zh": 8478}
"""Those that each language's config and recipes name. Where one is taken, their copies get another."""

DATABASE, EXPORT = "shop.db", "feedback.csv"
ANOTHER_FOLDER = "Name an empty or new folder: sourcebrief demo DIR."
_SCHEMA = """
CREATE TABLE products (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, category TEXT NOT NULL, price INTEGER, unit_cost INTEGER);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, ordered_on DATE NOT NULL, product_id INTEGER NOT NULL REFERENCES products (id),
    market TEXT NOT NULL, channel TEXT NOT NULL, quantity INTEGER NOT NULL, amount INTEGER NOT NULL);
"""


class State(BaseModel):
    """What the marker holds."""

    format: Literal[1] = 1
    port: int
    language: Literal["en", "zh"] = "en"
    built: date | None = None
    copies: dict[str, str] = {}
    """A digest of each file that was copied into the folder, as we wrote it."""


class Demo:
    """A folder that has the marker."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._zone = Config.read(folder / FILE_NAME).timezone
        except Problem:  # it is yet to be written, or the command will say what is wrong with it
            self._zone = Config(folder / FILE_NAME, {}).timezone
        self.state = self._read_state()

    def today(self) -> date:
        return today_in(self._zone)

    def update(self, **changes: object) -> None:
        """Copies what is missing or has changed on our side. Makes the data anew then, and once a day."""
        old, today = self._read_state(), self.today()
        new = old.model_copy(update={"built": today, **changes}, deep=True)
        try:
            for name, original in _originals(new.language).items():
                # A user's own sources and channels outlast an upgrade.
                if name != FILE_NAME or new.language != old.language or not (self.folder / name).exists():
                    self._copy(original, name, new)
            if new != old or not all((self.folder / name).exists() for name in (DATABASE, EXPORT)):
                _write_database(self.folder / DATABASE, today, new.language)
                write_atomically(self.folder / EXPORT, _export(today, new.language))
            if new != old:
                write_atomically(self.folder / MARKER, new.model_dump_json().encode())
        except (OSError, sqlite3.Error) as error:
            message = f"Cannot update the demo in {self.folder}: {error}."
            raise Problem.unavailable(message, ANOTHER_FOLDER) from None
        self.state = new

    def _read_state(self) -> State:
        try:
            return State.model_validate_json((self.folder / MARKER).read_bytes())
        except ValueError:
            message = f"{self.folder / MARKER} is damaged or from a newer Sourcebrief."
            raise Problem.unavailable(message, ANOTHER_FOLDER) from None

    def _copy(self, original: Path, name: str, state: State) -> None:
        """An edited copy stays until its original changes, and is then kept as NAME.bak."""
        target = self.folder / name
        text = original.read_bytes().replace(b":%d" % PORTS[state.language], b":%d" % state.port)
        if target.exists():
            if state.copies.get(name) == _digest(text):
                return
            if _digest(theirs := target.read_bytes()) not in (state.copies.get(name), _digest(text)):
                write_atomically(self.folder / f"{name}.bak", theirs)
        target.parent.mkdir(exist_ok=True)
        write_atomically(target, text)
        state.copies[name] = _digest(text)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _originals(language: str) -> dict[str, Path]:
    """By their place in the folder."""
    # A wheel carries the examples in this package; a checkout has them at its top.
    examples = HERE / "examples" if (HERE / "examples").is_dir() else HERE.parents[1] / "examples"
    recipes = (examples if language == "en" else examples / language).glob("*.toml")
    return {
        FILE_NAME: HERE / language / "config.toml",
        f"{words_in(language).name('shop')}.definitions.toml": HERE / language / "definitions.toml",
        **{f"recipes/{recipe.name}": recipe for recipe in recipes},
    }


def _write_database(path: Path, today: date, language: str) -> None:
    name = words_in(language).name
    products = [(name(each.name), name(each.category), each.price, each.cost) for each in company.PRODUCTS]
    orders = (
        (day, product, name(market), name(channel), quantity, amount)
        for day, product, market, channel, quantity, amount in company.orders(today)
    )
    with closing(sqlite3.connect(":memory:")) as database, closing(sqlite3.connect(path)) as stored:
        database.executescript(_SCHEMA)
        database.executemany("INSERT INTO products VALUES (NULL, ?, ?, ?, ?)", products)
        database.executemany("INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, ?)", orders)
        database.commit()
        # In place: a running server's connections would go on reading a file that was replaced.
        database.backup(stored)


def _export(today: date, language: str) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([feedback.COLUMNS, *feedback.comments(today, language)])
    return text.getvalue().encode()
