"""From a bearer token to a user, by one reading of the config."""

import hashlib
import logging

from pydantic import Field

from mcp_server.http.oidc import OidcSettings, Provider, RefusedToken
from tools.core import secrets
from tools.core.caller import Caller
from tools.core.config import Config
from tools.core.names import suggest
from tools.core.problem import Problem
from tools.core.settings import Settings

log = logging.getLogger(__name__)


class HttpSettings(Settings):
    hosts: list[str] = Field(default_factory=list)
    origins: list[str] = Field(default_factory=list)
    oidc: OidcSettings | None = None


class UserSettings(Settings):
    token: str | None = Field(None, min_length=1)
    sources: list[str] | None = None
    notify: str | None = None
    accounts: dict[str, object] = Field(default_factory=dict)
    """Read with each source, so that one whose secret is missing fails alone."""


class Access:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.settings = config.settings(HttpSettings, config.http, "http")
        self.needs_token = bool(config.users or self.settings.oidc)
        self.provider = Provider(self.settings.oidc) if self.settings.oidc else None
        self._by_name: dict[str, Caller] = {}
        self._by_token: dict[bytes, Caller] = {}
        for name in config.users:
            try:
                self._add(
                    name,
                    config.settings(UserSettings, config.users[name] | {"accounts": {}}, f"users.{name}"),
                )
            except Problem as problem:
                if not problem.is_outage:
                    raise
                log.warning("%s cannot sign in: %s", name, problem)

    async def caller(self, token: str) -> Caller:
        if known := self._by_token.get(_digest(token)):
            return known
        if not self.provider:
            raise RefusedToken("No user has it")
        name = await self.provider.user(token)
        if not (caller := self.named(name)):
            raise RefusedToken(f"users.{name} lacks a secret")
        return caller

    def named(self, name: str | None) -> Caller | None:
        if name in self.config.users:
            return self._by_name.get(name)
        return (
            self._caller(name, self.provider.settings.sources, "http.oidc")
            if name and self.provider
            else None
        )

    def _add(self, name: str, user: UserSettings) -> None:
        self._by_name[name] = self._caller(name, user.sources, f"users.{name}")
        if user.token:
            secrets.remember(user.token)
            holder = self._by_token.setdefault(_digest(user.token), self._by_name[name])
            if holder.user != name:
                raise Problem.bad_request(
                    f"{holder.user} and {name} have the same token.", "Give each their own."
                )
        elif not self.provider:
            raise Problem.bad_request(
                f"users.{name} has no token.", 'Add token = "${NAME}", or set [http.oidc].'
            )

    def _caller(self, name: str, sources: list[str] | None, where: str) -> Caller:
        for source in sources or []:
            if source not in self.config.sources:
                raise Problem.bad_request(
                    f"{where}.sources names no source: {source}.", suggest(source, self.config.sources)
                )
        return Caller(name, None if sources is None else frozenset(sources))


def _digest(token: str) -> bytes:
    """Looked up by digest, so that the time a comparison takes tells nothing about a token."""
    return hashlib.sha256(token.encode()).digest()
