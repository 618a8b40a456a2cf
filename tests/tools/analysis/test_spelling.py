import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.analysis.matching.names import Name, contradict
from tools.analysis.matching.pairing import matches
from tools.analysis.matching.spelling import plain_name


@pytest.mark.parametrize(
    ("plain", "spellings"),
    [
        (
            "kettle 1700ml",
            ["Kettle 1.7L", "kettle, 1.7 l", "KETTLE 1,7 Litres", "Kettle 1,700 ml", "Ｋettle １.７Ｌ"],
        ),
        ("水壶 1700ml", ["水壶1.7升", "水壶（1700毫升）"]),
        ("大米 2500g", ["大米五斤", "大米 2.5kg", "大米2.5公斤"]),
        (
            "cola 330ml 24pcs",
            ["Cola 330ml x 24", "Cola 330mlx24", "Cola 33cl*24罐", "Cola 330 ml, pack of 24"],
        ),
        ("24pcs 330ml cola", ["24 x 330ml Cola", "24×330ml Cola"]),
        ("tv 55inch", ['TV 55"', "TV 55-inch", "TV 55 inches", "TV 55 in.", "TV 55英寸"]),
        ("dscw150b", ["DSC-W150/B", "dscw150b"]),
        ("kxts108w", ["KX-TS108W"]),
        ("delonghi cafe 2", ["De'Longhi® Café II", "DeLonghi Cafe 2.0"]),
        ("model 3 in black white", ["Model 3 in Black/White"]),
        ("galaxy s24 plus", ["Galaxy S24+", "Galaxy S24 Plus"]),
        ("cpp primer", ["C++ Primer"]),
    ],
)
def test_spellings_of_one_name_come_out_the_same(plain, spellings):
    assert [plain_name(each) for each in spellings] == [plain] * len(spellings)


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("Tesla Model 3", "Tesla Model Y", True),
        ("Kettle 1.7L", "Kettle 1.5 l", True),
        ("Golf 2023", "2024 Golf", True),
        ("Sony DSC-W120", "Sony DSCW150", True),
        ("WH-1000XM4", "WH1000XM5", True),
        ("iPhone 15", "iPhone15 Pro", True),
        ("MacBook Air", "MacBook Pro 14", True),
        ("AirPods", "Apple AirPods Pro", True),
        ("Phone 8GB 128GB", "Phone 8GB 256GB", True),
        ("手机 128G", "手机 256GB", True),
        ("T恤 黑色", "T恤 白色", True),
        ("Men's Pegasus", "Women's Pegasus", True),
        ("Shirt size M", "Shirt size L", True),
        ("iPhone15 128GB", "iPhone15 Pro 128GB", True),
        ("Grill 841001 Performer 22", "Grill 841001 Performer 57", False),
        ("Laptop 13.3 inch", 'Laptop 13"', False),
        ("Disk 1TB", "Disk 1024 GB", False),
        ("Kettle 1.7L", "Kettle 2200W", False),
        ("Phone 8GB 128GB", "Phone 128GB", False),
        ("Mug grey", "Mug gray", False),
        ("Spec-02 case", "Spec 2 case", False),
        ("Router WRT160N", "Ultra fast dual band router WRT160N", False),
    ],
)
def test_sizes_years_and_models_must_agree(one, other, differ):
    names = Name(plain_name(one)), Name(plain_name(other))
    assert contradict(*names) == contradict(*reversed(names)) == differ


PIECES = st.sampled_from(
    [*"0123456789.,-/x×*+# \n\0²٣", "ml", "l", "in", "gb", "斤", "五", "黑色", "pro", "😀", "ǅ", "𠀀"]
)
NAMES = st.lists(st.none() | st.lists(PIECES, max_size=12).map("".join) | st.text(max_size=8), max_size=6)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(NAMES, NAMES)
def test_any_names_pair_one_to_one_and_each_finds_itself(left, right):
    found = matches(left, left + right, lambda: None)
    assert sorted(each.left for each in found) == [
        row for row, name in enumerate(left) if plain_name(name or "")
    ]
    assert len({each.right for each in found}) == len(found)
    assert all(0 < each.chance <= 1 for each in matches(left, right, lambda: None))
