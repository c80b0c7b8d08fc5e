"""Tests written for pytest-benchmark as a suite, and the fixture that compares two callables."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import tare

CONFTEST = """
    import pytest

    @pytest.fixture(scope="module")
    def numbers():
        with open("log", "a") as log:
            log.write("up ")
            yield list(range(100, 0, -1))
            log.write("down ")

    def pytest_benchmark_update_json(config, benchmarks, output_json):
        pass
"""
SETTINGS = "[pytest]\naddopts = --strict-markers --benchmark-sort mean --benchmark-skip\n"
TESTS = """
    import os, time
    import pytest
    from pytest_benchmark.fixture import BenchmarkFixture

    def test_plain():
        raise SystemExit("only benchmarks run")

    @pytest.mark.benchmark(group="sums", min_rounds=3)
    @pytest.mark.parametrize("start", [0, 1.5], ids=["zero", "a,b/c"])
    def test_sum(benchmark: BenchmarkFixture, numbers, start):
        print("noise")
        assert benchmark(sum, numbers, start=start) == 5050 + start
        benchmark.extra_info.update(rate=1 / benchmark.stats.stats.mean, label="text")

    def test_sort(benchmark, numbers):
        def sort(values, reverse):
            assert values == numbers
            values.sort(reverse=reverse)
            return values

        def setup():
            time.sleep(0.01 * float(os.environ.get("SETUP", 0)))
            return (numbers.copy(),), {"reverse": False}

        assert benchmark.pedantic(sort, setup=setup, rounds=3)[0] == 1

    def test_wait(benchmark):
        benchmark.pedantic(time.sleep, args=(float(os.environ.get("WAIT", 0)),), iterations=2)
"""


@pytest.fixture
def bare_python(tmp_path_factory):
    """An environment with pytest and tare, and no other plugin."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    target, source = next(folder.glob("lib/*/site-packages")), Path(pytest.__file__).parents[1]
    names = "pytest _pytest py.py pluggy iniconfig packaging pygments exceptiongroup tomli"
    for name in [*names.split(), "typing_extensions.py"]:
        (target / name).symlink_to(source / name)
    for metadata in source.glob("pluggy-*"):
        (target / metadata.name).symlink_to(metadata)
    for name in ("tare", "tare_pytest"):
        (target / name).symlink_to(Path(tare.__file__).parents[1] / name)
    return folder / "bin/python"


@pytest.fixture
def write(cli):
    def files(**texts):
        for name, text in texts.items():
            (cli.folder / f"{name}.py").write_text(textwrap.dedent(text))

    return files


@pytest.fixture
def project(cli, write):
    write(conftest=CONFTEST, test_speed=TESTS)
    (cli.folder / "pytest.ini").write_text(SETTINGS)


def measure(cli, *options, python=sys.executable, flags="", status=0):
    line = f"{python} -m pytest {flags}"
    return cli.json("run", "--suite", line, "-t", "20ms", *options, status=status)["points"]


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("is_installed", [True, False])
def test_it_runs_with_or_without_pytest_benchmark(cli, bare_python, is_installed):
    points = measure(cli, python=sys.executable if is_installed else bare_python)
    names = ["test_sum[zero]", "test_sum[a,b/c]", "test_sort", "test_wait"]
    assert [(point["name"], point.get("reason")) for point in points] == [(n, None) for n in names]
    assert points[0]["metrics"]["rate"]["value"] > 0 < points[0]["metrics"]["time"]["value"]


@pytest.mark.usefixtures("project")
def test_the_names_are_pytest_benchmark_s(cli):
    own = "--override-ini=addopts=", "--benchmark-only", "--benchmark-max-time=0.001"
    type(cli)(sys.executable, cli.folder)("-m", "pytest", *own, "--benchmark-json=own.json")
    theirs = json.loads((cli.folder / "own.json").read_text())["benchmarks"]
    assert [point["name"] for point in measure(cli)] == [each["name"] for each in theirs]


@pytest.mark.usefixtures("project")
def test_a_slower_test_is_named_and_fixtures_are_shared_within_a_round(cli, bare_python):
    sides = f"{bare_python} -m pytest", f"WAIT=0.005 {bare_python} -m pytest"
    found = cli.json("compare", "--suite", *sides, "-r", 13, "--threshold", "100%", status=1)
    assert [each["name"] for each in found["comparisons"] if each["verdict"] == "worse"] == [
        "test_wait"
    ]
    assert (cli.folder / "log").read_text() == "up down " * 26


@pytest.mark.usefixtures("project")
def test_a_setup_is_not_timed(cli, monkeypatch):
    monkeypatch.setenv("SETUP", "10")
    (point,) = measure(cli, "-f", "test_sort")
    assert point["metrics"]["time"]["value"] < 0.1


def test_failures_skips_and_tests_of_one_name(cli, write, bare_python):
    source = """
        import pytest
        def test_wrong(benchmark): assert benchmark(int) == 1
        def test_raises(benchmark): benchmark(int, "x")
        def test_idle(benchmark): pass
        @pytest.mark.skip(reason="not today")
        def test_skipped(benchmark): pass
        class TestA:
            def test_twin(self, benchmark): benchmark(int)
        class TestB(TestA): pass
        def test_everywhere(benchmark): benchmark(int)
    """
    write(test_a=source, test_b="def test_everywhere(benchmark): benchmark(int)")
    points = measure(cli, python=bare_python, flags="-x", status=2)
    assert [(p.get("reason", "").partition("\n")[0], p.get("tags", {})) for p in points] == [
        ("assert 0 == 1", {}),
        ("ValueError: invalid literal for int() with base 10: 'x'", {}),
        ("it does not call the benchmark fixture", {}),
        ("not today", {}),
        *(("", {"path": path}) for path in ("TestA", "TestB", "test_a.py", "test_b.py")),
    ]


def test_coverage_and_parallel_workers_are_switched_off(cli, write):
    write(test_a="import sys\ndef test_a(benchmark): assert benchmark(sys.gettrace) is None")
    assert [point.get("reason") for point in measure(cli, flags="--cov . -n 2")] == [None]


def test_a_marked_test_without_the_fixture_is_timed_whole(cli, write):
    source = """
        import time, pytest
        @pytest.mark.benchmark
        @pytest.mark.parametrize("seconds", [0.002])
        def test_marked(seconds, tmp_path): time.sleep(seconds)
        def test_plain(): pass
    """
    write(test_a=source)
    (point,) = measure(cli)
    assert point["name"] == "test_marked[0.002]"
    assert point["metrics"]["time"]["value"] >= 0.002


def test_what_keeps_it_from_starting_is_named(cli, write, bare_python):
    def complaint():
        return cli("run", "--suite", f"{bare_python} -m pytest", status=2).stderr

    write(test_a="def test_a(): pass")
    assert "has no benchmarks" in complaint()
    write(test_a="import absent")
    assert "No module named 'absent'" in complaint()
    plugin = next(bare_python.parents[1].glob("lib/*/site-packages/tare_pytest"))
    plugin.unlink()
    assert "install the package tarebench" in complaint()


def test_the_plugin_is_inert_unless_asked_for(cli, write):
    source = """
        import sys
        def test_a(benchmark):
            assert type(benchmark).__module__ == "pytest_benchmark.fixture"
            assert "tare" not in sys.modules
            benchmark.pedantic(int)
    """
    write(test_a=source)
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_PLUGINS"}
    shown = type(cli)(sys.executable, cli.folder)("-m", "pytest", env=environment).stdout
    assert "tarebench" in shown


def test_the_compare_fixture_fails_only_on_worse(tare_compare):
    def slow():
        return sum(range(20_000))

    assert tare_compare(slow, int).verdict == "better"
    with pytest.raises(pytest.fail.Exception, match=r"worse: `slow` is .* slower than `int`"):
        tare_compare(int, slow)
    with pytest.raises(ValueError, match="fraction"):
        tare_compare(int, int, fail_above=5)
