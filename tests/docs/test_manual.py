"""The manual's commands and snippets run, print what it shows, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import allocator

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "OFFERSCOPE_DATA": str(folder / "data")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
    return " ".join(done.stdout.split())


@pytest.mark.parametrize("name", [n for n, page in PAGES.items() if BLOCK.search(page.read_text())])
def test_commands_and_snippets_run(name, tmp_path):
    for file in [*ROOT.glob("allocator/examples/*.yaml"), *ROOT.glob("docs/tutorial/*")]:
        shutil.copy(file, tmp_path)

    for language, block in BLOCK.findall(PAGES[name].read_text()):
        if language == "python":
            run([sys.executable, "-c", block], tmp_path)
            continue
        for command, shown in COMMAND.findall(block):
            printed = run(["sh", "-c", command], tmp_path)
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
