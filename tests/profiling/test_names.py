from collections import namedtuple

import pytest

from allocator.profiling.names import code_name, name_matches, package_of, short_name


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("Sorter.order (allocator/engine/fast/sorter.py)", "allocator.engine"),
        ("get (/usr/lib/python3/site-packages/requests/api.py:73)", "requests"),
        ("Option<std::string> mesos::Resources::get<a::B>(std::string const&) const", "mesos"),
        ("io/netty/channel/Channel:.write_[j]", "io.netty"),
        ("tcp_sendmsg_[k]", "kernel"),
        ("main", ""),
    ],
)
def test_a_frames_package_comes_from_its_name(name, package):
    assert package_of(name) == package


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Sorter.order (allocator/engine/sorter.py)", "Sorter.order"),
        ("org/mozilla/javascript/ScriptableObject:.createSlot_[j]", "ScriptableObject.createSlot"),
        ("Option<int> mesos::Set<a::B>::get<int>(std::string const&) const", "mesos::Set::get"),
        ("m::(anonymous namespace)::R::operator()(int) const", "m::R::operator()"),
        ("<method 'append' of 'list' objects>", "list.append"),
        ("<built-in method builtins.len>", "len"),
    ],
)
def test_a_function_is_found_by_the_label_that_it_is_shown_with(name, label):
    assert short_name(name) == label
    assert name_matches(name, label.lower())


def test_making_a_named_tuple_is_not_called_a_lambda():
    assert code_name(namedtuple("Pair", "a b").__new__.__code__) == "NamedTuple.__new__ (<string>)"
