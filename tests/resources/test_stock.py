"""A stock gives tasks what a bundle would."""

from hypothesis import given
from hypothesis import strategies as st

from allocator.resources import Bundle, Kind, Reservation, parse_resources
from allocator.resources.stock import Stock
from allocator.scenario.demand import Demand
from tests.resources.test_arithmetic import resources

TASKS = ["cpus:0.003", "disk:0.004", "cpus:0.01;disk:0.001", "ports:[3-4]", "slots:{a}"]


@given(st.lists(resources, max_size=16).map(Bundle.of), st.lists(st.sampled_from(TASKS)))
def test_tasks_take_the_same_from_a_stock_as_from_a_bundle(bundle, tasks):
    stock = Stock(bundle)
    for demand in (Demand(parse_resources(task)) for task in tasks):
        count, taken = demand.take_many(bundle, 1)
        assert demand.take_many(stock, 1) == (count, taken)
        bundle -= taken
        stock.remove(taken)
        assert stock.left == bundle
        assert {name: n for name, n in stock.quantities.items() if n} == bundle.quantities


def test_the_narrowest_reservation_is_used_first():
    def cpus(*roles):
        return Kind.of("cpus", reservations=tuple(Reservation("DYNAMIC", role) for role in roles))

    stock = Stock(Bundle.of([(cpus(), 1), (cpus("eng", "eng/ml"), 2), (cpus("eng"), 3)]))

    assert [amount for _, amount in stock.in_order_of_use("cpus", "SCALAR")] == [2, 3, 1]
