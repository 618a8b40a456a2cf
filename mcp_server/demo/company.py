"""The sample's facts, in English. They are dated from last month, so that it always tells the same story.

On its first day Voltara cut its espresso prices, so our espresso machines sold less, and so did the grinders
that are bought with them. Air fryers took off on the marketplace. In China deliveries began to be late.
"""

import itertools
import random
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from tools.core.dates import moved, start_of

MONTHS = 14
MARKETS = {"United States": 34, "China": 24, "Germany": 17, "United Kingdom": 15, "Japan": 10}
CHANNELS = {"Web shop": 50, "Marketplace": 35, "Retail": 15}
ESPRESSO, FRYERS = "Espresso machines", "Air fryers"


@dataclass(frozen=True)
class Product:
    name: str
    category: str
    price: int
    cost: int
    monthly_orders: int
    listing: str
    """What rivals call it."""


PRODUCTS = (
    Product("Crema One", ESPRESSO, 329, 178, 250, "Espresso maker CREMA ONE, steel"),
    Product("Crema Pro", ESPRESSO, 549, 281, 130, "Crema PRO dual-boiler espresso maker"),
    Product("Crisp 4L", FRYERS, 99, 52, 330, "Crisp air fryer, 4 litres"),
    Product("Crisp Duo", FRYERS, 169, 86, 220, "CRISP DUO two-drawer air fryer"),
    Product("Whirl 900", "Blenders", 119, 58, 220, "Whirl-900 jug blender"),
    Product("Whirl Max", "Blenders", 199, 97, 110, "Whirl MAX power blender"),
    Product("Burr 40", "Grinders", 139, 64, 220, "Coffee grinder Burr40"),
    Product("Pour 1L", "Kettles", 79, 31, 310, "Pour gooseneck kettle 1000 ml"),
)
CATEGORIES = tuple(dict.fromkeys(product.category for product in PRODUCTS))

# Each rival's price level against ours, by category.
RIVALS = {
    "Voltara": (1.02, 1.06, 1.02, 1.04, 1.03),
    "Northpine": (1.10, 1.15, 1.12, 1.08, 1.16),
    "Hanlu": (0.96, 1.02, 0.95, 0.98, 0.94),
}
_VOLTARA_CUT = 0.76


def turning_point(today: date) -> date:
    return moved(start_of("month", today), -1, "month")


def orders(today: date) -> Iterator[tuple[str, int, str, str, int, int]]:
    """Day, product id, market, channel, quantity and amount, up to yesterday."""
    for ago in range(MONTHS, -1, -1):
        month = moved(start_of("month", today), -ago, "month")
        yield from (order for order in sorted(_orders_in(month, ago)) if order[0] < str(today))


def _orders_in(month: date, ago: int) -> Iterator[tuple[str, int, str, str, int, int]]:
    """Demand is by the month, so that a short February does not blur the story."""
    rng = random.Random(month.toordinal())
    days = [month + timedelta(n) for n in range(monthrange(month.year, month.month)[1])]
    dates, weights = list(map(str, days)), [1.2 if day.weekday() > 4 else 1 for day in days]
    for (number, product), market, channel in itertools.product(enumerate(PRODUCTS, 1), MARKETS, CHANNELS):
        usual = product.monthly_orders * MARKETS[market] * CHANNELS[channel] / 100**2
        count = round(usual * _demand(product.category, channel, ago) * rng.gauss(1, 0.04))
        for day in rng.choices(dates, weights, k=count):
            quantity = 2 if rng.random() < 0.02 else 1
            yield day, number, market, channel, quantity, quantity * product.price


def _demand(category: str, channel: str, months_ago: int) -> float:
    level = 1 - months_ago * (0.03 if category == FRYERS else 0.008)
    if months_ago > 1:
        return level
    if (category, channel) == (FRYERS, "Marketplace"):
        return level * 1.9
    return level * {ESPRESSO: 0.66, "Grinders": 0.68}.get(category, 1)


def rival_price(rival: str, product: Product, is_after_cut: bool) -> float:
    cut = _VOLTARA_CUT if is_after_cut and (rival, product.category) == ("Voltara", ESPRESSO) else 1
    return round(round(product.price * RIVALS[rival][CATEGORIES.index(product.category)] * cut) - 0.01, 2)


def price_checks(today: date) -> Iterator[tuple[date, str, Product, float]]:
    """Day, rival, product and price, on each of the last 26 Mondays."""
    for weeks, rival, product in itertools.product(range(26), RIVALS, PRODUCTS):
        day = start_of("week", today) - timedelta(weeks=weeks)
        yield day, rival, product, rival_price(rival, product, day >= turning_point(today))
