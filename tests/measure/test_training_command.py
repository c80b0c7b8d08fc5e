"""`tare profile` on training loops, against the scripts' own timers."""

import json
import sys

import pytest

pytestmark = pytest.mark.heavy


@pytest.fixture
def diagnose(cli, root):
    def run(cause, loop="plain"):
        script = root / "bench/programs/planted.py"
        done = cli(
            "profile", "--json", "--html", "page.html", "--", sys.executable, script, cause, loop, 3
        )
        own = next(line for line in done.stderr.splitlines() if line.startswith('{"phases"'))
        return json.loads(done.stdout), json.loads(own)

    return run


@pytest.mark.parametrize(
    ("planted", "loop", "cause", "function"),
    [
        ("slow_transform", "trainer", "loader_computes", "augment"),
        ("sleeping_read", "plain", "loader_waits", "read_record"),
        ("no_workers", "plain", "no_workers", "augment"),
        ("too_many_threads", "plain", "too_many_threads", ""),
        ("heavy_optimizer", "plain", "heavy_optimizer", ""),
        ("slow_logging", "plain", "slow_other", "log_metrics"),
        ("slow_layer", "plain", "slow_layer", "RowNorm.forward"),
    ],
)
def test_the_planted_cause_comes_first(diagnose, cli, planted, loop, cause, function):
    found, own = diagnose(planted, loop)
    first = found["advice"][0]
    assert (first["cause"], first.get("function", "")[: len(function)]) == (cause, function)
    assert f"at most {first['most_gain']:.0%}" in first["text"]
    assert cause in (cli.folder / "page.html").read_text()

    whole, own_whole = sum(found["phases"].values()), sum(own["phases"].values())
    assert found["steps"] == own["steps"]
    assert whole == pytest.approx(own_whole, rel=0.25)
    for phase, seconds in found["phases"].items():
        assert seconds / whole == pytest.approx(own["phases"][phase] / own_whole, abs=0.12)


def test_a_healthy_job_gets_no_advice(diagnose):
    found, own = diagnose("none")
    assert found["advice"] == []
    assert 1 / found["steps_per_second"] == pytest.approx(own["median"], rel=0.5)
    assert found["startup_seconds"] > 0.2
    assert found["points"][0]["metrics"]["step_time"]["value"] == pytest.approx(
        1 / found["steps_per_second"]
    )


LOOP = """
import time, torch
torch.set_num_threads(1)
weights, other = torch.nn.Linear(64, 64), torch.nn.Linear(1, 1)
{setup}
for step in range(150):
    weights(torch.randn(4096, 64)).square().mean().backward()
    {update}
    time.sleep(0.01)
"""


def profile(cli, script, *options):
    (cli.folder / "train.py").write_text(script)
    return cli("profile", *options, "--", sys.executable, "train.py").stdout


def test_two_optimizers_share_a_step_and_the_text_leads_with_the_line(cli):
    setup = "both = [torch.optim.SGD(each.parameters(), 0.1) for each in (weights, other)]"
    text = profile(cli, LOOP.format(setup=setup, update="[each.step() for each in both]"))
    assert "over 150 steps" in text.splitlines()[0]
    assert "waiting in `<module>` (train.py:9)" in " ".join(text.split())


def test_a_loop_without_an_optimizer_has_phases_and_no_steps(cli):
    update = "weights.weight.data -= 0.1 * weights.weight.grad"
    found = json.loads(profile(cli, LOOP.format(setup="", update=update), "--json"))
    assert found["phases"]["other"] == pytest.approx(1.5, rel=0.4)
    assert "steps" not in found
    assert "step_time" in found["points"][0]["unavailable"]


def test_inference_is_no_training(cli):
    found = json.loads(
        profile(cli, LOOP.format(setup="", update="").replace(".backward()", ""), "--json")
    )
    assert not found.keys() & {"phases", "advice", "steps"}


CROWDED = """
import torch
class Numbers(torch.utils.data.IterableDataset):
    def __iter__(self):
        for _ in range(25):
            yield torch.tensor([sum(range(500_000)) % 2.0])
model = torch.nn.Linear(1, 1)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
for batch in torch.utils.data.DataLoader(Numbers(), num_workers=8):
    model(batch).sum().backward()
    optimizer.step()
"""


@pytest.mark.usefixtures("_one_core")
def test_workers_that_queue_for_one_core_are_told_from_slow_ones(cli):
    found = json.loads(profile(cli, CROWDED, "--json"))
    is_shared = any("Something else is using them" in each for each in found.get("warnings", ()))
    assert is_shared or found["advice"][0]["cause"] == "too_few_cores"
    assert "loader_computes" in [each["cause"] for each in found["advice"]]


BUSY_WORKER = """
import torch
def spin(count):
    return sum(range(count))
class Numbers(torch.utils.data.IterableDataset):
    def __iter__(self):
        for _ in range(100):
            yield torch.tensor([spin(400_000) % 2.0])
model = torch.nn.Linear(1, 1)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
for batch in torch.utils.data.DataLoader(Numbers(), num_workers=1):
    model(batch + sum(range(500_000)) % 2).sum().backward()
    optimizer.step()
"""


@pytest.mark.usefixtures("_one_core")
def test_a_worker_that_takes_the_loops_core_is_named(cli):
    found = json.loads(profile(cli, BUSY_WORKER, "--json"))
    assert "spin" in [each.get("function") for each in found["advice"]]


RECOMPILING = """
import time, torch
def backend(graph, _):
    time.sleep(1)
    return graph
model = torch.nn.Linear(8, 8)
compiled, optimizer = torch.compile(model, backend=backend), torch.optim.SGD(model.parameters(), 0)
for step in range(1000):
    compiled(torch.randn(4 if step < 900 else 3, 8)).sum().backward()
    optimizer.step()
"""


def test_compiling_again_is_not_the_forward_pass(cli):
    found = json.loads(profile(cli, RECOMPILING, "--json", "-o", "out.json"))
    assert found["phases"]["other"] > 0.9
    assert "recompiles" in [each["cause"] for each in found["advice"]]
    assert "Wall time: data 0%, forward" in cli("show", "out.json").stdout
