import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allocator.errors import InputError
from allocator.scenario import edit_scenario, find_warnings, parse_scenario, review_scenario
from allocator.simulation import simulate
from tests.importers.dumps import agent, framework, imported, state, task

TASKS = "arrival,duration,cpus,mem,role\n0,60,0.5,2048,eng\n90,3600,2,512,ops\n"
NODES = (
    "sn,cpu_milli,memory_mib,gpu,model\nn0,8000,16384,0,\nn1,8000,16384,2,T4\nn2,8000,16384,2,A10\n"
)
PODS = """\
name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time
p0,1500,1024,1,460,,LS,Running,10,400,100
p1,1000,0,2,1000,T4|V100,BE,Pending,20,50,
"""
SWF = """\
; MaxNodes: 2
; MaxProcs: 8
1  0 5 100 10 -1 -1 10 600 -1 1 7 3 -1 -1 1 -1 -1
3 60 5  -1 -1 -1 -1  2 600 -1 1 8 3 -1 -1 1 -1 -1
"""


def tasks_in(*files, **options):
    return [
        (group.roles[0], each.count, str(each.resources), each.arrival, each.duration)
        for group in imported(*files, **options).scenario.frameworks
        for each in group.tasks
    ]


@pytest.mark.parametrize(
    "saved",
    [
        TASKS,
        TASKS.replace("\n", "\r\n").encode("utf-16"),
        TASKS.replace(",", ";").replace(".", ","),
        TASKS.replace(",", "\t"),
        "Tasks of March, all teams\n\n" + TASKS.replace("\n", "\n,,,,\n\n"),
        'Submit Time,Runtime (min),CPU,Memory (GB),Queue\n0,1,"0.5",2,eng\n90, 60, 2, 0.5, ops',
        "arrival,duration,cpus,mem,role\n0s,1m,500m,2 GiB,eng\n1m30s,1:00:00,2,512MB,ops\n",
        'start,end,cpus,mem,role\n2024-01-31 09:00,2024-01-31T09:01Z,0.5,"2,048",eng\n'
        "31 Jan 2024 09:01:30,2024-01-31 10:01:30,2,512,ops\n",
        "Account|Partition|Submit|End|Elapsed|AllocCPUS|ReqMem\n"
        "eng|cpu|0|Unknown|00:01:00|0.5|2G\nops|cpu|90|Unknown|01:00:00|2|512M\n",
    ],
    ids=["plain", "utf-16", "semicolons", "tabs", "title", "headings", "units", "dates", "slurm"],
)
def test_a_table_as_people_save_it_gives_the_same_tasks(saved):
    assert tasks_in(saved) == [
        ("eng", 1, "cpus:0.5;mem:2048", 0, 60),
        ("ops", 1, "cpus:2;mem:512", 90, 3600),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cpus;mem\n1;2.048\n", 'line 2: mem: "2.048" could be 2048 or 2 and a fraction'),
        ("cpus,arrival\n1,01/02/2024\n", "line 2: arrival: .*more than one way"),
        ("cpus,arrival\n1,13/02/2024\n1,02/13/2024\n", "day first and others with the month"),
        ("cpus,arrival\n1,13/02/24\n", "line 2: arrival: .*Write dates as"),
        ("cpus,mem\n-1,5\nx,5\n", "(?s)line 2: cpus: cannot be negative.*line 3: cpus: must be a"),
        ("cpus,mem\n1,nan\n", "line 2: mem: must be a number"),
        ("cpus,mem\n0,5,512\n", "line 2: This row has 3 cells"),
        ("cpus,cores\n1,2\n", "mean the same"),
        ("cpus,start,end\n1,5,4\n", "ends before it starts"),
        ("cpus,arrival\n1,1700000000000\n", "arrival_ms"),
        ("job,owner\n1,x\n", "no column of resources"),
        ("job,queue,threads\n1,cpu,4\n", "no column of resources"),
        ("cpus,duration\n1,1900-01-01 02:00\n", "line 2: duration: must be a length of time"),
        ("cpus,arrival\n1,31 Jan 2024 09:00 PM\n", "line 2: arrival: .*Write dates as"),
        ("cpus,arrival\n1,31 Jan 2024 09:00 CET\n", "line 2: arrival: .*Write dates as"),
        ("cpus,end\n1,2024-01-31 09:00\n", "line 2: This task's end is a date"),
        ("cpus,mem\n", "no rows"),
        (SWF + "4 70 5", "line 5: A job has 18 fields"),
    ],
)
def test_a_wrong_trace_names_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        imported(text)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("cpus,duratoin\n1,5\n", 'The column "duratoin" is not used. Did you mean "duration"?'),
        ("cpus,mem\n1,512\nn/a,512\n", "cpus is blank, so 0, in 1 row."),
        ("cpus,role\n1,eng\n1,Eng\n", '"Eng" and "eng" are different roles'),
        ("cpus,arrival\n1,45294.375\n", "look like a spreadsheet's dates"),
        ("cpus,mem\n1,4\n", "read as 4 MB mem. If the column is not in MB, say so"),
        ("cpus,mem\n1,4294967296\n", "as in mem_bytes"),
        ("cpus,arrival\n1,0\n1,2024-01-01\n", "decades apart"),
        ("node,cpus\nn0,0\nn1,4\n", "Left out 1 row without any resources."),
        ("name,cpus\na,1\nTotal,1\n", "Line 3 is a total, and was left out."),
    ],
)
def test_what_may_have_been_misread_is_pointed_out(text, warning):
    assert warning in imported(text).report.warnings[0]


@pytest.mark.parametrize(
    "dates",
    [
        ("05.02.2024 14:15:00", "13.01.2024 09:30:00"),
        ("2/5/2024 2:15 PM", "1/13/2024 9:30 AM"),
        ("05/02/2024 15:15+01:00", "13/01/2024 9:30"),
        ("2024/2/5 14:15", "2024.01.13 9:30"),
    ],
)
def test_a_day_above_12_in_any_row_settles_the_order_of_dates(dates):
    table = "submitted,cpus\n" + "".join(f"{date},1\n" for date in dates)

    assert [arrival for *_, arrival, _ in tasks_in(table)] == [0, 23 * 86400 + 4.75 * 3600]


def test_another_column_can_settle_the_order_of_dates():
    assert tasks_in("start,end,cpus\n12.01.2024,13.01.2024,1\n")[0][-1] == 86400


def test_a_requested_time_is_not_an_arrival():
    assert tasks_in("start,requested_time,runtime,cpus\n5,3600,60,1\n") == [
        ("*", 1, "cpus:1", 5, 60)
    ]


def test_many_unused_columns_do_not_crowd_out_other_warnings():
    extra = [f"x{number}" for number in range(25)]
    table = ",".join([*extra, "cpus", "mem"]) + "\n" + "1," * 26 + "4\n"

    unused, memory = imported(table).report.warnings

    assert unused.endswith('"x23" and "x24" are not used.')
    assert "read as 4 MB mem" in memory


def test_the_peak_load_is_of_the_cluster_as_its_scenario_scales_it():
    cluster = "agents: [{name: n, count: 4, resources: 'cpus:4'}]\nframeworks: []\n"

    result = imported(cluster + "scale: {cluster: 0.5}", "duration,cpus\n60,4\n")

    assert result.report.figures["peak_load"] == {"cpus": 0.5}


def test_a_pod_runs_from_its_scheduling_with_its_share_of_a_gpu():
    assert tasks_in(PODS, NODES) == [
        ("BE", 1, "cpus:1;gpus:2", 20, 30),
        ("LS", 1, "cpus:1.5;gpus:0.46;mem:1024", 10, 300),
    ]


def test_a_pod_waits_for_a_gpu_model_that_it_accepts():
    assert simulate(imported(PODS, NODES).scenario).cluster.launched == 2
    assert simulate(imported(PODS, NODES.replace("T4", "P100")).scenario).cluster.pending == 1


@pytest.mark.parametrize(
    "text", [SWF, "A log\n" + SWF.replace("\n", "\r\n\r\n"), SWF.replace(" 1 7", ";1;7")]
)
def test_with_offers_a_wide_job_is_split_and_an_unknown_run_time_is_the_one_requested(text):
    assert tasks_in(text, mode="offers") == [
        ("group3/user7", 2, "cpus:4", 0, 100),
        ("group3/user7", 1, "cpus:2", 0, 100),
        ("group3/user8", 1, "cpus:2", 60, 600),
    ]


def test_a_team_may_be_called_na():
    assert [role for role, *_ in tasks_in("cpus,team\n1,NA\n1,\n")] == ["NA", "*"]


def test_a_table_with_roles_lists_tasks_even_if_it_names_their_hosts():
    assert tasks_in("cpus,role,host\n1,eng,h1\n") == [("eng", 1, "cpus:1", 0, math.inf)]


@pytest.mark.parametrize(
    "saved",
    [
        "; Fields: job, submit, wait, runtime, processors, memory\n" + SWF,
        ";job\tsubmit\twait\truntime\tprocs\n" + SWF,
        SWF + "4 70 -1 -1 -1 -1 -1 8 600 -1 5 7 3 -1 -1 1 -1 -1\n",
        SWF + "1 0 5 60 10 -1 -1 10 600 -1 2 7 3 -1 -1 1 -1 -1\n",
    ],
    ids=["legend", "tabbed legend", "cancelled before it ran", "also listed in parts"],
)
def test_what_is_no_job_of_its_own_adds_none_to_a_log(saved):
    assert tasks_in(saved) == tasks_in(SWF)


def test_a_log_s_header_may_group_its_thousands():
    log = SWF.replace("MaxProcs: 8", "MaxProcs: 1,024")

    assert imported(log).report.figures["total"]["cpus"] == 1024


def test_a_contended_trace_runs_to_its_end():
    result = imported(SWF, mode="offers")

    assert result.report.figures["peak_load"] == {"cpus": 1.5}
    assert simulate(result.scenario).cluster.finished == 4


def test_a_window_starts_at_zero_with_the_tasks_then_running():
    assert tasks_in(TASKS, start="45s", until="80s") == [("eng", 1, "cpus:0.5;mem:2048", 0, 15)]
    with pytest.raises(InputError, match="Tasks arrive from 0s to 90s"):
        imported(TASKS, start="9d")


def test_the_warning_of_a_long_interval_lasts_until_the_interval_is_short():
    found = imported(TASKS, interval="1m")
    longer, shorter = (edit_scenario(found.scenario, {"allocator.interval": n}) for n in (120, 5))

    assert sum("Waits are distorted" in warning for warning in found.report.warnings) == 1
    assert [each.field for each in find_warnings(longer)] == ["allocator.interval"]
    assert find_warnings(shorter) == []


def test_tasks_can_run_on_a_dumped_cluster():
    report = imported(TASKS, state([agent()])).report

    assert report.figures["peak_load"] == {"cpus": 0.25, "mem": 0.25}
    assert "Nothing contends: at its peak the trace uses 25.0%" in report.warnings[0]


def test_the_warning_of_an_idle_cluster_lasts_until_the_trace_contends():
    scenario = imported(TASKS, state([agent(id) for id in "abcd"])).scenario
    halved, full = (edit_scenario(scenario, {"scale.cluster": n}) for n in (0.5, 0.062))

    [warning] = find_warnings(halved)
    assert "uses 12.5% of the cluster's cpus" in warning.message
    assert "Set scale.cluster to about 0.062" in warning.message
    assert find_warnings(full) == []


def test_the_warning_of_an_idle_cluster_points_to_no_line():
    _, [warning] = review_scenario(imported(TASKS, state([agent()])).text)

    assert (warning.message[:16], warning.line) == ("Nothing contends", None)


def test_a_trace_contends_with_the_tasks_that_a_dump_left_running():
    busy = state([agent()], [framework(tasks=[task(cpus=7)])])

    assert not any("Nothing contends" in each for each in imported(TASKS, busy).report.warnings)


PIECES = [*',;"\n-. \t', "", "0", "1e400", "forever", "x", "9" * 30, "1:00:00", "é", "٣"]


@given(st.sampled_from([TASKS, NODES, PODS, SWF]), st.data())
def test_a_damaged_trace_gives_a_scenario_or_a_clear_error(text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        end = start + data.draw(st.integers(0, 4))
        text = text[:start] + data.draw(st.sampled_from(PIECES)) + text[end:]
    try:
        result = imported(text)
    except InputError as error:
        assert error.problems[0].message
    else:
        assert parse_scenario(result.text) == result.scenario
