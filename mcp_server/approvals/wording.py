"""What a person reads around a request, in its language."""

from tools.core.caller import Reply

WORDS = {
    "en": {
        "title": "Sourcebrief needs your approval",
        "intro": "Your assistant asked for this. Nothing happens unless you approve.",
        "content": "The content",
        "approve": "Approve",
        "decline": "Decline",
        "approved": "Approved, and done.",
        "sent": "Sent to {}.",
        "scheduled": "Scheduled for {}.",
        "next": "Next runs: {}",
        "stopped": "The schedule is stopped.",
        "declined": "Declined. Nothing was done.",
    },
    "zh": {
        "title": "Sourcebrief 需要您的批准",
        "intro": "您的助手提出了以下请求。未经您批准，不会执行任何操作。",
        "content": "内容",
        "approve": "批准",
        "decline": "拒绝",
        "approved": "已批准并完成。",
        "sent": "已发送给 {}。",
        "scheduled": "已安排定时发送给 {}。",
        "next": "接下来的运行时间：{}",
        "stopped": "已停止定时发送。",
        "declined": "已拒绝，未执行任何操作。",
    },
}


def outcome(reply: Reply, language: str) -> list[str]:
    """What came of a decision, a line each."""
    words = WORDS[language]
    if error := reply.get("error"):
        return list(filter(None, [error["message"], error.get("hint")]))
    headline = words.get(reply.get("status", ""), words["approved"]).format(", ".join(reply.get("to", [])))
    coming = words["next"].format(", ".join(reply["next"])) if "next" in reply else None
    return list(filter(None, [headline, coming, *reply.get("notes", []), reply.get("link")]))
