"""The examples in the docs run, and the docs describe this tree."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("console")
def test_sessions_run(page, prefix, tmp_path):
    shutil.copy(next(prefix.rglob("libtare.a")), tmp_path)
    environment = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    for line in re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.MULTILINE):
        subprocess.run(line, shell=True, check=True, cwd=tmp_path, env=environment)


@pytest.mark.heavy
@pages_with("python")
def test_python_runs(page, tmp_path):
    (tmp_path / "page.py").write_text("".join(blocks(page, "python")))
    subprocess.run([sys.executable, "page.py"], check=True, cwd=tmp_path)


@pages_with("c")
def test_c_is_taken_from_the_examples_that_are_built_and_run(page):
    examples = " ".join(" ".join(path.read_text().split()) for path in ROOT.glob("examples/*.c"))
    for block in blocks(page, "c"):
        assert " ".join(block.split()) in examples


@pages_with("json")
def test_json_opens(page, cli):
    for block in blocks(page, "json"):
        assert cli.json("show", "-", input=block)["points"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_includes_point_the_way_the_architecture_page_says():
    page = (ROOT / "docs/architecture.md").read_text()
    rows = dict(re.findall(r"^\| `src/(\w+)/` \|.*\|(.*)\|$", page, re.MULTILINE))
    assert set(rows) == {folder.name for folder in (ROOT / "src").iterdir()}
    for folder, uses in rows.items():
        text = "".join(path.read_text() for path in (ROOT / "src" / folder).glob("*.[ch]"))
        included = set(re.findall(r'#include "(\w+)/', text)) - {folder}
        assert included == set(re.findall(r"`(\w+)`", uses)), folder
