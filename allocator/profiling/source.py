"""The source of our functions and plug-ins. A name may be from an upload, so is never a path."""

import ast
from collections.abc import Iterable
from functools import cache
from importlib.util import decode_source
from pathlib import Path

from typing_extensions import TypedDict

from allocator.profiling.names import import_path, split_name

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class FunctionSource(TypedDict):
    file: str
    line: int
    text: str


@cache
def _own_files() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    return {path.relative_to(package.parent).as_posix(): path for path in package.rglob("*.py")}


def source_of(name: str, plugin_files: Iterable[str] = ()) -> FunctionSource | None:
    """As installed now, found by name: a stored line number would go stale with an upgrade."""
    function, file = split_name(name)
    files = {import_path(path): Path(path) for path in plugin_files} | _own_files()
    try:
        text = decode_source(files[file].read_bytes())
        scope: ast.AST = ast.parse(text)
    except (KeyError, OSError, SyntaxError, ValueError):  # a plug-in's file may since have changed
        return None
    for part in function.split("."):
        if part not in ("<locals>", "<lambda>"):
            inner = (n for n in ast.walk(scope) if isinstance(n, DEFINITIONS) and n is not scope)
            found = next((node for node in inner if node.name == part), None)
            if found is None:
                return None
            scope = found
    if not isinstance(scope, DEFINITIONS):
        return None
    first = min(node.lineno for node in [scope, *scope.decorator_list])
    lines = text.split("\n")[first - 1 : scope.end_lineno]
    return {"file": file, "line": first, "text": "\n".join(s[scope.col_offset :] for s in lines)}
