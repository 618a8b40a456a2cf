"""What Word and PowerPoint files share: starting from a company's file, and its theme."""

import logging
import zipfile
from collections.abc import Callable, Collection
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

from lxml import etree

from tools.core.problem import Problem
from tools.publish.brand import Brand, unusable_template
from tools.publish.colours import WHITE, contrast, distance, ink_on, mix
from tools.publish.palette import INK, MUTED, WASH
from tools.report.model import Report

ACCENTS = tuple(f"accent{number}" for number in range(1, 7))
CHINESE_FONT = "Microsoft YaHei"
LANGUAGE_TAGS = {"en": "en-US", "zh": "zh-CN"}

_OFFICE_BLUES = ("#4f81bd", "#5b9bd5", "#4472c4", "#156082")

T = TypeVar("T")
_log = logging.getLogger(__name__)


def on_template(brand: Brand, kind: str, write: Callable[[BytesIO | None], T]) -> T:
    """`write` is given the company's file or, if there is none or it fails, None."""
    if path := getattr(brand, kind):
        try:
            return write(_as_document(path))
        except Problem:
            raise
        except Exception:  # the libraries raise all kinds of errors on a damaged file
            _log.debug("Cannot use %s", path, exc_info=True)
            brand.problems.append(unusable_template(kind, path))
    return write(None)


def _as_document(path: Path) -> BytesIO:
    """A .potx or .dotx differs from a .pptx or .docx in one content type, which the libraries refuse."""
    file = BytesIO()
    with zipfile.ZipFile(path) as given, zipfile.ZipFile(file, "w") as copy:
        for name in given.namelist():
            content = given.read(name)
            if name == "[Content_Types].xml":
                content = content.replace(b"presentationml.template", b"presentationml.presentation")
                content = content.replace(b"wordprocessingml.template", b"wordprocessingml.document")
            copy.writestr(name, content)
    return file


def drop_parts(owner: Any, *kinds: str, but: Collection[str] = ()) -> list[str]:
    """Leaves out what a part or a package links to, by the last word of the link's type. Gives their ids."""
    links = owner.rels if hasattr(owner, "rels") else owner._rels
    dropped = [
        key for key, link in links.items() if link.reltype.rpartition("/")[2] in kinds and key not in but
    ]
    for key in dropped:
        links.pop(key)
    return dropped


def describe(file: Any, report: Report) -> None:
    """Replaces the file's properties, which in a template name its author and its old contents."""
    drop_parts(file.part.package, "thumbnail", "extended-properties")
    about = file.core_properties
    about._element.clear()
    about.title, about.author = report.title[:255], "Sourcebrief"
    about.language = LANGUAGE_TAGS[report.language]
    about.created = about.modified = report.created


class Theme:
    """The colours and fonts of a slide master or a document."""

    def __init__(self, owner: Any) -> None:
        themes = (link.target_part for link in owner.rels.values() if link.reltype.endswith("/theme"))
        self._part = next(themes, None)
        self._root = etree.fromstring(self._part.blob if self._part else b"<none/>")

    @property
    def colours(self) -> dict[str, str]:
        """By slot: dk1, lt1, accent1 and so on."""
        return {
            etree.QName(colour.getparent()).localname: f"#{colour.get('lastClr', colour.get('val'))}".lower()
            for colour in self._root.findall("{*}themeElements/{*}clrScheme/*/*")
            if len(colour.get("lastClr", colour.get("val", ""))) == 6
        }

    @property
    def fonts(self) -> set[str]:
        return {font.get("typeface") for font in self._root.findall(".//{*}fontScheme/*/{*}latin")}

    def accents(self, ground: str, brand: Brand) -> tuple[str, ...]:
        """Those that can be told from the ground, from the grey around a highlight, and from each other.

        Many templates leave Office's own in place. Those are not the company's, and yield to the brand's.
        """
        if brand.colors and self.colours.get("accent1") in _OFFICE_BLUES:
            return brand.colors
        found: list[str] = []
        faded = mix(ground, ink_on(ground), 0.25)
        for colour in filter(None, map(self.colours.get, ACCENTS)):
            if contrast(colour, ground) > 1.4 and all(
                distance(colour, other) > 50 for other in (faded, *found)
            ):
                found.append(colour)
        return tuple(found) or brand.colors or (brand.accent,)

    def restyle(self, brand: Brand) -> None:
        font, accents = brand.font, [brand.accent, *brand.series[1:]]
        colours = {"dk1": INK, "lt1": WHITE, "dk2": MUTED, "lt2": WASH}
        colours |= {"hlink": brand.accent_text, "folHlink": brand.accent_text}
        colours |= dict(zip(ACCENTS, accents, strict=False))
        for slot, colour in colours.items():
            [written] = self._root.find(f".//{{*}}clrScheme/{{*}}{slot}")
            written.clear()
            written.tag = etree.QName(written, "srgbClr")
            written.set("val", colour[1:].upper())
        for latin in self._root.findall(".//{*}fontScheme/*/{*}latin"):
            latin.attrib.clear()
            latin.set("typeface", font or "Arial")
        for chinese in self._root.findall(".//{*}fontScheme/*/{*}font[@script='Hans']"):
            chinese.set("typeface", CHINESE_FONT)
        for other in self._root.findall(".//{*}fontScheme/*/{*}ea"):
            other.set("typeface", font if _is_chinese(font) else CHINESE_FONT)
        assert self._part
        self._part._blob = etree.tostring(self._root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _is_chinese(font: str) -> bool:
    return not font.isascii() or any(word in font for word in (" SC", "Hei", "Song", "Sim", "Kai", "Han "))
