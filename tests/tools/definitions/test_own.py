import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.definitions.model import Definitions, Join
from tools.definitions.own import read_own

quick = settings(derandomize=True, max_examples=150, deadline=None)
names = st.from_regex(r"[a-zA-Z_订单][a-z0-9_订单 ]{0,8}[a-z]", fullmatch=True)
values = st.recursive(
    st.text(max_size=8) | st.integers(-5, 5) | st.booleans(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["sql", "where", "offset", "dimensions", "time", "x"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)


def read(document):
    read_own(tomlkit.dumps(document), found := Definitions())
    return found


@quick
@given(names, names, st.lists(st.tuples(names, names), min_size=1, max_size=3))
def test_a_join_reads_back_as_it_is_written(many, one, pairs):
    join = Join(many, tuple(own for own, _ in pairs), one, tuple(other for _, other in pairs))
    assert read({"joins": [str(join)]}).joins == [join]


@quick
@given(values, values, values)
def test_whatever_an_entry_holds_it_is_read_or_fails_alone(metric, table, term):
    found = read(
        {"metrics": {"odd": metric, "good": "sum(t.x)"}, "tables": {"t": table}, "terms": {"w": term}}
    )
    assert found.metrics["good"].sql == "sum(t.x)"
    for what, name, known in [
        ("metric", "odd", found.metrics),
        ("table", "t", found.datasets),
        ("term", "w", found.terms),
    ]:
        assert (name in known) != ((what, name) in found.broken)
