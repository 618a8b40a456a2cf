"""Parses JSON from outside: numbers stay exact, and nesting is bounded."""

import json
from decimal import Decimal
from typing import Any

from tools.core.problem import Problem

MAX_DEPTH = 64
_TO_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def parse_json(text: str) -> Any:
    """Raises ValueError for what is not JSON. NaN and Infinity are read as null."""
    too_deep = Problem.refused(
        f"The JSON is nested more than {MAX_DEPTH} levels deep.", hint="Ask for a flatter reply."
    )
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise too_deep from None
    except ArithmeticError as error:
        raise ValueError("a number's exponent is out of range") from error
    if _too_deep(text):
        raise too_deep
    return value


_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)


def without_escapes(text: bytes) -> bytes:
    """Of the same length, and every quotation mark in it opens or closes a string."""
    return text.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in text else text


def _too_deep(text: str) -> bool:
    """Peels the innermost brackets off, a level a pass: far quicker than walking the values."""
    plain = without_escapes(text.encode(errors="replace"))
    # Most strings hold no bracket, and leave only their two quotation marks.
    brackets = b"".join(plain.translate(_TO_BRACKETS, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')[::2])
    for _ in range(MAX_DEPTH):
        if not brackets:
            break
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)


def encodable(text: str) -> str:
    """JSON and JavaScript may hold half an emoji, where a string was cut short. UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def dump_json(value: Any) -> str:
    """Compact JSON that keeps every digit of a Decimal."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{dump_json(k)}:{dump_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dump_json, value)) + "]"
    return str(value) if isinstance(value, Decimal) else _encode(value)


_encode = json.JSONEncoder(ensure_ascii=False).encode
