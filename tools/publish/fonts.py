"""Says so when this machine has no font for some of a report's letters, which would show as boxes."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable

from tools.report.wording import Language

_FOR_READERS: dict[Language, str] = {
    "en": "Some characters ({scripts}) show here as boxes: the machine that wrote this file has no font for "
    "them. The HTML version has them all.",
    "zh": "生成本文件的机器缺少所需字体，部分字符在此显示为方框。网页版中这些字符是完整的。",
}
_MOST_TRIED = 40
_SYMBOLS = "symbols"


def scripts_without_a_font(text: str, can_draw: Callable[[str], bool]) -> list[str]:
    """Such as Thai. `can_draw` is asked once for each script, with its characters in `text`."""
    scripts: dict[str, str] = defaultdict(str)
    for character in dict.fromkeys(text):
        if character > "\xff" and (kind := unicodedata.category(character)[0]) in "LS":
            script = unicodedata.name(character, "?").split()[0].title() if kind == "L" else _SYMBOLS
            scripts["Chinese" if script == "Cjk" else script] += character
    return [script for script, letters in list(scripts.items())[:_MOST_TRIED] if not can_draw(letters)]


def for_readers(scripts: list[str], language: Language) -> str:
    return _FOR_READERS[language].format(scripts=", ".join(scripts))


def for_the_author(scripts: list[str], where: str) -> str:
    return (
        f"This machine has no font for some characters ({', '.join(scripts)}), so they are boxes in {where}, "
        "which says so. Install one (Debian: apt install fonts-noto), start again and save again."
    )
