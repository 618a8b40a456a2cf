"""What a source kind implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from tools.core.config import Config
from tools.core.context import SourceContext
from tools.core.settings import SourceSettings
from tools.definitions.files import files_of, own_file, read_definitions
from tools.definitions.model import Definitions
from tools.sql.runner import Runner
from tools.sql.settings import DefinitionSettings
from tools.text.settings import ModelSettings

if TYPE_CHECKING:
    from tools.text.meaning.embedder import Embedder


class SourceLookup(Protocol):
    """The config's sources, as one of them sees the others."""

    config: Config

    def get(self, name: str) -> Source: ...


class Source(ABC):
    """Built once for each reading of the config and shared by all users, so it keeps no user's data.

    Building one does no I/O: a source that is down fails when it is called, and alone.
    """

    Settings: ClassVar[type[SourceSettings]] = SourceSettings
    capacity: int | None = None
    """How many calls it can serve at once for all users together, where that is limited."""

    def __init__(self, name: str, settings: SourceSettings, sources: SourceLookup) -> None:
        self.name = name
        self.settings = settings
        self.sources = sources
        """The other sources and, as `sources.config`, the config."""

    @cached_property
    def embedder(self) -> Embedder | None:
        if not (isinstance(self.settings, ModelSettings) and self.settings.model):
            return None
        from tools.text.meaning.embedder import Embedder
        from tools.text.meaning.models import model_for

        return Embedder(model_for(self.settings, self.sources.config.folder))

    async def overview(self, context: SourceContext) -> dict[str, Any]:
        """What `list_tables` shows beside the name, kind and description, such as `endpoints`."""
        return {}

    @abstractmethod
    async def check(self, context: SourceContext) -> str:
        """Really reaches the source, and says in a few words what it found; else raises a Problem."""

    async def close(self) -> None:
        """Lets go of connections."""
        if embedder := vars(self).get("embedder"):
            await embedder.close()


class SqlSource(Runner, Source):
    """A source that answers SQL. It implements `Runner`'s `query`, `plan` and `fetch`."""

    def definition_files(self) -> list[Path]:
        named = self.settings.definitions if isinstance(self.settings, DefinitionSettings) else ()
        return files_of(named, own_file(self.sources.config.folder, self.name))

    def definitions(self) -> Definitions:
        """Blocks while they are first read, or read again after an edit."""
        return read_definitions(self.definition_files())

    async def check(self, context: SourceContext) -> str:
        await context.blocking(lambda: self.fetch("SELECT 1", context))
        return "answers"
