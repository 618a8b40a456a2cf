from decimal import Decimal

import pyarrow as pa
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tools.sql.columns import TextColumn, from_values, in_batches

NUMBERS = st.from_regex(r"-?(0|[1-9][0-9]{0,45})(\.[0-9]{1,45})?", fullmatch=True)


@settings(derandomize=True, deadline=None)
@given(st.lists(NUMBERS, min_size=1, max_size=3), st.sampled_from([None, pa.int64()]))
@example(["123456789012345678901234567890.123456789012345678901234567891"], None)
def test_no_number_changes_however_many_digits_it_has(texts, kind):
    values = TextColumn("n", kind).read(pa.array(texts)).to_pylist()
    assert list(map(Decimal, values)) == list(map(Decimal, texts))


def test_an_integer_that_a_float_would_round_makes_its_column_text():
    assert from_values([1, 2.5]).to_pylist() == [1.0, 2.5]
    assert from_values([2**53 + 1, 2.5]).to_pylist() == ["9007199254740993", "2.5"]


def test_wide_rows_are_taken_a_few_at_a_time():
    asked = []

    def take(rows):
        asked.append(rows)
        return pa.table({"text": ["x" * 100_000] * (rows if len(asked) < 3 else 0)})

    list(in_batches(take))
    assert asked[1:] == [20, 20]
