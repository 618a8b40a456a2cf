"""Feishu and Lark: a group message through a custom bot, a document through an app, or both."""

import base64
import hmac
import json
import time
from typing import Any, Self

import anyio
from pydantic import model_validator

from tools.core import secrets
from tools.core.compact import clipped
from tools.core.problem import Problem
from tools.delivery.channel import Attempt, ChannelSettings, Parcel
from tools.delivery.plain import chat_lines, defused
from tools.delivery.posting import JSON, Address, HttpChannel, as_json, json_object, said_by
from tools.delivery.wording import WORDS
from tools.net.response import HttpResponse
from tools.publish.folder import export
from tools.publish.saved import SavedReport, read_part

_TEXT_BYTES = 17_000  # a bot takes 20 KB, with the title, the link and the signature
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
        app = (self.app_id, self.app_secret, self.folder)
        if not all(app) and (any(app) or not self.url):
            raise ValueError("a message needs url, and a document needs app_id, app_secret and folder")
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
        lines, cut = chat_lines(saved, _TEXT_BYTES)
        card = _card(title, _COLOURS[saved.report.banner.tone], lines)
        lossy = defused(WORDS[saved.report.language]["lossy"].format(saved.id))
        return Parcel(title, {"card": card, "lossy": lossy.encode()}, files, cut=cut and not files)

    def pack_notice(self, title: str, lines: list[str]) -> Parcel:
        if not self.settings.url:
            raise Problem.bad_request(
                f"The channel {self.name} takes only documents.", "Give it a bot's url."
            )
        title = clipped(defused(title), _TITLE_CHARACTERS - 1)
        return Parcel(title, {"card": _card(title, _COLOURS["missing"], [defused(line) for line in lines])})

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
        if self.settings.url:
            found.append(await self.reach(self.settings.url))
        return "; ".join(found)

    async def _post(self, url: str, parcel: Parcel, attempt: Attempt) -> None:
        card = json.loads(parcel.parts["card"])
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
            result = (await self._api("GET", f"drive/v1/import_tasks/{attempt.done['ticket']}")).get(
                "result", {}
            )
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

    async def _api(self, method: str, path: str, **content: Any) -> dict[str, Any]:
        base = f"{self.settings.api.rstrip('/')}/open-apis"
        for _ in range(2):
            if not self._token:
                app = {"app_id": self.settings.app_id, "app_secret": self.settings.app_secret}
                granted = await self._ask("POST", f"{base}/auth/v3/tenant_access_token/internal", json=app)
                self._token = _field(self._accepted(granted), "tenant_access_token")
                secrets.remember(self._token)
            headers = {"Authorization": f"Bearer {self._token}"}
            reply = await self._ask(method, f"{base}/{path}", headers=headers, **content)
            if _code(reply) not in _TOKEN_EXPIRED:
                break
            self._token = ""
        return dict(self._accepted(reply).get("data") or {})

    async def _ask(self, method: str, url: str, **content: Any) -> HttpResponse:
        return await self.request(method, url, throttled=lambda reply: _code(reply) in _THROTTLED, **content)

    def _accepted(self, reply: HttpResponse) -> dict[str, Any]:
        """Feishu sends most errors with status 200."""
        said, code = json_object(reply), _code(reply)
        if reply.status != 200 or code != 0:
            reason = f"{said.get('msg')} (code {code})" if code else said_by(reply)
            raise self.failure(reply, reason, _HINTS.get(code, ""))
        return said


def _card(title: str, colour: str, lines: list[str]) -> bytes:
    header = {"title": _plain(title), "template": colour}
    return as_json({"header": header, "elements": [{"tag": "div", "text": _plain("\n".join(lines))}]})


def _plain(text: str) -> dict[str, str]:
    return {"tag": "plain_text", "content": text}


def _code(reply: HttpResponse) -> Any:
    said = json_object(reply)
    return said.get("code", said.get("StatusCode"))


def _field(data: dict[str, Any], name: str) -> str:
    if not data.get(name):
        raise Problem.unavailable(f"Feishu's answer holds no {name}.", "Check api in the channel's settings.")
    return str(data[name])
