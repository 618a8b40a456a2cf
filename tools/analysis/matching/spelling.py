"""One spelling for a name, so that `1,7 Litre` is `1700ml` and `DSC-W150` is `dscw150`."""

import re
import unicodedata

UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3"
"""Scripts that are compared a character at a time."""
LONGEST_NAME = 300

# Each unit that we write, then its other spellings, by how many of it they are.
_UNITS: dict[str, dict[float, str]] = {
    "ml": {1: "ml 毫升", 10: "cl", 1000: "l ltr litre liter 升 公升", 946.4: "qt quart", 3785: "gal gallon"},
    "g": {0.001: "mg 毫克", 1: "g gr gram 克", 500: "斤", 1000: "kg kilo 千克 公斤", 453.6: "lb pound 磅"},
    "oz": {1: "oz floz ounce 盎司"},
    "mm": {1: "mm 毫米", 10: "cm 厘米", 1000: "m meter metre 米"},
    "inch": {1: 'inch inche in " 英寸 寸 吋', 12: "ft foot feet"},
    "gb": {0.001: "mb", 1: "gb", 1000: "tb"},
    "w": {1: "w watt 瓦", 1000: "kw 千瓦"},
    "v": {1: "v volt 伏"},
    "mah": {1: "mah 毫安 毫安时"},
    "hz": {1: "hz 赫兹", 1e6: "mhz", 1e9: "ghz"},
    "mp": {1: "mp megapixel"},
    "pcs": {1: "pc piece pack pk ct count 只 个 件 片 包 袋 瓶 罐 盒 支 卷 粒 枚 听 条"},
}
UNITS = tuple(_UNITS)
_SPELLINGS = {
    spelling: (unit, size)
    for unit, sizes in _UNITS.items()
    for size, each in sizes.items()
    for spelling in each.split()
}
_NUMERALS = dict(zip("一二两三四五六七八九十", (1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10), strict=True))
_ROMAN = {"ii": "2", "iii": "3", "iv": "4"}

# Each pattern starts with a plain character, which Python finds far faster than a look-behind.
_ACCENT = re.compile("[\u0300-\u036f®™©]")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r",(?<=\d,)(?=\d\d?(?!\d))")
_NUMERAL = re.compile(rf"[{''.join(_NUMERALS)}](?<![{''.join(_NUMERALS)}].)(?=[代斤升])")
_PACK_OF = re.compile(r"(?:pack|set|box) of (\d+)")
_QUANTITY = re.compile(
    rf"""([\d.] (?:(?<![a-z\d.].)|(?<=\dx.)) (?<![a-z\d]-.(?=\d*[a-z]\b))  # not inside a code: TS-108W
    (?:(?<=\d)\d{{0,8}}(?:\.\d{{1,6}})? | (?<=\.)\d{{1,6}}))
    (?![ ](?:in[ ](?!x)|pc\b|w/|v[ .]+\d)|-in-)                            # words: 3 in red, 2 in 1
    [ -]? ({"|".join(sorted(map(re.escape, _SPELLINGS), key=len, reverse=True))})
    (?:(?<![a-z]) | (?:(?<=[a-z]{{2}})s)?(?:(?![a-z\d])|(?=x\d)))""",
    re.VERBOSE,
)
_TIMES = re.compile(r"(\d(?:ml|g)) +[x×*] *(\d+)(?![a-z\d.])")
_TIMES_FIRST = re.compile(r"(\d(?<!\w\d)\d*) ?[x×*] *(?=[\d.]+(?:ml|gb?) )")
_POINT_ZERO = re.compile(r"\.(?<=\d\.)0+(?![\d.])")
_SIGN = re.compile(r"[+#](?:(?<=[a-z]#)|(?<=[a-z\d]\+)\+?)(?![a-z\d+]| +\d+gb)")
_SIGNS = {"+": " plus ", "++": "pp", "#": "sharp"}
_JOINER = re.compile(
    r"""[-/'’.] (?<=[a-z\d].) (?=[a-z\d])  # DSC-W150/B is one word
    (?!(?<=[a-z]{3}/)[a-z]{3})             # Black/White is two
    (?<!\d\.)                              # 1.5 keeps its point""",
    re.VERBOSE,
)
_WORD = re.compile(rf"[^\W_{UNSPACED}]+(?:\.(?=\d)[^\W_{UNSPACED}]+)*|[{UNSPACED}]+")


def plain_name(name: str) -> str:
    """Its words in lower case, with one space between them, and each size in our unit."""
    text = name[:LONGEST_NAME].replace("''", '"').replace("”", '"').replace("″", '"')
    if not text.isascii():
        text = unicodedata.normalize("NFKD", _ACCENT.sub("", text))
        text = unicodedata.normalize("NFC", _ACCENT.sub("", text))
        text = _NUMERAL.sub(lambda found: str(_NUMERALS[found[0]]), text)
    text = _DECIMAL_COMMA.sub(".", _THOUSANDS.sub("", text.casefold()))
    text, sizes = _QUANTITY.subn(_in_our_unit, _PACK_OF.sub(r"\1 pack", text))
    if sizes:
        text = _TIMES_FIRST.sub(r" \1pcs ", _TIMES.sub(r"\1 \2pcs ", text))
    text = _SIGN.sub(lambda sign: _SIGNS[sign[0]], _POINT_ZERO.sub("", text))
    return " ".join([_ROMAN.get(word, word) for word in _WORD.findall(_JOINER.sub("", text))])


def _in_our_unit(quantity: re.Match[str]) -> str:
    unit, size = _SPELLINGS[quantity[2]]
    return f" {float(quantity[1]) * size:.3f}".rstrip("0").rstrip(".") + f"{unit} "
