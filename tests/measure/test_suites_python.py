"""`python -m tare FILE`, and BisectionEngine."""

import json
import sys
import textwrap
from pathlib import Path

import pytest
import tare
from helpers import values
from tare.ci import BisectionEngine, BisectionResult
from tare.core import Metric, Point, Run


@pytest.fixture
def measure(cli):
    def run(source, *options, status=0):
        (cli.folder / "suite.py").write_text("import tare\n" + textwrap.dedent(source))
        python = type(cli)(sys.executable, cli.folder)
        done = python("-m", "tare", "suite.py", "--json", "-t", "20ms", *options, status=status)
        return json.loads(done.stdout)["points"] if done.stdout else done.stderr

    return run


def test_parameters_reach_the_function_as_the_objects_given(measure):
    points = measure("""
        print("on import")
        @tare.benchmark("odd", shape=[(1, 2), "1..2", " 4Ki"], pick={"most": max, "least": min})
        def anything(bench, shape, pick):
            bench.metric("length", pick(len(shape), 3), direction="lower")
            bench.run(lambda: print(shape), items=10)
    """)
    found = {tuple(point["tags"].values()): values(point)["length"] for point in points}
    assert (found["(1, 2)", "least"], found["1..2", "most"], found[" 4Ki", "most"]) == (2, 4, 4)
    assert {point["name"] for point in points} == {"odd"}
    assert values(points[0])["items_per_second"] == pytest.approx(10 / values(points[0])["time"])


def test_functions_hooks_and_pipelines(measure):
    plain, hooked, generator, loader = measure("""
        import time
        @tare.benchmark
        def plain():
            time.sleep(0.002)

        @tare.benchmark()
        def hooked(bench):
            stack = []
            bench.run(stack.pop, setup=lambda: stack.extend("ab"), teardown=stack.pop)
            assert not stack

        @tare.benchmark(count=[5])
        def generator(count):
            yield from range(count)

        @tare.benchmark
        def loader(bench):
            bench.run_pipeline([[1, 2, 3]] * 9, sum, len, num_batches=4)
    """)
    assert values(plain)["time"] > 0.001
    assert values(hooked)["calls_per_sample"] == 1
    assert values(generator)["batches"] == 5
    assert values(loader)["items_per_second"] * values(loader)["time"] == pytest.approx(12)
    assert values(loader)["fetch_time"] > 0


def test_exceptions_crashes_and_skips_are_reported_and_the_rest_run(measure):
    raises, crashes, exits, skips, fine = measure(
        """
        import ctypes, sys
        @tare.benchmark
        def raises(bench):
            bench.run(lambda: {}["key"], teardown=list)
        @tare.benchmark
        def crashes():
            ctypes.string_at(0)
        @tare.benchmark
        def exits():
            sys.exit(4)
        @tare.benchmark
        def skips(bench):
            bench.skip("no data")
        @tare.benchmark
        def fine():
            pass
        """,
        status=2,
    )
    assert raises["reason"].startswith("KeyError: 'key'\n  File")
    assert "suite.py" in raises["reason"]
    assert "signal 11" in crashes["reason"]
    assert "status 4" in exits["reason"]
    assert (skips["status"], skips["reason"]) == ("skipped", "no data")
    assert values(fine)["time"] > 0


def test_a_file_that_is_broken_or_empty_says_so(measure):
    assert "ModuleNotFoundError" in measure("import absent_module", status=2)
    assert "has no benchmarks" in measure("", status=2)


@pytest.mark.parametrize("given", ["text", 3, [], [1, "1"], [object()]])
def test_values_without_lasting_names_are_refused(given):
    with pytest.raises((TypeError, ValueError), match="size"):
        tare.benchmark(size=given)(len)


def test_the_waiting_side_is_held_still(cli, monkeypatch):
    """Each side's thread writes to a shared file, and each call looks for the other's letter."""
    (cli.folder / "suite.py").write_text(
        textwrap.dedent("""
        import os, threading, time, tare
        @tare.benchmark
        def watchful(bench):
            log, mine = open("log", "ab+", 0), os.environ["SIDE"].encode()
            def scribble():
                while log.write(mine):
                    time.sleep(0.0002)
            def look():
                begin = os.path.getsize("log")
                time.sleep(0.003)
                intrusions.append(bool(os.pread(log.fileno(), 999, begin).replace(mine, b"")))
            intrusions = []
            threading.Thread(target=scribble, daemon=True).start()
            bench.run(look)
            bench.metric("intruded", all(intrusions[-2:]), direction="lower")
        """)
    )
    sides = (f"SIDE={side} {sys.executable} -m tare suite.py" for side in "ab")
    run = cli.json("compare", "--suite", *sides, "-r", 3)
    assert values(run["points"][0])["intruded"] < 0.5


def cost_here(_):
    if not Path("cost").exists():
        return None
    metrics = {"time": Metric(value=float(Path("cost").read_text()))}
    return Run(points=(Point(name="a", scenario="", metrics=metrics),))


def is_slow(run):
    return run.points[0].metrics["time"].value > 1


def test_the_engine_tests_both_ends_in_checkouts_of_its_own(repository):
    commits = repository.commit_costs([1, 1, 2, 2, None, 2, 2, 2, 2])
    before, here = repository.contents(), Path.cwd()
    engine = BisectionEngine(repository.folder, cost_here, is_slow)
    found = engine.bisect(commits[0], "main")
    assert (found.culprit_commit, found.is_regression_found) == (commits[2], True)
    assert found.tested_commits[:2] == (commits[0], commits[-1])
    assert found.skipped_commits == (commits[4],)
    assert f"first bad commit is {found.culprit_commit[:10]}" in found._repr_html_()
    assert BisectionResult.from_dict(found.to_dict()) == found
    assert commits[2] in str(found)
    assert not engine.bisect(commits[0], commits[1]).is_regression_found
    assert not engine.bisect(commits[2], commits[3]).is_regression_found
    assert (repository.contents(), Path.cwd()) == (before, here)


def test_the_engine_follows_first_parents(repository):
    (good,) = repository.commit_costs([1])
    repository.git("switch", "-c", "side")
    repository.commit_costs([2, 2])
    repository.git("switch", "main")
    repository.git("merge", "--no-ff", "side", "-m", "Merge")
    found = BisectionEngine(repository.folder, cost_here, is_slow).bisect(good, "main")
    assert found.culprit_commit == repository.git("rev-parse", "main")


def test_the_engine_gives_paired_verdicts(repository, build):
    commits = repository.commit_costs([1, 1, 1.1])
    suite = f"STEADY=$(cat cost) {build}/tests/suites/scripted_suite"
    found = BisectionEngine(repository.folder, suite=suite, filters=["steady"]).bisect(
        commits[0], "main"
    )
    assert found.culprit_commit == commits[2]
    assert found.effect.ratio == pytest.approx(1.1, abs=1e-4)


def test_the_engine_compares_the_working_copy_with_a_revision(repository, build):
    (commit,) = repository.commit_costs([1])
    (repository.folder / "cost").write_text("1.5")
    suite = f"STEADY=$(cat cost) {build}/tests/suites/scripted_suite"
    run = BisectionEngine(repository.folder, suite=suite, filters=["steady"]).compare("main")
    assert run.comparisons[0].ratio == pytest.approx(1.5, abs=1e-4)
    assert (run.kind, run.metadata["baseline_commit"]) == ("suite_comparison", commit)
    with pytest.raises(ValueError, match="a command or a suite"):
        BisectionEngine(repository.folder).compare("main")
    assert not any(repository.temporary.iterdir())


def test_the_engine_passes_errors_on_and_cleans_up(repository):
    repository.commit_costs([1, 2])
    engine = BisectionEngine(repository.folder, lambda _: 1 / 0, is_slow)
    with pytest.raises(ZeroDivisionError):
        engine.bisect("main~", "main")
    with pytest.raises(ValueError, match="not a commit"):
        engine.bisect("--all", "main")
    assert not any(repository.temporary.iterdir())
