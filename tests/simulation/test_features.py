from tests.simulation.story import Story

MAINTENANCE = """
    duration: 20
    agents: [{{name: node, count: 2, resources: "cpus:2"}}]
    frameworks:
      - name: app
        behavior: {{inverse_offers: {answer}}}
        tasks: [{{resources: "cpus:2", running_on: [node-1]}}]
    events: [{{at: 3s, set_maintenance: {{agent: node-1, start: 1h}}}}]
"""


def test_a_framework_that_accepts_an_inverse_offer_moves_its_tasks():
    assert Story(MAINTENANCE.format(answer="accept")).placed(20, "app") == [("node-2", "cpus:2")]


def test_a_framework_that_declines_an_inverse_offer_stays():
    assert Story(MAINTENANCE.format(answer="decline")).placed(20, "app") == [("node-1", "cpus:2")]


def test_a_framework_that_leaves_frees_its_resources_and_gives_up_its_queue():
    story = Story("""
        duration: 20
        agents: [{name: node, resources: "cpus:2"}]
        frameworks:
          - {name: first, leaves: 5s, tasks: [{count: 3, resources: "cpus:1"}]}
          - {name: second, tasks: [{count: 2, resources: "cpus:1"}]}
    """)

    assert story.launches() == {1: 2, 6: 2}
    assert story.result.frameworks["first"].pending == 0
    assert story.recording.frameworks_at(6)[0].status == "absent"


def test_a_reservation_waits_until_its_resources_are_free():
    story = Story("""
        duration: 20
        agents: [{name: node, resources: "cpus:2"}]
        frameworks: [{name: app, tasks: [{count: 2, resources: "cpus:2", duration: 8s}]}]
        events: [{at: 2s, reserve: {agent: node, role: db, resources: "cpus:1"}}]
    """)

    reserved = [(round, state.reserved) for round, state in story.recording.role_series("db")]
    assert reserved == [(1, {}), (9, {"cpus": 1000})]
    assert story.launches() == {1: 1}


def test_a_waiting_conversion_follows_at_once_the_one_that_it_needs():
    story = Story("""
        duration: 20
        agents: [{name: node, resources: "cpus:2"}]
        frameworks:
          - name: app
            behavior: {suppress_when_idle: true}
            tasks: [{resources: "cpus:2", duration: 8s}]
        events:
          - {at: 1s, unreserve: {agent: node, role: db, resources: "cpus:1"}}
          - {at: 2s, reserve: {agent: node, role: db, resources: "cpus:2"}}
    """)

    reserved = [(round, state.reserved) for round, state in story.recording.role_series("db")]
    assert reserved == [(1, {}), (9, {"cpus": 1000})]


def test_a_mount_disk_is_taken_whole_and_only_when_nothing_else_will_do():
    story = Story("""
        duration: 2
        agents:
          - name: node
            resources: ["cpus:4;disk:30", {amounts: "disk:100", source: mount, root: /a}]
        frameworks: [{name: app, tasks: [{count: 3, resources: "cpus:1;disk:30"}]}]
    """)

    assert [held for _, held in story.placed(1, "app")] == [
        "cpus:1;disk:30",
        "cpus:1;disk(MOUNT):100",
    ]


def test_constraints_and_regions_decide_where_tasks_land():
    story = Story(
        """
        duration: 2
        agents:
          - {name: far, resources: "cpus:1", attributes: {rack: r1}, region: us, zone: a}
          - {name: near, resources: "cpus:1", attributes: {rack: r1}}
          - {name: other, resources: "cpus:1", attributes: {rack: r2}}
        frameworks:
          - name: app
            constraints: [[{attribute: rack, test: equals, value: r1}]]
            tasks: [{count: 3, resources: "cpus:1"}]
        """,
        region="eu",
    )

    assert story.placed(2, "app") == [("near", "cpus:1")]


def test_an_offer_that_is_out_at_the_start_is_still_out_in_round_one():
    story = Story("""
        duration: 3
        agents: [{name: node, resources: "cpus:2"}]
        frameworks:
          - {name: holder, offers: [{agent: node, resources: "cpus:2"}]}
          - {name: app, tasks: [{resources: "cpus:2"}]}
    """)

    assert (story.offer_rounds(), story.launches()) == ([2], {2: 1})


def test_an_inactive_framework_gets_offers_once_it_is_activated():
    story = Story("""
        duration: 9
        agents: [{name: node, resources: "cpus:2"}]
        frameworks: [{name: app, active: false, tasks: [{resources: "cpus:2"}]}]
        events: [{at: 6s, activate_framework: app}]
    """)

    statuses = [(n, state.status) for n, state in story.recording.framework_series("app", "*")]
    assert statuses == [(1, "inactive"), (7, "active")]
    assert story.launches() == {7: 1}
