"""Made-up customer comments. Those from China are in Chinese, whatever the demo's language."""

import random
from collections.abc import Iterator
from datetime import date, timedelta

from mcp_server.demo.company import ESPRESSO, MARKETS, PRODUCTS, turning_point
from mcp_server.demo.language import words_in
from tools.core.dates import moved, start_of

COLUMNS = ("id", "posted_on", "market", "product", "category", "rating", "language", "body")
_MONTHS = 6
_A_DAY = 10


def comments(today: date, language: str) -> Iterator[tuple[object, ...]]:
    first, name = moved(start_of("month", today), -_MONTHS, "month"), words_in(language).name
    rng, phrasing = random.Random(11), random.Random(12)  # apart, so that each language has the same counts
    for number in range((today - first).days * _A_DAY):
        day = first + timedelta(number // _A_DAY)
        market = rng.choices(list(MARKETS), list(MARKETS.values()))[0]
        product = rng.choices(PRODUCTS, [each.monthly_orders for each in PRODUCTS])[0]
        lately = day >= turning_point(today)
        weights = {
            "price": 200 if lately and product.category == ESPRESSO else 6,
            "delivery": 60 if lately and market == "China" else 4,
            "fault": 7,
            "support": 5,
            "praise": 70,
        }
        topic = rng.choices(list(weights), list(weights.values()))[0]
        spoken = "zh" if market == "China" else language
        body = phrasing.choice(words_in(spoken).topics[topic]).format(n=phrasing.randint(3, 12))
        rating = rng.choice((4, 5, 5) if topic == "praise" else (1, 2, 2, 3))
        body += "" if topic == "praise" else phrasing.choice(words_in(spoken).closings)
        yield number + 1, day, *map(name, (market, product.name, product.category)), rating, spoken, body
