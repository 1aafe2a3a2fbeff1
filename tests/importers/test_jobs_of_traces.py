"""What a trace's jobs keep, and when they then start."""

from pathlib import Path

import pytest

from allocator.errors import InputError
from allocator.importers import import_files
from allocator.scenario import edit_scenario, parse_scenario
from allocator.simulation import simulate
from tests.importers.dumps import agent, imported, state

FILES = Path(__file__).parent / "files"
CLUSTER = "agents: [{name: n, count: 4, resources: 'cpus:4'}]\n"


def text(name):
    return (FILES / name).read_text()


def read(*names, **options):
    return imported(*map(text, names), **options)


def entries(result):
    """(role, entry) for each job, oldest first."""
    found = [(f.roles[0], each) for f in result.scenario.frameworks for each in f.tasks]
    return sorted(found, key=lambda pair: pair[1].arrival)


def shapes(result):
    return [(role, each.gang, str(each.resources)) for role, each in entries(result)]


def starts(scenario):
    rows = sorted(simulate(scenario).job_rows(), key=lambda row: (row["arrival"], row["job"]))
    return [row["start"] for row in rows]


def said(result):
    return " ".join(result.report.assumptions + result.report.warnings)


def test_a_parallel_job_starts_whole_when_its_processors_are_free():
    result = read("gang.swf")

    assert [(e.gang, e.estimate, e.recorded_wait) for _, e in entries(result)] == [
        (3, 1000, 0),
        (4, 100, 990),
    ]
    assert starts(result.scenario) == [0, 1000]


def test_a_small_job_starts_at_once_beside_larger_ones_that_wait():
    assert starts(read("blocked-nodes.csv", "blocked-jobs.csv").scenario)[-1] == 1800


@pytest.mark.parametrize(
    ("name", "policy"),
    [
        ("gang.swf", ("fifo", "backfill")),
        ("sacct-steps.txt", ("fifo", "backfill")),
        ("blocked-jobs.csv", ("drf", "skip")),
    ],
)
def test_a_trace_is_scheduled_directly_and_each_choice_is_an_assumption(name, policy):
    scenario = read(name).scenario
    settings = scenario.allocator
    assumed = {field for each in scenario.assumptions for field in each.fields}

    assert (settings.mode, settings.sorter, settings.blocked) == ("direct", *policy)
    assert {f"allocator.{name}" for name in ("mode", "sorter", "blocked", "placement")} <= assumed


@pytest.mark.parametrize(
    ("others", "options", "mode"),
    [
        ([], {"mode": "Offers"}, "offers"),
        ([], {"interval": "10s"}, "offers"),
        ([state([agent()])], {}, "offers"),
        ([state([agent()])], {"mode": "direct"}, "direct"),
        ([CLUSTER + "frameworks: []"], {}, "direct"),
        ([CLUSTER + "frameworks: []\nallocator: {mode: offers}"], {}, "offers"),
        ([CLUSTER + "frameworks: [{name: web}]"], {}, "offers"),
    ],
)
def test_a_trace_uses_offers_if_asked_or_if_it_joins_a_cluster_that_does(others, options, mode):
    scenario = imported(text("gang.swf"), *others, **options).scenario

    assert scenario.allocator.mode == mode
    assert max(e.gang for f in scenario.frameworks for e in f.tasks) == (1, 4)[mode == "direct"]


def test_a_policy_that_the_scenario_states_is_kept():
    base = CLUSTER + "frameworks: []\nallocator: {sorter: drf}"
    settings = imported(base, text("gang.swf")).scenario.allocator

    assert (settings.sorter, settings.blocked) == ("drf", "backfill")


def test_a_dump_can_be_scheduled_directly():
    assert imported(state([agent()]), mode="direct").scenario.allocator.mode == "direct"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "direct", "interval": "5s"}, "interval: direct scheduling has none"),
        ({"mode": "fast"}, 'mode: the choices are direct and offers, not "fast"'),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        read("gang.swf", **options)


def test_a_large_machine_is_few_agents_and_a_wide_job_one_entry():
    job = "{0} {0} 0 60 90000 -1 -1 90000 60 -1 1 1 1 -1 -1 1 -1 -1\n"
    result = imported("; MaxNodes: 5040\n; MaxProcs: 93312\n" + "".join(map(job.format, range(60))))
    figures = result.report.figures

    assert (figures["jobs"], figures["tasks"], figures["total"]["cpus"]) == (60, 5_400_000, 93_312)
    assert figures["agents"] <= 32
    assert starts(result.scenario) == list(range(0, 3600, 60))


def test_a_job_wider_than_the_machine_is_pointed_out():
    log = text("gang.swf").replace("MaxProcs: 4", "MaxProcs: 3")

    assert "too small for 1 job" in said(imported(log))


def test_a_window_keeps_the_jobs_that_were_then_waiting_or_running():
    result = read("gang.swf", start="400s")

    assert [(e.arrival, e.duration, e.estimate) for _, e in entries(result)] == [
        (0, 600, 600),
        (0, 100, 100),
    ]


@pytest.mark.parametrize(
    ("files", "option"),
    [
        (["gang.swf"], {"estimates": "exact"}),
        (["nan-nodes.csv", "nan-pods.csv"], {"qos": "priorities"}),
    ],
)
def test_the_change_that_an_import_offers_is_the_one_that_its_option_makes(files, option):
    plain, chosen = parse_scenario(read(*files).text), read(*files, **option).scenario
    [offered] = [each.alternative for each in plain.assumptions if each.alternative]

    assert plain.frameworks != chosen.frameworks
    assert edit_scenario(plain, offered.changes).frameworks == chosen.frameworks
    assert offered.text in [each.text for each in chosen.assumptions]


def test_qos_classes_stay_roles_when_they_become_priorities():
    result = read("nan-pods.csv", qos="priorities")

    assert {(role, each.priority) for role, each in entries(result)} == {
        ("LS", 2),
        ("Burstable", 1),
        ("BE", 0),
    }


def test_a_step_is_no_job():
    result = read("sacct-steps.txt")

    assert result.report.figures["jobs"] == 2
    assert [(e.arrival, e.duration, e.recorded_wait) for _, e in entries(result)] == [
        (0, 3600, 10),
        (600, 1800, 5),
    ]
    assert result.report.warnings == []


def test_a_slurm_job_is_a_gang_over_its_nodes_in_its_account_s_role():
    result = read("sacct-tres.txt")

    assert shapes(result) == [
        ("vision", 1, "cpus:16;gpus:4;mem:65536"),
        ("nlp", 4, "cpus:64;gpus:8;mem:256000"),
    ]
    assert starts(result.scenario) == [0, 7200]


def test_slurm_s_memory_may_be_for_each_cpu_or_each_node():
    assert shapes(read("sacct-reqmem-suffix.txt")) == [
        ("chem", 1, "cpus:4;mem:8000"),
        ("bio", 1, "cpus:2;mem:8192"),
    ]


def test_allocated_cpus_win_over_requested_ones():
    assert shapes(read("sacct-two-cpu-columns.txt"))[0] == ("chem", 1, "cpus:2")
    assert shapes(imported("cpu_request,cpus\n1,2\n")) == [("*", 1, "cpus:2")]


@pytest.mark.parametrize(
    ("headings", "cells", "gang", "task"),
    [
        ("AllocTRES", "cpu=2,gres/gpu:a100=2,gres/gpu=2,gres/gpumem=80G", 1, "cpus:2;gpus:2"),
        ("AllocTRES", "cpu=2,gres/gpu:a100=1,gres/gpu:t4=2,mem=1.50G", 1, "cpus:2;gpus:3;mem:1536"),
        ("AllocTRES", "cpu=10,mem=1000M,node=3", 10, "cpus:1;mem:100"),
        ("AllocTRES", "cpu=10,gres/gpu=5,node=2", 5, "cpus:2;gpus:1"),
        ("NCPUS|NNodes|ReqMem", "2K|2|8Gn", 2, "cpus:1024;mem:8192"),
        ("NCPUS|NNodes|ReqMem", "4|2|8G", 2, "cpus:2;mem:4096"),
        ("NCPUS|NNodes|ReqMem", "4|2|0?", 2, "cpus:2"),
        ("NCPUS|NNodes|ReqGRES", "4|2|gpu:4", 2, "cpus:2;gpus:4"),
        ("NCPUS|NNodes|AllocGRES", "4|2|gpu:4", 2, "cpus:2;gpus:2"),
    ],
)
def test_every_way_that_sacct_gives_resources(headings, cells, gang, task):
    assert shapes(imported(f"JobID|{headings}|\n7|{cells}|\n")) == [("*", gang, task)]


def test_a_slurm_job_that_never_started_is_left_out_and_a_time_limit_is_its_estimate():
    result = imported(
        "JobID|Submit|Start|Elapsed|Timelimit|AllocCPUS|State\n"
        "1|2024-05-06T08:00:00|2024-05-06T08:00:00|00:10:00|1-00:00:00|1|RUNNING\n"
        "2|2024-05-06T08:00:01|2024-05-06T08:00:01|00:10:00|Partition_Limit|1|FAILED\n"
        "3_[1-9]|2024-05-06T08:00:02|Unknown|00:00:00|01:00:00|1|PENDING\n"
        "4|2024-05-06T08:00:03|None|00:00:00|01:00:00|1|CANCELLED by 1000\n"
    )

    assert [each.estimate for _, each in entries(result)] == [86400, None]
    assert result.report.warnings == ["file1: Left out 2 jobs that never started."]


def test_sacct_s_aligned_columns_read_as_its_bars_do():
    aligned = (
        "JobID           Account  AllocCPUS      State    Elapsed\n"
        "------------ ---------- ---------- ---------- ----------\n"
        "501                chem          8 CANCELLED+   01:00:00\n"
        "501.batch          chem          8  CANCELLED   01:00:00\n"
        "502          astrophys+          4  COMPLETED   00:30:00\n"
    )
    result = imported(aligned)

    assert sorted(shapes(result)) == [("astrophys+", 1, "cpus:4"), ("chem", 1, "cpus:8")]
    assert "cut some names short" in said(result)


def test_sinfo_lists_the_nodes():
    node = "g1|64|515000|gpu:a100:4(S:0-1)\n"
    sinfo = f"NODELIST|CPUS|MEMORY|GRES\n{node}{node}c1|32|128000|(null)\n"

    assert [(a.name, str(a.resources), a.attributes) for a in imported(sinfo).scenario.agents] == [
        ("g1", "cpus:64;gpus:4;mem:515000", {"model": "a100"}),
        ("c1", "cpus:32;mem:128000", {}),
    ]


def test_a_virtual_cluster_is_a_role():
    assert shapes(read("gpu-num-headings.csv")) == [
        ("vcOne", 1, "cpus:8;gpus:2"),
        ("vcTwo", 1, "cpus:16;gpus:4"),
        ("vcOne", 1, "cpus:4;gpus:1"),
    ]


def test_nodes_divide_a_job_s_resources_and_workers_multiply_them():
    by_nodes = imported("node_num,gpu_num,cpu_num,mem_per_pod_GB\n2,16,64,1\n")
    by_workers = imported("gpu_request,cpu_request,worker_num\n8,32,2\n")

    assert shapes(by_nodes) == [("*", 2, "cpus:32;gpus:8;mem:1024")]
    assert shapes(by_workers) == [("*", 2, "cpus:32;gpus:8")]


def test_a_cluster_sized_for_a_trace_holds_its_widest_gang_and_its_gpu_models():
    table = "arrival,duration,cpus,gpus,gpu_model,workers\n0,5,10,0,,1\n9,5,6,0,,5\n9,5,1,1,T4,1\n"

    assert starts(imported(table).scenario) == [0, 9, 9]


def test_a_queue_that_is_the_start_less_the_arrival_is_a_recorded_wait():
    waits = entries(read("queue-is-a-wait.csv"))
    numbered = entries(imported("submit,start,queue,cpus\n0,7,1,1\n5,9,2,1\n"))

    assert [(role, e.recorded_wait) for role, e in waits] == [("*", n) for n in (7, 60, 20, 131)]
    assert [(role, e.recorded_wait) for role, e in numbered] == [("1", 7), ("2", 4)]


@pytest.mark.parametrize("blank", ["", "NaN"])
def test_a_job_without_an_arrival_is_from_before_the_trace(blank):
    result = imported(text("blank-arrival.csv").replace("4096,,,", f"4096,{blank},{blank},"))

    assert [(e.arrival, e.duration) for _, e in entries(result)] == [
        (0, float("inf")),
        (0, 900),
        (120, 600),
    ]
    assert "before the trace began" in said(result)


def test_a_job_from_before_a_trace_of_dates_arrives_at_its_first_date():
    table = "submit,end,cpus\n,2024-01-01 09:30,1\n2024-01-01 09:00,2024-01-01 09:10,1\n"

    assert [(e.arrival, e.duration) for _, e in entries(imported(table))] == [(0, 1800), (0, 600)]


def test_memory_that_is_tiny_for_its_cpus_looks_like_gb():
    table = text("memory-in-gib.csv")

    assert "Memory looks like GB" in said(imported(table))
    assert "Memory looks like GB" in said(imported("node,cpus,mem\nn0,64,512\n"))
    assert "Memory looks" not in said(imported(table.replace("memory_request", "memory_mb")))


def test_a_job_waits_for_the_gpu_model_that_it_needs():
    assert starts(read("task-gpu-model-nodes.csv", "task-gpu-model.csv").scenario) == [0, 600]


def test_nan_is_no_gpu_model():
    frameworks = read("nan-nodes.csv", "nan-pods.csv").scenario.frameworks

    assert [each.name for each in frameworks if each.constraints] == ["LS@V100M16|V100M32"]


def test_a_log_may_add_fields_of_its_own():
    figures = read("swf-extra-fields.swf").report.figures

    assert (figures["jobs"], figures["tasks"]) == (3, 7)


def test_dependencies_between_jobs_are_said_to_be_dropped():
    assert "Fields 17 and 18" in said(read("chain.swf"))
    assert "Fields 17 and 18" not in said(read("gang.swf"))


def test_a_walltime_beside_a_run_time_is_the_estimate():
    [(_, job)] = entries(imported("walltime,runtime,cpus\n1h,5m,1\n"))

    assert (job.duration, job.estimate) == (300, 3600)


def test_an_optional_cell_that_cannot_be_read_is_left_out_with_a_warning():
    result = imported("cpus,priority\n1,5\n1,high\n")

    assert [each.priority for _, each in entries(result)] == [5, 0]
    assert "priority could not be read, and was left out, in 1 row from line 3" in said(result)


@pytest.mark.parametrize("heading", ["State", "status", "gpu_time", "rate", "type"])
def test_a_column_of_another_meaning_is_taken_for_no_misspelling(heading):
    [warning] = imported(f"cpus,{heading}\n1,x\n").report.warnings

    assert warning == f'file1: The column "{heading}" is not used.'


def test_an_empty_table_gets_no_advice_on_mesos():
    with pytest.raises(InputError, match=r"^jobs\.csv: The file is empty\.$"):
        import_files([("jobs.csv", b"")])
