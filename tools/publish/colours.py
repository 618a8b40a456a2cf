"""Arithmetic on colours written as #rrggbb."""

import math

WHITE, BLACK = "#ffffff", "#000000"


def channels(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def mix(colour: str, other: str, share: float) -> str:
    """`colour`, moved `share` of the way to `other`."""
    pairs = zip(channels(colour), channels(other), strict=True)
    return "#" + bytes(round(one + (two - one) * share) for one, two in pairs).hex()


def distance(colour: str, other: str) -> float:
    return math.dist(channels(colour), channels(other))


def luminance(colour: str) -> float:
    parts = [part / 255 for part in channels(colour)]
    red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(colour: str, other: str) -> float:
    """WCAG's ratio, from 1 to 21. Text needs 4.5, and shapes 3."""
    low, high = sorted(map(luminance, (colour, other)))
    return (high + 0.05) / (low + 0.05)


def ink_on(ground: str) -> str:
    return max(WHITE, BLACK, key=lambda ink: contrast(ink, ground))


def readable(colour: str, ground: str = WHITE, ratio: float = 4.5) -> str:
    """The nearest shade of `colour` that stands out from `ground`."""
    ink = ink_on(ground)
    shades = (mix(colour, ink, step / 20) for step in range(20))
    return next((shade for shade in shades if contrast(shade, ground) >= ratio), ink)
