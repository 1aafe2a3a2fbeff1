from hypothesis import given
from hypothesis import strategies as st

from allocator.resources import parse_resources
from allocator.scenario import Job
from allocator.scenario.placement import HELD
from allocator.simulation import Batch, Demand
from allocator.simulation.offers import backlog

SHAPES = st.tuples(st.integers(1, 6), st.integers(1, 6))


@given(st.lists(st.tuples(st.lists(SHAPES, max_size=60), SHAPES), max_size=12))
def test_a_long_backlog_launches_what_reading_all_of_it_would(steps):
    queue, plain, sizes = backlog.Backlog(), [], []
    for arriving, (cpus, mem) in steps:
        for shape in arriving * 4:
            demand = Demand(parse_resources("cpus:{};mem:{}".format(*shape)))
            batch = Batch(Job(HELD, 0, "*", demand, 1, 1, 0.0, 1.0), None, len(sizes), 1, 0.0)
            queue.add(batch)
            plain.append((batch.number, shape))
            sizes.append(shape)

        launches, _ = queue.take(parse_resources(f"cpus:{cpus};mem:{mem}"), most=100)

        expected = []
        for number, shape in list(plain):
            if shape[0] <= cpus and shape[1] <= mem:
                cpus, mem = cpus - shape[0], mem - shape[1]
                plain.remove((number, shape))
                expected.append(number)
        assert [batch.number for batch, _ in launches] == expected
