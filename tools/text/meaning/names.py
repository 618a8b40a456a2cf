"""Ranks a catalogue's few short texts by meaning. Their vectors are kept in memory."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from tools.core.context import SourceContext
from tools.core.problem import Problem
from tools.text.arrays import Floats
from tools.text.meaning.models import Model
from tools.text.meaning.profile import Profile, profile_of, unit_vectors

MAX_TEXTS = 20_000
_PATIENCE_S, _REQUEST_S = 8, 120
_PART = 256
_LEAST_LIKENESS = 0.2


class NameVectors:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._profile: Profile | None = None
        self._vectors: dict[str, Floats] = {}
        self._filling: asyncio.Task[None] | None = None

    async def likeness(self, question: str, texts: Sequence[str], context: SourceContext) -> list[float]:
        """From 0, unrelated, to 1. Raises a Problem while the texts are still being read, which goes on."""
        if len(texts) > MAX_TEXTS:
            raise Problem.refused(f"Over {MAX_TEXTS:,} names are searched by keywords alone.")
        with context.deadline.paused(), suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_S):
                while self._profile is None or any(text not in self._vectors for text in texts):
                    if self._filling is None or self._filling.done():
                        self._filling = asyncio.create_task(self._fill(texts))
                    await asyncio.shield(self._filling)
                profile = self._profile
                if not (texts and profile.reads(question)):
                    return [0] * len(texts)
                [asked] = await unit_vectors(self._model, [question], _PATIENCE_S)
                cosines = np.array([self._vectors[text] for text in texts]) @ asked
                return [float(each) if each > _LEAST_LIKENESS else 0 for each in profile.likeness(cosines)]
        raise Problem.timeout("Names are still being indexed by meaning.")

    async def _fill(self, texts: Sequence[str]) -> None:
        self._profile = self._profile or await profile_of(self._model, _REQUEST_S)
        if len(self._vectors) > 4 * MAX_TEXTS:
            self._vectors.clear()
        missing = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        for start in range(0, len(missing), _PART):
            part = missing[start : start + _PART]
            for text, vector in zip(part, await unit_vectors(self._model, part, _REQUEST_S), strict=True):
                self._vectors[text] = vector * self._profile.reads(text)

    def stop(self) -> None:
        if self._filling:
            self._filling.cancel()
