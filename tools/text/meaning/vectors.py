"""A corpus's vectors on disk: one record a row, a byte a dimension, known by the text's hash."""

import io
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.core.files import put_in_place, write_atomically
from tools.text.arrays import Floats, Hashes, Ints
from tools.text.corpus import Corpus
from tools.text.meaning.profile import Profile
from tools.text.pruning import remove

Records = NDArray[Any]
_BLOCK_ROWS = 4096


class Vectors:
    """A row that the model cannot read has the zero vector."""

    def __init__(self, path: Path, profile: Profile) -> None:
        self.profile = profile
        self._records: Records = np.load(path, mmap_mode="r")

    def of(self, rows: Ints) -> Floats:
        records = self._records[rows]
        return np.asarray(records["vector"] * records["scale"][:, None], np.float32)

    def cosines(self, vector: Floats) -> Floats:
        cosines = np.empty(len(self._records), np.float32)
        for start in range(0, len(cosines), _BLOCK_ROWS):
            block = self._records[start : start + _BLOCK_ROWS]
            cosines[start : start + _BLOCK_ROWS] = (
                block["vector"].astype(np.float32) @ vector * block["scale"]
            )
        return cosines

    @property
    def is_read(self) -> NDArray[np.bool_]:
        return np.asarray(self._records["scale"] > 0)

    @property
    def foreign_rows(self) -> int:
        """How many rows have text that the model cannot read."""
        return int(self._records["foreign"].sum())


class VectorFolder:
    """Holds a whole file for the corpus's edition and, while that is in the making, parts of it."""

    def __init__(self, corpus: Corpus, name: str, profile: Profile) -> None:
        self.path = corpus.folder / name
        self._corpus, self._profile = corpus, profile
        self._whole = self.path / f"{corpus.edition.name}.npy"
        self._record = np.dtype(
            [("hash", "<u8"), ("scale", "<f4"), ("foreign", "?"), ("vector", "i1", profile.dimensions)]
        )

    def open(self) -> Vectors | None:
        try:
            return Vectors(self._whole, self._profile)
        except (OSError, ValueError, EOFError):
            return None

    def missing(self) -> Ints:
        """A row for each distinct text that has no vector yet."""
        hashes, rows = np.unique(self._corpus.hashes, return_index=True)
        known = np.concatenate([hashes[:0], *(records["hash"].copy() for records in self._known())])
        return np.sort(rows[~np.isin(hashes, known)])

    def add(self, hashes: Hashes, vectors: Floats, foreign: list[bool]) -> None:
        records = np.zeros(len(hashes), self._record)
        records["hash"], records["foreign"] = hashes, foreign
        records["vector"] = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-12))
        lengths = np.linalg.norm(records["vector"].astype(np.float32), axis=1)
        records["scale"] = np.where(lengths > 0, 1 / lengths.clip(1), 0)
        buffer = io.BytesIO()
        np.save(buffer, records)
        write_atomically(self.path / f"part-{secrets.token_hex(8)}.npy", buffer.getvalue())

    def finish(self) -> None:
        """Joins what is known into the whole file, unless another process has removed some of it."""
        draft = self._whole.with_suffix(".draft")
        if self._write(draft):
            put_in_place(draft, self._whole)
            remove(path for path in self.path.iterdir() if path != self._whole and path.name != "lock")

    def _write(self, path: Path) -> bool:
        hashes = self._corpus.hashes
        whole = np.lib.format.open_memmap(path, "w+", self._record, hashes.shape)
        order = np.argsort(hashes)
        ascending, filled = hashes[order], np.zeros(len(hashes), bool)
        for records in self._known():
            distinct, places = np.unique(records["hash"], return_index=True)
            firsts = np.searchsorted(ascending, distinct)
            repeats = np.searchsorted(ascending, distinct, side="right") - firsts
            offsets = np.arange(repeats.sum()) - np.repeat(repeats.cumsum() - repeats, repeats)
            rows, places = order[np.repeat(firsts, repeats) + offsets], np.repeat(places, repeats)
            for start in range(0, len(rows), _BLOCK_ROWS):
                whole[rows[start : start + _BLOCK_ROWS]] = records[places[start : start + _BLOCK_ROWS]]
            filled[rows] = True
        whole.flush()
        return bool(filled.all())

    def _known(self) -> Iterable[Records]:
        """This model's vectors in all the user's corpora: a stored result often repeats a source's texts."""
        for path in sorted(self.path.parents[2].glob(f"*/*/{self.path.name}/*.npy")):
            with suppress(OSError, ValueError, EOFError):
                yield np.load(path, mmap_mode="r")
