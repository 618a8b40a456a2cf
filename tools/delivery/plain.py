"""A report's lines, made safe for a chat."""

import json
import re

from tools.delivery.wording import WORDS, one_line
from tools.publish.lines import plain_lines
from tools.publish.saved import SavedReport

# Slack's <!channel>, <@U1> and <url|label>, Feishu's <at user_id="all">, and a bare @here.
_MARKUP = re.compile(r"<(?=\s*[!@#/a-z])|(?<![a-z0-9])@(?=\w)", re.IGNORECASE)
_LOOK_ALIKE = {"<": "＜", "@": "＠"}


def chat_lines(saved: SavedReport, most_bytes: int) -> tuple[list[str], bool]:
    """Whole lines that mention nobody and, as JSON, fit; and whether any were left out."""
    lines = [defused(line) for line in plain_lines(saved.report)]
    for count, line in enumerate(lines):
        most_bytes -= len(json.dumps(line, ensure_ascii=False).encode())
        if most_bytes < 0:
            return [*lines[:count], cut_line(saved)], True
    return lines, False


def cut_line(saved: SavedReport) -> str:
    return defused(WORDS[saved.report.language]["rest"].format(saved.id))


def defused(text: str) -> str:
    return _MARKUP.sub(lambda found: _LOOK_ALIKE[found[0]], one_line(text))
