"""The manual's commands and snippets run, print what it shows, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import allocator
from tests.commands import environment, offerscope, python

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def in_a_shell(command, **settings):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = environment(PATH=path, **settings)
    return subprocess.run(command, shell=True, env=variables, capture_output=True, text=True)


def forked(command, **settings):
    """Several times as quick as a shell, for a command that needs none."""
    words = shlex.split(command.replace("\\\n", ""))
    unquoted = re.sub(r"""'[^']*'|"[^"$`]*"|\\\n""", "", command)
    if words[0] != "offerscope" or not re.fullmatch(r"[\w ./,:=-]*", unquoted):
        return in_a_shell(command, **settings)
    return offerscope(*words[1:], **settings)


def output(run, text):
    done = run(text, OFFERSCOPE_DATA=Path("data").absolute())
    assert done.returncode == 0, f"{text}\n{done.stderr}"
    return " ".join(done.stdout.split())


@pytest.mark.parametrize("name", [n for n, page in PAGES.items() if BLOCK.search(page.read_text())])
def test_commands_and_snippets_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in [*ROOT.glob("allocator/examples/*.yaml"), *ROOT.glob("docs/tutorial/*")]:
        shutil.copy(file, tmp_path)

    for language, block in BLOCK.findall(PAGES[name].read_text()):
        if language == "python":
            output(python, block)
            continue
        for command, shown in COMMAND.findall(block):
            printed = output(in_a_shell if name == "README.md" else forked, command)
            for excerpt in shown.split("..."):
                assert " ".join(excerpt.split()) in printed


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    page = PAGES[name]
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("name", allocator.__all__)
def test_every_public_name_exists_and_is_described(name):
    assert callable(getattr(allocator, name))
    assert re.search(rf"`(allocator\.)?{name}[`(]", PAGES["library.md"].read_text())


def test_the_glossary_says_what_the_pages_say():
    script = (ROOT / "static/js/ui/glossary.js").read_text()
    terms = re.findall(r'^  "?([^":\n]+(?:: [^"\n]+)?)"?:\s+"(.*)",$', script, re.MULTILINE)
    rows = re.findall(r"^\| (.*) \| (.*) \|$", PAGES["glossary.md"].read_text(), re.MULTILINE)

    assert rows[1:] == terms
