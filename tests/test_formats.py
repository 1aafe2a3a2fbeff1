import pytest

from allocator.errors import InputError
from allocator.formats import READERS, Evidence, Purpose, purpose_of, reader
from allocator.importers.traces.records import Trace
from allocator.profiling import read_profiles
from tests.importers.dumps import imported

FOLDED = "<module>;main;work 3\n"
LOG = "Added 5 agents in 4ms\nAgents: 5\n"
TABLE = "arrival;cpus\n0;1\n"
MANIFEST = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n"
QUEUE = "apiVersion: kueue.x-k8s.io/v1beta1\nkind: ClusterQueue\n"


@pytest.mark.parametrize(
    ("text", "purpose"),
    [
        (FOLDED, "profile"),
        ("[[vdso]];now 1\nagents::run;main 2\n", "profile"),
        (LOG, "benchmark log"),
        (TABLE, "scenario"),
        ("description: Added 5 agents in 4ms\nagents: []\n", "scenario"),
        ("<html>", "scenario"),
        ("", "scenario"),
        ("\0", "scenario"),
    ],
)
def test_a_file_s_content_says_what_it_is_for(text, purpose):
    assert purpose_of(text.encode()) == purpose


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('{"nb_res": 4, "jobs": [{"id": "a", "subtime": 0}], "profiles": {}}', "a Batsim workload"),
        (MANIFEST, "a Kubernetes manifest"),
        ('{\n  "apiVersion": "v1",\n  "items": []\n}', "a Kubernetes manifest"),
        (QUEUE, "a Kueue manifest"),
        (f"{MANIFEST}---\n{QUEUE}", "a Kueue manifest"),
        ('{"apiVersion": "kueue.x-k8s.io/v1beta1", "kind": "Workload"}', "a Kueue manifest"),
        ("<configuration><property><name>yarn.scheduler.capacity.root.queues</name>", "YARN"),
        ('<?xml version="1.0"?>\n<allocations>\n<queue name="a"/></allocations>', "YARN"),
        ('{"apps": {"app": [{"id": "application_1"}]}}', "YARN"),
        ('{"jobs": [{"account": "chem", "time": {"elapsed": 5}}]}', "--parsable2"),
        ("Dear all,\nhello", "no known format"),
    ],
)
def test_another_scheduler_s_file_is_named_with_the_formats_that_are_read(text, name):
    with pytest.raises(InputError, match=f"{name}.*Standard Workload Format") as error:
        imported(text)

    assert "/state" not in str(error.value)


def test_a_file_for_another_purpose_is_named():
    with pytest.raises(InputError, match="folded stacks, which opens as a profile, not a scenario"):
        imported(FOLDED)
    with pytest.raises(InputError, match=r"raw perf\.data"):
        imported(b"PERFILE2\0\0\0")
    with pytest.raises(InputError, match="which opens as a scenario, not a profile"):
        read_profiles(b"agents: []\nframeworks: []")


def test_a_table_may_hold_the_words_of_a_master_s_refusal():
    assert imported("cpus,role\n1,forbidden\n").report.figures["tasks"] == 1


def test_a_new_format_needs_only_to_register_itself(monkeypatch):
    monkeypatch.setattr("allocator.formats.READERS", list(READERS))

    @reader("a rack list", Purpose.SCENARIO, Evidence.SIGNATURE, lambda f: f.start[:4] == "RACK")
    def read_racks(text):
        return Trace("racks", agents=[{"name": "r", "resources": f"cpus:{text.split()[1]}"}])

    assert imported("RACK 12").report.figures["total"]["cpus"] == 12
