"""The settings of `kind = "api"`."""

from typing import Any, Literal

from pydantic import Field

from tools.core.settings import HttpUrl, Settings
from tools.net.oauth2 import OAuth2
from tools.sources.http import DomainEntry, HttpSettings


class Paging(Settings):
    style: Literal["page", "offset", "cursor", "next", "none"]
    param: str | None = None
    """The parameter that takes the page, offset or cursor; by default, the style's name.
    In a body it may be a dotted path."""
    path: str | None = None
    """Where the reply holds the cursor or the next URL, or the header that does; by default, a usual name."""
    start: int | None = Field(default=None, ge=0)
    size_param: str | None = None
    size: int = Field(default=100, gt=0)
    in_body: bool = False
    in_header: bool = False

    @property
    def name(self) -> str:
        return self.param or self.style

    @property
    def written(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


class Basic(Settings):
    username: str
    password: str = ""


class Endpoint(Settings):
    path: str
    description: str = ""

    @property
    def line(self) -> str:
        return f"{self.path} - {self.description}" if self.description else self.path


class ApiSettings(HttpSettings):
    url: HttpUrl
    headers: dict[str, str] = Field(default_factory=dict)
    query: dict[str, str | int] = Field(default_factory=dict)
    basic: Basic | None = None
    oauth2: OAuth2 | None = None
    paging: Paging | None = None
    post: list[str] = Field(default_factory=list)
    redirects: list[DomainEntry] = Field(default_factory=list)
    endpoints: list[str | Endpoint] = Field(default_factory=list)
    openapi: str | None = None
