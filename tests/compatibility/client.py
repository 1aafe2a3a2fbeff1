"""A program that uses all that release 0.1.0 offered, and only that: library, commands and routes.

Each function gives what came back, by name, so that one version's answers can be held to another's.
"""

import dataclasses
import inspect
import json
import shlex
from collections.abc import Mapping
from contextlib import chdir
from functools import cached_property

import click
from click.testing import CliRunner

import allocator
from explorer.cli import main

LOG = "Before:\nround 0 allocate() took 2.5secs\nAfter:\nround 0 allocate() took 155ms\n"
FILES = {
    "jobs.csv": "arrival,duration,cpus,mem,role\n0,600,2,512,a\n30,60,1,256,b\n90,60,4,256,b\n",
    "before.folded": "main;parse 30\nmain;solve;step 70\n",
    "after.folded": "main;parse 30\nmain;solve;step 20\n",
    "bench.txt": LOG,
}
SCENARIO, FRAMEWORK = "unused-guarantee.yaml", "jenkins"
BENCHMARK = "bench suppress-offers --agents 8 --frameworks 16 --repeats 3"
COMMANDS = [
    f"run {SCENARIO} --seed 3 --engine literal --trace calls.jsonl --json",
    "replay calls.jsonl",
    "import state.json roles.json -o dump.yaml --json",
    "import jobs.csv --interval 30s -o trace.yaml --json",
    "import jobs.csv --json",
    f"explain {SCENARIO} --framework {FRAMEWORK} --round 30 --output fixed.yaml --json",
    "explain dump.yaml --framework marathon --launch 20 --size cpus:1;mem:512 --json",
    f"compare {SCENARIO} fixed.yaml --seeds 2 --json",
    f"sweep {SCENARIO} --vary scale.cluster=1,2 --seeds 2 --jobs 1 --resume points.jsonl --json",
    "profile after.folded --diff before.folded --json",
    "profile before.folded --speedscope saved.speedscope.json --json",
    "bench-log bench.txt --json",
    f"{BENCHMARK} --json",
]


def options():
    """Of each command: whether each option or argument is required, and its choices."""
    context = click.Context(main)
    return {
        name: {
            spelling if isinstance(option, click.Option) else "argument " + option.name: {
                "required": option.required,
                "takes a value": not getattr(option, "is_flag", False),
                "choices": dict.fromkeys(getattr(option.type, "choices", ()), True),
            }
            for option in main.get_command(context, name).params
            for spelling in option.opts + option.secondary_opts
        }
        for name in main.list_commands(context)
    }


def commands(folder):
    with chdir(folder):
        ended = {line: CliRunner().invoke(main, shlex.split(line)) for line in COMMANDS}
    assert not {line: end.output for line, end in ended.items() if end.exit_code}
    return {
        line: json.loads(
            end.stdout if "--json" in line else f"[{','.join(end.stdout.splitlines())}]"
        )
        for line, end in ended.items()
    }


def library(folder):
    scenario = allocator.load(folder / SCENARIO)
    result = allocator.run(scenario, seed=1)
    why = allocator.explain(scenario, FRAMEWORK, round=30)
    fixed = why.remedies[0].apply(scenario)
    comparison = allocator.compare(scenario, fixed, seeds=2)
    swept = allocator.sweep(scenario, {"scale.cluster": [1, 2]}, seeds=2, figure="launched")
    try:
        allocator.edit(scenario, {"agents[0].count": -1})
    except allocator.InputError as error:
        problems = error.problems
    made = {
        "scenario": allocator.edit(scenario, {"roles.payments.weight": 6}),
        "result": result,
        "explanation": why,
        "comparison": comparison,
        "sweep": swept,
        "problems": problems,
        "rows": [result.summary(), *result.framework_rows(), *result.role_rows(), *swept.rows()],
        "json": {"explanation": why.as_json(), "comparison": comparison.as_json()},
    }
    return {name: as_plain(each) for name, each in made.items()}


def signatures():
    """Of each public function and method: each parameter's place, and whether it is required."""
    public = {name: getattr(allocator, name) for name in allocator.__all__}
    functions = {name: each for name, each in public.items() if inspect.isfunction(each)}
    for name, kind in public.items():
        methods = vars(kind).items() if inspect.isclass(kind) else ()
        functions |= {f"{name}.{m}": f for m, f in methods if inspect.isfunction(f) and m[0] != "_"}
    return {
        name: {
            each.name: {
                "place": None if each.kind == each.KEYWORD_ONLY else place,
                "required": each.default is each.empty,
            }
            for place, each in enumerate(inspect.signature(function).parameters.values())
        }
        for name, function in functions.items()
    }


def as_plain(value):
    """An object as its public fields and properties."""
    if isinstance(value, Mapping):
        return {str(key): as_plain(each) for key, each in value.items()}
    kind = type(value)
    fields = (
        [field.name for field in dataclasses.fields(value)]
        if dataclasses.is_dataclass(value)
        else []
    )
    fields += [*getattr(kind, "_fields", ()), *getattr(kind, "model_fields", ())]
    if fields:
        own = (
            name
            for name, each in vars(kind).items()
            if isinstance(each, property | cached_property)
        )
        return {name: as_plain(getattr(value, name)) for name in [*fields, *own] if name[0] != "_"}
    if isinstance(value, list | tuple):
        return list(map(as_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)


def routes(server):
    """Of each operation: whether each parameter and each field of its body is required."""
    schema = server.get("schema/")

    def inputs(operation):
        found = {p["name"]: p.get("required", False) for p in operation.get("parameters", ())}
        for body in operation.get("requestBody", {}).get("content", {}).values():
            name = body["schema"].get("$ref", "").rpartition("/")[2]
            fields = schema["components"]["schemas"].get(name, {})
            found |= {
                key: key in fields.get("required", ()) for key in fields.get("properties", ())
            }
        return {name: {"required": required} for name, required in found.items()}

    paths = schema["paths"].items()
    return {f"{m} {path}": inputs(each) for path, methods in paths for m, each in methods.items()}


def fill(server, folder):
    """Stores something of every kind. Gives the replies, and the ids that `read` needs."""
    replies, ids = {}, {}

    def post(name, path, body=None):
        replies[name] = reply = server.post(path.format(**ids), body)
        ids[name] = reply.get("id")
        for job in server.get("jobs/?page_size=200")["results"]:
            assert server.wait(job["id"])["status"] == "done", job

    def send(name, path, *files):
        replies[name] = server.post_files(path.format(**ids), *(folder / file for file in files))
        ids[name] = replies[name].get("id")

    send("dump", "scenarios/", "state.json")
    send("applied", "scenarios/{dump}/apply/", "roles.json")
    send("dropped", "uploads/", "trace.yaml", "bench.txt")
    post("scenario", "scenarios/", {"text": (folder / SCENARIO).read_text()})
    scenario = {"scenario": ids["scenario"]}
    post("run", "runs/", scenario | {"profile": True, "seed": 2})
    post("example", "examples/subrole-escapes-limit/run/")
    post("review", "scenarios/validate/", {"text": "agents: 3"})
    edit = {"base": 1, "changes": {"roles.payments.weight": 3}}
    post("revision", "scenarios/{scenario}/revisions/", edit)
    post("fork", "scenarios/{scenario}/fork/", {"name": "A copy"})
    post("rerun", "runs/{run}/rounds/1/rerun/")
    for topic in ("cause", "remedies", "order"):
        asked = {"topic": topic, "framework": FRAMEWORK, "round": 30}
        post(
            topic,
            "runs/{run}/explanations/",
            asked | ({"agent": "node-1"} if topic == "order" else {}),
        )
    post("remedy", "comparisons/", {"explanation": ids["remedies"], "remedy": 0, "seeds": 2})
    what_if = {"run": ids["run"], "changes": [{"role": "payments", "weight": 4}], "seeds": 2}
    post("what_if", "comparisons/", what_if)
    question = {"framework": "marathon", "count": 20, "resources": "cpus:1;mem:512"}
    post("question", "questions/", question | {"scenario": ids["dump"]})
    grid = {"axes": [{"field": "scale.cluster", "values": "1, 2"}], "seeds": 2}
    post("size", "sweeps/size/", grid)
    post("sweep", "sweeps/", scenario | grid)
    timed = {"benchmark": "suppress-offers", "size": {"agents": 8, "frameworks": 16}, "repeats": 3}
    post("timed", "benchmark-runs/", timed)
    post("timed_again", "benchmark-runs/", timed)
    post("log", "benchmark-logs/", {"name": "Two rounds", "text": LOG})
    for name in ("before", "after"):
        send(name, "profiles/", f"{name}.folded")
    ids["sampled"] = server.get("profiles/?ordering=id")["results"][0]["id"]
    return replies, ids


READ = {
    "": "health/ examples/ scenarios/ runs/ jobs/ comparisons/ sweeps/ profiles/ benchmarks/ "
    "benchmark-runs/ benchmark-logs/ case-studies/ case-runs/ jobs/{run}/ "
    "sweeps/suggestions/?scenario={scenario} "
    "benchmark-runs/compare/?before={timed}&after={timed_again}",
    "scenarios/{scenario}/": ". revisions/ revisions/2/ download/?revision=1 deletion/ "
    "revisions/2/contents/ revisions/2/roles/ revisions/2/agents/ revisions/2/frameworks/ "
    "revisions/2/changes/",
    "scenarios/{dump}/": "download/ revisions/1/contents/",
    "runs/{run}/": ". outline/ outcome/ framework-outcomes/ findings/ waiting/ roles/ "
    "role-frameworks/?role=builds quota/?role=payments quotas/ timings/ rounds/1/ rounds/1/offers/ "
    "profiles/ stacks.folded series/shares/ series/utilisation/ series/tasks/ "
    "series/filters/ series/offers/ "
    "series/consumption/?role=payments series/headroom/ series/stages/ deletion/",
    "runs/{example}/": ". findings/ roles/?round=30 quota/?role=eng quotas/",
    "explanations/": "{cause}/ {cause}/agents/ {remedies}/ {order}/ {order}/order/",
    "comparisons/{remedy}/": ". differences/ changes/ outcomes/ requests/",
    "comparisons/{what_if}/": ". requests/",
    "sweeps/{sweep}/": ". results/ points/ figures/ deletion/",
    "profiles/{after}/": ". flame/ functions/ matches/?search=step graph/ profile.folded "
    "comparison/?before={before} flame/?before={before} functions/?before={before}",
    "profiles/{sampled}/": ". flame/ functions/ graph/ profile.folded",
    "benchmark-runs/{timed}/": ". download/",
    "benchmark-logs/{log}/": ". measurements/ unread/ comparison/ rows/",
}


def read(server, ids):
    """The status and the body, as JSON or else as text, of a GET of each route."""

    def get(route):
        status, body = server.request(route.format(**ids))
        return {"status": status, "body": json.loads(body) if body[:1] in b"[{" else body.decode()}

    routes = (under + end.strip(".") for under, ends in READ.items() for end in ends.split())
    return {route: get(route) for route in routes}
