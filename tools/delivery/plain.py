"""A report's lines, made safe for a chat."""

import re

from tools.delivery.wording import WORDS, one_line
from tools.publish.saved import SavedReport

# Slack's <!channel>, <@U1> and <url|label>, Feishu's <at user_id="all">, and a bare @here.
_MARKUP = re.compile(r"<(?=\s*[!@#/a-z])|(?<![a-z0-9])@(?=\w)", re.IGNORECASE)
_LOOK_ALIKE = {"<": "＜", "@": "＠"}


def cut_line(saved: SavedReport) -> str:
    return defused(WORDS[saved.report.language]["rest"].format(saved.id))


def defused(text: str) -> str:
    return _MARKUP.sub(lambda found: _LOOK_ALIKE[found[0]], one_line(text))
