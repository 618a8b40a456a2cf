"""The WordprocessingML that python-docx has no calls for."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.font import Font


def element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:].upper())


def set_size(font: Font, size: float) -> None:
    """Thai, Arabic and the like have a size of their own."""
    font.size = Pt(size)
    font.element.xpath("w:rPr/w:sz")[0].addnext(element("szCs", val=round(size * 2)))


def shade(colour: str) -> Any:
    return element("shd", val="clear", color="auto", fill=colour[1:])


def line(side: str, colour: str, size: int = 4, space: int = 0) -> Any:
    """`size` is in eighths of a point."""
    return element(side, val="single", sz=size, space=space, color=colour[1:])
