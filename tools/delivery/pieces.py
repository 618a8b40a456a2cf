"""Splits a text for a service that takes only so much at a time."""

from collections.abc import Callable, Iterator, Sequence


def in_pieces(lines: Sequence[str], most: int, size: Callable[[str], int]) -> Iterator[str]:
    """Cut between lines where there is a choice. `size` counts at most 4 for a character."""
    rest = "\n".join(lines)
    while rest := rest.strip():
        end = min(len(rest), most)
        while (excess := size(rest[:end]) - most) > 0:
            end -= (excess + 3) // 4
        if end < len(rest):
            end = next((at for mark in "\n 。" if (at := rest.rfind(mark, 0, end) + 1)), end)
        yield rest[:end].rstrip()
        rest = rest[end:]
