"""`--explain`. The changes are large, and the programs count their own CPU time."""

import json

import pytest

BRIEFLY = "--explain", "--runs", 10


def changes(found):
    """Without what the sampling's own luck may add."""
    return {each["name"]: each for each in found["attribution"] if abs(each["share"]) > 0.1}


@pytest.mark.parametrize("how", [[], ["--together"]], ids=str)
def test_the_function_and_its_caller_are_named(cli, programs, how, tmp_path):
    sides = [f"{programs}/parts other 40 load {ms}" for ms in (10, 60)]
    found = cli.json(
        "compare",
        *BRIEFLY,
        *how,
        *sides,
        "--export-json",
        "run.json",
        "--export-markdown",
        "run.md",
    )
    [change] = changes(found).values()
    assert (change["name"], change["verdict"], change["caller"]) == ("parse_row", "worse", "load")
    assert change["lower"] < change["share"] < change["upper"]
    assert change["share"] == pytest.approx(1, abs=0.3)
    assert found["comparisons"][0]["pairs"] == 10

    for text in cli("show", "run.json").stdout, (tmp_path / "run.md").read_text():
        assert "more time in `parse_row`, called from `load`" in text
        assert "is unexplained" in text
    cli("import", "run.json")
    assert cli.json("show", found["id"])["attribution"] == found["attribution"]


def test_the_caller_of_a_shared_leaf_and_a_wait_are_named(cli, programs):
    sides = [f"{programs}/parts other 40 clear {ms} sleep {ms}" for ms in (5, 60)]
    found = changes(cli.json("compare", *BRIEFLY, *sides))
    assert set(found) == {"clear_rows", "[waiting]"}
    assert found["clear_rows"]["callee"] == "memset"


@pytest.mark.parametrize(("variant", "name"), [("renamed", "parse_line"), ("inlined", "load")])
def test_renaming_and_inlining_are_moves(cli, programs, variant, name):
    sides = [f"{programs}/{each} other 50 load 50" for each in ("parts", f"parts_{variant}")]
    found = changes(cli.json("compare", *BRIEFLY, *sides))
    assert (found["parse_row"]["verdict"], found["parse_row"]["counterpart"]) == ("moved", name)


def test_too_little_time_says_so(cli, programs):
    line = f"{programs}/parts other 100"
    found = cli.json("compare", "--explain", "-t", "0.5", line, line)
    assert found["attribution"] == []
    assert "too few pairs" in found["explanations"][0]["note"]
    assert "attribution" not in cli.json("compare", "-r", 2, line, line)


def test_what_cannot_be_sampled_keeps_its_verdict(cli, programs):
    sides = [f"env -i {programs}/parts other {ms}" for ms in (80, 160)]
    text = cli("compare", *BRIEFLY, *sides).stdout
    assert "worse: " in text
    assert "could not be sampled" in text


def test_a_command_of_results_is_profiled_whole(cli, programs):
    line = f"{programs}/parts other 50 load {{0}}; printf 'name,time (ms)\\nall,{{0}}\\n'"
    found = cli.json("compare", *BRIEFLY, "--results", line.format(10), line.format(60), status=1)
    assert set(changes(found)) == {"parse_row"}


WORK = """#include <time.h>
#include <stdlib.h>
#define SPIN(name, us) __attribute__((noinline)) void name(void) { static volatile int sink; \\
    for (clock_t end = clock() + (us); clock() < end;) for (int i = 0; i < 20000; i++) sink = i; }
SPIN(set_up, 8000 * COST) SPIN(steady, 2000) SPIN(decode, 1000 * COST)
"""
SUITES = {
    "google": (
        "-lbenchmark -pthread",
        """#include <benchmark/benchmark.h>
void whole(benchmark::State &state) { set_up(); for (auto _ : state) { steady(); decode(); } }
BENCHMARK(whole); BENCHMARK_MAIN();""",
    ),
    "command": ("", "int main() { for (int i = 0; i < 15; i++) { steady(); decode(); } }"),
}


@pytest.fixture
def history(repository, request, tmp_path):
    """Commits in which `decode` takes 1, 1, 4 and 4 ms, and the line that builds one."""
    flags, source = SUITES[request.param]
    (tmp_path / "work.cc").write_text(WORK + source)
    return repository.commit_costs(
        [1, 1, 4, 4]
    ), f"c++ -O1 -DCOST=$(cat cost) work.cc {flags} -o work"


@pytest.mark.parametrize("history", ["google"], indirect=True)
def test_ci_explains_a_benchmark_without_its_set_up(cli, history, tmp_path):
    commits, build = history
    (tmp_path / "tare.json").write_text(
        json.dumps({"build": build, "suites": ["./work"], "explain": True})
    )
    found = cli.json("ci", "--base", commits[0], "--runs", 9, status=1)
    assert set(changes(found)) == {"decode"}
    assert changes(found)["decode"]["subject"] == "whole"
    assert "more time in `decode`" in (tmp_path / "tare-reports/summary.md").read_text()


@pytest.mark.parametrize("history", ["command"], indirect=True)
def test_a_bisection_explains_the_commit(cli, history):
    commits, build = history
    found = cli.json("bisect", commits[0], commits[3], "--build", build, "--explain", "./work")
    assert found["culprit"] == commits[2]
    assert set(changes(found)) == {"decode"}


def test_a_stored_explanation_opens_whole(cli, root):
    path = root / "tests/fixtures/run-v1-explained.json"
    stored, read = json.loads(path.read_text()), cli.json("show", path)
    for key in "attribution", "explanations":
        assert stored[key][0].items() <= read[key][0].items()
    assert "2.9% (2.4 to 3.4) is more time in `malloc`" in cli("show", path).stdout
