"""The keys of a `sql` source, and what its URL means."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import parse_qsl, quote, unquote

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from tools.core import secrets
from tools.core.settings import ConfigPath, SourceSettings, as_list
from tools.sql.engine import GENERAL, Engine, engine_at, is_dialect, scheme_of
from tools.text.settings import ModelSettings

if TYPE_CHECKING:
    from sqlalchemy import URL


class DefinitionSettings(ModelSettings):
    """What a `sql` or `files` source takes for its metrics and terms, and for finding them by meaning."""

    definitions: Annotated[tuple[ConfigPath, ...], BeforeValidator(as_list)] = ()


class DatabaseSettings(SourceSettings, DefinitionSettings):
    url: str
    connections: int = Field(16, gt=0)
    allow_functions: tuple[str, ...] = ()
    read_only_account: bool = False
    general: bool = False
    dialect: str | None = None
    role: str | None = Field(None, min_length=1)

    @field_validator("url")
    @classmethod
    def _is_a_url(cls, url: str) -> str:
        url = url.strip().removeprefix("jdbc:")
        if not re.match(r"[\w+]+://", url):
            raise ValueError("write it as postgresql://user:password@host/database or sqlite:///file.db")
        if engine_at(url).file_signature and not re.match(r"[\w+]+://(/|$)", url):
            raise ValueError("a file's URL has three slashes, as in sqlite:///file.db")
        for key, value in parse_qsl(url.partition("?")[2].replace(";", "&")):
            if secrets.SECRET_NAME.search(f"{key} {value}"):
                secrets.remember(value)
        return url

    @field_validator("role")
    @classmethod
    def _can_be_set(cls, role: str, info: ValidationInfo) -> str:
        if info.data.get("general") or not engine_at(info.data.get("url", "")).has_roles:
            raise ValueError(
                "this engine cannot give up an account's rights for a role's; give a url instead"
            )
        return role

    @field_validator("dialect")
    @classmethod
    def _is_known(cls, dialect: str, info: ValidationInfo) -> str:
        if not info.data.get("general") and engine_at(info.data.get("url", "")) is not GENERAL:
            raise ValueError("this URL's engine has its own; for a server that is not it, add general = true")
        if not is_dialect(dialect):
            raise ValueError("use one of sqlglot's names, such as redshift, doris or oracle")
        return dialect

    @field_validator("allow_functions")
    @classmethod
    def _in_lower_case(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.lower() for name in names)

    @cached_property
    def engine(self) -> Engine:
        engine = engine_at(self.url)
        driver = self.url.partition(":")[0].partition("+")[2]
        if self.general or (driver and engine.drivers and driver not in engine.drivers):
            engine = engine.lookalike or replace(GENERAL, dialect=engine.dialect)
        if self.dialect:
            return replace(engine, dialect=self.dialect)
        scheme = scheme_of(self.url)
        return replace(engine, dialect=scheme) if engine is GENERAL and is_dialect(scheme) else engine

    def file(self, folder: Path) -> Path:
        """The file that the URL names. A relative path starts at `folder`."""
        path = self.url.partition(":///")[2].partition("?")[0].removeprefix("file:")
        return folder / Path(unquote(path)).expanduser()

    def parsed_url(self) -> URL:
        from sqlalchemy import make_url

        # People paste passwords that hold @ or / as they are; part of one would be taken for the host.
        password = secrets.url_password(self.url)
        if not password or re.match(r"\d+/[^?]*\?\w+=", password):  # a port, then an @ in an option
            return make_url(self.url)
        return make_url(self.url.replace(f":{password}@", f":{quote(password, safe='%')}@", 1))
