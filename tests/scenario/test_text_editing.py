"""An edit by field changes that field's text and nothing else."""

import json
from difflib import ndiff

import pytest
import yaml

from allocator.examples import EXAMPLES
from allocator.scenario import (
    dump_scenario,
    edit_scenario,
    parse_scenario,
    sweepable_fields,
    to_document,
)
from allocator.scenario.text_editing import rewrite_scenario
from tests.simulation.random_scenarios import rich

TYPED = """\
# Typed by hand
name: Hand typed      # aligned
duration: 30s         # with this

roles:
    prod: {weight: 2, limits: {cpus: 8, mem: 32GB}}  # heavy
    "eng/web":
        weight: 3   # agreed in May
    dev:

agents:
- name: node
  count: 4
  resources: { cpus: 8, mem: 32GB }
- {name: "010", resources: "cpus:2;mem:1GB"}

frameworks:
  - name: web   # the site
    roles: [prod]
    behavior:
      refuse: 5s  # the default
    tasks:
      # Front ends
      - {count: 10, resources: {cpus: 1, mem: 2GB}, duration: 5m}
      # Caches
      - {count: 2, resources: {cpus: 1, mem: 8GB}}

  # The database
  - name: db
# The end
"""
ALIASED = """\
# Two racks alike
agents:
  - {name: a, resources: &big {cpus: 8, mem: 32GB}}  # first
  - {name: b, resources: *big}  # second
  - &small
    name: c
    resources: {cpus: 1, mem: 1GB}
  - <<: *small
    name: d  # like c
frameworks: []
"""


def rewritten(text, changes):
    before = parse_scenario(text)
    after = edit_scenario(before, changes)
    result = rewrite_scenario(text, before, after)
    assert parse_scenario(result) == after
    return result


def changed_lines(changes):
    lines = ndiff(TYPED.splitlines(), rewritten(TYPED, changes).splitlines())
    return [line[0] + line[2:] for line in lines if line[0] in "+-"]


@pytest.mark.parametrize(
    ("changes", "added"),
    [
        ({"name": "mine"}, ["name: mine            # aligned"]),
        (
            {"roles.prod.limits.cpus": 9},
            ["    prod: {weight: 2, limits: {cpus: 9, mem: 32GB}}  # heavy"],
        ),
        ({"roles.eng/web.weight": 5}, ["        weight: 5   # agreed in May"]),
        ({"roles.dev.weight": 5}, ["    dev: {weight: 5}"]),
        ({"roles.new.guarantees": "cpus:1"}, ['    new: {guarantees: "cpus:1"}']),
        ({"agents.node.resources.cpus": 16}, ["  resources: {cpus: 16, mem: 32GB}"]),
        ({"agents[1].resources.cpus": 4}, ['- {name: "010", resources: "cpus:4;mem:1GB"}']),
        ({"duration": "60s"}, ["duration: 1m          # with this"]),
        ({"frameworks.web.behavior.refuse": "9s"}, ["      refuse: 9s  # the default"]),
        ({"frameworks.db.behavior.refuse": "9s"}, ["    behavior: {refuse: 9s}"]),
        ({"frameworks.web.roles": ["prod", "dev"]}, ["    roles: [prod, dev]"]),
        ({"frameworks.web.tasks[0]": None}, []),
        (
            {"frameworks.web.tasks[+]": {"resources": "cpus:3"}},
            ['      - {resources: "cpus:3"}'],
        ),
        ({"allocator.interval": "2s"}, ["allocator: {interval: 2s}"]),
    ],
)
def test_only_the_line_of_the_field_changes(changes, added):
    lines = changed_lines(changes)

    assert [line[1:] for line in lines if line[0] == "+"] == added
    assert sum(line[0] == "-" for line in lines) <= 1


@pytest.mark.parametrize("agent", "abcd")
def test_changing_one_use_of_an_anchor_leaves_the_others(agent):
    text = rewritten(ALIASED, {f"agents.{agent}.resources.cpus": 5})

    assert all(kept in text for kept in ("# Two racks", "# first", "# second", "# like c", "32GB"))


def test_prose_with_a_colon_is_not_taken_for_amounts():
    text = f'description: "Before: this"  # Ours\n{TYPED}'

    assert "# Ours" in rewritten(text, {"description": "After: that"})


def test_json_stays_json():
    typed = json.dumps({"agents": [{"name": "a", "resources": {"mem": "32GB"}}], "frameworks": []})

    [agent] = json.loads(rewritten(typed, {"agents.a.count": 3}))["agents"]
    assert agent == {"name": "a", "resources": {"mem": "32GB"}, "count": 3}


def test_a_comment_in_a_text_too_large_for_the_round_trip_library_stays():
    tasks = [{"arrival": second + 1, "resources": "cpus:1;mem:512"} for second in range(6000)]
    large = edit_scenario(parse_scenario(TYPED), {"frameworks.db.tasks": tasks})
    text = f"# Mine\n{dump_scenario(large)}"
    assert len(text) > 2**18

    changes = {"frameworks.db.tasks[3000].count": 7, "frameworks.db.behavior.refuse": "9s"}
    assert rewritten(text, changes).startswith("# Mine\n")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.slug)
def test_an_examples_comments_outlive_a_change_to_any_of_its_numbers(example):
    text = f"# Mine\n{example.text()}"
    comments = [line.partition("# ")[2] for line in text.splitlines() if "# " in line]
    paths = [
        path
        for path, _ in sweepable_fields(parse_scenario(text))
        if path.endswith(("weight", "refuse", "interval", "scale.cluster"))
    ]
    assert paths

    for path in paths[:8]:
        result = rewritten(text, {path: 7})
        assert all(comment in result for comment in comments), path


@pytest.mark.parametrize("flow", [False, None])
@pytest.mark.parametrize("seed", range(8))
def test_any_scenario_can_be_rewritten_into_any_other(seed, flow):
    first, second = (rich(each) for each in (seed, seed + 100))
    typed = yaml.safe_dump(to_document(first), default_flow_style=flow, sort_keys=False)
    text = typed.replace("\nframeworks:\n", "\nframeworks:\n# Ours\n")

    result = rewrite_scenario(text, first, second)

    assert parse_scenario(result) == second
    assert "# Ours" in result
