"""What the api, web and search kinds share: their network settings and their client."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from tools.core.settings import ConfigPath, SourceSettings
from tools.sources.base import Source

if TYPE_CHECKING:
    from tools.net.client import HttpClient


def _is_domain(entry: str) -> str:
    from tools.net.urls import Domain

    Domain.parse(entry)
    return entry


DomainEntry = Annotated[str, AfterValidator(_is_domain)]


class HttpSettings(SourceSettings):
    proxy: str | None = None
    ca_bundle: ConfigPath | None = None
    max_mb: float = Field(default=50, gt=0)
    concurrency: int = Field(default=8, ge=1, le=64)
    requests_per_s: float | None = Field(default=None, gt=0)


class HttpSource(Source):
    settings: HttpSettings

    @cached_property
    def http(self) -> HttpClient:
        from tools.net.client import HttpClient
        from tools.net.rate_limiter import RateLimiter

        settings = self.settings
        limiter = RateLimiter(settings.concurrency, settings.requests_per_s)
        return HttpClient(
            proxy=settings.proxy, ca_bundle=settings.ca_bundle, max_mb=settings.max_mb, limiter=limiter
        )

    async def close(self) -> None:
        if "http" in vars(self):
            await self.http.close()
