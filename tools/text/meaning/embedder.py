"""Keeps corpora embedded, in the background when that outlasts a call."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from tools.core.context import SourceContext
from tools.core.files import file_name_for, private_folder, write_atomically
from tools.core.problem import Problem
from tools.text.arrays import Floats, Ints
from tools.text.corpus import Corpus, indexes_folder
from tools.text.meaning.models import Model
from tools.text.meaning.names import NameVectors
from tools.text.meaning.profile import Profile, profile_of, unit_vectors
from tools.text.meaning.vectors import VectorFolder, Vectors

log = logging.getLogger(__name__)

_PART_ROWS = 512  # The most work that a killed process loses.
_REQUEST_S = 120
_LOCK_POLL_S = 0.2


@dataclass
class _Job:
    started: float = field(default_factory=time.monotonic)
    progress: str = "the model is loading"
    task: asyncio.Task[Vectors] = field(init=False)


class Embedder:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.names = NameVectors(model)
        self._jobs: dict[Path, _Job] = {}

    async def vectors(self, corpus: Corpus, context: SourceContext, patience_s: float) -> Vectors:
        """Raises a Problem once the work is `patience_s` old; the work itself goes on."""
        key = corpus.folder / corpus.edition.name
        if key not in self._jobs:
            self._jobs[key] = job = _Job()
            job.task = asyncio.create_task(self._fill(corpus, indexes_folder(context), job))
            job.task.add_done_callback(lambda _: self._ended(key))
        job = self._jobs[key]
        with context.deadline.paused():
            await asyncio.wait([job.task], timeout=max(0, job.started + patience_s - time.monotonic()))
        if not job.task.done():
            raise Problem.timeout(f"Indexing by meaning goes on in the background ({job.progress}).")
        return job.task.result()

    async def read(self, texts: Sequence[str], profile: Profile, context: SourceContext) -> Floats:
        """Vectors for a query or labels. Some of the call's time is kept for an answer without them."""
        seconds = context.deadline.left * 0.8
        with context.deadline.paused():
            return await self._embed(texts, profile, indexes_folder(context), seconds)

    async def close(self) -> None:
        self.names.stop()
        tasks = [job.task for job in self._jobs.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.model.close()

    def _ended(self, key: Path) -> None:
        task = self._jobs.pop(key).task
        if not task.cancelled() and (error := task.exception()):
            log.warning("Indexing by meaning stopped: %s", error)

    async def _fill(self, corpus: Corpus, indexes: Path, job: _Job) -> Vectors:
        profile_path = await self._profile_path(indexes)
        profile = await self._profile(profile_path)
        folder = VectorFolder(corpus, f"vectors-{profile_path.stem}-{profile.dimensions}", profile)
        if vectors := folder.open():
            return vectors
        lock = FileLock(private_folder(folder.path) / "lock", thread_local=False)
        while not _took(lock):
            job.progress = "earlier work on it is still running"
            await asyncio.sleep(_LOCK_POLL_S)
        try:
            while (vectors := folder.open()) is None:
                missing = await asyncio.to_thread(folder.missing)
                for start in range(0, len(missing), _PART_ROWS):
                    job.progress = f"{len(missing) - start:,} texts to go"
                    await self._add(folder, corpus, missing[start : start + _PART_ROWS], profile, indexes)
                await asyncio.to_thread(folder.finish)
            return vectors
        finally:
            lock.release()

    async def _add(
        self, folder: VectorFolder, corpus: Corpus, rows: Ints, profile: Profile, indexes: Path
    ) -> None:
        texts = list(corpus.texts(rows))
        read = [at for at, text in enumerate(texts) if profile.reads(text)]
        vectors = np.zeros((len(texts), profile.dimensions), np.float32)
        if read:
            vectors[read] = await self._embed([texts[at] for at in read], profile, indexes, _REQUEST_S)
        foreign = [any(map(str.isalpha, text)) and not profile.reads(text) for text in texts]
        await asyncio.to_thread(folder.add, corpus.hashes[rows], vectors, foreign)

    async def _embed(self, texts: Sequence[str], profile: Profile, indexes: Path, seconds: float) -> Floats:
        vectors = await unit_vectors(self.model, texts, seconds)
        if vectors.shape[1] != profile.dimensions:
            (await self._profile_path(indexes)).unlink(missing_ok=True)
            raise Problem.unavailable("The model has changed.", "The next call indexes anew.")
        return vectors

    async def _profile_path(self, indexes: Path) -> Path:
        digest = file_name_for(await self.model.identity()).rpartition("-")[2]
        return indexes / f"{digest}.json"

    async def _profile(self, path: Path) -> Profile:
        with suppress(OSError, ValueError):
            return Profile.model_validate_json(await asyncio.to_thread(path.read_bytes))
        profile = await profile_of(self.model, _REQUEST_S)
        write_atomically(path, profile.model_dump_json().encode())
        return profile


def _took(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
