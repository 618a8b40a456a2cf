"""The keys of a `search` source."""

from typing import Literal, Self

from pydantic import model_validator

from tools.core import secrets
from tools.core.settings import HttpUrl
from tools.sources.web.source import PageSettings


class SearchSettings(PageSettings):
    engine: Literal["searxng", "brave", "tavily", "ddgs"] = "searxng"
    url: HttpUrl | None = None
    key: str | None = None

    @model_validator(mode="after")
    def _suits_its_engine(self) -> Self:
        if self.engine == "searxng" and not self.url:
            raise ValueError('SearXNG needs its address, such as url = "http://127.0.0.1:8888"')
        if self.engine in ("brave", "tavily") and not self.key:
            raise ValueError(f'{self.engine} needs key = "${{{self.engine.upper()}_API_KEY}}"')
        secrets.remember(self.key or "")
        return self
