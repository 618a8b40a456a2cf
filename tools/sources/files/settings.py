"""The settings of a files source, and of each of its tables."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from tools.core.settings import ConfigPath, Settings
from tools.readers.tabular.conventions import (
    Area,
    ColumnType,
    Conventions,
    DateOrder,
    Mark,
    TotalsRule,
    known_encoding,
)
from tools.sources.http import HttpSettings
from tools.sql.settings import DefinitionSettings

BUCKET_SCHEMES = ("s3", "s3a", "gs", "r2", "oss", "cos")
_URL = re.compile(rf"(?i)(?:https?|{'|'.join(BUCKET_SCHEMES)})://[^/]")


def _row_numbers(value: object) -> object:
    rows: list[Any] = [] if value is False else value if isinstance(value, list) else [value]
    if not all(type(row) is int and row > 0 for row in rows):
        raise ValueError("give row numbers from 1, as 3 or [3, 4], or false for no header")
    return sorted(set(rows))


def _one_character(separator: str) -> str:
    separator = {"tab": "\t", r"\t": "\t"}.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise ValueError('give one character, such as ";" or "\\t"')
    return separator


def _is_area(text: str) -> str:
    Area.parse(text)
    return text


def _is_url(url: str) -> str:
    if not _URL.match(url):
        raise ValueError(f"it must start with http://, https:// or one of {'://, '.join(BUCKET_SCHEMES)}://")
    return url


EncodingName = Annotated[str, AfterValidator(known_encoding)]


class TableSettings(Settings):
    files: str | None = None
    header: Annotated[tuple[int, ...], BeforeValidator(_row_numbers)] | None = None
    range: Annotated[str, AfterValidator(_is_area)] | None = None
    separator: Annotated[str, AfterValidator(_one_character)] | None = None
    missing: tuple[str, ...] | None = None
    totals: TotalsRule | None = None
    types: dict[str, ColumnType] | None = None
    encoding: EncodingName | None = None
    decimal: Mark | None = None
    dates: DateOrder | None = None

    @property
    def conventions(self) -> Conventions:
        area = Area.parse(self.range) if self.range else None
        return Conventions(**self.model_dump(exclude={"files", "range"}), range=area)


class FilesSettings(HttpSettings, DefinitionSettings):
    path: ConfigPath | None = None
    url: Annotated[str, AfterValidator(_is_url)] | None = None
    encoding: EncodingName | None = None
    decimal: Mark | None = None
    dates: DateOrder | None = None
    tables: dict[str, TableSettings] = Field(default_factory=dict)
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    endpoint: str | None = None
    region: str | None = None
    access_key: str | None = None
    secret_key: SecretStr | None = None
    credentials: Literal["aws"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _url_as_path(cls, table: Any) -> Any:
        if isinstance(table, dict) and "url" not in table and _URL.match(str(table.get("path"))):
            return {("url" if key == "path" else key): value for key, value in table.items()}
        return table

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("give either path or url")
        return self

    @property
    def conventions(self) -> Conventions:
        """For the whole source, with its tables' as parts."""
        parts = {name.lower(): table.conventions for name, table in self.tables.items()}
        return Conventions(self.encoding, self.decimal, self.dates, parts=parts)
