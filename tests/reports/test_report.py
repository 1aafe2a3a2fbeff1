import re
import subprocess
import sys
from functools import cache

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

import allocator
from allocator.analysis import find_findings
from allocator.analysis.lines import Line
from allocator.examples import EXAMPLES
from allocator.reports.drawing import step_path, time_axis, value_axis
from allocator.scenario import from_document
from allocator.simulation import Recording
from explorer.cli import main

PATHS = {example.slug: example.path for example in EXAMPLES}
MARKUP = "<img/src=x>'\"&amp;{{7*7}}"


@cache
def example(slug):
    return allocator.load(PATHS[slug])


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def words(html):
    return " ".join(parsed(html).body.get_text().split())


def table(html, label):
    rows = parsed(html).find(attrs={"aria-label": label}).select("tbody tr")
    return [[" ".join(cell.get_text().split()) for cell in row.select("th, td")] for row in rows]


def cluster(frameworks, mode="direct", **more):
    agents = [{"name": "a", "resources": "cpus:4"}]
    document = {"allocator": {"mode": mode}, "agents": agents, "frameworks": frameworks}
    return from_document(document | more)


@pytest.mark.parametrize(
    ("slug", "framework"), [("hoarded-offers", "web"), ("hierarchical-drf", "reports")]
)
def test_it_says_what_the_library_finds_explains_and_proves(slug, framework):
    scenario = example(slug)
    findings = find_findings(Recording.of(allocator.run(scenario, record=True).chunks))
    why = allocator.explain(scenario, framework)

    text = words(allocator.report(scenario, frameworks=[framework]))

    assert all(each.text in text for each in findings if each.kind != "slowest_round")
    assert why.sentence in text
    assert why.remedies
    assert all(each.change in text and each.cost in text for each in why.remedies)


def test_it_explains_the_job_that_is_left_waiting_and_not_one_that_starts_at_the_end():
    text = words(allocator.report(example("gpu-lending"), remedies=False))

    assert re.search(r"Job 78 of experiments \(.*?\) has waited", text)
    assert "Remedies were not searched for." in text


def test_the_role_tree_has_quota_lending_and_waits():
    products, _ = table(allocator.report(example("gpu-lending"), remedies=False), "Roles")

    assert products == [
        "products guarantee 32 gpus · lent 704 gpu-hours",
        *("4.2%", "16", "0", "0 s", "0 s", "0"),
    ]


def test_a_comparison_has_both_sides_and_does_not_count_relaunches_as_a_gain():
    reclaiming = example("gpu-lending")
    keeping = allocator.edit(reclaiming, {"allocator.unused_guarantees": "keep"})

    html = allocator.report(keeping, reclaiming)
    figures = {row[0]: row[1:] for row in table(html, "The whole cluster")}

    assert allocator.compare(keeping, reclaiming).sentence in words(html)
    assert table(html, "What differs") == [["allocator.unused_guarantees", "keep", "reclaim"]]
    assert figures["utilisation of gpus"] == ["54.2%", "100.0%", "+45.8 pt", "", "better"]
    assert "tasks launched" not in figures


def test_a_role_with_a_quota_on_one_side_only_is_drawn_on_that_side():
    before = cluster([{"name": "f", "roles": ["old"]}])
    after = cluster([{"name": "f", "roles": ["new"]}], roles={"new": {"limits": "cpus:2"}})

    *_, left, right = parsed(allocator.report(before, after, seeds=2)).select("figure")

    assert [len(figure.select("path")) for figure in (left, right)] == [0, 2]


@pytest.mark.parametrize("mode", ["offers", "direct"])
@pytest.mark.parametrize("compared", [False, True])
def test_names_stay_text(mode, compared):
    role = MARKUP.replace("/", "")
    tasks = [{"count": 9, "resources": "cpus:1"}]
    scenario = cluster(
        [{"name": MARKUP, "roles": [role], "tasks": tasks}],
        mode,
        name=f"</title>{MARKUP}",
        description=MARKUP,
        assumptions=[{"text": MARKUP, "confirm": MARKUP}],
        roles={role: {"limits": "cpus:2"}},
    )
    after = allocator.edit(scenario, {"description": "<b>", "roles": {}}) if compared else None

    html = allocator.report(scenario, after, seeds=2, note=MARKUP)

    assert not re.search("<img|<b>|<script", html)
    assert parsed(html).select_one("bdi[title]")["title"] == role
    assert words(html).count(MARKUP) >= 5


@pytest.mark.parametrize("mode", ["offers", "direct"])
def test_a_cluster_with_nothing_in_it_has_a_report(mode):
    duration = "forever" if mode == "direct" else 5
    empty = cluster([], mode, agents=[], duration=duration)

    assert "0 tasks launched" in words(allocator.report(empty))
    assert "No change" in words(allocator.report(empty, empty, seeds=2))


def test_a_run_of_many_roles_and_rounds_makes_a_small_file():
    durations = {"distribution": "uniform", "min": 1, "max": 9}
    tasks = [{"count": 12, "resources": "cpus:1", "duration": durations}]
    teams = [{"name": f"f{n}", "roles": [f"r{n % 3}/s{n}"], "tasks": tasks} for n in range(200)]

    html = allocator.report(cluster(teams, duration="forever"), remedies=False)

    assert len(html) < 100_000
    assert "And 160 more frameworks." in words(html)
    assert len(table(html, "Roles")) == 40


def test_a_line_is_drawn_in_steps_against_time_with_a_gap_where_it_has_no_value():
    run = Recording.of(allocator.run(cluster([], "offers", duration=10), record=True).chunks)
    line = Line("limit", [1, 3, 4, 6, 9], [0, 4, 4, None, 1])

    path = step_path(line, run, time_axis(10), value_axis(4, "count"))

    assert path == "M0 400h200v-400h300M800 300h200"


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (time_axis(86400), "0 h, 6 h, 12 h, 18 h, 24 h"),
        (time_axis(340 * 86400), "0 d, 100 d, 200 d, 300 d"),
        (value_axis(0.3, "%"), "0%, 10%, 20%, 30%"),
        (value_axis(2, "count"), "0, 1, 2"),
        (value_axis(0, "count"), "0, 1"),
    ],
)
def test_axes_have_round_numbers(axis, labels):
    assert ", ".join(tick.label for tick in axis.ticks) == labels


def test_the_command_takes_changes_and_a_seed_and_loads_no_django(tmp_path):
    program = (
        "import sys; from explorer.cli import main; main(standalone_mode=False); "
        "assert 'django' not in sys.modules"
    )
    options = ["--set", "allocator.blocked=wait", "--seed", "7", "--no-remedies"]
    command = ["report", PATHS["backfill"], *options, "-o", tmp_path / "out.html"]

    subprocess.run([sys.executable, "-c", program, *command], check=True)

    assert "seed 7 · changed: allocator.blocked = wait" in words(
        (tmp_path / "out.html").read_text()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--framework", "wether-model"], 'Did you mean "weather-model"?'),
        (["--against", "allocator.blocked=maybe"], "allocator.blocked"),
        (["--against", "seed=1", "--framework", "short-jobs"], "A comparison explains no"),
        ([str(PATHS["weights"]), "--against", "seed=1"], "either"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_old_file(options, message, tmp_path):
    (out := tmp_path / "out.html").write_text("old")

    done = CliRunner().invoke(main, ["report", str(PATHS["backfill"]), *options, "-o", str(out)])

    assert (done.exit_code, out.read_text()) == (2, "old")
    assert message in done.stderr


def test_numbered_roles_are_listed_in_the_order_of_their_numbers():
    teams = [{"name": f"f{n}", "roles": [f"team-{n}"]} for n in (10, 2, 1)]

    html = allocator.report(cluster(teams, duration=10), remedies=False)

    assert [row[0] for row in table(html, "Roles")] == ["team-1", "team-2", "team-10"]
