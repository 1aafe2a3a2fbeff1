import csv
import marshal
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from allocator.profiling import CallGraph, Stacks, read_profiles
from allocator.profiling.callgraph import Calls
from explorer.jobs.offloading import TooMuchForWebProcess, in_web_process
from explorer.profiles.models import Profile
from explorer.profiles.open_profiles import key_of
from explorer.profiles.store import save_profile

STEP = "Simulation.step (allocator/simulation/simulation.py)"
pytestmark = pytest.mark.usefixtures("twelve_repeats")


def upload(api, *contents):
    files = [SimpleUploadedFile(f"file-{n}.txt", content) for n, content in enumerate(contents)]
    return api.post("/api/v1/profiles/", {"file": files}, format="multipart")


def stored(api, content):
    return f"/api/v1/profiles/{upload(api, content).json()['id']}/"


def profile_of(api, work, run, **rounds):
    path = f"/api/v1/runs/{run.pk}/profiles/"
    assert api.post(path, rounds).status_code == 202
    work()
    return api.get(path, rounds).json()["profile"]


def calls_of(api, profile, name):
    reply = api.get(f"/api/v1/profiles/{profile['id']}/functions/{key_of(name)}/").json()
    return reply["function"]["counted"]["calls"]


def test_a_run_started_with_profile_is_done_with_its_stacks(api, scenario, work):
    run = api.post("/api/v1/runs/", {"scenario": scenario.pk, "profile": True}).json()
    work()

    (stacks,) = read_profiles(api.get(f"/api/v1/runs/{run['id']}/stacks.folded").content)

    assert STEP in stacks.names
    assert not any("django" in name or "explorer/jobs" in name for name in stacks.names)


def test_stacks_of_a_run_that_was_not_profiled_say_how_to_get_them(api, finished_run):
    reply = api.get(f"/api/v1/runs/{finished_run.pk}/stacks.folded")

    assert reply.status_code == 404
    assert '"profile": true' in reply.json()["error"]["message"]


def test_profiling_leaves_the_round_timings_as_they_were(api, work, finished_run):
    recorded = list(finished_run.chunks.values_list("name", "data"))

    profile_of(api, work, finished_run)

    assert list(finished_run.chunks.values_list("name", "data")) == recorded


def test_one_short_round_is_repeated_for_samples_but_its_calls_count_once(api, work, finished_run):
    profile = profile_of(api, work, finished_run, first=1)

    assert profile["samples"] > 0
    assert profile["notes"] == ["Repeated 12 times to gather samples; times are for one."]
    assert calls_of(api, profile, "Allocator.allocate (allocator/engine/allocator.py)") == 1


def test_a_range_holds_each_of_its_rounds(api, work, finished_run):
    profile = profile_of(api, work, finished_run, first=2, last=4)

    assert calls_of(api, profile, "Allocator.allocate (allocator/engine/allocator.py)") == 3


def test_asking_twice_makes_one_job(api, finished_run):
    path = f"/api/v1/runs/{finished_run.pk}/profiles/"

    assert api.post(path, {}).json()["job"]["id"] == api.post(path, {}).json()["job"]["id"]


def test_rounds_outside_the_run_are_refused(api, finished_run):
    reply = api.post(f"/api/v1/runs/{finished_run.pk}/profiles/", {"first": 5, "last": 21})

    assert reply.status_code == 400
    assert "from 1 to 20" in reply.json()["error"]["message"]


def test_a_runs_profile_downloads_in_every_format_and_pstats_cannot_come_back(
    api, work, finished_run
):
    profile = profile_of(api, work, finished_run)
    files = {
        kind: api.get(f"/api/v1/profiles/{profile['id']}/profile.{kind}").getvalue()
        for kind in ("folded", "json", "svg", "pstats")
    }

    assert read_profiles(files["folded"])[0].total == profile["samples"]
    assert read_profiles(files["json"])[0].total == pytest.approx(profile["total"])
    assert b"Simulation.step" in files["svg"]
    assert "Simulation.step" in {name for _, _, name in marshal.loads(files["pstats"])}
    assert "unsafe to load" in upload(api, files["pstats"]).json()["error"]["message"]


def test_the_call_graph_has_the_samples_times_unless_cprofiles_are_chosen(api):
    stacks = Stacks("CPU time", "seconds", 0.001, 252, "sampled")
    stacks.add(["main", "search"], 252)
    functions = {
        "main": Calls(1, 0, 0, 5.7),
        "search": Calls(90, 0, 5, 5.7),
        "len": Calls(7, 0, 0.7),
    }
    edges = {("main", "search"): functions["search"], ("search", "len"): functions["len"]}
    path = f"/api/v1/profiles/{save_profile(stacks, 'run', CallGraph(functions, edges)).pk}/"

    def search(**query):
        graph = api.get(f"{path}graph/", query).json()
        (node,) = (node for node in graph["nodes"] if node["name"] == "search")
        return node["total"], graph["edges"][0]["total"], graph["total"], node["calls"]

    assert search() == (0.252, 0.252, 0.252, 90)
    assert search(times="cprofile") == (5.7, 5.7, 5.7, 90)
    panel = api.get(f"{path}functions/{key_of('search')}/").json()["function"]
    assert [panel[side]["dearest"][0]["total"] for side in ("callers", "callees")] == [0.252, 0]


@pytest.mark.parametrize(("names", "order"), [(["after", "before"], -1), (["same", "same"], 1)])
def test_two_uploads_are_compared_in_the_order_that_their_names_tell(api, names, order):
    files = [SimpleUploadedFile(f"{name}.folded", b"a;b 1") for name in names]

    reply = api.post("/api/v1/profiles/", {"file": files}, format="multipart").json()

    before, after = [profile["id"] for profile in reply["profiles"]][::order]
    assert reply["difference"] == f"/profiles/diff/?before={before}&after={after}"


@pytest.mark.parametrize("view", ["top-down", "bottom-up"])
def test_a_search_gives_the_place_of_a_match_however_narrow(api, view):
    path = stored(api, b"main;wide 999999\nmain;org/js/Slots:.create_[j];leaf 1")

    found = api.get(f"{path}matches/", {"search": "Slots.create", "places": True, "view": view})

    assert found.json()["places"] == [{"row": 2, "start": 0.999999, "width": 1e-6}]
    assert api.get(f"{path}functions/", {"search": "Slots.create"}).json()["count"] == 1


def test_each_event_of_an_upload_is_its_own_profile(api):
    reply = upload(api, b"p 1 1.000: a:\n\t12f main (/p)\n\np 1 2.000: b:\n\t12f main (/p)\n")

    assert [profile["event"] for profile in reply.json()["profiles"]] == ["a", "b"]


def test_one_bad_file_stores_none_and_is_named(api):
    reply = upload(api, b"a;b 1", b"a;b 1\na;c -2")

    problem = reply.json()["error"]["problems"][0]
    assert (reply.status_code, problem["file"], problem["line"]) == (400, "file-1.txt", 2)
    assert not Profile.objects.exists()


def test_only_our_own_functions_show_their_source(api):
    names = [
        STEP,
        "main (manage.py)",
        "main (allocator/../manage.py)",
        "f (allocator/errors.py)",
    ]
    path = stored(api, f"{';'.join(names)} 1".encode())

    ours, *others = (api.get(f"{path}functions/{key_of(n)}/").json()["function"] for n in names)

    assert ours["source"]["text"].startswith("def step(self")
    assert [other["source"] for other in others] == [None] * 3


def test_the_function_table_sorts_searches_and_locates(api):
    path = stored(api, b"main;parse 1\nmain;print 5\nmain;=cmd 2") + "functions/"

    def names(**query):
        return [row["name"] for row in api.get(path, query).json()["results"]]

    assert names() == ["print", "=cmd", "parse", "main"]
    assert names(ordering="-total", search="A") == ["main", "parse"]
    assert api.get(path, {"locate": key_of("parse")}).json() == {"position": 2}
    download = api.get(path, {"format": "csv"}).content.decode("utf-8-sig")
    rows = csv.DictReader(download.splitlines())
    assert [row["name"] for row in rows] == ["print", "'=cmd", "parse", "main"]


def test_a_difference_gives_both_sides_of_every_frame(api):
    before = upload(api, b"main;scan 8\nmain;emit 2").json()["id"]
    path = stored(api, b"main;emit 5")

    flame = api.get(f"{path}flame/", {"before": before, "normalise": True}).json()

    totals = {flame["functions"][frame[1]][1]: frame[5:7] for frame in flame["frames"]}
    assert (totals["scan"], totals["emit"]) == ([80, 0], [20, 100])


@pytest.mark.parametrize(
    "query",
    ["flame/?left=nan", "flame/?view=x", "graph/?threshold=2", "functions/?ordering=x"],
)
def test_a_bad_query_is_a_400(api, query):
    assert api.get(stored(api, b"a;b 1") + query).status_code == 400


def test_no_reply_passes_a_megabyte_with_100_000_stacks_1000_deep(api):
    stacks, trunk = Stacks(), 0
    for depth in range(998):
        trunk = stacks.child(trunk, f"level_{depth}")
    for branch in range(2500):
        parent = stacks.child(trunk, f"{branch} " + "名<&" * 400)
        for leaf in range(40):
            stacks.weights[stacks.child(parent, f"leaf_{leaf}")] += 1
    profile = save_profile(stacks, "large")
    path = f"/api/v1/profiles/{profile.pk}/"

    bottom = api.get(f"{path}flame/?top=950&bottom=1050")
    others = ["flame/?view=bottom-up", "graph/?threshold=0", "functions/?page_size=1000"]

    assert (profile.stacks, profile.depth, bottom.json()["rows"]) == (100_000, 1000, 1000)
    for reply in [bottom, *(api.get(path + query) for query in others)]:
        assert reply.status_code == 200
        assert len(reply.content) < 1_000_000


def test_listing_takes_the_same_queries_however_many_profiles(api, django_assert_max_num_queries):
    upload(api, *[b"a;b 1"] * 20)

    with django_assert_max_num_queries(2):
        assert api.get("/api/v1/profiles/").json()["count"] == 20


def test_a_profile_that_was_open_goes_by_its_new_name(api):
    before = upload(api, b"a;b 1").json()["id"]
    path = stored(api, b"a;b 2")
    api.get(f"{path}flame/")

    api.patch(path, {"name": "lazy sort"})

    assert api.get(f"{path}comparison/", {"before": before}).json()["after"]["name"] == "lazy sort"
    assert "lazy-sort.svg" in api.get(f"{path}profile.svg")["Content-Disposition"]


@pytest.mark.parametrize("route", ["flame/", "functions/", "graph/", "profile.folded"])
def test_only_a_small_profile_is_opened_in_the_web_process(api, route):
    small = stored(api, b"a;b 1")
    deep = stored(api, "".join(f"{'a;' * 999}f{n} 1\n" for n in range(201)).encode())

    with in_web_process():
        assert api.get(small + route).status_code == 200
        with pytest.raises(TooMuchForWebProcess):
            api.get(deep + route)


def test_upgrading_gives_a_stored_partial_report_the_shares_that_it_stated(api):
    stacks = Stacks("cycles", "cycles", 20, format="perf report")
    stacks.add(["app", "find"], 14.85)
    path = f"/api/v1/profiles/{save_profile(stacks, 'top').pk}/"

    import_module("explorer.profiles.migrations.0002_partial_reports").restore_stated_shares(
        apps, None
    )

    assert api.get(path).json()["total"] == api.get(f"{path}flame/").json()["totals"][0] == 2000
    assert api.get(f"{path}functions/").json()["results"][0]["self"] == pytest.approx(297)
