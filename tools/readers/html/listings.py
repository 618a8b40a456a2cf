"""A page's schema.org items as two tables: what it offers or rates, and its reviews."""

from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import Any

from tools.net.exact_json import encodable
from tools.readers.document import STRUCK, Listing
from tools.readers.html.items import Item, items_in

MAX_ROWS = 10_000

Record = dict[str, str]

# Each column, with the paths at which it may be stated.
_PRODUCT = {
    "name": ("name",),
    "brand": ("brand", "manufacturer"),
    "sku": ("sku", "mpn", "productID"),
    "gtin": ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn"),
    "color": ("color",),
    "size": ("size",),
    "rating": ("aggregateRating.ratingValue",),
    "best_rating": ("aggregateRating.bestRating",),
    "rating_count": ("aggregateRating.ratingCount",),
    "review_count": ("aggregateRating.reviewCount",),
    "url": ("url",),
}
_OFFER = {
    "offer": ("name", "category"),
    "sku": ("sku",),
    "price": ("price",),
    "low_price": ("lowPrice", "minPrice"),
    "high_price": ("highPrice", "maxPrice"),
    "currency": ("priceCurrency",),
    "per": (
        "unitText",
        "billingDuration",
        "referenceQuantity.unitText",
        "unitCode",
        "referenceQuantity.unitCode",
    ),
    "min_quantity": ("eligibleQuantity.minValue",),
    "price_for": ("validForMemberTier",),
    "availability": ("availability",),
    "condition": ("itemCondition",),
    "seller": ("seller",),
    "valid_until": ("priceValidUntil", "validThrough"),
    "url": ("url",),
}
_REVIEW = {
    "author": ("author",),
    "date": ("datePublished",),
    "rating": ("reviewRating.ratingValue",),
    "best_rating": ("reviewRating.bestRating",),
    "title": ("name", "headline"),
    "text": ("reviewBody", "description"),
}
_OFFER_COLUMNS = ("name", "offer", "price", "currency", "old_price", *_OFFER, *_PRODUCT)
_TYPED = frozenset(
    name
    for name in (*_OFFER_COLUMNS, *_REVIEW)
    if name.endswith(("price", "rating", "count", "quantity", "date", "until"))
)
_OLD_PRICES = ("StrikethroughPrice", "ListPrice", "MSRP", "SRP")
# An item under one of these is part of its owner's row.
_PARTS = ("offers", "aggregateRating", "itemOffered", "itemReviewed", "isVariantOf")
_DEEPEST = 12


def listings_of(items: list[Item]) -> list[Listing]:
    graph = _Graph(items)
    found = [
        _listing("Products and offers", _OFFER_COLUMNS, graph.offers(), ("name", "price")),
        _listing("Reviews", ("product", *_REVIEW), graph.reviews(), ("author", "text")),
    ]
    return [listing for listing in found if listing.columns]


class _Graph:
    """Items that may hold each other, or point to each other by @id."""

    def __init__(self, items: list[Item]) -> None:
        self._all = list(_walk(items, "", {}, _DEEPEST))
        self._by_id: dict[str, Item] = {}
        for item, _, _ in self._all:
            if isinstance(name := item.get("@id"), str):
                self._by_id.setdefault(name, {}).update(item)
        self._owned = {
            name
            for item, under, _ in self._all
            if under in ("offers", "itemOffered", "review") and isinstance(name := item.get("@id"), str)
        }

    def offers(self) -> Iterator[Record]:
        for item, under, owner in self._all:
            is_part = under in _PARTS or (not under and str(item.get("@id")) in self._owned)
            if is_part and (under == "offers" or _is(item, "AggregateOffer") or "offers" not in item):
                continue
            if _is(item, "Offer", "AggregateOffer"):
                yield from self._offered({}, item)
                continue
            if not (_is(item, "Product") or "offers" in item or "aggregateRating" in item):
                continue
            product = self._record(owner if under == "hasVariant" else {}, _PRODUCT)
            product |= self._record(item, _PRODUCT)
            rows = [row for each in self._items(item, "offers") for row in self._offered(product, each)]
            if rows:
                yield from rows
            elif "hasVariant" not in item and (
                "rating" in product or (_is(item, "Product") and "name" in product)
            ):
                yield product

    def reviews(self) -> Iterator[Record]:
        for item, under, owner in self._all:
            if under in ("review", "reviews") or (
                _is(item, "Review") and str(item.get("@id")) not in self._owned
            ):
                review = self._whole(item)
                record = self._record(review, _REVIEW)
                if "rating" in record or "text" in record:
                    yield record | {
                        "product": self._text(review, "itemReviewed") or self._text(owner, "name")
                    }

    def _offered(self, product: Record, offer: Item, is_inner: bool = False) -> Iterator[Record]:
        offered = self._items(offer, "itemOffered")
        if any("offers" in each for each in offered) and "price" not in offer:
            return  # a shelf, whose products have rows of their own
        for each in offered[:1]:
            product = product | self._record(each, _PRODUCT)
        row = product | self._record(offer, _OFFER)
        if not is_inner and (inner := self._items(offer, "offers")):
            shared = {name: value for name, value in row.items() if not name.endswith("_price")}
            yield from (found for each in inner for found in self._offered(shared, each, is_inner=True))
            return
        terms = []
        for each in self._items(offer, "priceSpecification"):
            if self._text(each, "priceType") in _OLD_PRICES:
                row["old_price"] = self._text(each, "price")
            else:
                terms.append(self._record(each, _OFFER))
        if "price" in row and all(each.get("price", row["price"]) != row["price"] for each in terms):
            terms.insert(0, {})  # the offer's own price stands beside those for members, or by the year
        yield from (row | each for each in terms or [{}] if row | each)

    def _record(self, item: Item, columns: dict[str, tuple[str, ...]]) -> Record:
        found = {
            name: next(filter(None, (self._text(item, p) for p in paths)), "")
            for name, paths in columns.items()
        }
        return {name: text for name, text in found.items() if text}

    def _text(self, item: Item, path: str) -> str:
        value: Any = item
        for key in (*path.split("."), "name", "@value"):
            if isinstance(value, dict):
                whole = self._whole(value)
                value = whole.get(key, whole.get("@value") if key == "name" else None)
                value = value[0] if isinstance(value, list) and value else value
        if not isinstance(value, str):
            return ""
        text = encodable(" ".join(STRUCK.sub("", unescape(value)).split()))
        return text.rpartition("schema.org/")[2]

    def _items(self, item: Item, key: str) -> list[Item]:
        return [self._whole(each) for each in items_in(item.get(key))]

    def _whole(self, item: Item) -> Item:
        """Only a bare pointer is looked up: many pages give one @id to all their offers."""
        is_pointer = item.keys() <= {"@id", "@type"}
        return self._by_id.get(str(item.get("@id")), item) if is_pointer else item


def _walk(value: Any, under: str, owner: Item, depth: int) -> Iterator[tuple[Item, str, Item]]:
    """Every item, with the property and the item that hold it."""
    for item in items_in(value) if depth else ():
        yield item, under, owner
        for key, inner in item.items():
            if isinstance(inner, dict | list):
                yield from _walk(inner, key, item, depth - 1)


def _is(item: Item, *types: str) -> bool:
    stated = item.get("@type")
    names = stated if isinstance(stated, list) else [stated]
    return any(str(name).replace(":", "/").rpartition("/")[2] in types for name in names)


def _listing(title: str, names: tuple[str, ...], records: Iterator[Record], key: tuple[str, str]) -> Listing:
    """JSON-LD and microdata may state the same thing. Rows that agree in all they share are one."""
    rows: list[Record] = []
    alike: dict[tuple[str, ...], list[Record]] = {}
    for record in islice(records, MAX_ROWS):
        earlier = alike.setdefault(tuple(_plain(name, record.get(name, "")) for name in key), [])
        if same := next((each for each in earlier[-20:] if _agree(each, record)), None):
            same.update(record | same)
        else:
            earlier.append(record)
            rows.append(record)
    columns = {name: [row.get(name, "") for row in rows] for name in names}
    gap = f"Only its first {MAX_ROWS:,} rows were read." if next(records, None) else None
    return Listing(title, {name: cells for name, cells in columns.items() if any(cells)}, _TYPED, gap)


def _agree(one: Record, other: Record) -> bool:
    return all(_plain(name, one[name]) == _plain(name, other[name]) for name in one.keys() & other.keys())


def _plain(name: str, text: str) -> str:
    """The same for 49.9 as for $49.90."""
    if name not in _TYPED:
        return text
    digits = "".join(each for each in text if each.isdigit() or each == ".")
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
