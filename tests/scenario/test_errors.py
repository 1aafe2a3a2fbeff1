import re

import pytest

from allocator import limits
from allocator.errors import InputError
from allocator.scenario import from_document, parse_scenario, review_scenario

AGENTS = "agents: [{name: node, count: 2, resources: 'cpus:4;mem:4096'}]\n"
CLUSTER = AGENTS + "frameworks: [{name: web}]\n"
HIERARCHICAL = CLUSTER + "allocator: {quota_model: hierarchical}\n"


def errors_in(text):
    with pytest.raises(InputError) as raised:
        parse_scenario(text)
    return [str(problem) for problem in raised.value.problems]


def with_framework(fields):
    return f"{AGENTS}frameworks: [{{name: web, {fields}}}]\n"


def test_all_errors_come_at_once_with_their_lines():
    text = """\
durration: 5s
seed: 1
seed: 2
agents:
  - {name: a, resorces: "cpus:1"}
  - {name: b, resources: "cpus:1"}
  - {name: b, resources: "cpus:1"}
frameworks:
  - name: web
    tasks:
      - {count: 1.5, resources: "cpus:1"}
      - {resources: "cpus:1", role: prod}
events:
  - {at: 1s, remove_framework: webb}
"""
    assert errors_in(text) == [
        'line 1: durration: there is no key "durration". Did you mean "duration"?',
        'line 3: The key "seed" is given twice. Keep one.',
        'line 5: agents[0].resorces: there is no key "resorces". Did you mean "resources"?',
        'line 7: agents[2].name: an earlier agent already has the id "b".',
        'line 11: frameworks[0].tasks[0].count: must be a whole number, not "1.5".',
        'line 12: frameworks[0].tasks[1].role: web does not subscribe to "prod". '
        "Add it to its roles.",
        'line 14: events[0].remove_framework: no framework is named "webb". Did you mean "web"?',
    ]


def test_one_error_does_not_cause_others():
    text = """\
agents: [{name: node, count: two, resources: "cpus:1"}]
frameworks: [{name: web, rolse: [prod], tasks: [{resources: "cpus:1", role: prod}]}]
events: [{at: 1, remove_agent: node-2}]
"""
    assert [error.split(":")[1] for error in errors_in(text)] == [
        " agents[0].count",
        " frameworks[0].rolse",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLUSTER + "roles: {a: {weight: 0}}", "must be more than 0"),
        (CLUSTER + "roles: {a: {weight: nan}}", "must be a finite number"),
        (CLUSTER + "roles: {a: {limits: 'cpus:-1'}}", "is not an amount"),
        (CLUSTER + "roles: {a: {limits: {cpus: .inf}}}", "must be a number"),
        (CLUSTER + "roles: {a/b: {limits: 'cpus:1'}}", "top-level roles only"),
        (CLUSTER + "allocator: {interval: 0}", "must be more than zero"),
        (CLUSTER + "allocator: {Sorter: drf}", 'Did you mean "sorter"'),
        (CLUSTER + "duration: -5s", "cannot be negative"),
        (CLUSTER + "duration: forever", "cannot be forever"),
        (CLUSTER + "version: 2", "version 1, not 2"),
        (CLUSTER + "events: [{at: 1, remove_agent: node-3}]", 'no agent is named "node-3"'),
        (CLUSTER + "---\n" + CLUSTER, "second document"),
        (CLUSTER + "name: !!python/name:os.system x", "has no meaning"),
        ("My cluster\n" + CLUSTER, 'If "My cluster" is a title'),
        (with_framework("roles: [*]"), 'in quotes: "\\*"'),
        (with_framework("count:3"), "put a space after the colon"),
        (with_framework("tasks: [{resources: 'cpus(web):1'}]"), "amounts alone"),
        (
            with_framework("tasks: [{count: 9, resources: 'cpus:1', running_on: node}]"),
            "room for 8",
        ),
        (with_framework("running: [{agent: node-1, resources: 'cpus:5'}]"), "not have cpus:1 left"),
        (with_framework("constraints: [[{attribute: a, test: matches, value: '('}]]"), "RE2"),
        (
            with_framework("tasks: [{resources: 'cpus:1', size: {distribution: normal, mean: 1}}]"),
            "needs mean and deviation",
        ),
        (
            HIERARCHICAL + "roles: {a: {guarantees: 'cpus:3'}, a/b: {guarantees: 'cpus:2'}, "
            "a/c/d: {guarantees: 'cpus:2'}}",
            "under a add up to cpus:4",
        ),
        (
            HIERARCHICAL + "roles: {a: {guarantees: 'cpus:3'}}\n"
            "events: [{at: 1, set_quota: {role: a/b, guarantees: 'cpus:4'}}]",
            r"events\[0\].set_quota: the guarantees under a",
        ),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause) as raised:
        parse_scenario(text)
    assert len(raised.value.problems) == 1


@pytest.mark.parametrize("count", [True, float("nan"), float("inf"), -1])
def test_a_document_cannot_bring_in_what_text_cannot(count):
    with pytest.raises(InputError, match="count"):
        from_document({"agents": [], "frameworks": [{"name": "f", "count": count}]})


ALIASES = "a0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9)
)
ALIAS_CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("a: " + "[" * 100, limits.MAX_NESTING),
        ("a: " + "[" * 100_000, limits.MAX_NESTING),
        (ALIAS_CHAIN, limits.MAX_NESTING),
        (ALIASES, limits.MAX_ALIAS_VALUES),
        (CLUSTER.replace("count: 2", "count: 999999999"), limits.MAX_AGENTS),
        ("frameworks:\n" + "  - {name: f}\n" * (limits.MAX_FRAMEWORKS + 1), limits.MAX_FRAMEWORKS),
        (CLUSTER + "scale: {cluster: 1e9}", limits.MAX_AGENTS),
        (with_framework("count: 999999999"), limits.MAX_FRAMEWORKS),
        (
            with_framework("count: 9999, tasks: [{count: 9999, resources: 'cpus:1'}]"),
            limits.MAX_TASKS,
        ),
        (with_framework(f"roles: [{'a/' * 40}a]"), limits.MAX_ROLE_DEPTH),
        (CLUSTER + "duration: 9999d", limits.MAX_ROUNDS),
        (
            CLUSTER
            + "role_trees: [{name: t, levels: [{name: a, count: 9999}, {name: b, count: 9999}]}]",
            limits.MAX_ROLES,
        ),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_input_past_a_limit_is_refused_with_that_limit(text, limit):
    assert f"{limit:,}" in errors_in(text)[0]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (with_framework("tasks: [{resources: 'cpus:5'}]"), "line 2: .*fits no agent"),
        (with_framework("tasks: [{resources: 'cpu:1'}]"), 'any "cpu". Did you mean "cpus"'),
        (with_framework("tasks: [{resources: 'cpus:1', arrival: 2m}]"), "after the last round"),
        (CLUSTER.replace("mem:", "memory:"), 'line 1: .*"memory" is not.*Did you mean "mem"'),
        (CLUSTER + "roles: {a: {guarantees: 'cpus:5'}, b: {guarantees: 'cpus:5'}}", "only cpus:8"),
        (CLUSTER + "roles: {a: {guarantees: 'cpus:2', limits: 'cpus:1'}}", "above its limit"),
        (with_framework("roles: a/b") + "roles: {a: {limits: 'cpus:1'}}", "line 3: .*a/b escapes"),
        (with_framework("roles: prod") + "roles: {prodd: {weight: 2}}", 'Did you mean "prod"'),
        (with_framework("tasks: [{resources: 'gpus:1'}]").replace("mem", "gpus"), "GPU_RESOURCES"),
        (CLUSTER + "allocator: {fairness_exclude: 'gpus,disk'}", 'no agent has any "gpus,disk"'),
        (CLUSTER + "allocator: {min_allocatable: ['cpu:1']}", 'min_allocatable: .*mean "cpus"'),
        (with_framework("constraints: [[{attribute: '@host', test: exists}]]"), '"@hostname"'),
    ],
)
def test_a_suspect_scenario_gets_a_warning(text, warning):
    (found,) = review_scenario(text)[1]
    assert re.search(warning, str(found))


def test_a_sound_scenario_gets_no_warning(rich_text):
    assert review_scenario(rich_text)[1] == []


def test_too_many_roles_are_refused_before_the_text_is_parsed():
    roles = "".join(f"  r{number}:\n    weight: 2\n" for number in range(100_001))

    with pytest.raises(InputError, match="100,001 roles are more than the limit"):
        parse_scenario(f"roles:\n{roles}agents: [never closed")


def test_an_attribute_cannot_be_a_list_of_lists():
    agents = "agents: [{name: a, resources: 'cpus:1', attributes: {rack: [[1]]}}]"

    with pytest.raises(InputError, match="has a list or map inside a range"):
        parse_scenario(f"{agents}\nframeworks: []")


@pytest.mark.parametrize(
    "typo",
    ["allocator: {interval: 1 hr!}", "allocator: {intreval: 1h}", "alocator: {interval: 1h}"],
)
def test_a_typo_in_the_interval_does_not_make_the_duration_too_long(typo):
    [error] = errors_in(f"duration: 300d\n{typo}\n{CLUSTER}")

    assert error.startswith("line 2")
