"""What each released version offered still works, and what it stored still opens."""

import json
import re
import tarfile
from collections import defaultdict
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import allocator
from explorer.cli import main
from tests.commands import offerscope
from tests.compatibility import client
from tests.compatibility.record import KEPT
from tests.servers import Server

SUFFIX = ".answers.tar.xz"
RELEASES = sorted(file.name.removesuffix(SUFFIX) for file in KEPT.glob(f"*{SUFFIX}"))

# Places at which an answer differs on purpose, and why. A pattern may match any part of a place.
OTHER_KEYS = {
    r"requests.* > body > (role|guarantee)": "it would not have made the change before 1.9",
    r"> busy_window": "it was given only with advice on windows, which whole traces made needless",
    r"> standing > next": "the first in line was wrong, and there may be none, as there could be",
    r"round=30 > body > results\[\] > dominant": "a role's own frameworks have a row too",
    r"\{sampled\}/.* > calls$": "null where calls were not counted, as before",
    r"(runs/compare|\{sampled\})/.* > (notes|bends)\[\]": "timings decide whether there are any",
}
OTHER_VALUES = {
    r"> (workers|next)$": "they are about the server that answers",
    r"> (outdated|searched)$": "they say that another version made it",
    r"> causes > .* > (label|meaning)$": "the wording is not stored",
    r"> (examples|sweeps/suggestions)/": "they are not stored",
    r"> standing > next|roles/\?round=30": "the first in line and a role's own row were corrected",
    r"\{sampled\}/graph/": "the graph has the samples' times now, to agree with the flamegraph",
    r"company.yaml > .*_wait$": "a task that is launched twice now has one wait, the sum of both",
}


def unexplained(places, reasons):
    return [place for place in places if not any(re.search(each, place) for each in reasons)]


def unpack(release, folder):
    with tarfile.open(KEPT / f"{release}{SUFFIX}") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(params=RELEASES)
def release(request, tmp_path):
    folder = unpack(request.param, tmp_path / "files")
    return SimpleNamespace(folder=folder, **json.loads((folder / "answers.json").read_text()))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Call it for the client's files. They are the same for every release, so it runs once."""
    return lambda: unpack(RELEASES[0], tmp_path_factory.mktemp("files"))


@pytest.fixture(scope="module")
def local_answers(inputs):
    return {"library": client.library(inputs()), "commands": client.commands(inputs())}


@pytest.fixture(scope="module")
def served_answers(inputs, new_data):
    with Server(new_data(), "--concurrency=1") as server:
        routes = client.routes(server)
        replies, ids = client.fill(server, inputs())
        return SimpleNamespace(routes=routes, fill=replies, read=client.read(server, ids))


def leaves(value, place=""):
    """Each place with its value. An object or a list counts as a place too."""
    yield place, type(value)() if isinstance(value, dict | list) else value
    if isinstance(value, dict):
        for key, each in value.items():
            yield from leaves(each, f"{place} > {key}")
    elif isinstance(value, list):
        for position, each in enumerate(value):
            yield from leaves(each, f"{place}[{position}]")


def changed_values(old, new):
    """The places in `old` that `new` lacks or has another value at. It may have more."""
    now = dict(leaves(json.loads(json.dumps(new))))
    changed = [place for place, value in leaves(old) if now.get(place, ...) != value]
    return unexplained(changed, OTHER_VALUES)


def changed_types(old, new):
    """The keys in `old` that `new` lacks, or holds with a type that `old` never had there."""

    def types(value):
        found = defaultdict(set)
        for place, leaf in leaves(value):
            found[re.sub(r"\[\d+\]", "[]", place)].add(float if type(leaf) is int else type(leaf))
        return found

    now = types(json.loads(json.dumps(new)))
    changed = [
        place
        for place, kinds in types(old).items()
        if not now[place] or (now[place] - kinds and kinds != {type(None)})
    ]
    return unexplained(changed, OTHER_KEYS)


def changed_inputs(old, new):
    """Those that are gone or have changed, and those that are required now and were not."""
    changed = [place for place in changed_values(old, new) if not place.endswith("> required")]
    return changed + [
        f"{name}: {key}"
        for name in old.keys() & new.keys()
        for key, facts in new[name].items()
        if facts["required"] and not old[name].get(key, {}).get("required")
    ]


def test_a_missing_key_another_type_and_another_value_are_all_noticed():
    old = {"rows": [{"a": 1, "b": "x", "c": 2}]}
    new = {"rows": [{"a": 1.5, "b": None, "more": 0}]}

    assert changed_types(old, new) == [" > rows[] > b", " > rows[] > c"]
    assert changed_values(old, new) == [f" > rows[0] > {key}" for key in "abc"]


@pytest.mark.parametrize("part", ["options", "signatures"])
def test_every_option_and_argument_is_still_taken_and_no_new_one_is_needed(release, part):
    old, new = getattr(release, part), getattr(client, part)()

    assert changed_inputs(old, new) == []


@pytest.mark.parametrize("part", ["library", "commands"])
def test_every_attribute_and_json_key_is_still_there_with_its_type(release, part, local_answers):
    assert changed_types(getattr(release, part), local_answers[part]) == []


def test_its_scenario_files_give_the_same_offers_and_figures(release):
    runs = {name: allocator.run(allocator.load(release.folder / name)) for name in release.runs}

    assert changed_values(release.runs, {name: run.summary() for name, run in runs.items()}) == []


def test_the_other_files_that_it_wrote_still_open(release, monkeypatch):
    monkeypatch.chdir(release.folder)
    timed = release.commands[f"{client.BENCHMARK} --json"]
    (release.folder / "timed.json").write_text(json.dumps(timed))

    def output(line):
        ended = CliRunner().invoke(main, line.split())
        assert ended.exit_code in (0, 1), ended.output  # 1 says that a benchmark is slower
        return ended.stdout

    replayed = [json.loads(line)["offers"] for line in output("replay calls.jsonl").splitlines()]
    assert replayed == [answer["offers"] for answer in release.commands["replay calls.jsonl"]]
    assert output("profile saved.speedscope.json --folded") == client.FILES["before.folded"]
    assert "suppress-offers" in output(f"{client.BENCHMARK} --against timed.json")


def test_every_route_takes_what_it_took_and_answers_with_the_same_keys(release, served_answers):
    assert changed_inputs(release.routes, served_answers.routes) == []
    assert changed_types(release.fill, served_answers.fill) == []
    assert changed_types(release.read, served_answers.read) == []


def test_its_backup_restores_and_every_route_shows_what_it_showed(release, new_data):
    data = new_data()
    offerscope("restore", release.folder / "backup", "--data", data).check_returncode()

    with Server(data, "--no-worker") as server:
        now = client.read(server, release.ids)

    assert changed_types(release.read, now) == []
    assert changed_values(release.read, now) == []
