"""The demo's words. Each language has a folder here, with its config, definitions and `words.toml`."""

import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel

HERE = Path(__file__).parent


class Page(BaseModel):
    title: str
    paragraphs: list[str]
    table: list[list[str]]


class Words(BaseModel):
    names: dict[str, str] = {}
    """For those in company.py."""
    topics: dict[str, list[str]]
    """What customers say on each."""
    closings: list[str]
    pages: dict[str, Page]
    footer: str
    about: str
    files: dict[str, str]
    next: str

    def name(self, english: str) -> str:
        return self.names.get(english, english)


@cache
def words_in(language: str) -> Words:
    return Words(**tomllib.loads((HERE / language / "words.toml").read_text(encoding="utf-8")))
