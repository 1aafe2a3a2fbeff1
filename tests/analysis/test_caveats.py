"""What an explanation says when it rests on what an import had to assume."""

from allocator.analysis import explain
from tests.analysis.stories import app, story


def test_a_cause_that_rests_on_assumed_behaviour_is_conditional():
    assumptions = [{"topic": "behavior", "text": "Refusals were guessed."}]
    guessed = app(arrival=5, behavior={"refuse": 60, "revive_on_demand": False})
    found = explain(story(guessed, assumptions=assumptions), "app")

    assert found.conditional
    assert "allocator/mesos/offer_filters/roles/*/active" in found.doubts[0].confirm
    assert {remedy.confirm for remedy in found.remedies} == {found.doubts[0].confirm}
    assert not explain(story(app(1, "cpus:9"), assumptions=assumptions), "app").conditional


def test_an_import_without_quota_says_that_quota_was_not_checked():
    scenario = story(app(), assumptions=[{"topic": "quota", "text": "No quota."}])

    assert explain(scenario, "app").notes[0].startswith("Quota was not checked")


def test_launches_under_assumed_behaviour_come_with_a_caveat():
    scenario = story(app(), assumptions=[{"topic": "behavior", "text": "Guessed."}])

    assert "assumed to behave" in explain(scenario, "app").notes[0]


def test_offers_that_a_dump_showed_out_may_be_hoarded():
    holder = {"name": "spark", "offers": [{"agent": "node-1", "resources": "cpus:4"}]}
    scenario = story(app(), holder, assumptions=[{"topic": "behavior", "text": "Guessed."}])

    assert explain(scenario, "app").notes[1].startswith("spark held unanswered offers of 4 cpus")


def test_a_cause_does_not_rest_on_what_is_assumed_of_another_field_or_framework():
    def doubts(*paths):
        assumptions = [{"topic": "behavior", "text": path, "fields": [path]} for path in paths]
        refusing = app(arrival=5, behavior={"refuse": 60, "revive_on_demand": False})
        found = explain(story(refusing, assumptions=assumptions), "app")
        return [doubt.assumption for doubt in found.doubts]

    others = "frameworks.app.behavior.hold_offers", "frameworks.apple.behavior.refuse"
    own = "frameworks.app.behavior.refuse"

    assert (doubts(*others), doubts(*others, own)) == ([], [own])
