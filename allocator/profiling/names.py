"""What functions are called, and what can be told from a name."""

import re
import sys
from functools import cache
from pathlib import Path
from types import CodeType

_PROJECT = Path(__file__).parents[2]
# Python 3.11 gives these frames of their own, and 3.12 does not.
_INLINE = re.compile(r"(\.<locals>)?\.<(listcomp|dictcomp|setcomp|genexpr)>")
_PLACE = re.compile(r" \(([^()]+?\.\w+|<[\w .]+>)(?::\d+)*\)$")
_NAMESPACE = re.compile(r"(?:^|[ *&])(\w+)::")
_CLASS_PATH = re.compile(r"L?([a-z]\w*)[./]([a-z]\w*)[./]")
_BUILT_IN = re.compile(r"<(?:built-in method |method ')([\w.]+)(?:' of '([\w.]+)')?")
_JAVA_METHOD = re.compile(r"[\w$]++(?:/[\w$]++)++[:;]")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")


@cache
def code_name(code: CodeType) -> str:
    """`Class.method (package/module.py)`: with no line, so that it survives an edit."""
    function = _INLINE.sub("", code.co_qualname).replace("__create_fn__.<locals>", "dataclass")
    if function == "<lambda>" and code.co_varnames[:1] == ("_cls",):
        function = "NamedTuple.__new__"  # which Python writes as a lambda
    return f"{function} ({import_path(code.co_filename)})"


def is_comprehension(code: CodeType) -> bool:
    return code.co_name in ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")


@cache
def import_path(filename: str) -> str:
    """The file as an import would find it, so that no profile tells where anything is installed."""
    path = Path(filename)
    roots = [root for root in (_PROJECT, *map(Path, sys.path)) if path.is_relative_to(root)]
    if not path.is_absolute() or not roots:
        return path.name
    return path.relative_to(max(roots, key=lambda root: len(root.parts))).as_posix()


def split_name(name: str) -> tuple[str, str]:
    """A frame's function and its file, which is empty where the name gives none."""
    place = _PLACE.search(name, max(0, len(name) - 500))
    return (name[: place.start()], place[1]) if place else (name, "")


def short_name(name: str) -> str:
    """As a frame is labelled: with no file or Java package, and no C++ types or parameters."""
    short = split_name(name)[0]
    if built_in := _BUILT_IN.match(short):
        return ".".join(filter(None, [built_in[2], built_in[1].removeprefix("builtins.")]))
    if _JAVA_METHOD.match(short):
        return re.sub(r"[:;]+\.?", ".", short.rpartition("/")[2].removesuffix("_[j]"), count=1)
    if "::" not in short or re.search(r"operator ?[<>]|^<", short):
        return short
    call_operator = "::operator()" if "::operator()" in short else ""
    head, bracket, _ = (
        _without_templates(short).replace("(anonymous namespace)::", "").partition("(")
    )
    words = (head.removesuffix("::operator") + call_operator if bracket else head).split(" ")
    return next((word for word in reversed(words) if "::" in word), words[-1]) or short


def _without_templates(text: str) -> str:
    for _ in range(6):
        text = _TEMPLATE_ARGUMENTS.sub("", text)
    return text


def name_matches(name: str, search: str) -> bool:
    """Whether a search, in lower case, is in a function's full name or in its label."""
    return search in name.lower() or search in short_name(name).lower()


def package_of(name: str) -> str:
    """The folder, C++ namespace or Java package that a frame belongs to, or nothing."""
    function, file = split_name(name)
    if file.startswith("<"):
        return "built-in"
    if file:
        *folders, module = file.replace("\\", "/").rpartition("site-packages/")[2].split("/")
        kept = folders[-1:] if file.startswith("/") else folders[:2]
        return ".".join(kept) or module.removesuffix(".py")
    if function.endswith("_[k]"):
        return "kernel"
    if function.startswith(("<built-in ", "<method ")):
        return "built-in"
    if found := _CLASS_PATH.match(function):
        return f"{found[1]}.{found[2]}"
    # A return type comes first, so the function's own namespace is the last outside any brackets.
    namespaces = _NAMESPACE.findall(_without_templates(function[:500].partition("(")[0]))
    return namespaces[-1] if namespaces else ""
