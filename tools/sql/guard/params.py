"""Turns `:name` parameters into a driver's placeholders. Values never enter the text."""

from collections.abc import Container, Iterator, Mapping
from itertools import pairwise
from typing import Literal

from tools.sql.guard.statement import Statement
from tools.sql.guard.tokens import Token

Marker = Literal["$", "?", "%s", ":", "@"]


def bind(
    statement: Statement, params: Mapping[str, object] | None, marker: Marker
) -> tuple[str, list[object]]:
    """The text with placeholders, and their values in order.

    `$`, `:` and `@` are numbered (`$1`, `:p1`, `@p1`) and a name keeps its number, because an engine must
    see the same placeholder in SELECT and GROUP BY to take two expressions for one.
    """
    params = params or {}
    places = list(places_of(params, statement.text, statement.tokens))
    if not places:
        return statement.text, []
    names = [name for name, _, _ in places]
    placeholders = dict.fromkeys(names, str(marker))
    if marker in ("$", ":", "@"):
        names = list(placeholders)
        prefix = "$" if marker == "$" else f"{marker}p"
        placeholders = {name: f"{prefix}{number}" for number, name in enumerate(names, 1)}

    def between(start: int, end: int | None) -> str:
        text = statement.text[start:end]
        return text.replace("%", "%%") if marker == "%s" else text

    pieces, position = [], 0
    for name, start, end in places:
        pieces += [between(position, start), placeholders[name]]
        position = end
    return "".join([*pieces, between(position, None)]), [params[name] for name in names]


def places_of(params: Container[str], sql: str, tokens: list[Token]) -> Iterator[tuple[str, int, int]]:
    """Each `:name` among `params`, with its start and end."""
    for colon, name in pairwise(tokens):
        if colon[:2] == ("symbol", ":") and colon.end == name.start and name.kind == "word":
            # A colon that touches a value is a slice or a struct's key: a[1:n], {'k':v}.
            before = sql[colon.start - 1 : colon.start] or " "
            if name.text in params and not (before.isalnum() or before in "_'\")]"):
                yield name.text, colon.start, name.end
