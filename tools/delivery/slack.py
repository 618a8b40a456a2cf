"""A Slack channel, through an incoming webhook. With its app's token, charts go as pictures."""

import html
import json
import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import Any

import anyio

from tools.core.compact import clipped
from tools.core.problem import Problem
from tools.delivery import chat
from tools.delivery.channel import Attempt, Parcel
from tools.delivery.chat import Grid, Part, Picture, Title
from tools.delivery.pieces import in_pieces
from tools.delivery.plain import defused
from tools.delivery.posting import JSON, Address, HookChannel, HookSettings, as_json, json_object, said_by
from tools.net.response import HttpResponse
from tools.publish.saved import SavedReport

Json = dict[str, Any]

# Slack counts UTF-16 units, of which an emoji takes two.
_HEADER_UNITS = 150
_SECTION_UNITS = 3000
_MESSAGE_UNITS = 12_000
_TABLE_UNITS = 10_000
_TABLE_COLUMNS = 20
_BLOCKS = 50
_WIDEST_PADDED = 24
# Slack refuses a message whose picture it has not finished processing.
_WAITS_FOR_PICTURES_S = (0.0, 1.0, 2.0, 4.0)
_DEAD_HOOK = (
    "no_service",
    "no_service_id",
    "no_team",
    "invalid_token",
    "no_active_hooks",
    "channel_not_found",
)
_HINTS = dict.fromkeys(
    _DEAD_HOOK, "Make a new incoming webhook in Slack, and put its address in the config."
) | {
    "team_disabled": "The Slack workspace is no longer active. Make a webhook in another.",
    "channel_is_archived": "Unarchive the channel, or make a webhook for another.",
    "action_prohibited": "Ask a Slack admin to let this webhook post.",
    "posting_to_general_channel_denied": "Ask a Slack admin to let this webhook post.",
}


class SlackSettings(HookSettings):
    token: str = ""
    api: Address = "https://slack.com"


class SlackChannel(HookChannel):
    Settings = SlackSettings
    settings: SlackSettings

    def pack(self, saved: SavedReport) -> Parcel:
        title = defused(saved.report.title)
        parts, cut = chat.packed(saved, partial(_message, title), _fits, pictures=bool(self.settings.token))
        return Parcel(title, parts, cut=cut)

    def pack_notice(self, title: str, lines: list[str]) -> Parcel:
        title = defused(title)
        return Parcel(title, {"message": as_json(_message(title, [*map(defused, lines)]))})

    async def check(self) -> str:
        if not self.settings.token:
            return await super().check()
        await self._api("auth.test")
        return f"the token is good; {await super().check()}"

    async def send(self, parcel: Parcel, attempt: Attempt) -> None:
        reason = parcel.parts.get("unpictured", b"").decode()
        if "pictured" in parcel.parts and not (reason := await self._send_pictured(parcel, attempt)):
            return
        self._accepted(await self._post(parcel.parts["message"], attempt), attempt)
        if reason:
            chat.without_pictures(attempt, reason)

    async def _send_pictured(self, parcel: Parcel, attempt: Attempt) -> str:
        """Gives the reason, if the pictures kept it from going."""
        message = json.loads(parcel.parts["pictured"])
        try:
            for file in (block["slack_file"] for block in message["blocks"] if block["type"] == "image"):
                file["id"] = await self._upload(f"{file['id']}.png", parcel.parts[file["id"]])
        except Problem as problem:
            return str(problem)
        for wait in _WAITS_FOR_PICTURES_S:
            await anyio.sleep(wait)
            reply = await self._post(as_json(message), attempt)
            if "invalid_blocks" not in said_by(reply):
                self._accepted(reply, attempt)
                return ""
        return "Slack refused them. The token has to be that of the webhook's own app."

    async def _upload(self, name: str, png: bytes) -> str:
        """To no channel: only the message's readers will see it."""
        place = await self._api("files.getUploadURLExternal", filename=name, length=str(len(png)))
        reply = await self.request("POST", str(place.get("upload_url")), content=png)
        if reply.status != 200:
            raise self.failure(reply, said_by(reply))
        await self._api("files.completeUploadExternal", files=json.dumps([{"id": place.get("file_id")}]))
        return str(place.get("file_id"))

    async def _api(self, method: str, **form: str) -> Json:
        url = f"{self.settings.api.rstrip('/')}/api/{method}"
        headers = {"Authorization": f"Bearer {self.settings.token}"}
        reply = await self.request("POST", url, headers=headers, data=form)
        if (said := json_object(reply)).get("ok") is not True:
            hint = f"Check channels.{self.name}.token, which needs the scope files:write."
            raise self.failure(reply, str(said.get("error", "")), hint)
        return said

    async def _post(self, message: bytes, attempt: Attempt) -> HttpResponse:
        return await self.request("POST", self.settings.url, attempt=attempt, headers=JSON, content=message)

    def _accepted(self, reply: HttpResponse, attempt: Attempt) -> None:
        said = said_by(reply).strip()
        if reply.status != 200 or not (said == "ok" or json_object(reply).get("ok") is True):
            attempt.in_doubt = reply.status == 200 and "error" not in json_object(reply)
            raise self.failure(reply, said, _HINTS.get(said, ""))


def _message(title: str, parts: list[Part]) -> Json:
    return {
        "text": html.escape(_short(title), quote=False),  # for notifications
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": [{"type": "header", "text": _plain(_short(title))}, *_blocks(parts)],
    }


def _blocks(parts: list[Part]) -> Iterator[Json]:
    # A message may have one table.
    tables = chat.own_tables(parts, 1, _is_within_a_table)
    for part in chat.in_paragraphs(parts):
        match part:
            case Title(text) if _units(text) <= _HEADER_UNITS:
                yield {"type": "header", "text": _plain(text)}
            case Title(text) | str(text):
                pieces = in_pieces([text], _SECTION_UNITS, _units)
                yield from ({"type": "section", "text": _plain(piece)} for piece in pieces)
            case Picture(name, title):
                yield {"type": "image", "slack_file": {"id": name}, "title": _plain(title), "alt_text": title}
            case Grid(rows, align) if id(part) in tables:
                yield {
                    "type": "table",
                    "column_settings": [{"align": side, "is_wrapped": side == "left"} for side in align],
                    # A cell may not be empty.
                    "rows": [[{"type": "raw_text", "text": cell or " "} for cell in row] for row in rows],
                }
            case Grid():
                lines = {
                    "type": "rich_text_preformatted",
                    "elements": [{"type": "text", "text": _lined_up(part)}],
                }
                yield {"type": "rich_text", "elements": [lines]}


def _fits(parts: list[Part]) -> bool:
    texts = (_lined_up(part) if isinstance(part, Grid) else str(part) for part in parts)
    return _units("\n".join(texts)) <= _MESSAGE_UNITS and len(list(_blocks(parts))) < _BLOCKS


def _is_within_a_table(grid: Grid) -> bool:
    return len(grid.align) <= _TABLE_COLUMNS and _units(" ".join(map(" ".join, grid.rows))) <= _TABLE_UNITS


def _lined_up(grid: Grid) -> str:
    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)

    def padded(cell: str, room: int, side: str) -> str:
        return " " * (room - width(cell)) + cell if side == "right" else cell + " " * (room - width(cell))

    rooms = [min(max(map(width, column)), _WIDEST_PADDED) for column in zip(*grid.rows, strict=True)]
    return "\n".join(" | ".join(map(padded, row, rooms, grid.align)).rstrip() for row in grid.rows) or " "


def _short(title: str) -> str:
    return title if _units(title) <= _HEADER_UNITS else clipped(title, _HEADER_UNITS // 2 - 1)


def _plain(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
