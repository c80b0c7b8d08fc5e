"""`tare profile`. The programs count their own CPU time, so a busy machine changes little."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import until, values


def near(seconds):
    return pytest.approx(seconds, rel=0.35)


@pytest.fixture(params=["perf events if allowed", "perf events refused"])
def profile(request, cli, programs):
    """Gives the JSON, with its functions by name and with its stacks."""

    def run(*words, status=0):
        before = [programs / "without_perf"] * request.param.endswith("refused")
        command = [*before, cli.path, "profile", "--json", "--folded", "stacks", "--", *words]
        done = subprocess.run(
            list(map(str, command)), cwd=cli.folder, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == status, done.stderr
        found = json.loads(done.stdout)
        assert not before or found["points"][0]["conditions"]["sampling"] == "a CPU timer"
        found["stacks"] = (cli.folder / "stacks").read_text()
        return found | {each["name"]: each for each in reversed(found["functions"])}

    return run


def test_time_is_by_function_over_threads_and_children(profile, programs):
    found = profile(
        programs / "parts", "load", 400, "smooth", 200, "thread", 200, "child", 200, "sleep", 300
    )
    assert found["parse_row"]["self_seconds"] == near(0.4)
    assert found["load"]["self_seconds"] < 0.02
    assert found["load"]["total_seconds"] == near(0.4)
    for name in "geometry::Grid<float>::smooth", "in_thread", "in_child":
        assert found[name]["self_seconds"] == near(0.2)
    assert found["[waiting]"]["self_seconds"] > 0.25
    assert "main;run;load;parse_row " in found["stacks"]

    whole = values(found["points"][0])
    assert whole["complete_stacks"] > 0.97
    assert sum(each["self_seconds"] for each in found["functions"]) == pytest.approx(whole["time"])


def test_the_kernel_is_a_row_below_its_caller(profile, programs):
    found = profile(programs / "parts", "kernel", 400, "other", 400)
    assert found["[kernel]"]["self_seconds"] == near(0.4)
    assert found["in_kernel"]["total_seconds"] == near(0.4)
    assert found["other"]["total_seconds"] == near(0.4)


@pytest.mark.parametrize(
    ("part", "leaf"),
    [
        ("recurse", "other"),
        ("handler", "in_handler"),
        ("library", "adler32_z"),
        ("clear", "memset"),
        ("generate", "[generated code]"),
    ],
)
def test_stacks_reach_main(profile, programs, part, leaf):
    found = profile(programs / "parts", part, 200)
    assert found[leaf]["total_seconds"] == near(0.2)
    assert found["main"]["total_seconds"] == near(0.2)
    assert all(
        each["total_seconds"] < 0.3 for each in found["functions"] if each["kind"] != "other"
    )


def test_a_stack_that_is_too_deep_says_so(profile, programs):
    found = profile(programs / "parts", "deep", 200)
    assert found["[incomplete stack]"]["total_seconds"] == near(0.2)
    assert found["other"]["self_seconds"] == near(0.2)


def test_a_killed_program_keeps_its_profile(profile, programs):
    found = profile(programs / "parts", "load", 200, "kill", 0, status=137)
    assert found["parse_row"]["self_seconds"] == near(0.2)
    assert "signal 9" in found["warnings"][0]


def test_it_disturbs_nothing(profile, programs):
    for _ in range(5):
        assert profile(programs / "stress", 0.3)["__cxa_throw"]["total_seconds"] > 0


def test_a_stripped_program_is_one_row(profile, programs, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "bare", programs / "parts"], check=True)
    assert profile("./bare load 200; true")["[bare]"]["self_seconds"] == near(0.2)


def test_a_signal_is_passed_on(cli, programs, tmp_path):
    running = cli.start("profile", "--", f"{programs}/parts load 200; touch begun; exec sleep 60")
    until((tmp_path / "begun").exists)
    running.send_signal(signal.SIGTERM)
    assert "parse_row" in running.communicate()[0]
    assert running.returncode == 143


def test_what_cannot_be_sampled_is_an_error(cli, programs, tmp_path):
    source = "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 3); }"
    subprocess.run(
        ["cc", "-static", "-xc", "-", "-o", tmp_path / "static"],
        input=source,
        text=True,
        check=True,
    )
    assert "static executable" in cli("profile", "--", "./static", status=2).stderr
    for line in "./static; true", f"env -i {programs}/parts load 300":
        done = cli("profile", "--", line, status=2)
        assert "could not be sampled" in done.stderr
        assert done.stdout == ""
    assert "was not sampled" in cli("profile", "--", f"./static; {programs}/parts load 300").stderr
    assert "cannot run" in cli("profile", "--", "./absent", status=127).stderr
    assert "too little" in cli("profile", "--", "true").stderr


def test_the_exports_agree(cli, programs, tmp_path):
    shutil.copy(programs / "parts", tmp_path / "a;b")
    subprocess.run(["strip", tmp_path / "a;b"], check=True)
    line = f"{programs}/parts load 100 thread 100; './a;b' other 100"
    found = cli.json("profile", "--folded", "folded", "--speedscope", "scope.json", "--", line)
    wanted = {each["name"]: each["self_seconds"] for each in found["functions"]}

    scope = json.loads((tmp_path / "scope.json").read_text())
    names, [own] = [each["name"] for each in scope["shared"]["frames"]], scope["profiles"]
    stacks = [[names[at] for at in each] for each in own["samples"]]
    folded = [each.rsplit(" ", 1) for each in (tmp_path / "folded").read_text().splitlines()]
    for name in "parse_row", "[a;b]":
        weights = (
            weight
            for stack, weight in zip(stacks, own["weights"], strict=True)
            if stack[-1] == name
        )
        assert sum(weights) == pytest.approx(wanted[name])
        leaf = name.replace(";", ":")
        assert sum(
            int(us) for stack, us in folded if stack.split(";")[-1] == leaf
        ) == pytest.approx(1e6 * wanted[name], abs=10)


def test_top_functions_are_stored_and_followed(cli, programs):
    for ms in 100, 300:
        cli(
            "profile",
            "--save",
            "--name",
            "job",
            "--export-json",
            "run.json",
            "--",
            programs / "parts",
            "load",
            ms,
        )
    assert "parse_row" in cli("show", "run.json").stdout
    assert "parse_row" in cli("history", "--metric", "self_time").stdout


SCRIPT = """import time, zlib
class Größe:
    def spin(self):
        end = time.thread_time() + 0.3
        while time.thread_time() < end:
            for i in range(20000): i * i * i * i
def squeeze():
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        yield zlib.compress(bytes(range(256)) * 4000)
def main():
    Größe().spin()
    sorted(map(len, squeeze()))
main()
"""
MADE_IN_A_LOOP = """import time
for index in range(20):
    end = time.thread_time() + 0.03
    exec(f"def made_{index:02}():\\n while time.thread_time() < end: sum(range(9999))")
    globals().pop(f"made_{index:02}")()
"""


@pytest.fixture(params=range(9, 15), ids="3.{}".format)
def python(request):
    name = f"python3.{request.param}"
    if sys.version_info[1] == request.param:
        return request.param, sys.executable
    places = [*Path.home().glob(f".pyenv/versions/*/bin/{name}"), shutil.which(name)]
    found = (
        next(filter(None, places), None)
        if request.param != 14
        else request.getfixturevalue("conda") / "bin" / name
    )
    if not found:
        pytest.skip(f"needs {name}")
    return request.param, found


def test_python_shows_by_function_file_and_line(profile, python, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    found = profile(python[1], "script.py")
    if python[0] == 9:
        assert "Python 3.9" in found["warnings"][0]
        assert found["_PyEval_EvalFrameDefault"]["total_seconds"] > 0.4
        return
    spin = found["spin" if python[0] == 10 else "Größe.spin"]
    assert (Path(spin["file"]).name, spin["line"], spin["busiest_line"]) == ("script.py", 3, 6)
    # On a crowded core the timer gives few samples, so only the thread's sum is exact.
    halves = spin["total_seconds"], found["squeeze"]["total_seconds"]
    assert sum(halves) == near(0.6)
    assert min(*halves, spin["self_seconds"]) > 0.06
    assert found["squeeze"]["self_seconds"] < 0.1
    for line in found["stacks"].splitlines():
        if "squeeze" in line:
            assert line.startswith(
                "<module> (script.py:1);main (script.py:11);squeeze (script.py:7)"
            )


def test_code_at_a_reused_address_has_its_own_name(profile):
    found = profile(sys.executable, "-c", MADE_IN_A_LOOP)
    times = [
        each["total_seconds"] for each in found["functions"] if each["name"].startswith("made_")
    ]
    assert len(times) > 16
    assert max(times) < 0.1
