"""What a model can do, learnt by trying it: nothing in its files or its API says."""

import re
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from tools.text.arrays import Floats
from tools.text.meaning.models import Model

# Each line has a meaning of its own. Its two Chinese wordings share no character.
_PROBES = (
    ("The parcel came late.", "快递来得太晚", "包裹配送延误"),
    ("This dish tastes awful.", "这道菜很难吃", "食物味儿糟糕"),
    ("It costs too much.", "价格过于昂贵", "花的钱真多"),
    ("I forgot my password.", "我忘记了密码", "想不起登录口令"),
    ("It will rain tomorrow.", "明天会下雨", "气象预报有降水"),
    ("The staff were kind.", "服务员态度好", "店里工作者热情友善"),
)
_LEAST_PAIRED = 5
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f\u1e00-\u1eff]")


class Profile(BaseModel):
    dimensions: int
    floor: float
    """The cosine between unrelated texts: about 0.05 for some models, and 0.75 for others."""
    multilingual: bool

    def reads(self, text: str) -> bool:
        """An English-only model gives other scripts vectors too, but they mean nothing."""
        if self.multilingual or text.isascii():
            return bool(text)
        return 5 * len(_NOT_LATIN.findall(text)) < sum(map(str.isalpha, text))

    def cosine_at(self, likeness: float) -> float:
        """This model's cosine on a scale from 0, unrelated, to 1, the same."""
        return self.floor + likeness * (1 - self.floor)

    def likeness(self, cosines: Floats) -> Floats:
        """The inverse of `cosine_at`."""
        return (cosines - self.floor) / (1 - self.floor)


async def profile_of(model: Model, seconds: float) -> Profile:
    english, chinese, reworded = [
        await unit_vectors(model, texts, seconds) for texts in zip(*_PROBES, strict=True)
    ]
    floor = float((english @ english.T)[np.triu_indices(len(_PROBES), k=1)].mean())
    paired = int(((chinese @ reworded.T).argmax(axis=1) == np.arange(len(_PROBES))).sum())
    # A model that cannot tell the probes apart has shown nothing about its scale.
    return Profile(
        dimensions=english.shape[1], floor=floor if floor < 0.95 else 0, multilingual=paired >= _LEAST_PAIRED
    )


async def unit_vectors(model: Model, texts: Sequence[str], seconds: float) -> Floats:
    starts = range(0, len(texts), model.batch)
    vectors = np.concatenate([await model.embed(texts[at : at + model.batch], seconds) for at in starts])
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12), np.float32)
