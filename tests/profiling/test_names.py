import pytest

from allocator.profiling.names import package_of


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
