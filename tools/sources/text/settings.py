"""The config table of a text source."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from tools.core.settings import ConfigPath, SourceSettings
from tools.readers.tabular.conventions import known_encoding
from tools.text.settings import ModelSettings

_NEEDS = {
    "source": "query",
    "query": "source",
    "refresh_s": "query",
    "url": "index",
    "index": "url",
    "headers": "url",
    "sheet": "path",
    "encoding": "path",
    "model_name": "model",
    "model_key": "model",
}


class TextSettings(SourceSettings, ModelSettings):
    text: str | None = None

    path: ConfigPath | None = None
    sheet: str | None = None
    encoding: Annotated[str, AfterValidator(known_encoding)] | None = None

    source: str | None = None
    query: str | None = None
    refresh_s: float = Field(0, ge=0)

    url: str | None = Field(None, pattern=r"^https?://")
    index: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        for key, other in _NEEDS.items():
            if getattr(self, key) and not getattr(self, other):
                raise ValueError(f"{key} needs {other} beside it")
        if sum(map(bool, (self.path, self.source, self.url))) != 1:
            raise ValueError("give one of path, source with query, or url with index")
        return self
