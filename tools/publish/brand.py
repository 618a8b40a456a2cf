"""`[brand]`: a company's logo, colours, font and Office templates.

A setting that cannot be used is left out and named in `problems`, so a bad brand never costs a report.
"""

import base64
import re
import zipfile
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

from pydantic import field_validator

from tools.core.config import Config
from tools.core.problem import Problem
from tools.core.settings import ConfigPath, Settings
from tools.publish import palette
from tools.publish.colours import distance, readable
from tools.publish.engine import ENGINE
from tools.report.model import Run, mark_of

_LOGO_PIXELS = (720, 240)
_TOO_ALIKE = 70
_MAIN_PARTS = {"pptx": "presentationml", "docx": "wordprocessingml"}


class BrandSettings(Settings):
    logo: ConfigPath | None = None
    colors: tuple[str, ...] = ()
    font: str = ""
    pptx: ConfigPath | None = None
    docx: ConfigPath | None = None

    @field_validator("colors", mode="before")
    @classmethod
    def _are_colours(cls, given: object) -> list[str]:
        colours = []
        for colour in given if isinstance(given, list) else [given]:
            if not (found := re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", str(colour).strip().lower())):
                raise ValueError(f'{colour!r} is not a colour such as "#0b3d91"')
            colours.append("#" + (found[1] if len(found[1]) == 6 else re.sub("(.)", r"\1\1", found[1])))
        return colours

    @field_validator("font")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        # It is written into style sheets and XML.
        if not re.fullmatch(r"[\w .+-]{0,64}", name):
            raise ValueError('give the name of one font, such as "Inter"')
        return name.strip()


@dataclass(frozen=True)
class Logo:
    png: bytes
    aspect: float  # its width over its height

    @property
    def data_url(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"

    def size_within(self, width: float, height: float) -> tuple[float, float]:
        height = min(height, width / self.aspect)
        return height * self.aspect, height


@dataclass(frozen=True)
class Brand:
    """With no arguments, our own look."""

    logo: Logo | None = None
    colors: tuple[str, ...] = ()  # each #rrggbb
    font: str = ""
    pptx: Path | None = None
    docx: Path | None = None
    problems: list[Problem] = field(default_factory=list, compare=False)  # a renderer may add to them

    @property
    def accent(self) -> str:
        """For bands and rules."""
        return self.colors[0] if self.colors else palette.ACCENT

    @cached_property
    def accent_text(self) -> str:
        """The accent, dark enough to read on white."""
        return readable(self.accent)

    @property
    def series(self) -> list[str]:
        """Chart colours: the brand's, then those of ours that look like none of them."""
        ours = [c for c in palette.SERIES if all(distance(c, own) > _TOO_ALIKE for own in self.colors)]
        return [*self.colors, *ours]

    @property
    def font_stack(self) -> str:
        """A `font-family` for CSS and SVG."""
        return f"'{self.font}', {palette.FONT}" if self.font else palette.FONT

    def colour_of(self, run: Run, among: str | None = None) -> str | None:
        """On white. `among` is the colour of the text around it, which only a mark departs from."""
        colour = palette.run_colour(run)
        if mark_of(run) or not (among or colour):
            return colour
        # In a red or amber brand's colour, a sound figure would look like a marked one.
        alarms = (palette.TONES[tone][0] for tone in ("missing", "warning"))
        is_distinct = all(distance(self.accent_text, alarm) > _TOO_ALIKE for alarm in alarms)
        return among or (self.accent_text if is_distinct else palette.INK)

    @property
    def notes(self) -> list[str]:
        return [f"Made without part of [brand]. {problem}" for problem in self.problems]


def load_brand(config: Config) -> Brand:
    parts: dict[str, Any] = {}
    problems = []
    for key, written in config.brand.items():
        try:
            value = getattr(config.settings(BrandSettings, {key: written}, "brand"), key)
            parts[key] = _read(key, value) if isinstance(value, Path) else value
        except Problem as problem:
            problems.append(problem)
    return Brand(**parts, problems=problems)


def _read(key: str, path: Path) -> Logo | Path:
    if not path.is_file():
        raise Problem.bad_request(
            f"brand.{key} names {path}, and there is no such file.", "A path starts at the config's folder."
        )
    return _logo(path) if key == "logo" else _template(key, path)


def _logo(path: Path) -> Logo:
    from PIL import Image, ImageOps

    try:
        content = path.read_bytes()
        if path.suffix.lower() == ".svg":
            content = ENGINE.call("svg_to_png", content.decode(), scale=4)
        picture = ImageOps.exif_transpose(Image.open(BytesIO(content))).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise Problem.bad_request(
            f"brand.logo: {path.name} cannot be read as a picture.", "Use a PNG, JPEG or SVG file."
        ) from None
    picture = picture.crop(picture.getbbox())  # a clear margin would put it out of line with the text
    picture.thumbnail(_LOGO_PIXELS)
    file = BytesIO()
    picture.save(file, "PNG")
    return Logo(file.getvalue(), picture.width / picture.height)


def _template(kind: str, path: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as package:
            if re.search(rf"{_MAIN_PARTS[kind]}\.\w+\.main".encode(), package.read("[Content_Types].xml")):
                return path
    except (OSError, KeyError, zipfile.BadZipFile):
        pass
    raise unusable_template(kind, path)


def unusable_template(kind: str, path: Path) -> Problem:
    program, template = ("PowerPoint", "potx") if kind == "pptx" else ("Word", "dotx")
    return Problem.bad_request(
        f"brand.{kind}: {path.name} cannot be read as a {program} file.",
        f"Save it from {program} as .{kind} or .{template}, with no password and no macros.",
    )
