"""From a config's channel to its kind."""

from pkgutil import resolve_name

from tools.core.config import Config
from tools.core.names import suggest
from tools.core.problem import Problem
from tools.delivery.channel import Channel

KINDS = {
    "dingtalk": "tools.delivery.dingtalk:DingTalkChannel",
    "email": "tools.delivery.mail:MailChannel",
    "feishu": "tools.delivery.feishu:FeishuChannel",
    "lark": "tools.delivery.feishu:FeishuChannel",
    "slack": "tools.delivery.slack:SlackChannel",
    "teams": "tools.delivery.teams:TeamsChannel",
    "webhook": "tools.delivery.webhook:WebhookChannel",
    "wecom": "tools.delivery.wecom:WeComChannel",
}


def open_channel(config: Config, name: str) -> Channel:
    if name not in config.channels:
        hint = suggest(name, config.channels) or f"Add a [channels.NAME] table to {config.path}."
        raise Problem.bad_request(f"There is no channel {name}.", hint)
    table, where = config.channels[name], f"channels.{name}"
    kind = str(table.get("kind", ""))
    if kind not in KINDS:
        message = f"{where} has an unknown kind, {kind}." if kind else f"The setting {where}.kind is missing."
        raise Problem.bad_request(message, suggest(kind, KINDS))
    channel: type[Channel] = resolve_name(KINDS[kind])
    return channel(name, config.settings(channel.Settings, table, where))
