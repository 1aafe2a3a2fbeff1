"""Explanations, comparisons and questions through the API."""

import pytest

from allocator.scenario import dump_scenario
from explorer.analyses.models import Comparison, Explanation
from explorer.analyses.what_ifs import run_with
from explorer.jobs.queue import submit
from explorer.runs.models import Run
from explorer.scenarios.editing import create
from tests.analysis.test_direct import queue

API = "/api/v1/"


@pytest.fixture
def ask(api, work, finished_run):
    def answered(**question):
        job = api.post(f"{API}runs/{finished_run.pk}/explanations/", question).json()
        work()
        return api.get(f"{API}explanations/{job['id']}/").json()

    return answered


@pytest.fixture
def compared(api, work):
    def finished(**body):
        started = api.post(f"{API}comparisons/", {"seeds": 2, **body})
        assert started.status_code == 201, started.json()
        work()
        return api.get(f"{API}comparisons/{started.json()['id']}/").json()

    return finished


def test_findings_link_to_their_round(api, finished_run):
    first = api.get(f"{API}runs/{finished_run.pk}/findings/").json()["findings"][0]

    assert first["url"] == f"/runs/{finished_run.pk}/?tab=why&round=20&framework=batch"


def test_a_cause_is_found_once_and_its_agents_are_paged(api, ask):
    found = ask()

    assert (found["framework"], found["round"]) == ("batch", 20)
    assert (found["result"]["agents"], found["result"]["notes"]) == ({"agent_full": 3}, [])
    assert ask(framework="batch", round=20)["id"] == found["id"]
    page = api.get(f"{API}explanations/{found['id']}/agents/?page_size=2&cause=agent_full").json()
    assert (page["count"], len(page["results"])) == (3, 2)


def test_a_rerun_that_no_longer_matches_says_so(ask, finished_run):
    Run.objects.update(changes={"roles.dev.weight": 9})

    assert "other offers in round 1" in ask(round=1)["result"]["notes"][0]


def test_a_cancelled_question_runs_when_asked_again(api, ask, finished_run):
    job = api.post(f"{API}runs/{finished_run.pk}/explanations/", {}).json()
    api.post(f"{API}explanations/{job['id']}/cancel/")

    assert ask()["status"] == "done"


def test_the_offer_order_at_an_agent_gives_the_framework_s_place(api, ask):
    found = ask(topic="order", agent="node-2", round=1, framework="batch")

    order = api.get(f"{API}explanations/{found['id']}/order/").json()["results"]
    assert [turn["framework"] for turn in order] == ["web", "batch"]
    assert found["result"] == {"places": {"dev": 2}}


@pytest.mark.parametrize(
    ("question", "field"),
    [({"framework": "webs"}, "framework"), ({"round": 21}, "round"), ({"topic": "order"}, "agent")],
)
def test_a_wrong_question_names_its_field(api, finished_run, question, field):
    reply = api.post(f"{API}runs/{finished_run.pk}/explanations/", question)

    assert (reply.status_code, reply.json()["error"]["problems"][0]["field"]) == (400, field)


def test_each_remedy_becomes_a_revision_that_gives_its_figure(ask, compared):
    found = ask(topic="remedies")
    first, second, *_ = found["result"]["remedies"]

    for place, remedy in enumerate([first, second]):
        after = compared(explanation=found["id"], remedy=place)["after"]
        run = Run.objects.get(pk=after["id"])
        assert after["revision"] == place + 2
        assert run.revision.note.startswith(remedy["change"])
        assert run.summary["frameworks"]["batch"]["launched"] == remedy["launched"]


def test_a_what_if_on_a_role_is_compared_and_exported(api, compared, finished_run):
    found = compared(run=finished_run.pk, changes=[{"role": "dev", "weight": 4}])

    def table(name):
        return api.get(f"{API}comparisons/{found['id']}/{name}").json()["results"]

    assert found["sentence"] == "batch launches 4 more tasks; web launches 4 fewer tasks."
    assert table("differences/") == [{"path": "roles.dev.weight", "before": "1", "after": "4"}]
    assert table("outcomes/?scope=role&ordering=launched_change")[0]["name"] == "prod"
    assert table("requests/")[0]["body"] == [{"role": "dev", "weight": 4}]
    assert b"fairness" in api.get(f"{API}comparisons/{found['id']}/changes/?format=csv").content


def test_revisions_are_compared_with_the_runs_they_already_have(compared, finished_run, scenario):
    found = compared(scenario=scenario.pk, before=1, after=1)

    assert found["before"]["id"] == found["after"]["id"] == finished_run.pk


def test_a_wrong_what_if_saves_nothing(api, finished_run, scenario):
    body = {"run": finished_run.pk, "changes": [{"role": "dev", "weight": 0}]}

    assert api.post(f"{API}comparisons/", body).status_code == 400
    assert api.post(f"{API}comparisons/", {"run": finished_run.pk}).status_code == 400
    assert scenario.revisions.count() == 1


def test_listing_comparisons_takes_the_same_queries_however_many(
    api, finished_run, django_assert_max_num_queries
):
    for _ in range(8):
        api.post(f"{API}comparisons/", dict.fromkeys(["before_run", "after_run"], finished_run.pk))

    with django_assert_max_num_queries(4):
        assert api.get(f"{API}comparisons/").json()["count"] == 8


def test_a_question_runs_a_fork_with_more_tasks(api, work, scenario):
    body = {"scenario": scenario.pk, "framework": "web", "count": 5, "resources": "cpus:1"}
    asked = api.post(f"{API}questions/", body).json()
    work()

    assert asked["url"] == f"/runs/{asked['run']}/?tab=why&framework=web"
    assert Run.objects.get(pk=asked["run"]).summary["frameworks"]["web"]["pending"] == 17
    assert scenario.revisions.count() == 1
    wrong = api.post(f"{API}questions/", body | {"resources": "cpus:lots"}).json()
    assert wrong["error"]["problems"][0]["field"] == "resources"


@pytest.mark.parametrize("keep", [True, False])
def test_two_what_ifs_side_by_side_are_headed_by_their_difference(
    api, compared, finished_run, keep
):
    low, high = (
        compared(run=finished_run.pk, changes=[{"role": "dev", "weight": weight}], keep=keep)
        for weight in (2, 4)
    )

    found = compared(before_run=low["after"]["id"], after_run=high["after"]["id"])

    assert found["heading"] == "Change dev's weight from 2 to 4"
    assert "weight from 2 to 4</h1>" in api.get(found["url"]).text


@pytest.mark.parametrize("keep", [True, False])
@pytest.mark.parametrize(
    ("quota", "message"),
    [
        ({"limits": "cpu:2"}, 'Did you mean "cpus"?'),
        ({"guarantees": "cpus:20", "limits": "cpus:10"}, "is above its limit of 10 cpus"),
    ],
)
def test_a_what_if_that_could_only_mislead_is_refused(api, finished_run, quota, message, keep):
    body = {"run": finished_run.pk, "changes": [{"role": "dev", **quota}], "keep": keep}

    reply = api.post(f"{API}comparisons/", body)

    assert message in reply.json()["error"]["message"]
    assert (reply.status_code, Run.objects.count()) == (400, 1)


def test_a_search_goes_on_until_the_last_who_asked_has_left(api, finished_run):
    def ask():
        return api.post(f"{API}runs/{finished_run.pk}/explanations/", {"topic": "remedies"}).json()

    def leave():
        return api.post(f"{API}explanations/{job['id']}/leave/").json()["status"]

    job = ask()
    ask()
    assert [leave(), leave()] == ["queued", "cancelled"]
    assert (ask()["status"], leave()) == ("queued", "cancelled")


def test_a_remedy_can_be_applied_while_the_search_goes_on(api, ask, monkeypatch):
    seen = []

    def look_in(progress, stage):
        job = api.get(f"{API}explanations/{Explanation.objects.get().pk}/").json()
        choice = {"explanation": job["id"], "change": job["result"]["remedies"][0]["change"]}
        reply = api.post(f"{API}comparisons/", choice | {"keep": False, "seeds": 2})
        seen.append((job["status"], len(job["result"]["remedies"]), reply.status_code))

    monkeypatch.setattr("explorer.jobs.performing.Progress.stage", look_in)
    ask(topic="remedies")

    assert seen[:2] == [("running", 1, 201), ("running", 2, 201)]


def test_an_earlier_version_s_answers_open_but_are_not_given_again(api, ask, compared):
    old = ask(topic="remedies")
    comparison = compared(explanation=old["id"], remedy=0)
    Explanation.objects.update(version=1)
    Comparison.objects.update(version=1)

    new = ask(topic="remedies")

    assert (new["id"] != old["id"], new["outdated"]) == (True, False)
    assert api.get(f"{API}explanations/{old['id']}/").json()["outdated"]
    assert api.get(f"{API}comparisons/{comparison['id']}/").json()["outdated"]


@pytest.fixture
def direct_run(api, work, scenario):
    run = run_with(Run.of(scenario.latest), {"allocator.mode": "direct"}, "Direct", "", keep=True)
    work()
    return Run.objects.get(pk=run.pk)


def test_a_job_of_a_direct_run_is_explained_as_it_arrives(api, work, direct_run):
    for topic in ("cause", "remedies"):
        question = {"framework": "batch", "job": 12, "topic": topic}
        job = api.post(f"{API}runs/{direct_run.pk}/explanations/", question).json()
        work()
        found = api.get(f"{API}explanations/{job['id']}/").json()

        assert (found["round"], found["job"], found["result"]["mode"]) == (1, 12, "direct")
        assert found["causes"]["offered"]["label"] == "Can start"
    assert found["result"]["remedies"][0]["job_wait"] == 0


def test_one_request_compares_a_run_with_the_other_mode_either_way(compared, direct_run):
    with_offers = compared(run=direct_run.pk, other_mode=True, keep=False)
    and_back = compared(run=with_offers["after"]["id"], other_mode=True, keep=False)

    assert with_offers["heading"] == "Make offers, in place of direct scheduling"
    assert with_offers["result"]["notes"][0].startswith("Offers are made every 1")
    assert and_back["result"]["modes"] == ["offers", "direct"]


def test_a_question_about_a_direct_scenario_leads_to_its_last_new_job(api, direct_run, scenario):
    tasks = {"count": 4, "gang": 2, "resources": "cpus:1", "max_per": {"@hostname": 1}}

    asked = api.post(f"{API}questions/", {"scenario": scenario.pk, "framework": "web", **tasks})

    assert asked.json()["url"].endswith("?tab=why&framework=web&why_job=22")


def test_with_nothing_waiting_a_direct_run_lists_its_longest_waits(api, work):
    submit(run := Run.of(create(dump_scenario(queue("wait"))).latest))
    work()

    job = api.post(f"{API}runs/{run.pk}/explanations/", {"framework": "c"}).json()
    work()

    found = api.get(f"{API}explanations/{job['id']}/").json()
    assert found["error"] == ""
    assert found["result"]["longest_waits"] == [
        {"framework": "c", "job": 1, "wait": 198, "round": 3}
    ]
