"""What a person reads around a send, in the report's language."""

import re

from tools.delivery.channel import Channel, Parcel
from tools.publish import outline
from tools.publish.lines import plain_lines
from tools.publish.saved import SavedReport

# Line breaks, terminal escapes, and the marks that reverse the order of what follows them.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")

WORDS = {
    "en": {
        "title": "Title: {}",
        "report": "Report: {}",
        "to": "To: {}",
        "files": "Files: {}",
        "cut": "Only the start of the report fits in the message.",
        "rest": "Cut here. The full report is {}.",
        "lossy": "Feishu left part of the report out of the document. The full report is {}.",
        "again": "This report has gone, or may have gone, to this channel before.",
        "content": "Content: {}",
        "ask": "Send it to {}?",
    },
    "zh": {
        "title": "标题：{}",
        "report": "报告：{}",
        "to": "收件人：{}",
        "files": "文件：{}",
        "cut": "消息只能容纳报告的开头部分。",
        "rest": "以下内容从略，完整报告见 {}。",
        "lossy": "飞书导入时丢弃了文档的部分内容，完整报告见 {}。",
        "again": "本报告此前已经或可能已经发送到该渠道。",
        "content": "内容指纹：{}",
        "ask": "发送到 {} 吗？",
    },
}


def one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text).strip()


def content_of(saved: SavedReport) -> str:
    """Its text, for where a question has room to show it."""
    return "\n".join(map(one_line, plain_lines(saved.report)))


def summary(
    saved: SavedReport, channel: Channel, parcel: Parcel, fingerprint: str, *, again: bool = False
) -> list[str]:
    """What would go to whom. The fingerprint ties an answer to this content and these readers."""
    report = saved.report
    words = WORDS[report.language]
    files = [f"{name} ({len(content) // 1000 + 1:,} KB)" for name, content in parcel.files.items()]
    lines = [
        words["to"].format(", ".join(channel.recipients)),
        words["title"].format(parcel.title),
        words["report"].format(saved.id),
        words["files"].format(", ".join(files)) if files else "",
        report.banner.headline,
        *(line.text for line in outline.banner_lines(report)),
        words["cut"] if parcel.cut else "",
        words["again"] if again else "",
        words["content"].format(fingerprint),
    ]
    return [one_line(line) for line in lines if line]
