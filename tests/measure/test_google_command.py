"""Unedited programs of Google Benchmark as suites, with the system's library and with 1.9."""

import subprocess

import pytest

STEADY = "steady/2/manual_time"


@pytest.fixture(scope="module", params=["system", "1.9"])
def version(request):
    return request.param


@pytest.fixture(scope="module")
def program(version, root, request, tmp_path_factory):
    path, flags = tmp_path_factory.mktemp("google") / "bench", []
    if version == "1.9":
        conda = request.getfixturevalue("conda")
        flags = ["-DHAS_SKIPS", f"-I{conda}/include", f"-L{conda}/lib", f"-Wl,-rpath,{conda}/lib"]
    source = root / "tests/suites/google_suite.cc"
    subprocess.run(["c++", source, *flags, "-lbenchmark", "-pthread", "-o", path], check=True)
    return path


@pytest.fixture
def compare(program, cli):
    def run(old, new, *arguments, status=0):
        sides = f"{old} {program}", f"{new} {program}"
        found = cli.json("compare", "--suite", *sides, *arguments, status=status)
        return {each["name"]: each for each in found["comparisons"]}

    return run


def test_every_benchmark_runs_under_its_own_name(cli, program):
    listed = subprocess.check_output([program, "--benchmark_list_tests"], text=True).splitlines()
    points = {p["name"]: p for p in cli.json("run", "--suite", program, "-t", "20ms")["points"]}
    assert list(points) == listed[1:]
    assert all(point["metrics"]["time"]["value"] > 0 for point in points.values())
    steady = points[STEADY]["metrics"]
    assert (steady["time"]["value"], steady["time"]["n"]) == (pytest.approx(2e-4), 10)
    assert steady["items_per_second"]["value"] == pytest.approx(50 / 2e-4)
    assert steady["accuracy"]["value"] == pytest.approx(0.9)
    assert points["Table/scan/manual_time"]["metrics"]["time"]["value"] == pytest.approx(3e-4)
    assert "accuracy 0.9" in cli("run", "--suite", program, "-f", STEADY).stdout


def test_only_the_slower_benchmarks_are_named(compare):
    found = compare("", "STEADY=1.03", "-f", "manual_time", status=1)
    changed = {name: each["ratio"] for name, each in found.items() if each["verdict"] != "same"}
    slower = STEADY, "summed/2/repeats:3/manual_time"
    assert changed == pytest.approx(dict.fromkeys(slower, 1.03), abs=1e-4)
    assert len(found) == 6


def test_more_work_is_worse_in_one_thread_and_in_two(compare):
    found = compare("", "STEPS=20000", "-f", "computes", "-f", "threaded", status=1)
    assert [each["verdict"] for each in found.values()] == ["worse", "worse"]


def test_a_wait_counts_though_it_takes_no_cpu_time(compare):
    (found,) = compare("", "WAIT=20000", "-f", "waits", status=1).values()
    assert found["value"] >= 0.02


@pytest.mark.parametrize(
    ("how", "verdict", "reason"),
    [("error", "failed", "out of cheese"), ("crash", "failed", "9"), ("skip", "missing", "today")],
)
def test_one_failure_does_not_stop_the_rest(compare, version, how, verdict, reason):
    if how == "skip" and version != "1.9":
        pytest.skip("before 1.8 a skip is an error")
    found = compare("", f"FRAGILE={how}", "-f", "fragile", "-f", STEADY, status=3)
    assert found["fragile/manual_time"]["verdict"] == verdict
    assert reason in found["fragile/manual_time"]["reason"]
    assert found[STEADY]["verdict"] == "same"


def test_its_own_flags_and_a_script_around_it_are_kept(cli, program):
    flags = "--benchmark_filter=steady --benchmark_format=json --benchmark_out=mine.json"
    (cli.folder / "script").write_text(f'cd / && {program} "$@"; echo done')
    points = cli.json("run", "--suite", f"sh script {flags}", "-r", 2)["points"]
    assert [point["name"] for point in points] == [STEADY, "steady/20/manual_time"]
    assert points[0]["metrics"]["time"]["n"] == 2


def test_it_is_bisected(cli, repository, program):
    commits = repository.commit_costs([1, 1, 1.05, 1.05])
    line = f"STEADY=$(cat cost) {program}"
    found = cli.json("bisect", commits[0], "main", "--suite", line, "-f", "steady")
    assert (found["culprit"], found["effect"]["name"]) == (commits[2], STEADY)


@pytest.mark.parametrize("flags", ["", "--benchmark_filter=computes 2> /dev/null"])
def test_as_a_plain_command_it_gets_no_verdict_on_its_time(cli, program, monkeypatch, flags):
    monkeypatch.setenv("BENCHMARK_MIN_TIME", "0.001")
    sides = f"{program} {flags}", f"STEPS=2000 {program} {flags}"
    shown = cli("compare", "--fail-above", "5%", *sides, status=3).stdout
    assert "incomparable: " in shown
    assert "Use --suite" in shown
    assert "faster" not in shown


def test_when_its_messages_are_hidden_that_is_a_warning(cli, program):
    line = f"BENCHMARK_FILTER=fragile {program} 2> /dev/null"
    assert "Use --suite" in cli("run", "-r", 1, line).stderr
    assert "Use --suite" not in cli("run", "-r", 1, f"{cli.path} --version").stderr


def test_a_fixed_number_of_iterations_may_be_timed_whole(cli, program):
    line = f"{program} --benchmark_filter=fragile --benchmark_min_time=10x; true"
    assert cli.json("compare", "-r", 2, line, line)["comparisons"][0]["verdict"] == "inconclusive"


def test_its_code_lies_in_pages_of_its_own(cli, program, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", "libz.so.1")
    script = f"cat /proc/$$/smaps > maps; exec {program}"
    (cli.folder / "script").write_text(script)
    cli("run", "--suite", "sh script", "-f", STEADY, "-r", 1)
    maps = (cli.folder / "maps").read_text()
    code = maps[maps.index("r-xp") :]
    assert int(code[code.index("Anonymous:") :].split()[1]) > 0
    assert "libz.so" in maps


def test_a_program_with_address_sanitizer_still_starts(cli, root):
    source = root / "tests/suites/google_suite.cc"
    flags = "-fsanitize=address", "-lbenchmark", "-pthread", "-o", cli.folder / "checked"
    subprocess.run(["c++", source, *flags], check=True)
    (point,) = cli.json("run", "--suite", "./checked", "-f", STEADY, "-r", 1)["points"]
    assert point["metrics"]["time"]["value"] == pytest.approx(2e-4)


@pytest.mark.parametrize(
    "flag", ["repetitions=1", "repetitions=3", "counters_tabular", "color=true"]
)
def test_its_console_output_reads_as_its_json_does(cli, program, monkeypatch, flag):
    monkeypatch.setenv("BENCHMARK_MIN_TIME", "0.001")
    monkeypatch.setenv("FRAGILE", "error")
    shown = type(cli)(program, cli.folder)(f"--benchmark_{flag}", "--benchmark_out=exact.json")
    points = cli.json("show", "-", input=shown.stderr + shown.stdout)["points"]
    for point, exact in zip(points, cli.json("show", "exact.json")["points"], strict=True):
        assert (point["name"], point.get("reason")) == (exact["name"], exact.get("reason"))
        assert {k: m["value"] for k, m in point["metrics"].items()} == pytest.approx(
            {k: m["value"] for k, m in exact["metrics"].items()}, rel=0.01, abs=1e-9
        )
