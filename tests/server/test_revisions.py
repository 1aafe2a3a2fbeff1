"""What a new revision holds, and what it keeps of the one that it was made from."""

import json

import pytest

from explorer.runs.models import Run
from explorer.scenarios import editing
from explorer.scenarios.models import Scenario
from tests.conftest import SMALL_SCENARIO as TEXT
from tests.server.test_scenarios import HEAVIER_DEV, HEAVIER_PROD, download, save, upload, weights

TYPED = "# Ours\n" + TEXT.replace('"cpus:4;mem:4096"}', "{cpus: 4, mem: 32GB}}  # rack 1")
WEIGHTS = b'[{"role": "dev", "weight": 4.0}]'
TRACE = b"arrival,duration,cpus\n0,60,1\n90,600,2\n"


def messages(api, pk):
    return [each["message"] for each in api.get(f"/api/v1/scenarios/{pk}/").json()["warnings"]]


def test_without_merging_an_earlier_revisions_edit_is_saved_as_it_is(api, scenario):
    save(api, scenario, base=1, text=HEAVIER_PROD)

    saved = save(api, scenario, base=1, text=HEAVIER_DEV, merge=False, latest=2).json()

    assert (saved["number"], saved["merged"]) == (3, False)
    assert saved["note"] == "roles.dev.weight: 1 → 7 (starting again from revision 1)"
    assert download(api, scenario.pk) == HEAVIER_DEV


@pytest.mark.parametrize("edit", [{"text": HEAVIER_DEV}, {"changes": {"roles.dev.weight": 7}}])
def test_a_save_that_has_not_seen_the_latest_revision_is_refused(api, scenario, edit):
    save(api, scenario, base=1, text=HEAVIER_PROD)

    refusal = save(api, scenario, base=1, merge=False, latest=1, **edit)

    assert (refusal.status_code, refusal.json()["latest"]) == (409, 2)
    assert refusal.json()["error"]["message"] == "Revision 2 was saved while you were editing."


def test_a_merge_can_be_seen_without_being_saved(api, scenario):
    save(api, scenario, base=1, text=HEAVIER_PROD)

    shown = api.post(f"/api/v1/scenarios/{scenario.pk}/merge/", {"base": 1, "text": HEAVIER_DEV})

    both = HEAVIER_PROD.replace("weight: 1", "weight: 7")
    assert shown.json() == {"latest": 2, "text": both, "conflicts": 0}
    assert scenario.revisions.count() == 2


def test_a_file_is_applied_to_the_revision_that_is_named(api, scenario):
    save(api, scenario, base=1, text=HEAVIER_PROD)

    upload(api, WEIGHTS, "w.json", f"scenarios/{scenario.pk}/apply/", base=1, merge="false")

    assert weights(api, scenario) == {"prod": 2, "dev": 4}


def test_comments_and_units_outlive_a_file_a_field_edit_and_a_kept_what_if(api):
    scenario = editing.create(TYPED)
    upload(api, WEIGHTS, "weights.json", f"scenarios/{scenario.pk}/apply/")
    save(api, scenario, changes={"agents.node.resources.cpus": 6})
    tried = {"scenario": scenario.pk, "changes": {"duration": "9s"}}
    api.post(f"/api/v1/runs/{api.post('/api/v1/runs/', tried).json()['id']}/keep/")

    text = download(api, scenario.pk)
    assert text.startswith("# Ours\nname: Two teams\nduration: 9s\n")
    assert "{cpus: 6, mem: 32GB}}  # rack 1" in text
    assert weights(api, scenario)["dev"] == 4


def test_a_warning_about_the_imported_files_outlives_every_kind_of_edit(api):
    agent = {"id": "a", "hostname": "a", "resources": {"cpus": 1}}
    state = {"slaves": [agent], "frameworks": [], "flags": {"weights": "dev=heavy"}}
    scenario = Scenario.objects.get(pk=upload(api, json.dumps(state).encode()).json()["id"])
    [left_out] = [text for text in messages(api, scenario.pk) if "left out" in text]

    save(api, scenario, base=1, changes={"assumptions[0]": None}, merge=False)
    save(api, scenario, changes={"duration": "9s"})
    save(api, scenario, base=3, text=f"# Mine\n{download(api, scenario.pk)}")
    upload(api, WEIGHTS, "weights.json", f"scenarios/{scenario.pk}/apply/")
    fork = api.post(f"/api/v1/scenarios/{scenario.pk}/fork/").json()

    assert scenario.revisions.count() == 5
    assert messages(api, scenario.pk).count(left_out) == 1
    assert left_out in messages(api, fork["id"])


def test_an_imports_advice_stays_until_what_it_warns_of_is_mended(api):
    scenario = Scenario.objects.get(pk=upload(api, TRACE, "t.csv", interval="1m").json()["id"])
    [advice] = [text for text in messages(api, scenario.pk) if "distorted" in text]

    save(api, scenario, changes={"seed": 2})
    assert [text for text in messages(api, scenario.pk) if "distorted" in text] == [advice]

    save(api, scenario, changes={"allocator.interval": "1s"})
    assert not any("distorted" in text for text in messages(api, scenario.pk))


def test_an_example_that_was_edited_and_renamed_is_stored_afresh(api):
    def click():
        return api.post("/api/v1/examples/weights/run/").json()

    first = click()
    assert click()["scenario"] == first["scenario"]
    api.post(f"/api/v1/scenarios/{first['scenario']}/revisions/", {"changes": {"name": "Mine"}})

    again = click()
    assert again["scenario"] != first["scenario"]
    assert (again["scenario_name"], again["revision"]) == (first["scenario_name"], 1)


@pytest.mark.parametrize(
    ("content", "is_scenario"),
    [
        ("agents: [\nframeworks: 3\n", True),
        ('{"agents": [], "frameworks": 3}', True),
        ('{"slaves": 3, "frameworks": [], "flags": {}}', False),
        (TRACE.decode(), False),
    ],
)
def test_only_a_file_meant_as_a_scenario_is_read_for_the_editor(api, content, is_scenario):
    read = upload(api, content.encode("utf-16"), to="scenarios/read/").json()

    assert read["text"] == (content if is_scenario else None)


def test_runs_that_differ_only_by_their_changes_say_how(scenario):
    run = Run.of(scenario.latest, changes={"roles.dev.weight": 3, "frameworks[1]": None})

    assert run.changes_in_words == "roles.dev.weight = 3; frameworks[1] removed"


@pytest.mark.parametrize("address", ["/", "/api/v1/scenarios/"])
def test_no_browser_may_store_a_page_or_a_reply(api, address):
    assert api.get(address)["Cache-Control"] == "no-store"
