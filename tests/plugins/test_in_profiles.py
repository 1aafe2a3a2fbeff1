from allocator.engine.plugins import load_plugins
from explorer.profiles.open_profiles import key_of
from explorer.scenarios.editing import create
from tests.conftest import SMALL_SCENARIO

NAME = "richest_first (mine.py)"


def test_a_plugins_function_has_its_cost_its_calls_and_its_source_like_ours(
    api, work, plugin_file, monkeypatch
):
    monkeypatch.setattr("allocator.simulation.profiler.ENOUGH_SAMPLES", 1)
    load_plugins([file := plugin_file("sum(range(200_000))")])
    scenario = create(SMALL_SCENARIO.replace("agent_order: id", "sorter: mine"))
    run = api.post("/api/v1/runs/", {"scenario": scenario.pk, "profile": True}).json()
    work()
    profile = api.get(f"/api/v1/runs/{run['id']}/profiles/").json()["profile"]
    path = f"/api/v1/profiles/{profile['id']}/functions/{key_of(NAME)}/"

    found = api.get(path).json()["function"]

    assert (found["short"], found["package"]) == ("richest_first", "mine")
    assert min(found["self"], found["counted"]["calls"]) > 0
    assert found["source"]["text"].startswith('@allocator.sorter("Mine")\ndef richest_first')
    file.unlink()
    assert api.get(path).json()["function"]["source"] is None
