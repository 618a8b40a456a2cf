"""Reads a layout's colours: those that it names, and the one that lies behind a place on it."""

import colorsys
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from lxml import etree
from PIL import Image
from pptx.oxml.ns import namespaces, qn

from tools.publish.colours import BLACK, WHITE, channels, mix
from tools.publish.render.office import Theme
from tools.publish.render.pptx.look import Box

_FILLS = "*/a:solidFill/* | */a:gradFill/a:gsLst/a:gs/* | */a:pattFill/a:bgClr/* | p:bgRef/*"


def named_colours(layout: Any) -> dict[str, str]:
    """A dark master is a theme whose text and background are mapped the other way round."""
    theme = Theme(layout.slide_master.part).colours
    maps = layout._element.xpath("p:clrMapOvr/a:overrideClrMapping")
    [mapping, *_] = maps + layout.slide_master._element.xpath("p:clrMap")
    return theme | {name: theme[slot] for name, slot in mapping.items() if slot in theme}


def colour_of(written: Any, layout: Any) -> str | None:
    if written is None:
        return None
    value = written.get("lastClr", written.get("val", ""))
    if written.tag in (qn("a:srgbClr"), qn("a:sysClr")) and len(value) == 6:
        colour: str | None = f"#{value.lower()}"
    else:
        colour = (named_colours(layout) | {"white": WHITE, "black": BLACK}).get(value)
    if colour is None or not len(written):
        return colour
    colour = mix(colour, WHITE, max(1 - _share(written, "tint", 1), 0) ** (1 / 2.2))  # in linear light
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in channels(colour)))
    light = min(light * _share(written, "lumMod", 1) + _share(written, "lumOff", 0), 1)
    return "#" + bytes(round(part * 255) for part in colorsys.hls_to_rgb(hue, light, saturation)).hex()


def ground_of(place: Box, layout: Any, page: Box, art: Sequence[tuple[Any, Box]]) -> str | None:
    """The background and the shapes over it, each on those before. None where that cannot be told."""
    holders = (layout.slide_master, layout)
    layers = [
        (each, holder.part, page) for holder in holders for each in holder._element.xpath("p:cSld/p:bg")
    ]
    layers += [(s._element, s.part, box) for s, box in art if place.overlap(box).area > place.area * 0.6]
    ground: str | None = named_colours(layout).get("bg1", WHITE)
    for layer, part, box in layers:
        colour, opacity = _paint(layer, part, layout, place.overlap(box), box)
        if opacity > 0.9 or (opacity and not colour):
            ground = colour
        elif ground and colour:
            ground = mix(ground, colour, opacity)
    return ground


def _paint(layer: Any, part: Any, layout: Any, place: Box, box: Box) -> tuple[str | None, float]:
    """Its colour and opacity."""
    if pictures := _find(layer, "p:blipFill/a:blip/@r:embed | */a:blipFill/a:blip/@r:embed"):
        return _average(part.related_part(pictures[0]).blob, place, box)
    if fills := _find(layer, _FILLS):
        return colour_of(fills[0], layout), _share(fills[0], "alpha", 1)
    if styled := _find(layer, "self::*[not(p:spPr/a:noFill)]/p:style/a:fillRef[@idx != 0]/*"):
        return colour_of(styled[0], layout), 1
    return None, float(layer.tag == qn("p:grpSp"))


def _find(layer: Any, path: str) -> Any:
    return etree._Element.xpath(layer, path, namespaces=namespaces("a", "p", "r"))


def _average(content: bytes, place: Box, box: Box) -> tuple[str | None, float]:
    try:
        picture = Image.open(BytesIO(content))
        picture.thumbnail((100, 100))
    except (OSError, Image.DecompressionBombError):  # a drawing, such as an EMF
        return None, 1
    left, right = ((x - box.left) / box.width * 99 for x in (place.left, place.right))
    top, bottom = ((y - box.top) / box.height * 99 for y in (place.top, place.bottom))
    whole = picture.convert("RGBA").resize((100, 100))
    pixel = whole.resize((1, 1), Image.Resampling.BOX, (left, top, right + 0.5, bottom + 0.5)).tobytes()
    return f"#{pixel[:3].hex()}", pixel[3] / 255


def _share(colour: Any, change: str, usual: float) -> float:
    found = colour.find(qn(f"a:{change}"))
    return int(found.get("val")) / 100_000 if found is not None and found.get("val").isdigit() else usual
