import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.resources import dump_resources, parse_limits, parse_quantities, parse_resources


def test_text_is_read_whatever_its_spacing_and_order():
    bundle = parse_resources(
        " slots:{ b, a }; mem( eng ) : 512.0004;ports:[85 - 95, 80-84];cpus(*):2;"
    )

    assert str(bundle) == "cpus:2;mem(eng):512;ports:[80-95];slots:{a,b}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cpus", "a name, a colon and an amount"),
        ("cpus:2,mem:512", 'separate resources with ";"'),
        ("cpus:1,5", "must be a number"),
        ("cpus:nan", "must be a number"),
        ("cpus:1e999", "not an amount"),
        ("cpus:-1", "not an amount"),
        ("ports:[90-80]", "must run upwards"),
        ("ports:[80]", "80-80 for one"),
        ("cpus(eng/):1", "not a role"),
    ],
)
def test_wrong_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_resources(text)


def test_a_zero_forbids_in_limits_and_is_absent_from_quantities():
    assert parse_limits("cpus:2;gpus:0") == {"cpus": 2000, "gpus": 0}
    assert parse_quantities("cpus:2;gpus:0") == {"cpus": 2000}


def test_reservations_from_before_mesos_1_4_are_the_same_kinds():
    cpus = {"name": "cpus", "type": "SCALAR", "scalar": {"value": 1}}
    dynamic = {"type": "DYNAMIC", "role": "eng", "principal": "ops"}

    assert parse_resources([{**cpus, "role": "eng"}]) == parse_resources("cpus(eng):1")
    assert parse_resources(
        [{**cpus, "role": "eng", "reservation": {"principal": "ops"}}]
    ) == parse_resources([{**cpus, "reservations": [dynamic]}])


def assert_refused_or_read_back_the_same(resources):
    try:
        bundle = parse_resources(resources)
    except InputError as error:
        assert error.problems[0].message
    else:
        assert parse_resources(dump_resources(bundle)) == bundle


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"a*/():;,[]{}-.e ", "cpus", "1", "٣"])).map("".join))
def test_any_text_gives_a_bundle_or_a_clear_error(text):
    assert_refused_or_read_back_the_same(text)


KEYS = [
    "scalar",
    "value",
    "ranges",
    "range",
    "set",
    "item",
    "reservations",
    "role",
    "disk",
    "shared",
]
junk = st.recursive(
    st.none() | st.floats() | st.sampled_from(["", "eng", "*", 1]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


@given(st.sampled_from(["SCALAR", "RANGES", "SET"]), st.dictionaries(st.sampled_from(KEYS), junk))
def test_any_json_gives_a_bundle_or_a_clear_error(type, fields):
    resource = {"name": "x", "type": type, "scalar": {"value": 1}, **fields}

    assert_refused_or_read_back_the_same([resource])
