"""The examples in the docs run, and the docs describe this tree."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language, but=None):
    pages = [page for page in PAGES if blocks(page, language) and page.name != but]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def assert_same_verdicts(shown, printed):
    """In order. `same` is left out, since a busy machine may make it `inconclusive`."""
    words = re.compile(r"^(worse|better|found|gate failed|gate passed)\b", re.MULTILINE)
    remaining = iter(words.findall(printed))
    assert all(word in remaining for word in words.findall(shown)), printed


@pytest.fixture
def _a_git_user(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "tests")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tests@localhost")


@pytest.mark.usefixtures("_a_git_user")
@pages_with("console")
def test_sessions_run(page, prefix, tmp_path):
    """As one script, in which a line that shows its exit status must give that of a failed gate."""
    library = next(prefix.rglob("libtare.a"))
    shutil.copytree(ROOT / "examples/projects", tmp_path / "examples/projects")
    # The examples compress it, which takes minutes with the debugging information.
    subprocess.run(["strip", "--strip-debug", library, "-o", tmp_path / "libtare.a"], check=True)
    for file in (ROOT / "tests/fixtures/chain.json", ROOT / "examples/zlib_suite.c"):
        shutil.copy(file, tmp_path)
    (tmp_path / "bench.py").write_text("".join(blocks(page, "python")))
    environment = os.environ | {
        "PATH": f"{prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": library.parent / "pkgconfig",
        "LD_LIBRARY_PATH": library.parent,
    }
    lines = re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.MULTILINE)
    script = "".join(f"{line} || exit 1\n" for line in lines).replace(
        'echo "status $?"', "test $? = 1"
    )
    output = subprocess.check_output(script, shell=True, text=True, cwd=tmp_path, env=environment)
    assert_same_verdicts("".join(blocks(page, "console")), output)


@pytest.mark.heavy
@pytest.mark.usefixtures("_a_git_user")
@pages_with("python", but="jobs.md")  # test_launchers.py runs it under torchrun
def test_python_runs(page, tmp_path):
    (tmp_path / "page.py").write_text("".join(blocks(page, "python")))
    output = subprocess.check_output([sys.executable, "page.py"], text=True, cwd=tmp_path)
    assert_same_verdicts("".join(blocks(page, "text")), output)


@pages_with("c")
def test_c_is_taken_from_the_examples_that_are_built_and_run(page):
    examples = " ".join(" ".join(path.read_text().split()) for path in ROOT.glob("examples/*.c"))
    for block in blocks(page, "c"):
        assert " ".join(block.split()) in examples


@pages_with("json")
def test_json_opens(page, cli):
    for block in blocks(page, "json"):
        if "points" in json.loads(block):
            assert cli.json("show", "-", input=block)["points"]
            continue
        if "suites" in json.loads(block):  # the tutorials run these
            assert block in [
                path.read_text() for path in ROOT.glob("examples/projects/*/tare.json")
            ]
            continue
        if "layers" in json.loads(block):
            assert cli.json("checkpoint", "-", "--budget", "100%", input=block)["feasible"]
            continue
        (cli.folder / "rules.json").write_text(block)
        (cli.folder / "old.csv").write_text(
            "name,time (ms),tokens_per_second\nio/read,5,950\ntiny/add,1,950\nstartup,150,950\n"
        )
        (cli.folder / "new.csv").write_text(
            (cli.folder / "old.csv").read_text().replace("150", "250")
        )
        assert (
            "200" in cli("check", "old.csv", "new.csv", "--config", "rules.json", status=1).stdout
        )


def test_the_ci_recipe_passes_a_steady_branch_and_fails_a_slow_one(cli):
    (recipe,) = blocks(ROOT / "docs/analyze/checking.md", "yaml")
    unfolded = re.sub(r"( >)?\n    ", " ", recipe)
    measure, check, store = re.findall(r"^[- ] run: (.*)", unfolded, re.MULTILINE)
    environment = {**os.environ, "GITHUB_STEP_SUMMARY": "summary.md"}
    environment["PATH"] = f"{Path(cli.path).parent}:{environment['PATH']}"

    def job(commit, nanoseconds, step):
        bench = cli.folder / "bench"
        bench.write_text(f"#!/bin/sh\necho 'BenchmarkParse 100 {nanoseconds} ns/op'\n")
        bench.chmod(0o755)
        options = {"shell": True, "cwd": cli.folder, "env": {**environment, "GITHUB_SHA": commit}}
        return subprocess.run(f"{measure} && {step}", **options).returncode

    assert job("a", 1000, check) == 3
    for commit, nanoseconds in enumerate([1000, 1010, 990, 1005, 995, 1000]):
        assert job(str(commit), nanoseconds, store) == 0
    assert job("b", 1004, check) == 0
    assert job("c", 1300, check) == 1
    assert "BenchmarkParse" in (cli.folder / "summary.md").read_text()
    assert "<failure" in (cli.folder / "check.xml").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
