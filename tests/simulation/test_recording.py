import zlib

import pytest

from allocator.errors import InputError
from allocator.simulation import Episode, Recording, recorder, round_times
from allocator.simulation.history import pack, unpack
from tests.simulation.story import Story

TROUBLE = """
    duration: 30
    roles:
      eng: {limits: "cpus:1"}
      prod: {guarantees: "cpus:2"}
    agents: [{name: node, count: 2, resources: "cpus:2"}]
    frameworks:
      - name: training
        roles: [eng/ml]
        behavior: {suppress_when_idle: true}
        tasks: [{count: 2, resources: "cpus:2", duration: 10s, running_on: [node]}]
      - {name: web, roles: [prod], tasks: [{count: 2, resources: "cpus:1", arrival: 4s}]}
      - {name: hoarder, joins: 20s, behavior: {hold_offers: forever}}
"""


def test_episodes_say_who_was_in_trouble_and_when():
    recording = Story(TROUBLE).recording

    assert recording.episodes() == [
        Episode("hoarding", "hoarder", 21, 30, {"cpus": 2000}),
        Episode("over_limit", "eng", 1, 10, {"cpus": 3000}),
        Episode("starved", "web", 5, 10, {"tasks": 2}),
        Episode("under_guarantee", "prod", 5, 10, {"cpus": 2000}),
    ]
    assert recording.guarantee_periods("prod") == [(1, 11)]
    assert recording.roles_with_quota == ["eng", "prod"]


def test_parents_roll_up_and_what_was_declined_shows_for_one_round():
    recording = Story("""
        duration: 4
        agents: [{name: node, resources: "cpus:4"}]
        frameworks:
          - {name: app, roles: [eng/ml], tasks: [{resources: "cpus:1"}, {resources: "cpus:9"}]}
    """).recording
    first, second = (recording.roles_at(round)["eng"] for round in (1, 2))

    assert (first.share, first.pending, first.running, first.rank) == (0.25, 1, 1, None)
    assert (first.declined, second.declined) == ({"cpus": 3000}, {})


def test_a_share_falls_when_the_cluster_grows():
    recording = Story("""
        duration: 9
        agents: [{name: a, resources: "cpus:1"}, {name: b, resources: "cpus:3;gpus:1", joins: 5s}]
        frameworks: [{name: app, tasks: [{resources: "cpus:1"}]}]
    """).recording

    assert [(n, state.share) for n, state in recording.role_series("*")] == [(1, 1), (6, 0.25)]


def test_series_run_on_across_chunks_and_new_resources(monkeypatch):
    monkeypatch.setattr(recorder, "ROUNDS_IN_A_CHUNK", 2)
    recording = Story("""
        duration: 5
        agents: [{name: a, resources: "cpus:1"}, {name: b, resources: "gpus:1", joins: 3s}]
        frameworks: [{name: app, behavior: {refuse: 0}}]
    """).recording

    assert recording.cluster().total == {"cpus": [1000] * 5, "gpus": [0, 0, 0, 1000, 1000]}
    assert recording.cluster().allocated == {"cpus": [0] * 5, "gpus": [0] * 5}
    assert recording.cluster_at(4).agents == 2


@pytest.mark.parametrize("in_a_block", [1, 2, 3, 4096])
def test_rounds_and_their_times_are_found_across_blocks(monkeypatch, in_a_block):
    monkeypatch.setattr(round_times, "TIMES_IN_A_BLOCK", in_a_block)
    seconds = [0, 1, 2, 3, 7, 7, 7, 8, 20, 30, 40]
    noted, chunks = round_times.RoundTimes([], []), {}
    for round, time in enumerate(seconds, 1):
        noted.note(round, time * 10**9)
    stored = round_times.StoredTimes("times", noted.store("times", chunks), lambda names: chunks)

    assert [stored.time_of(round) for round in range(1, 12)] == seconds
    for time in range(-1, 45):
        assert stored.round_at(time, 11) == max(1, sum(each <= time for each in seconds))


def busy_among_idle(rounds):
    return Story(f"""
        duration: {rounds}
        role_trees: [{{name: org, levels: [{{name: team, count: 300}}]}}]
        agents: [{{name: node, resources: "cpus:1"}}]
        frameworks:
          - {{name: idle, count: 300, role_tree: org, behavior: {{suppress_when_idle: true}}}}
          - {{name: busy, tasks: [{{count: 1000, resources: "cpus:1", duration: 1s}}]}}
    """)


def test_roles_that_do_not_change_add_nothing_to_the_recording():
    def rows(story):
        tiles = [chunk for name, chunk in story.result.chunks.items() if name.startswith("roles/")]
        return sum(zlib.decompress(tile).count(b"\n") for tile in tiles)

    assert rows(busy_among_idle(60)) - rows(busy_among_idle(10)) == 50


def test_one_role_is_read_without_the_tiles_of_most_others():
    chunks, asked = busy_among_idle(10).result.chunks, []

    Recording(lambda names: asked.append(names) or chunks).role_series("*")

    assert asked == [["index"], ["roles/0/0"]]


def test_the_result_is_stored_with_the_recording():
    story = Story(TROUBLE)

    assert story.recording.result() == story.result


def test_amounts_past_64_bits_are_recorded():
    story = Story(
        """
        duration: 1
        agents: [{name: node, count: 100, resources: {bytes: 1000000000000000}}]
        frameworks: [{name: app, behavior: {hold_offers: forever}}]
    """,
        min_allocatable="[]",
    )

    assert story.recording.roles_at(1)["*"].share == 1


def test_questions_that_a_recording_cannot_answer_are_refused():
    story = Story(TROUBLE)
    chunks = story.result.chunks

    with pytest.raises(InputError, match="no round 31"):
        story.recording.roles_at(31)
    with pytest.raises(InputError, match='no role "nobody"'):
        story.recording.role_series("nobody")
    with pytest.raises(InputError, match="newer Offerscope"):
        Recording.of(chunks | {"index": pack(unpack(chunks["index"]) | {"format": 99})})
