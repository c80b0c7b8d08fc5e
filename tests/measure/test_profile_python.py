"""`tare.profile`, and `explain` on Python's calls and suites."""

import json
import multiprocessing
import os
import subprocess
import sys
import threading
import time

import pytest
import tare


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(5000))


def in_old_thread(go):
    spin(0.3)
    go.wait()
    spin(0.2)


def in_new_thread():
    spin(0.2)


def in_fork():
    spin(0.2)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("timer", [False, True])
def test_a_block_is_profiled_with_its_threads_and_children(programs, timer):
    go, environment = threading.Barrier(2), dict(os.environ)
    old = threading.Thread(target=in_old_thread, args=[go])
    old.start()
    while not go.n_waiting:
        time.sleep(0.01)
    with tare.profile(timer=timer) as found:
        go.wait()
        old.join()
        for each in (
            threading.Thread(target=in_new_thread),
            multiprocessing.get_context("fork").Process(target=in_fork),
        ):
            each.start()
            each.join()
        subprocess.run([programs / "parts", "load", "200"], check=True)
    for name in "in_old_thread", "in_new_thread", "in_fork", "parse_row":
        assert found[name].total_seconds == pytest.approx(0.2, rel=0.35)
    assert found.functions[0] == found["spin"]
    assert found["spin"].busiest_line == spin.__code__.co_firstlineno + 3
    assert dict(os.environ) == environment


def test_results_are_shown_saved_and_survive_an_exception(tmp_path):
    found = tare.profile("job")
    with pytest.raises(RuntimeError, match="no results"):
        found.to_run()
    with pytest.raises(tare.UnavailableError, match="already"), found:  # noqa: PT012
        spin(0.1)
        tare.profile().__enter__()
    assert "spin" in str(found)
    assert 'class="flame"' in found._repr_html_()
    assert [each.name for each in found.to_run().points[:2]] == ["job", "spin"]
    for name, mark in (
        ("a.html", "<!DOC"),
        ("a.folded", ";spin ("),
        ("a.speedscope.json", "$schema"),
        ("a.json", "functions"),
    ):
        found.save(tmp_path / name)
        assert mark in (tmp_path / name).read_text()
    with pytest.raises(ValueError, match="give a format"):
        found.save(tmp_path / "a.txt")


def parse(steps):
    for _ in range(steps):
        pass


def load(steps):
    parse(steps)
    sum(range(60000))


def test_calls_are_explained():
    found = tare.compare_calls(lambda: load(10000), lambda: load(80000), explain=True)
    first = found.attribution[0]
    assert (first.name, first.verdict, first.caller, first.file) == (
        "parse",
        "worse",
        "load",
        __file__,
    )
    assert "more time in `parse` (test_profile_python.py:" in str(found)
    assert tare.Run.from_dict(found.run.to_dict()) == found.run


BENCHMARKS = """import os
def parse():
    for _ in range(int(os.environ["STEPS"])): pass
def whole():
    parse()
    sum(range(60000))
def test_whole(benchmark):
    for _ in range(20): parse()
    benchmark(whole)
"""


def test_a_benchmark_of_pytest_is_explained(cli, tmp_path):
    (tmp_path / "test_it.py").write_text(BENCHMARKS)
    sides = [f"STEPS={steps} {sys.executable} -m pytest test_it.py" for steps in (10000, 100000)]
    quickly = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    found = cli.json("compare", "--suite", "--explain", "-r", 9, *sides, status=1, env=quickly)
    assert [each["name"] for each in found["attribution"] if each["share"] > 0.2] == ["parse"]


TRAINING = """import tare, torch
from torch import nn
model = nn.Sequential(nn.TransformerEncoderLayer(128, 4, 512), nn.Conv1d(16, 16, 3))
optimizer = torch.optim.AdamW(model.parameters())
torch.set_num_threads(1)
with tare.profile() as found:
    for batch in torch.utils.data.DataLoader(torch.randn(1280, 16, 128), 64, num_workers=2):
        model(batch).square().mean().backward()
        optimizer.step()
found.save("found.json")
"""


@pytest.mark.heavy
def test_a_training_step_has_its_operators_and_whole_stacks(tmp_path):
    subprocess.run([sys.executable, "-c", TRAINING], cwd=tmp_path, check=True)
    found = json.loads((tmp_path / "found.json").read_text())
    operators = {each["name"] for each in found["functions"] if each["kind"] == "operator"}
    assert operators >= {"aten::mm", "aten::addmm", "aten::linear"}
    assert found["points"][0]["metrics"]["complete_stacks"]["value"] > 0.97
