"""How well and how fast `match_rows` pairs names, beside TF-IDF at the threshold that is best in hindsight.

    python -m benchmarks.matching quality [FOLDER…]
    python -m benchmarks.matching speed [FOLDER]

A folder has two CSV files with `id` and `name`, and `matches.csv`, whose columns are named after them.
By default: ../shared/data/products, and the short lists in matching_corpus.
"""

import csv
import os
import random
import re
import sys
import threading
from collections import Counter
from pathlib import Path

import anyio
import numpy as np
import psutil
import pyarrow as pa

from benchmarks.changes import f1, rows_of, scored, scratch_service, stored, through_each_interface
from tests.support.stdio import call, stdio_client

PRODUCTS = Path(__file__).parents[2] / "shared/data/products"
BASELINES = [(analyzer, marks) for analyzer in ("char", "char_wb") for marks in ("$^", r"[^\w ]")]


def catalogue(folder):
    def read(name):
        with Path(folder, f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    pairs = read("matches")
    sides = {name: read(name) for name in pairs[0]}
    places = {name: {row["id"]: place for place, row in enumerate(rows)} for name, rows in sides.items()}
    truth = {tuple(places[name][id_] for name, id_ in pair.items()) for pair in pairs}
    return *([row["name"] for row in rows] for rows in sides.values()), truth


def short_lists(path):
    for section in re.split(r"^\[.*\]$", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        left, right, truth = [], [], set()
        for line in section.strip().splitlines():
            ours, theirs = (each.strip() for each in line.split("|"))
            truth |= {(len(left), len(right))} if ours and theirs else set()
            left += filter(None, [ours])
            right += filter(None, [theirs])
        yield left, right, truth


def tf_idf(lists):
    """Character 3- and 4-grams, likest pair first; the best F1 of four ways to cut the text."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    best = 0
    for analyzer, marks in BASELINES:
        chosen = []
        for left, right, truth in lists:
            vectorizer = TfidfVectorizer(analyzer=analyzer, ngram_range=(3, 4), dtype=np.float32)
            vectors = vectorizer.fit_transform(re.sub(marks, "", name) for name in left + right)
            cosines = (vectors[: len(left)] @ vectors[len(left) :].T).toarray()
            pairs = [(row[j], i, j) for i, row in enumerate(cosines) for j in np.argsort(-row)[:10]]
            taken = set(), set()
            for cosine, i, j in sorted(pairs, key=lambda pair: -pair[0]):
                if i not in taken[0] and j not in taken[1]:
                    taken[0].add(i), taken[1].add(j)
                    chosen.append((cosine, (i, j) in truth))
        right_so_far = np.cumsum([is_right for _, is_right in sorted(chosen, key=lambda pair: -pair[0])])
        true = sum(len(truth) for *_, truth in lists)
        best = max(best, (2 * right_so_far / (np.arange(len(chosen)) + 1 + true)).max())
    return best


async def arguments_for(service, left, right):
    handles = {
        side: await stored(service, pa.table({"id": range(len(names)), "name": names}), f"{side}s")
        for side, names in (("left", left), ("right", right))
    }
    return handles | {"left_column": "name", "right_column": "name"}


async def quality(service, *folders):
    groups = {Path(folder).name: [catalogue(folder)] for folder in folders or [PRODUCTS]}
    for path in () if folders else sorted((Path(__file__).parent / "matching_corpus").iterdir()):
        groups[path.stem] = list(short_lists(path))
    for name, lists in groups.items():
        counts = Counter()
        for left, right, truth in lists:
            reply = await service.call("match_rows", await arguments_for(service, left, right))
            pairs = [(row["left_id"], row["right_id"]) for row in rows_of(service, reply) if row["score"]]
            counts += scored(pairs, truth)
        print(f"{name}: F1 {f1(counts):.3f} {dict(counts)}; TF-IDF {tf_idf(lists):.3f}", flush=True)


def many(folder, count=100_000):
    """Real names with new digits, so that each has many near relations; and a tenth of them, respelt."""
    seeded, (left, right, _) = random.Random(1), catalogue(folder)
    names = [
        re.sub(r"\d", lambda _: str(seeded.randrange(10)), f"{name} {seeded.choice('ABCDEFGH')}-0000")
        for name in seeded.choices(left + right, k=count)
    ]
    respelt = [name.upper().replace("-", " ").split() for name in names[: count // 10]]
    return [" ".join(words[:1] + words[2:]) for words in respelt], names


async def speed(service, folder=PRODUCTS):
    left, right = many(folder)
    for size in (1000, 10_000):
        arguments = await arguments_for(service, left[:size], right[: 10 * size])
        await through_each_interface(service, f"{size:,} against {10 * size:,}", "match_rows", arguments, 1)
    async with stdio_client("--config", service.path) as client:
        (server,), sizes, done = psutil.Process().children(), [], threading.Event()

        def watch():
            while not done.wait(0.01):
                sizes.append(server.memory_info().rss)

        threading.Thread(target=watch).start()
        reply = await call(client, "match_rows", **arguments)
        done.set()
    right_pairs = sum(row["left_id"] == row["right_id"] for row in rows_of(service, reply))
    print(
        f"The server's peak: {max(sizes) / 2**20:.0f} MiB. {right_pairs:,} of {reply['matched']:,} are right"
    )


async def main(part, *arguments):
    async with scratch_service() as service:
        await {"quality": quality, "speed": speed}[part](service, *arguments)
    print("Load:", *(f"{each:.1f}" for each in os.getloadavg()))


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
