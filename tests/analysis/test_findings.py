from allocator.analysis import find_findings
from allocator.scenario import parse_scenario
from allocator.simulation import Recording, simulate
from tests.analysis.stories import app, hog, story
from tests.pages.stories import scenario_text


def findings(scenario):
    found = find_findings(Recording.of(simulate(scenario, record=True).chunks))
    return {finding.kind: finding for finding in reversed(found)}


def test_a_healthy_run_has_only_its_slowest_round():
    assert list(findings(story(app()))) == ["slowest_round"]


def test_a_starved_framework_leaves_resources_stranded():
    found = findings(story(app(arrival=5, active=False)))

    starved = found["starved"]
    assert starved.text == (
        "app starved: it had 2 tasks waiting and launched none for the last 15 s of the run."
    )
    assert (starved.severity, starved.tab, starved.round) == ("problem", "why", 20)
    assert found["stranded"].text == (
        "8 cpus and 8 GB mem lay idle while 2 tasks waited, for the last 15 s of the run."
    )


def test_starvation_that_ended_links_to_its_last_round():
    found = findings(story(app(arrival=2, behavior={"refuse": 10, "revive_on_demand": False})))

    assert (found["starved"].severity, found["starved"].round) == ("warning", 10)


def test_a_guarantee_is_missed_while_another_role_fills_the_cluster():
    scenario = story(app(roles=["prod"]), hog(), roles={"prod": {"guarantees": "cpus:2"}})

    assert findings(scenario)["missed_guarantee"].text == (
        "prod missed its guarantee by up to 2 cpus, with tasks waiting, for the whole run (20 s)."
    )


def test_a_subrole_that_passes_its_parent_s_limit_is_named():
    scenario = story(app(5, roles=["eng/ml"]), roles={"eng": {"limits": "cpus:2"}})

    assert findings(scenario)["past_limit"].text == (
        "eng went over its limit by up to 3 cpus, through eng/ml, for the whole run (20 s)."
    )


def test_a_framework_that_never_answers_is_said_to_hoard():
    found = findings(story({"name": "storm", "behavior": {"hold_offers": "forever"}}))

    assert found["hoarded_offers"].text == (
        "storm sat on unanswered offers of up to 8 cpus and 8 GB mem for the whole run (20 s)."
    )


def test_a_long_list_is_cut_short():
    scenario = story(app(active=False) | {"count": 50})
    found = find_findings(Recording.of(simulate(scenario, record=True).chunks))

    starved = [finding.text for finding in found if finding.kind == "starved"]
    assert len(starved) == 4
    assert starved[-1].endswith("and 44 more.")


def test_the_framework_that_fills_the_cluster_is_not_said_to_starve():
    found = findings(story(app(9), {"name": "other", "joins": 5}))

    assert found["starved"].text.startswith("app has the largest share, and could not grow")


def texts(name, kind):
    chunks = simulate(parse_scenario(scenario_text(name)), record=True).chunks
    return [each.text for each in find_findings(Recording.of(chunks)) if each.kind == kind]


def test_the_largest_breach_comes_before_a_longer_one():
    assert texts("two-breaches", "past_limit") == [
        "eng went over its limit by up to 50 cpus, through eng/ml, for 20 s, from round 71 to 90.",
        "eng went over its limit by up to 2 cpus, through eng/ml, for 40 s, from round 11 to 50.",
    ]


def test_a_guarantee_that_is_missed_for_a_small_part_of_the_run_is_found():
    [text] = texts("short-miss", "missed_guarantee")

    assert text.startswith("prod missed its guarantee by up to 10 cpus")
    assert text.endswith("for 18 s, from round 61 to 78.")


def test_starvation_at_the_end_is_not_hidden_by_a_longer_stretch_before_it():
    waiting = app(1, "cpus:8")
    waiting["tasks"].append({"resources": "cpus:1", "arrival": 12})

    found = findings(story(waiting | {"behavior": {"refuse": 0}}))

    assert found["starved"].text.endswith("for the last 7 s of the run.")
