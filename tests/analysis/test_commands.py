import json

import pytest
from click.testing import CliRunner

from allocator.scenario import dump_scenario
from explorer.cli import main
from tests.analysis.stories import app, story


@pytest.fixture
def offerscope(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = story(app(4), roles={"prod": {"guarantees": "cpus:7"}})
    (tmp_path / "cluster.yaml").write_text(dump_scenario(scenario))
    return lambda words: CliRunner().invoke(main, words.split())


def test_explain_prints_the_fixed_json_fields(offerscope):
    found = json.loads(offerscope("explain cluster.yaml --framework app --json").stdout)

    assert (found["cause"], found["agents"]) == ("headroom", {"headroom": 2})
    assert found["idle"]["cpus"] == {"headroom": 7}
    assert (found["remedies"][0]["change"], found["remedies"][0]["launched"]) == (
        "Lower prod's guarantee to 4 cpus",
        4,
    )


def test_a_remedy_is_saved_compared_and_exported(offerscope):
    explained = offerscope("explain cluster.yaml --framework app --agent node-2 -o fixed.yaml")
    compared = offerscope("compare cluster.yaml fixed.yaml --seeds 2")

    assert "prod's unused guarantee keeps back 7 cpus" in explained.stdout
    assert "Offer order on node-2" in explained.stdout
    assert compared.stdout.startswith("app launches 3 more tasks; no framework clearly loses.")
    assert '"guarantees":{"cpus":{"value":4.0}}' in compared.stdout
    assert json.loads(offerscope("compare cluster.yaml fixed.yaml --json").stdout)["changed"]


def test_asking_for_more_tasks_leaves_a_pair_of_scenarios_to_compare(offerscope):
    question = "--framework app --launch 3 --size cpus:1;mem:1GB"
    explained = offerscope(f"explain cluster.yaml {question} --baseline asked.yaml -o fixed.yaml")
    compared = offerscope("compare asked.yaml fixed.yaml --seeds 2 --json")

    assert explained.stdout.startswith("app has launched 1 task and has 6 waiting")
    assert explained.stdout.endswith("Next: offerscope compare asked.yaml fixed.yaml\n")
    assert json.loads(compared.stdout)["differences"] == [
        {"path": "roles.prod.guarantees", "before": "cpus:7", "after": "cpus:1"}
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("explain cluster.yaml --framework ap", 'cluster.yaml: the scenario has no framework "ap"'),
        ("explain cluster.yaml --framework app --round 0", "no round 0"),
        ("explain cluster.yaml --framework app -o out.yaml --apply 99", "no remedy 99"),
        ("explain cluster.yaml --framework app -o absent/out.yaml", "absent/out.yaml"),
        ("explain cluster.yaml --framework app --launch 2", "both --launch and --size"),
        ("explain cluster.yaml --framework app --launch 2 --size cpus", '--size: "cpus"'),
        ("explain cluster.yaml --framework app --launch 2 --size mem:1 --role x", "--role: app"),
        ("compare cluster.yaml absent.yaml", "absent.yaml"),
    ],
)
def test_mistakes_end_with_status_2_and_a_message(offerscope, words, message):
    result = offerscope(words)

    assert result.exit_code == 2
    assert message in result.stderr
