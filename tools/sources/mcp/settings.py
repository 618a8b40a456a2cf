"""The settings of `kind = "mcp"`."""

from typing import Self

from pydantic import Field, model_validator

from tools.core.settings import ConfigPath, HttpUrl, SourceSettings


class McpSettings(SourceSettings):
    command: list[str] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict)
    url: HttpUrl | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    proxy: str | None = None
    ca_bundle: ConfigPath | None = None
    tools: list[str] | None = None
    """None allows those that declare themselves read-only."""
    max_mb: float = Field(50, gt=0)

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('it takes either command, such as ["crm-server", "--stdio"], or url')
        if self.headers if self.command else self.env:
            raise ValueError("env goes with command, and headers with url")
        return self
