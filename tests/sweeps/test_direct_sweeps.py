"""Sweeps of direct scheduling: its fields, its figures, and what a best setting costs."""

import pytest

from allocator import sweep
from allocator.analysis.exports import export_changes
from allocator.analysis.sweeps.axes import Axis
from allocator.analysis.sweeps.plan import plan_sweep
from allocator.analysis.sweeps.suggestions import suggest_fields
from allocator.scenario import edit_scenario, parse_scenario
from tests.conftest import SMALL_SCENARIO

# At 10 min prod wants back the GPUs that it has lent to a job of an hour.
LENDING = parse_scenario("""\
duration: forever
allocator: {mode: direct}
roles: {prod: {guarantees: "gpus:8"}}
agents: [{name: gpu, resources: "cpus:8;gpus:8"}]
frameworks:
  - {name: study, roles: [dev], tasks: [{resources: "gpus:8", duration: 1h}]}
  - {name: serve, roles: [prod], tasks: [{resources: "gpus:8", duration: 10m, arrival: 10m}]}
""")
OFFERS = parse_scenario(SMALL_SCENARIO)


def test_the_best_setting_says_who_pays_and_what_work_is_lost():
    vary = {"allocator.unused_guarantees": "reclaim, lend"}

    done = sweep(LENDING, vary, figure="roles.prod.mean_wait")

    assert [
        (r["restarts"], r["lost_work.gpus"], r["roles.prod.mean_wait"]) for r in done.rows()
    ] == [
        (1, 8 * 600, 0),
        (0, 0, 3000),
    ]
    assert done.rows()[1]["bounded_slowdown"] == (1 + 6) / 2
    assert done.remarks[0].startswith(
        "Against allocator.unused_guarantees = lend, as now, restarts go from 0 to 1"
    )


def test_a_best_weight_says_who_loses_and_a_best_size_what_it_takes():
    weight = sweep(OFFERS, {"roles.dev.weight": "1, 4"}, figure="roles.dev.launched")
    size = sweep(OFFERS, {"scale.cluster": "1, 2"}, figure="launched")

    assert weight.remarks == ["Against roles.dev.weight = 1, as now, prod launches 4 fewer tasks."]
    assert size.remarks == [
        "Against scale.cluster = 1, as now, it takes another 12 cpus and 12 GB mem."
    ]


@pytest.mark.parametrize(
    ("scenario", "vary", "reason"),
    [
        (LENDING, {"allocator.interval": "1s"}, "scheduled directly"),
        (LENDING, {"frameworks[*].behavior.refuse": "1s"}, "scheduled directly"),
        (OFFERS, {"allocator.blocked": "wait"}, "only direct scheduling"),
        (LENDING, {"allocator.half_life": "1d"}, "drf does not look at past usage"),
        (LENDING, {"roles.dev.weight": "2", "allocator.sorter": "FIFO"}, "fifo goes by age"),
        (LENDING, {"roles.dev.weight": "2", "allocator.sorter": "fifo, drf"}, None),
        (LENDING, {"allocator.half_life": "1d", "allocator.sorter": "usage"}, None),
        (OFFERS, {"allocator.blocked": "wait", "allocator.mode": "offers, direct"}, None),
    ],
)
def test_a_field_is_warned_of_only_if_every_setting_ignores_it(scenario, vary, reason):
    warnings = sweep(scenario, vary).warnings

    assert [reason in warning for warning in warnings] == [True] * bool(reason)


def test_each_mode_is_offered_its_own_fields_and_policies():
    direct, offers = (
        {f["field"]: f["values"] for f in suggest_fields(s)} for s in (LENDING, OFFERS)
    )

    assert direct["allocator.blocked"] == "skip, wait, backfill"
    assert direct["allocator.placement"].startswith("first, pack, spread, random")
    assert "fifo" in direct["allocator.sorter"]
    assert "fifo" not in offers["allocator.sorter"]
    assert "allocator.interval" in offers.keys() - direct.keys()
    assert "allocator.preempt" in direct.keys() - offers.keys()


@pytest.mark.parametrize("scenario", [LENDING, OFFERS])
def test_every_suggestion_can_be_swept(scenario):
    for suggested in suggest_fields(scenario):
        for values in filter(None, (suggested["values"], suggested["range"])):
            plan_sweep(scenario, [Axis.of(suggested["field"], values)], seeds=1)


def test_no_request_for_a_master_is_written_for_direct_scheduling():
    requests, (withheld,) = export_changes(LENDING, edit_scenario(LENDING, {"roles.dev.weight": 2}))

    assert requests == ()
    assert withheld.reason.startswith("Direct scheduling is not what a Mesos master does")
