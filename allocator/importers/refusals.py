"""Files that cannot be imported, each named for what it is, with what to bring instead."""

import re
from pathlib import PurePath

from allocator.formats import Evidence, InputFile, Purpose, refuse

FETCH = "Fetch the leading master's state: curl -fsSL http://MASTER:5050/state -o state.json"
SUPPORTED = (
    "Offerscope reads scenarios, a Mesos master's JSON replies and log, CSV tables of jobs or "
    "nodes, Slurm's sacct output, and Standard Workload Format logs."
)
AS_A_TABLE = "Write the jobs as a CSV table, with the columns arrival, duration, cpus and role."
AS_ROLES = "Write its queues as a scenario's roles, with their weights, guarantees and limits."

OTHER_SCHEDULERS = [
    (
        r'^[ {-]*"?apiVersion"?: *"?kueue\.x-k8s\.io/',
        f"This is a Kueue manifest. {AS_ROLES}",
    ),
    (
        r'^apiVersion: *\S|\A\{\s*"(apiVersion|kind)" *:',
        f"This is a Kubernetes manifest or list. {AS_A_TABLE} List the nodes in another.",
    ),
    (
        r"<name>\s*yarn\.scheduler\.|^yarn\.scheduler\.[\w.-]+ *=|^ *(<\?xml.{,80})?<allocations>",
        f"This is the configuration of a YARN scheduler. {AS_ROLES}",
    ),
    (
        r'\A\{\s*"((apps|nodes|scheduler)"\s*:\s*\{\s*"(app|node|schedulerInfo)'
        r'|clusterMetrics|am\.type|num\.nodes)"',
        f"This is a reply or a trace of YARN. {AS_A_TABLE}",
    ),
    (r'\A\{(?s:.*?)"(nb_res|subtime)"\s*:', f"This is a Batsim workload. {AS_A_TABLE}"),
    (
        r'\A\{(?s:.*?)"time"\s*:\s*\{\s*"elapsed"\s*:',
        "This is Slurm's JSON. Run sacct with --parsable2 instead of --json.",
    ),
]
HTML = re.compile(
    r"(HTTP/.*\n(.+\n)*\s*)?<(!|(html|head|body|title|h\d|a|p|div|center|script|meta)[\s>])", re.I
)
MASTER_REFUSAL = re.compile(
    r"no (leader|master)|not (the )?lead|unauthori[sz]ed|forbidden|^HTTP/\S+ [345]\d\d", re.I
)


def refuse_text(pattern: str, advice: str) -> None:
    refuse(
        Purpose.SCENARIO,
        Evidence.SIGNATURE,
        lambda file: re.search(pattern, file.start[:20_000], re.MULTILINE),
        f"{advice} {SUPPORTED}",
    )


def about_html(file: InputFile) -> str:
    status = re.search(r"\b[345]\d\d [A-Z][a-z]+( [A-Z][a-z]+){0,3}|Unauthorized", file.start)
    said = f' that says "{status[0]}"' if status else ""
    return (
        f"This is an HTML page{said}, not JSON: an error, a login or the web UI. {FETCH} "
        "(add -u USER or an Authorization header if the master needs one)"
    )


def about_empty(file: InputFile) -> str:
    if PurePath(file.name).suffix.lower() not in ("", ".json"):
        return "The file is empty."
    return f"The file is empty. A master that is not the leader answers with a redirect. {FETCH}"


refuse(
    Purpose.SCENARIO,
    Evidence.BYTES,
    lambda file: file.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15")),
    "This is a spreadsheet's workbook, a zip archive or a Parquet file. Save or unpack it as CSV.",
)
for pattern, advice in OTHER_SCHEDULERS:
    refuse_text(pattern, advice)
refuse(Purpose.SCENARIO, Evidence.SIGNATURE, lambda file: HTML.match(file.start[:5000]), about_html)
refuse(
    Purpose.SCENARIO,
    Evidence.HINT,
    lambda file: len(file.start) < 2000 and MASTER_REFUSAL.search(file.start),
    f"This is a master's refusal or redirect, not its state. {FETCH}",
)
refuse(Purpose.SCENARIO, Evidence.HINT, lambda file: not file.start, about_empty)
refuse(Purpose.SCENARIO, Evidence.NONE, bool, f"This file is of no known format. {SUPPORTED}")
