"""OAuth 2.0's client-credentials grant."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from tools.core import secrets
from tools.core.compact import clipped
from tools.core.problem import Problem
from tools.core.settings import HttpUrl, Settings

if TYPE_CHECKING:
    from tools.net.client import HttpClient


class OAuth2(Settings):
    token_url: HttpUrl
    client_id: str
    client_secret: str
    scope: str | None = None
    audience: str | None = None


@dataclass(frozen=True)
class Grant:
    token: str
    lasts_s: float


async def request_token(oauth2: OAuth2, http: HttpClient, seconds: float) -> Grant:
    from tools.net.client import basic_auth

    secrets.remember(oauth2.client_secret)
    form = {"grant_type": "client_credentials"}
    form |= oauth2.model_dump(include={"scope", "audience"}, exclude_none=True)
    # RFC 6749 has servers accept Basic, yet some read only the form.
    header = basic_auth(quote_plus(oauth2.client_id), quote_plus(oauth2.client_secret))
    reply = await http.request("POST", oauth2.token_url, seconds=seconds, headers=header, data=form)
    if reply.status in (400, 401):
        form |= oauth2.model_dump(include={"client_id", "client_secret"})
        reply = await http.request("POST", oauth2.token_url, seconds=seconds, data=form)
    said = {}
    with suppress(Problem):
        said = found if isinstance(found := reply.json(), dict) else {}
    if reply.status != 200 or not said.get("access_token"):
        reason = secrets.scrub(
            " ".join(str(said.get("error_description") or said.get("error") or "").split())
        )
        raise Problem.unavailable(
            f"{reply.url.host} gave no OAuth2 token (status {reply.status})"
            + (f": {clipped(reason, 300).rstrip('.')}." if reason else "."),
            hint="Check token_url, client_id, client_secret and scope under oauth2.",
        )
    secrets.remember(token := str(said["access_token"]))
    return Grant(token, float(said.get("expires_in") or 3600))
