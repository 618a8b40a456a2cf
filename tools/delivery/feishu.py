"""Feishu and Lark: a group message through a custom bot, a document through an app, or both."""

import base64
import hmac
import json
import time
from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import anyio
from pydantic import model_validator

from tools.core import secrets
from tools.core.compact import clipped
from tools.core.problem import Problem
from tools.delivery import chat
from tools.delivery.channel import Attempt, ChannelSettings, Parcel
from tools.delivery.chat import Grid, Part, Picture, Title
from tools.delivery.plain import defused
from tools.delivery.posting import JSON, Address, HttpChannel, as_json, json_object, said_by
from tools.delivery.wording import WORDS
from tools.net.response import HttpResponse
from tools.publish.folder import export
from tools.publish.saved import SavedReport, read_part

_CARD_BYTES = 17_000  # a bot takes 20 KB, with the title, the link, the signature and the pictures' keys
_ELEMENTS = 45
_TABLES, _TABLE_COLUMNS, _ROWS_A_PAGE = 5, 50, 10
_TITLE_CHARACTERS = 200
_UPLOAD_BYTES = 20 * 1024**2
_POLL_S = 1.0
_IMPORTING = (1, 2)
_NO_FOLDER = (110, 116, 117, 119)
_THROTTLED = (11232, 99991400, 99991402, 1061045)  # the last is Drive's "busy, try again"
_TOKEN_EXPIRED = (99991663, 99991664, 99991665, 99991666, 99991668)
_COLOURS = {"missing": "red", "warning": "orange", "complete": "green"}
_FOLDER = "Check folder, and share it for editing with a group that holds the app's bot."
_HINTS = {
    19021: "Check secret against the bot's signature setting, and this machine's clock.",
    19022: "Add this machine's address to the bot's IP allow list.",
    19024: "The bot takes only messages that hold one of its keywords. Use a signature instead.",
    1069908: _FOLDER,
    99991672: "Grant the app the permission that Feishu names, and publish a new version of it.",
}


class FeishuSettings(ChannelSettings):
    url: Address | None = None
    secret: str = ""
    to: str = ""
    app_id: str = ""
    app_secret: str = ""
    folder: str = ""
    api: Address = "https://open.feishu.cn"

    @model_validator(mode="before")
    @classmethod
    def _lark_has_its_own_api(cls, table: dict[str, Any]) -> dict[str, Any]:
        return {"api": "https://open.larksuite.com"} | table if table.get("kind") == "lark" else table

    @model_validator(mode="after")
    def _names_a_destination(self) -> Self:
        has_app = bool(self.app_id and self.app_secret)
        if not (self.url or self.folder) or (not has_app and (self.app_id or self.app_secret or self.folder)):
            raise ValueError(
                "a message needs url, its pictures need app_id and app_secret, and a document needs those "
                "two and folder"
            )
        return self


class FeishuChannel(HttpChannel):
    Settings = FeishuSettings
    settings: FeishuSettings
    _token = ""

    @property
    def recipients(self) -> list[str]:
        url, folder = self.settings.url, self.settings.folder
        group = [self.hook_recipient(url, self.settings.to)] if url else []
        return group + ([self.hook_recipient(self.settings.api, f"folder {folder}")] if folder else [])

    @property
    def destination(self) -> str:
        return f"{self.settings.url} {self.settings.api} {self.settings.folder}"

    def pack(self, saved: SavedReport) -> Parcel:
        title = clipped(defused(saved.report.title), _TITLE_CHARACTERS - 1)
        files = {}
        if self.settings.folder:
            path = export(saved, "docx")
            files[path.name] = read_part(path)
            if len(files[path.name]) > _UPLOAD_BYTES:
                raise Problem.refused(f"{path.name} is over Feishu's 20 MB.", "Save a shorter report.")
        card = partial(_card, title, _COLOURS[saved.report.banner.tone])
        parts, cut = chat.packed(
            saved, card, _fits, pictures=bool(self.settings.url and self.settings.app_id)
        )
        lossy = defused(WORDS[saved.report.language]["lossy"].format(saved.id))
        return Parcel(title, parts | {"lossy": lossy.encode()}, files, cut=cut and not files)

    def pack_notice(self, title: str, lines: list[str]) -> Parcel:
        if not self.settings.url:
            raise Problem.bad_request(
                f"The channel {self.name} takes only documents.", "Give it a bot's url."
            )
        title = clipped(defused(title), _TITLE_CHARACTERS - 1)
        return Parcel(title, {"message": as_json(_card(title, _COLOURS["missing"], [*map(defused, lines)]))})

    async def send(self, parcel: Parcel, attempt: Attempt) -> None:
        if parcel.files and "link" not in attempt.done:
            if "ticket" not in attempt.done:
                attempt.done["ticket"] = await self._start_import(parcel, attempt)
            attempt.done["link"] = await self._imported(parcel, attempt)
        if self.settings.url:
            await self._post(self.settings.url, parcel, attempt)

    async def check(self) -> str:
        found = []
        if self.settings.folder:
            await self._api("GET", f"drive/explorer/v2/folder/{self.settings.folder}/meta")
            found.append("the app signs in and sees its folder")
        elif self.settings.app_id:
            await self._sign_in()
            found.append("the app signs in")
        if self.settings.url:
            found.append(await self.reach(self.settings.url))
        return "; ".join(found)

    async def _post(self, url: str, parcel: Parcel, attempt: Attempt) -> None:
        card, unpictured = await self._card_to_send(parcel)
        if note := attempt.done.get("note"):
            card["elements"].insert(0, {"tag": "div", "text": _plain(note)})
        if link := attempt.done.get("link"):
            button = {"tag": "button", "text": _plain(clipped(parcel.title, 40 - 1)), "url": link}
            card["elements"].insert(0, {"tag": "action", "actions": [button]})
        message = {"msg_type": "interactive", "card": card}
        if self.settings.secret:
            now = str(int(time.time()))
            # Feishu signs an empty message, with the time and the secret as the key.
            signature = hmac.digest(f"{now}\n{self.settings.secret}".encode(), b"", "sha256")
            message |= {"timestamp": now, "sign": base64.b64encode(signature).decode()}
        reply = await self._ask("POST", url, attempt=attempt, headers=JSON, content=as_json(message))
        attempt.in_doubt = reply.status == 200 and _code(reply) is None
        self._accepted(reply)
        if unpictured:
            chat.without_pictures(attempt, unpictured)

    async def _card_to_send(self, parcel: Parcel) -> tuple[dict[str, Any], str]:
        """With its pictures uploaded; or else without them, and the reason."""
        reason = parcel.parts.get("unpictured", b"").decode()
        if "pictured" in parcel.parts:
            card = json.loads(parcel.parts["pictured"])
            try:
                for image in (element for element in card["elements"] if element["tag"] == "img"):
                    file = {"image": ("chart.png", parcel.parts[image["img_key"]])}
                    kept = await self._api("POST", "im/v1/images", data={"image_type": "message"}, files=file)
                    image["img_key"] = _field(kept, "image_key")
            except Problem as problem:
                reason = str(problem)
            else:
                return card, ""
        return json.loads(parcel.parts["message"]), reason

    async def _start_import(self, parcel: Parcel, attempt: Attempt) -> str:
        ((name, content),) = parcel.files.items()
        form = {
            "file_name": name,
            "parent_type": "ccm_import_open",
            "size": str(len(content)),
            "extra": json.dumps({"obj_type": "docx", "file_extension": "docx"}),
        }
        upload = await self._api(
            "POST", "drive/v1/medias/upload_all", data=form, files={"file": (name, content)}
        )
        task = {
            "file_extension": "docx",
            "file_token": _field(upload, "file_token"),
            "type": "docx",
            "file_name": parcel.title,
            "point": {"mount_type": 1, "mount_key": self.settings.folder},
        }
        return _field(await self._api("POST", "drive/v1/import_tasks", attempt=attempt, json=task), "ticket")

    async def _imported(self, parcel: Parcel, attempt: Attempt) -> str:
        ends = time.monotonic() + self.settings.timeout_s
        while True:
            task = await self._api("GET", f"drive/v1/import_tasks/{attempt.done['ticket']}")
            result = task.get("result", {})
            status = result.get("job_status")
            if status == 0 and result.get("url"):
                if result.get("extra"):  # Feishu drops what is past its limits, and calls that a success
                    attempt.done["note"] = parcel.parts["lossy"].decode()
                return _field(result, "url")
            if status not in (0, *_IMPORTING):
                del attempt.done["ticket"]
                raise Problem.unavailable(
                    f"Feishu could not import the document: {result.get('job_error_msg')} ({status}).",
                    hint=_FOLDER
                    if status in _NO_FOLDER
                    else "Send it again later, or save a shorter report.",
                )
            if time.monotonic() + _POLL_S > ends:
                raise Problem.timeout(
                    "Feishu is still importing the document.", "Send it again: that waits for this import."
                )
            await anyio.sleep(_POLL_S)

    def _address(self, path: str) -> str:
        return f"{self.settings.api.rstrip('/')}/open-apis/{path}"

    async def _sign_in(self) -> None:
        app = {"app_id": self.settings.app_id, "app_secret": self.settings.app_secret}
        granted = await self._ask("POST", self._address("auth/v3/tenant_access_token/internal"), json=app)
        self._token = _field(self._accepted(granted), "tenant_access_token")
        secrets.remember(self._token)

    async def _api(self, method: str, path: str, **content: Any) -> dict[str, Any]:
        for _ in range(2):
            if not self._token:
                await self._sign_in()
            headers = {"Authorization": f"Bearer {self._token}"}
            reply = await self._ask(method, self._address(path), headers=headers, **content)
            if _code(reply) not in _TOKEN_EXPIRED:
                break
            self._token = ""
        return dict(self._accepted(reply).get("data") or {})

    async def _ask(self, method: str, url: str, **content: Any) -> HttpResponse:
        return await self.request(method, url, throttled=lambda reply: _code(reply) in _THROTTLED, **content)

    def reason(self, reply: HttpResponse) -> str:
        code = _code(reply)
        return f"{json_object(reply).get('msg')} (code {code})" if code else said_by(reply)

    def _accepted(self, reply: HttpResponse) -> dict[str, Any]:
        """Feishu sends most errors with status 200."""
        said, code = json_object(reply), _code(reply)
        if reply.status != 200 or code != 0:
            raise self.failure(reply, self.reason(reply), _HINTS.get(code, ""))
        return said


def _card(title: str, colour: str, parts: list[Part]) -> dict[str, Any]:
    return {"header": {"title": _plain(title), "template": colour}, "elements": list(_elements(parts))}


def _elements(parts: list[Part]) -> Iterator[dict[str, Any]]:
    tables = chat.own_tables(
        parts, _TABLES, lambda grid: len(grid.align) <= _TABLE_COLUMNS and len(grid.rows) > 1
    )
    for part in chat.in_paragraphs(parts):
        match part:
            case str(text):
                yield {"tag": "div", "text": _plain(text)}
            case Title(text):
                yield {"tag": "div", "text": _plain(text) | {"text_size": "heading"}}
            case Picture(name, title):
                shown = {"title": _plain(title), "alt": _plain(title), "scale_type": "fit_horizontal"}
                yield {"tag": "img", "img_key": name, **shown}
            case Grid([header, *rows], align) if id(part) in tables:
                yield {
                    "tag": "table",
                    "page_size": _ROWS_A_PAGE,
                    "freeze_first_column": True,
                    "header_style": {"background_style": "grey", "lines": 2},
                    "columns": [
                        {
                            "name": f"c{n}",
                            "display_name": name,
                            "data_type": "text",
                            "horizontal_align": align[n],
                        }
                        for n, name in enumerate(header)
                    ],
                    "rows": [{f"c{n}": cell for n, cell in enumerate(row)} for row in rows],
                }
            case Grid(rows):
                yield {"tag": "div", "text": _plain("\n".join(map(" | ".join, rows)))}


def _fits(parts: list[Part]) -> bool:
    elements = list(_elements(parts))
    return len(elements) <= _ELEMENTS and len(as_json(elements)) <= _CARD_BYTES


def _plain(text: str) -> dict[str, str]:
    return {"tag": "plain_text", "content": text}


def _code(reply: HttpResponse) -> Any:
    said = json_object(reply)
    return said.get("code", said.get("StatusCode"))


def _field(data: dict[str, Any], name: str) -> str:
    if not data.get(name):
        raise Problem.unavailable(f"Feishu's answer holds no {name}.", "Check api in the channel's settings.")
    return str(data[name])
