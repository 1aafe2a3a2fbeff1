from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from allocator.scenario import parse_scenario
from explorer.jobs.models import Job
from explorer.runs.models import Chunk
from explorer.scenarios import editing
from explorer.scenarios.models import Revision, Scenario
from tests.conftest import SMALL_SCENARIO as TEXT

HEAVIER_PROD = TEXT.replace("weight: 2", "weight: 5")
HEAVIER_DEV = TEXT.replace("weight: 1", "weight: 7")


def upload(api, content, name="cluster.yaml", to="scenarios/", **fields):
    parts = {"file": SimpleUploadedFile(name, content), **fields}
    return api.post(f"/api/v1/{to}", parts, format="multipart")


def save(api, scenario, **edit):
    return api.post(f"/api/v1/scenarios/{scenario.pk}/revisions/", edit)


def download(api, pk, query=""):
    return api.get(f"/api/v1/scenarios/{pk}/download/{query}").content.decode()


def weights(api, scenario):
    roles = parse_scenario(download(api, scenario.pk)).roles
    return {path: role.weight for path, role in roles.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_upload_downloads_as_it_was_written(api, encoding):
    written = f"# Größe\n{TEXT}"
    reply = upload(api, written.replace("\n", "\r\n").encode(encoding))

    assert (reply.status_code, reply.json()["name"]) == (201, "Two teams")
    assert reply.json()["counts"]["agents"] == 3
    assert download(api, reply.json()["id"]) == written


def test_a_wrong_upload_gets_each_problem_with_its_file_and_line(api):
    wrong = TEXT.replace("weight: 2", "wieght: 2").replace("count: 3", "count: -3")
    reply = upload(api, wrong.encode())

    places = [(p["file"], p["line"]) for p in reply.json()["error"]["problems"]]
    assert (reply.status_code, places) == (400, [("cluster.yaml", 5), ("cluster.yaml", 8)])
    assert not Scenario.objects.exists()


def test_an_upload_without_a_file_says_how_to_send_one(api):
    assert "-F file=@" in api.post("/api/v1/scenarios/", {}).json()["error"]["message"]


def test_a_name_may_hold_what_a_header_cannot(api):
    text = TEXT.replace("Two teams", r'"ab \"é/"')
    pk = api.post("/api/v1/scenarios/", {"text": text}).json()["id"]

    reply = api.get(f"/api/v1/scenarios/{pk}/download/")
    assert reply["Content-Disposition"] == "attachment; filename*=utf-8''ab-%C3%A9.yaml"


def test_a_masters_weights_apply_to_a_stored_scenario(api, scenario):
    dump = b'[{"role": "dev", "weight": 4.0}]'
    reply = upload(api, dump, "weights.json", f"scenarios/{scenario.pk}/apply/")

    assert (reply.status_code, reply.json()["number"]) == (201, 2)
    assert weights(api, scenario)["dev"] == 4


def test_validating_reports_warnings_with_lines_and_stores_nothing(api):
    too_big = TEXT.replace("cpus:1;", "cpus:100;", 1)
    review = api.post("/api/v1/scenarios/validate/", {"text": too_big}).json()

    assert review["problems"] == []
    assert [warning["line"] for warning in review["warnings"]] == [10]
    assert not Scenario.objects.exists()


def test_two_editors_of_different_lines_keep_both_edits(api, scenario):
    first = save(api, scenario, base=1, text=HEAVIER_PROD).json()
    second = save(api, scenario, base=1, text=HEAVIER_DEV).json()

    assert (first["merged"], second["merged"], second["number"]) == (False, True, 3)
    assert weights(api, scenario) == {"prod": 5, "dev": 7}
    assert download(api, scenario.pk, "?revision=1") == TEXT


def test_two_editors_of_one_line_are_shown_both_edits(api, scenario):
    save(api, scenario, base=1, text=HEAVIER_PROD)
    clash = save(api, scenario, base=1, text=TEXT.replace("weight: 2", "weight: 9"))

    assert (clash.status_code, clash.json()["latest"]) == (409, 2)
    assert "weight: 9}\n=======\n  prod: {weight: 5}" in clash.json()["text"]
    assert download(api, scenario.pk) == HEAVIER_PROD


def test_edits_that_are_valid_only_apart_are_a_conflict(api, scenario):
    save(api, scenario, base=1, text=TEXT + "events: [{at: 5s, remove_agent: node-3}]\n")
    clash = save(api, scenario, base=1, text=TEXT.replace("count: 3", "count: 2"))

    assert clash.status_code == 409
    assert "node-3" in clash.json()["error"]["message"]


def test_an_edit_must_say_what_it_edited(api, scenario):
    assert save(api, scenario, text=TEXT).json()["error"]["problems"][0]["field"] == "base"


def test_edits_by_field_clash_only_on_the_same_field(api, scenario):
    first = save(api, scenario, base=1, changes={"roles.prod.weight": 3})
    other = save(api, scenario, base=1, changes={"roles.dev.weight": 4})
    same = save(api, scenario, base=1, changes={"roles.prod.weight": 6})

    assert [reply.status_code for reply in (first, other, same)] == [201, 201, 409]
    assert first.json()["note"] == "roles.prod.weight: 2 → 3"
    assert weights(api, scenario) == {"prod": 3, "dev": 4}


def test_a_what_if_differs_from_its_base_by_its_own_change_alone(api, scenario):
    base = scenario.latest
    editing.change(base, {"roles.prod.weight": 3})
    second = editing.change(base, {"roles.dev.weight": 4})

    assert weights(api, scenario) == {"prod": 2, "dev": 4}
    assert "from revision 1" in second.note


def test_edits_saved_at_the_same_moment_are_all_kept(server):
    pk = server.upload(TEXT)

    def add_role(name):
        server.post(f"scenarios/{pk}/revisions/", {"changes": {f"roles.{name}.weight": 3}})

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(add_role, "abcdef"))

    saved = parse_scenario(server.request(f"scenarios/{pk}/download/")[1])
    assert set(saved.roles) == {"prod", "dev", *"abcdef"}


def test_a_fork_has_its_own_name_keeps_comments_and_outlives_its_source(api, scenario):
    made = api.post(f"/api/v1/scenarios/{scenario.pk}/fork/", {"text": f"# mine\n{TEXT}"}).json()
    assert (made["name"], made["forked_from"]) == ("Two teams (fork)", scenario.pk)

    api.delete(f"/api/v1/scenarios/{scenario.pk}/")
    assert download(api, made["id"]).startswith("# mine\n")


def test_a_fork_of_a_scenario_without_a_name_keeps_its_comments(db):
    text = "# Nothing here yet.\nagents: []\nframeworks: []\n"

    fork = editing.fork(editing.create(text).latest, name="Copy")

    assert fork.latest.text == f'name: "Copy"\n{text}'


def test_deleting_says_what_goes_with_it(api, scenario, finished_run):
    save(api, scenario, base=1, text=HEAVIER_PROD)
    address = f"/api/v1/scenarios/{scenario.pk}/"

    assert api.get(f"{address}deletion/").json() == {"deletes": {"revisions": 2, "runs": 1}}
    assert api.delete(address).status_code == 204
    assert (Scenario.objects.count(), Job.objects.count(), Chunk.objects.count()) == (0, 0, 0)


def test_the_list_pages_and_searches_in_two_queries(api, django_assert_num_queries):
    for name in ("north", "south", "north-east", "far north"):
        editing.create(TEXT.replace("Two teams", name))

    with django_assert_num_queries(2):
        page = api.get("/api/v1/scenarios/?search=north&ordering=name&page_size=2").json()

    assert (page["count"], [row["name"] for row in page["results"]]) == (3, ["far north", "north"])
    assert page["results"][0]["counts"]["agents"] == 3


def test_the_formats_json_schema_is_served(api):
    assert "agents" in api.get("/api/v1/scenarios/schema/").json()["properties"]


def test_an_imported_trace_warns_once_of_distorted_waits_with_its_advice(api):
    trace = b"arrival,duration,cpus\n0,60,1\n90,600,2\n"

    upload(api, trace, "tasks.csv", interval="1m")

    messages = [warning["message"] for warning in Revision.objects.get().warnings]
    [distorted] = [message for message in messages if "distorted" in message]
    assert "schedule the jobs directly" in distorted


def test_an_upload_takes_the_options_of_an_import(api):
    def mode(route, **options):
        file = SimpleUploadedFile("jobs.csv", b"arrival,duration,cpus\n0,60,1\n")
        return api.post(f"/api/v1/{route}", {"file": file, **options}, format="multipart").json()

    direct = mode("scenarios/")
    applied = mode(f"scenarios/{direct['id']}/apply/", mode="offers")

    assert (direct["report"]["mode"], direct["report"]["jobs"]) == ("direct", 1)
    assert applied["report"]["mode"] == "offers"
    assert "the choices are direct and offers" in str(mode("uploads/", mode="fast"))
