from explorer.scenarios import editing


def test_a_fork_of_a_scenario_without_a_name_keeps_its_comments(db):
    text = "# Nothing here yet.\nagents: []\nframeworks: []\n"

    fork = editing.fork(editing.create(text).latest, name="Copy")

    assert fork.latest.text == f'name: "Copy"\n{text}'
