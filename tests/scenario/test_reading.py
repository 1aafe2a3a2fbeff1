import gzip
import json
import math

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.resources import parse_resources
from allocator.scenario import (
    dump_scenario,
    expand,
    format_time,
    from_document,
    json_schema,
    parse_scenario,
    parse_time,
    to_document,
)


def agent_with(fields):
    return parse_scenario(f"frameworks: []\nagents:\n  - {fields}").agents[0]


def test_only_agents_and_frameworks_are_needed():
    scenario = parse_scenario("agents: []\nframeworks: [{name: f}]")

    assert (scenario.rounds, scenario.allocator.agent_order) == (60, "shuffle")
    assert scenario.allocator.min_allocatable == [{"cpus": 10}, {"mem": 32_000}]
    assert (scenario.frameworks[0].roles, scenario.frameworks[0].behavior.refuse) == (["*"], 5)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("500ms", 0.5), ("5M", 300), ("1h 30m", 5400), ("2 mins", 120), ("7d", 604800)],
)
def test_times_have_units(text, seconds):
    assert parse_time(text) == seconds


@given(st.integers(0, 10**15))
def test_a_written_time_reads_back_exactly(nanoseconds):
    assert parse_time(format_time(nanoseconds / 1e9)) == nanoseconds / 1e9


def test_rounds_are_counted_without_float_error():
    text = "duration: 2.1\nallocator: {interval: 0.3}\nagents: []\nframeworks: []"
    assert parse_scenario(text).rounds == 7


@pytest.mark.parametrize(
    "resources",
    [
        '"cpus:8;mem:32768;ports:[1-5]"',
        '"cpus: 8; mem: 32 GB; ports:[1-5]"',
        "{cpus: 8, mem: 32GB, ports: [1-5]}",
        "{cpus: 8.0, mem: 32 gib, ports: '[1-5]'}",
        "['cpus:8', {mem: 32G}, "
        "{name: ports, type: RANGES, ranges: {range: [{begin: 1, end: 5}]}}]",
    ],
)
def test_every_spelling_of_resources_means_the_same(resources):
    agent = agent_with(f"{{name: a, resources: {resources}}}")
    assert agent.resources == parse_resources("cpus:8;mem:32768;ports:[1-5]")


@pytest.mark.parametrize("name", ["no", "on", "010", "1e3", "1.10", "12:30", "2024-01-31", "0x1F"])
def test_yaml_does_not_turn_a_name_into_something_else(name):
    agent = agent_with(f"name: {name}\n    resources: cpus:1")
    dumped = dump_scenario(from_document({"agents": [agent], "frameworks": []}))

    assert agent.name == yaml.safe_load(dumped)["agents"][0]["name"] == name


def test_a_leading_zero_is_not_octal():
    assert agent_with("{name: a, count: 010, resources: 'cpus:1'}").count == 10


def test_anchors_and_merge_keys_work():
    text = "frameworks: []\nagents:\n- &a {name: a, resources: 'cpus:2'}\n- {<<: *a, name: b}"
    assert [(a.name, str(a.resources)) for a in parse_scenario(text).agents] == [
        ("a", "cpus:2"),
        ("b", "cpus:2"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scenario_saved_on_windows_is_the_same(rich_text, encoding):
    text = f"description: Équipe de Zürich\n{rich_text}"
    saved = text.replace("\n", "\r\n\r\n").encode(encoding)

    assert parse_scenario(saved) == parse_scenario(gzip.compress(saved)) == parse_scenario(text)


def test_download_then_upload_gives_the_same_scenario(rich):
    assert parse_scenario(dump_scenario(rich)) == rich
    assert parse_scenario(json.dumps(to_document(rich), indent="\t")) == rich


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1), st.text())
def test_any_name_and_description_survive_a_download(name, description):
    agents = [{"name": name, "resources": "cpus:1"}]
    scenario = from_document({"description": description, "agents": agents, "frameworks": []})

    assert parse_scenario(dump_scenario(scenario).encode()) == scenario
    assert parse_scenario(json.dumps(to_document(scenario))) == scenario


def test_rare_kinds_of_resources_survive_a_download():
    labels = {"labels": [{"key": "k", "value": "1"}, {"key": "k", "value": "2"}]}
    disk = {"name": "disk", "type": "SCALAR", "scalar": {"value": 5}}
    resources = [
        disk | {"disk": {"source": {"type": "RAW", "id": "r"}}},
        *[disk | {"disk": {"source": {"type": "MOUNT"}}}] * 2,
        disk | {"reservations": [{"type": "DYNAMIC", "role": "a", "labels": labels}]},
        {"name": "slots", "type": "SET", "set": {"item": ["a,b"]}},
    ]
    scenario = from_document({"agents": [{"name": "a", "resources": resources}], "frameworks": []})

    assert parse_scenario(dump_scenario(scenario)).agents[0].resources == parse_resources(resources)


def test_the_schema_accepts_a_scenario_and_refuses_an_unknown_key(rich):
    validator = jsonschema.Draft202012Validator(json_schema())

    assert list(validator.iter_errors(to_document(rich))) == []
    assert not validator.is_valid(to_document(rich) | {"durration": "1s"})


PIECES = [
    *"{}[]:,-#&*!|>\"'\n\t ",
    "",
    "null",
    "-1",
    "0",
    "1e999",
    ".nan",
    "forever",
    "x",
    "9" * 30,
]


@given(st.data())
def test_a_damaged_scenario_gives_a_plan_or_a_clear_error(rich_text, data):
    text = rich_text
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(text)))
        end = start + data.draw(st.integers(0, 8))
        text = text[:start] + data.draw(st.sampled_from(PIECES)) + text[end:]
    try:
        assert math.isfinite(expand(parse_scenario(text)).duration)
    except InputError as error:
        assert all(problem.line and problem.message for problem in error.problems)


@pytest.mark.parametrize(("flag", "revocable"), [("no", False), ("false", False), ("{}", True)])
def test_a_flag_in_a_mesos_resource_means_what_it_says(flag, revocable):
    resource = f"{{name: cpus, type: SCALAR, scalar: {{value: 2}}, revocable: {flag}}}"
    scenario = parse_scenario(f"agents: [{{name: a, resources: [{resource}]}}]\nframeworks: []")

    assert [kind.revocable for kind, _ in scenario.agents[0].resources.items()] == [revocable]
