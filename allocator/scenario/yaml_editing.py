"""Changing values in a YAML text, and leaving the rest as it was typed.

ruamel.yaml keeps comments, but is far slower than libyaml, and respaces what it writes. So it is
given only the lines of the entries that change, and all other lines are copied.
"""

import json
import re
from collections import defaultdict
from io import StringIO
from itertools import pairwise
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.anchor import Anchor
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from allocator.scenario.yaml_text import TYPED, Location

MAX_ROUND_TRIP_CHARACTERS = 2**18
KEY = re.compile(r"""(?:"([^"\\]*)"|'([^']*)'|([^\s\[{"'&*#-].*?)) *:(?= |$)""")
ONLY_COMMENT = re.compile(r"\s*(#|$)")
AMOUNTS = re.compile(r"[^:;\s]+:[^:;\s]+(;[^:;\s]+:[^:;\s]+)*")  # as we write them, unlike prose
TERMS = re.compile(r"[^:;]+:[^:;]+(;[^:;]+:[^:;]+)*")


class TextEdit(NamedTuple):
    """At `place`, `old` becomes `new`. None is no value; in a list, that inserts or removes."""

    place: Location
    old: Any
    new: Any


def rewrite_entries(lines: list[str], edits: list[TextEdit]) -> list[str]:
    """Edits a map or a list that has one entry under another, each entry by itself."""
    code = [n for n, line in enumerate(lines) if not ONLY_COMMENT.match(line) and line != "---"]
    margin = " " * (len(lines[code[0]]) - len(lines[code[0]].lstrip()))
    is_list = lines[code[0]].startswith("- ", len(margin))
    opens = re.compile("- " if is_list else KEY).match
    if not opens(lines[code[0]], len(margin)) or is_list != isinstance(edits[0].place[0], int):
        return round_trip(lines, edits)
    firsts = [index for index, n in enumerate(code) if opens(lines[n], len(margin))]
    spans = [
        (code[first], code[following - 1] + 1)
        for first, following in zip(firsts, [*firsts[1:], len(code)], strict=True)
    ]
    steps = range(len(spans)) if is_list else [key_of(lines[start]) for start, _ in spans]
    # A new name goes at the top, and any other new entry at the end.
    span_of = {"name": (0, 0)} | dict(zip(steps, spans, strict=True))
    by_step = defaultdict(list)
    for edit in edits:
        by_step[edit.place[0]].append(edit)
    end = spans[-1][1]
    pieces = [(span_of.get(step, (end, end)), group) for step, group in by_step.items()]
    rewritten, copied = [], 0
    for (start, stop), group in sorted(pieces, key=lambda piece: piece[0]):
        if is_list:
            group = [edit._replace(place=(0, *edit.place[1:])) for edit in group]
        entry = rewrite_entry([line.removeprefix(margin) for line in lines[start:stop]], group)
        rewritten += lines[copied:start] + [line and margin + line for line in entry]
        copied = stop
    return rewritten + lines[copied:]


def key_of(line: str) -> str:
    return "".join(KEY.findall(line.lstrip())[0])


def rewrite_entry(lines: list[str], edits: list[TextEdit]) -> list[str]:
    inner = [edit._replace(place=edit.place[1:]) for edit in edits]
    if lines and all(edit.place for edit in inner):
        if lines[0].startswith("- ") and KEY.match(lines[0], 2):
            first, *rest = rewrite_entries([f"  {lines[0][2:]}", *lines[1:]], inner)
            return [f"- {first[2:]}", *rest]
        if lines[1:] and (key := KEY.match(lines[0])) and ONLY_COMMENT.match(lines[0], key.end()):
            return [lines[0], *rewrite_entries(lines[1:], inner)]
    return round_trip(lines, edits)


def rewrite_json(lines: list[str], edits: list[TextEdit]) -> list[str]:
    root = with_edits(json.loads("\n".join(lines)), edits)
    return json.dumps(root, indent=2, ensure_ascii=False).split("\n")


def round_trip(lines: list[str], edits: list[TextEdit]) -> list[str]:
    text = "".join(f"{line}\n" for line in lines)
    if len(text) > MAX_ROUND_TRIP_CHARACTERS:
        raise ValueError("It would take too long.")
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 2**30
    if re.search(r"^ +- ", text, re.MULTILINE) or not text:
        yaml.indent(mapping=2, sequence=4, offset=2)
    root = yaml.load(text)
    if root is None:
        root = CommentedSeq() if isinstance(edits[0].place[0], int) else CommentedMap()
    if not (root := with_edits(root, edits)):
        return []
    yaml.dump(root, written := StringIO())
    result = written.getvalue().removesuffix("\n").split("\n")
    # ruamel.yaml indents a list even at the top.
    margin = min((line[: -len(line.lstrip())] for line in result if line.strip()), key=len)
    return [line.removeprefix(margin) for line in result]


def with_edits(root: Any, edits: list[TextEdit]) -> Any:
    for place, old, new in edits:
        node = root
        for step, next_step in pairwise(place):
            node[step] = node = editable(child(node, step), next_step)
        step = place[-1]
        if isinstance(node, list) and old is None:
            node.insert(int(step), styled(new))
        elif new is None:
            del node[step]
        else:
            node[step] = respelt(child(node, step), old, new)
    return root


def child(node: Any, step: Any) -> Any:
    return node[step] if isinstance(node, list) else node.get(step)


def editable(written: Any, next_step: str | int) -> Any:
    """A copy of a list or map to edit, since an alias elsewhere may name the same one."""
    if isinstance(written, CommentedMap | CommentedSeq) and written:
        own = written.copy_attributes(type(written)(written))
        setattr(own, Anchor.attrib, Anchor())
        return own
    if isinstance(written, list | dict) and written:
        return written
    # `roles: prod` is a list of one, and `attributes: "rack:r1"` a map.
    if isinstance(next_step, int):
        return styled([written])
    is_text = isinstance(written, str) and TERMS.fullmatch(written)
    return styled(terms_in(written) if is_text else {})


def respelt(written: Any, old: Any, new: Any) -> Any:
    """`new`, with each amount that has not changed as it was written: `mem: 32GB` stays."""
    if not all(isinstance(each, str) and AMOUNTS.fullmatch(each) for each in (old, new)):
        return styled(new)
    was, now = terms_in(old), terms_in(new)
    typed = editable(written, "")
    if not isinstance(typed, dict) or set(typed) != set(was):
        return styled(new)
    for name in was | now:
        if name not in now:
            del typed[name]
        elif now[name] != was.get(name):
            is_number = re.fullmatch(r"[\d.]+", now[name])
            typed[name] = json.loads(now[name]) if is_number else styled(now[name])
    if isinstance(written, str):
        return styled(";".join(f"{name}:{amount}" for name, amount in typed.items()))
    return typed


def terms_in(text: str) -> dict[str, Any]:
    terms = (term.partition(":") for term in text.split(";"))
    return {name.strip(): amount.strip() for name, _, amount in terms}


def styled(value: Any) -> Any:
    """A new value as people write it: a map on one line, and all text but a word in quotes."""
    if isinstance(value, str):
        is_word = re.fullmatch(r"[a-z0-9_./-]+", value) and not TYPED.fullmatch(value)
        return value if is_word else DoubleQuotedScalarString(value)
    if isinstance(value, dict):
        entries = CommentedMap({key: styled(item) for key, item in value.items()})
        entries.fa.set_flow_style()
        return entries
    if isinstance(value, list):
        items = CommentedSeq(map(styled, value))
        if not any(isinstance(item, dict) for item in value):
            items.fa.set_flow_style()
        return items
    return value
