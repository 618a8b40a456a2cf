"""One term, metric or checked query to be added to a definitions file."""

import unicodedata
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock

from tools.core.files import file_name_for, private_folder, write_atomically
from tools.core.problem import Problem
from tools.core.toml_editing import with_table
from tools.definitions.graph import is_query
from tools.definitions.model import Definitions, folded
from tools.definitions.own import FORMAT, read_own

_LONGEST = {"name": 80, "text": 1000, "sql": 5000}
_SECTIONS = {"term": "terms", "metric": "metrics", "query": "queries"}


@dataclass(frozen=True)
class Lesson:
    kind: Literal["term", "metric", "query"]
    name: str
    entry: str | dict[str, object]
    replaces: str
    """What the name has meant until now."""

    @classmethod
    def of(cls, known: Definitions, name: str, text: str, sql: str) -> "Lesson":
        name, text, sql = " ".join(name.split()), " ".join(text.split()), sql.strip()
        for key, value in {"name": name, "text": text, "sql": sql}.items():
            if len(value) > _LONGEST[key] or not (value or key == "sql"):
                raise Problem.bad_request(
                    f"{key} takes 1 to {_LONGEST[key]:,} characters.", "Say it briefly."
                )
            # The person has to see all that a later model will read.
            if any(
                unicodedata.category(each) in ("Cc", "Cf", "Cs", "Co") for each in " ".join(value.split())
            ):
                raise Problem.bad_request(f"{key} holds a character that cannot be seen.", "Remove it.")
        if not sql:
            name = next((each for each in known.terms if folded(each) == folded(name)), name)
            return cls("term", name, text, known.terms.get(name, ""))
        if is_query(sql):
            old = known.queries.get(name)
            return cls("query", name, {"question": text, "sql": sql}, old.sql if old else "")
        entry: dict[str, object] = {"sql": sql, "description": text}
        if not (metric := known.metric(name)):
            return cls("metric", "_".join(name.split()), entry, "")
        kept = {"label": metric.label, "format": metric.format, "aliases": list(metric.aliases)}
        return cls(
            "metric",
            metric.name,
            entry | {key: value for key, value in kept.items() if value},
            metric.formula,
        )

    def added_to(self, known: Definitions) -> Definitions:
        read_own(self._edited(""), added := deepcopy(known))
        return added

    def check_file(self, path: Path) -> None:
        self._edited(_text_of(path), path)

    def save(self, path: Path, locks: Path) -> None:
        """Keeps the file's comments, and its permissions."""
        path = path.resolve()
        with FileLock(private_folder(locks) / f"{file_name_for(str(path))}.lock"):
            mode = path.stat().st_mode & 0o777 if path.exists() else 0o666
            write_atomically(path, self._edited(_text_of(path), path).encode(), mode)

    def _edited(self, text: str, path: Path | None = None) -> str:
        try:
            return with_table(text or f"format = {FORMAT}\n", _SECTIONS[self.kind], self.name, self.entry)
        except ValueError as error:
            raise Problem.bad_request(
                f"{path} cannot be added to: {error}.", "The user has to mend it first."
            ) from None


def _text_of(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    except UnicodeDecodeError:
        raise Problem.bad_request(f"{path} is not UTF-8 text.", "The user has to save it as that.") from None
