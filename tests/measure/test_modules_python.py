"""profile_modules on real PyTorch, against sizes worked out on paper and sleeps of known length.

A busy machine only lengthens a sleep, so times are checked from below.
"""

import collections
import dataclasses
import random
import re
import time
from types import SimpleNamespace

import pytest
from tare import Run, Timer
from tare.core import Metric, Point
from tare.profiling import profile_modules

pytestmark = pytest.mark.heavy

NAP = 0.02
ONE_NAP = NAP * 0.999  # the timer's clock is not the one that sleep uses
QUICK = {"repeats": 2, "warmup": 0}
X_BYTES = 4 * 8 * 4


@pytest.fixture
def torch():
    import torch

    return torch


@pytest.fixture
def x(torch):
    return torch.randn(4, 8)


@pytest.fixture
def make(torch):
    """Builds modules from functions, which get the module and then its inputs."""

    class Slow(torch.autograd.Function):
        @staticmethod
        def forward(context, x, naps):
            context.naps = naps
            return x.clone()

        @staticmethod
        def backward(context, gradient):
            time.sleep(context.naps * NAP)
            return gradient, None

    def module(forward, **children):
        made = type("Net", (torch.nn.Module,), {"forward": forward})()
        for name, child in children.items():
            setattr(made, name, child)
        return made

    def sleeper(forward, backward):
        return module(lambda _, x: time.sleep(forward * NAP) or Slow.apply(x, backward))

    return SimpleNamespace(
        module=module, sleeper=sleeper, slow=Slow.apply, linear=lambda: torch.nn.Linear(8, 8)
    )


def assert_naps(cost, forward, backward):
    assert cost.self_forward_sec >= forward * ONE_NAP
    assert cost.self_backward_sec >= backward * ONE_NAP


def test_time_goes_to_the_module_that_spent_it(torch, make, x):
    def forward(self, x):
        x = make.slow(self.first(x), 1)
        time.sleep(NAP)
        for layer in self.layers:
            x = layer(x)
        return make.slow(x, 1)

    layers = torch.nn.ModuleList([make.sleeper(2, 1), make.sleeper(1, 3)])
    model = make.module(forward, first=make.linear(), layers=layers, unused=make.linear())
    began = time.perf_counter()
    profile = profile_modules(
        model, x, loss_fn=lambda y: time.sleep(NAP) or make.slow(y, 2).sum(), **QUICK
    )
    # Nothing is counted twice: the steps with and without hooks fit in the time that they took.
    hooked = sum(cost.forward_sec + cost.backward_sec for cost in (profile[""], profile.loss))
    assert (hooked + profile.step_time.value) * QUICK["repeats"] < time.perf_counter() - began
    assert_naps(profile[""], 1, 2)
    assert_naps(profile["layers.0"], 2, 1)
    assert_naps(profile["layers.1"], 1, 3)
    assert_naps(profile.loss, 1, 2)
    assert (profile["layers"].calls, profile["layers"].self_forward_sec) == (0, 0)
    assert profile["layers"].backward_sec >= 4 * ONE_NAP
    assert profile.step_time.value >= 13 * ONE_NAP
    assert profile[""].forward_sec == pytest.approx(
        sum(cost.self_forward_sec or 0 for cost in profile.modules)
    )
    assert (profile["unused"].forward_sec, profile["unused"].saved_bytes) == (None, None)
    assert "not called" in profile["unused"].unavailable["forward_time"]


def test_in_place_operations_and_residuals(torch, make, x):
    def forward(self, x):
        out = self.slow(self.linear(self.relu(x)))
        out += x
        out[:, :4] *= 2
        return self.relu(out)

    parts = {"relu": torch.nn.ReLU(inplace=True), "linear": make.linear()}
    block = make.module(forward, **parts, slow=make.sleeper(1, 2))
    original = x.requires_grad_().detach().clone()
    profile = profile_modules(torch.nn.Sequential(block), x, **QUICK)
    assert_naps(profile["0.slow"], 1, 2)
    assert (profile["0.relu"].calls, profile["0.relu"].saved_bytes) == (2, 2 * X_BYTES)
    assert profile["0.linear"].saved_bytes == 0  # its input is the first ReLU's output
    assert profile["0"].self_backward_sec > 0
    assert (torch.equal(x, original), x.grad) == (True, None)


def test_saved_bytes_count_live_storage_once_and_no_weights(torch, make, x):
    def square_a_view(_, x):
        x.exp()  # dropped, and with it what it saved
        return x[:2] * x[2:]

    layers = [torch.nn.Linear(8, 32), torch.nn.Tanh(), torch.nn.Linear(32, 16)]
    model = torch.nn.Sequential(*layers, make.module(square_a_view), torch.nn.BatchNorm1d(16))
    profile = profile_modules(model, x, **QUICK)
    # The input; tanh's output, shared with the next; the base of two views; input, mean, deviation.
    floats = [4 * 8, 4 * 32, 0, 4 * 16, 2 * 16 + 16 + 16]
    assert [cost.saved_bytes for cost in profile.modules[1:]] == [4 * each for each in floats]
    assert (profile[""].saved_bytes, profile[""].self_saved_bytes) == (4 * sum(floats), 0)


def test_sparse_activations_are_sized_or_said_to_be_unknown(torch, make, x):
    multiply = make.module(lambda self, graph, x: graph @ self.linear(x), linear=make.linear())
    profile = profile_modules(multiply, torch.eye(4).to_sparse(), x, **QUICK)
    assert profile[""].self_saved_bytes == 4 * (2 * 8 + 4)

    opaque = make.module(lambda self, x: self.linear(x).to_mkldnn().relu(), linear=make.linear())
    if torch.backends.mkldnn.is_available():
        profile = profile_modules(opaque, x, loss_fn=lambda y: y.to_dense().sum(), **QUICK)
        assert (profile[""].saved_bytes, profile["linear"].saved_bytes) == (None, X_BYTES)


@dataclasses.dataclass(frozen=True)
class Box:
    value: object


Pair = collections.namedtuple("Pair", ["value", "other"])


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda x: {"a": [x, None]}, lambda it: it["a"][0]),
        (lambda x: Pair(x, "text"), lambda it: it.value),
        (Box, lambda it: it.value),
    ],
)
def test_nested_keyword_inputs_and_outputs(make, x, wrap, unwrap):
    def forward(self, *, batch, scale):
        return wrap(self.slow(self.linear(unwrap(batch).mul_(scale))))

    model = make.module(forward, linear=make.linear(), slow=make.sleeper(0, 1))
    original = x.tolist()
    profile = profile_modules(model, kwargs={"batch": wrap(x), "scale": 2}, **QUICK)
    assert_naps(profile["slow"], 0, 1)
    assert x.tolist() == original


def test_an_outputs_own_loss_is_where_backward_starts(make, x):
    def forward(self, x):
        return {"loss": self.used(x).sum(), "logits": self.extra(x)}

    profile = profile_modules(make.module(forward, used=make.linear(), extra=make.linear()), x)
    assert profile["used"].backward_sec > 0
    assert profile["extra"].backward_sec is None


def test_a_shared_module_is_charged_where_it_is_called(torch, make, x):
    shared, sequence = make.sleeper(1, 1), torch.nn.Sequential
    model = sequence(make.linear(), sequence(shared), sequence(shared, shared))
    profile = profile_modules(model, x, **QUICK)
    assert [profile[path].calls for path in ("1.0", "2.0", "2.1")] == [1, 2, 0]
    assert_naps(profile["1.0"], 1, 1)
    assert_naps(profile["2.0"], 2, 2)


def test_what_has_no_backward_pass_says_why(torch, make, x):
    model = torch.nn.Sequential(make.linear().requires_grad_(False), make.linear())
    frozen = profile_modules(model, x, **QUICK)["0"]
    assert (frozen.backward_sec, frozen.saved_bytes) == (None, 0)
    assert "no gradient" in frozen.unavailable["backward_time"]

    profiles = [profile_modules(model, x, backward=False, **QUICK)]
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            profiles.append(profile_modules(model, x, **QUICK))
    for profile in profiles:
        assert profile["1"].forward_sec > 0
        assert (profile["1"].backward_sec, profile["1"].saved_bytes) == (None, None)
        assert profile["1"].unavailable["backward_time"] == "gradients are switched off"
    assert "no backward pass" in str(profile_modules(model.requires_grad_(False), x, **QUICK))


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_trades_memory_for_backward_time(torch, make, x, reentrant):
    from torch.utils.checkpoint import checkpoint

    def forward(self, x):
        return self.last(checkpoint(self.body, x, use_reentrant=reentrant))

    body = torch.nn.Sequential(make.linear(), make.sleeper(1, 2), torch.nn.Tanh(), make.linear())
    model = make.module(forward, body=body, last=make.sleeper(0, 1))
    profile = profile_modules(model, x.requires_grad_(), **QUICK)
    assert_naps(profile["body.1"], 1, 1 + 2)
    assert_naps(profile["last"], 0, 1)
    assert (profile["body.1"].calls, profile["body"].saved_bytes) == (1, 0)
    assert profile[""].saved_bytes == X_BYTES


def test_a_backward_pass_on_another_thread(torch, make, x, monkeypatch):
    from concurrent.futures import ThreadPoolExecutor

    backward = torch.autograd.backward
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(
            torch.autograd, "backward", lambda *roots: pool.submit(backward, *roots).result()
        )
        model = torch.nn.Sequential(make.linear(), make.sleeper(0, 2), make.sleeper(0, 1))
        profile = profile_modules(model, x, **QUICK)
    assert_naps(profile["1"], 0, 2)
    assert_naps(profile["2"], 0, 1)


def test_a_transformer_and_its_table(torch):
    layer = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    model, x = torch.nn.TransformerEncoder(layer, 6), torch.randn(2, 5, 8)
    profile = profile_modules(model, x, **QUICK)
    assert profile["layers.5.self_attn"].backward_sec > 0
    assert profile["layers.5.linear1"].saved_bytes == 2 * 5 * 8 * 4
    unfolded = profile.table(fold=False)
    lines = unfolded.splitlines()
    assert len(lines) < 20
    assert lines[3].startswith("    0 (TransformerEncoderLayer)")
    assert "hooks' cost" in str(profile)
    assert str(profile.to_run()) == profile.table(depth=9)
    layers = profile["layers"]
    share = (layers.forward_sec + layers.backward_sec) / sum(
        (cost.self_forward_sec or 0) + (cost.self_backward_sec or 0) for cost in profile.modules
    )
    assert f" {share:.0%} " in lines[2]
    assert ".table(depth=3)" in unfolded
    assert "linear1" in profile.table(depth=3, fold=False)
    assert max(map(len, str(profile).partition("\n\n")[0].splitlines())) <= 145

    # For inference PyTorch fuses each layer, unless it finds hooks on it.
    fused = profile_modules(model.eval(), x, backward=False, **QUICK)
    assert (fused["layers.0"].calls, fused["layers.0.linear1"].calls) == (1, 0)


@pytest.mark.filterwarnings("ignore:Using `torch.compile")
def test_a_compiled_module_is_one_row_and_is_not_compiled_at_every_step(torch, make, x):
    graphs = []
    inner = make.module(lambda self, x: self.linear(x).sin(), linear=make.linear())
    compiled = torch.compile(inner, backend=lambda graph, _: graphs.append(graph) or graph)
    profile = profile_modules(torch.nn.Sequential(make.linear(), compiled), x)
    assert 1 <= len(graphs) <= 2
    assert profile["1"].self_backward_sec > 0
    assert profile["1._orig_mod.linear"].forward_sec is None


@pytest.mark.filterwarnings("ignore:Using `torch.compile")
def test_compiling_is_not_forward_time(torch, make, x):
    def backend(graph, _):
        time.sleep(1)
        return graph

    calls, compiled = [], torch.compile(lambda x: x.cos(), backend=backend)
    model = make.module(lambda self, x: calls.append(0) or (compiled(x) if len(calls) > 7 else x))
    profile = profile_modules(model, x, backward=False, repeats=4, warmup=1)
    samples = profile[""].metrics["forward_time"].samples
    assert (len(samples), max(samples) < 1) == (4, True)
    assert any("compiled after the warm-up" in each for each in profile.warnings)


def test_equal_layers_fold_and_a_slow_or_wide_one_stands_alone(torch, make, x):
    layers = torch.nn.Sequential(*(make.linear() for _ in range(5)), torch.nn.Linear(8, 16))
    layers[2].register_forward_pre_hook(lambda *_: time.sleep(5 * NAP))
    profile = profile_modules(make.module(lambda self, x: self.layers(x), layers=layers), x)
    rows = [line.strip().split("  ")[0] for line in str(profile).splitlines()[3:6]]
    assert rows == ["layers.* ×4 (Linear)", "2 (Linear)", "5 (Linear)"]
    assert "×" not in profile.table(fold=False)


def test_flops_are_those_on_paper_and_a_share_of_the_ceiling(torch, make):
    def attend(self, x):
        x = self.convolution(x)
        return torch.nn.functional.scaled_dot_product_attention(x, x, x)

    peaks = {"peak_flops": Metric(value=1e5), "peak_flops_one_thread": Metric(value=1e5)}
    machine = Run(points=(Point(name="cpu", scenario="machine", metrics=peaks),))
    model = make.module(attend, convolution=torch.nn.Conv2d(3, 4, 3))
    profile = profile_modules(model, torch.randn(2, 3, 12, 10), machine=machine, **QUICK)
    convolution = 2 * (2 * 4 * 10 * 8) * (3 * 3 * 3)
    assert profile["convolution"].forward_flops == convolution
    assert profile[""].forward_flops == convolution + 2 * (2 * 2 * 4 * 10 * 10 * 8)
    share = convolution / profile["convolution"].forward_sec / 1e5
    assert str(profile).splitlines()[2].endswith(f" {share:.0%}")
    assert profile_modules(model.double(), torch.randn(2, 3, 5, 5).double()).peak_flops is None


def test_noise_is_warned_of_and_no_interval_is_negative(make, x):
    naps = iter([0, 0, 0, 10, 10, 0, 0, 0])
    model = make.module(lambda self, x: time.sleep(NAP * next(naps)) or x)
    profile = profile_modules(model, x, backward=False, repeats=3, warmup=0)
    assert any("unreliable" in each for each in profile.warnings)
    assert profile[""].metrics["forward_time"].lower >= 0
    assert not re.search(r"-\d", str(profile))


@pytest.mark.parametrize("fail_at", [None, 1, 2, 3])
def test_everything_is_left_as_it_was(torch, make, x, fail_at):
    calls = []

    def forward(self, x):
        calls.append(random.random())
        self.count = self.count + 1
        out = self.body(x)
        self.body[0].eval()
        if len(calls) == fail_at:
            raise KeyboardInterrupt
        return out

    body = torch.nn.Sequential(make.linear(), torch.nn.BatchNorm1d(8), torch.nn.Dropout())
    model, head = make.module(forward, body=body), make.linear()
    model.register_buffer("count", torch.zeros(()))
    gradient = body[0].weight.grad = torch.ones(8, 8)
    pending = body(x).sum()

    def snapshot():
        hooks = torch.nn.modules.module
        return (
            {name: value.tolist() for name, value in model.state_dict().items()},
            [id(buffer) for buffer in model.buffers()],
            [each.grad is None for each in (*model.parameters(), *head.parameters())],
            [module.training for module in model.modules()],
            (torch.get_rng_state().tolist(), random.getstate(), torch.is_grad_enabled()),
            (len(hooks._global_forward_hooks), len(hooks._global_forward_pre_hooks)),
            gradient.tolist(),
        )

    before = snapshot()
    if fail_at:
        with pytest.raises(KeyboardInterrupt):
            profile_modules(model, x, loss_fn=head, **QUICK)
    else:
        profile_modules(model, x, loss_fn=head, **QUICK)
    assert snapshot() == before
    assert body[0].weight.grad is gradient
    pending.backward()


def test_the_hooks_cost_is_measured(torch, make, x, monkeypatch):
    # On a clock where a pass takes 10 s and each mark adds 1 s, the cost is known exactly.
    class CountingTimer(Timer):
        def start(self):
            self.marks = 0
            return super().start()

        def checkpoint(self, name):
            self.marks += 1

        def stop(self, name=None):
            self.totals = {name: 10.0 + self.marks}
            return self.totals[name]

        intervals = property(lambda self: self.totals)

    monkeypatch.setattr("tare.profiling._modules.Timer", CountingTimer)
    profile = profile_modules(torch.nn.Sequential(make.linear()), x, backward=False)
    assert (profile.step_time.value, profile.hook_time.value) == (10, 2)
    assert "+20.0%" in str(profile)
    assert "inflate" in profile.warnings[0]


def test_the_run_has_a_point_for_each_module(make, x, tmp_path):
    model = make.module(lambda self, x: self.a(x), a=make.linear(), b=make.linear())
    profile = profile_modules(model, x, repeats=3, name="v1.2")
    profile.to_run().save(tmp_path / "run.json")
    run = Run.load(tmp_path / "run.json")
    whole, used, unused = run.points
    assert [point.name for point in run.points] == ["v1.2", "v1.2.a", "v1.2.b"]
    assert [cost.depth for cost in profile.modules] == [0, 1, 1]
    assert (unused.status, used.conditions["clock"]) == ("skipped", "cpu")
    assert used.metrics["backward_time"].value == profile["a"].backward_sec
    assert len(used.metrics["forward_time"].samples) == len(whole.metrics["hook_time"].samples) == 3
    assert set(whole.metrics) == set(run.metric_defs)
    assert (run.metric_defs["saved_bytes"].unit, used.metrics["saved_bytes"].value) == (
        "B",
        X_BYTES,
    )
    assert "kernel" in run.environment


def test_with_timers_off_it_says_so_and_still_counts_memory(make, x, monkeypatch):
    monkeypatch.setattr("tare.runtime.cuda_event_timers", False)
    profile = profile_modules(make.linear(), x)
    assert (profile[""].forward_sec, profile[""].saved_bytes) == (None, X_BYTES)
    assert "timers are switched off" in str(profile)
    assert "timers are switched off" in profile.to_run().points[0].unavailable["backward_time"]


def test_what_cannot_be_profiled_is_refused(torch, make, x):
    with pytest.raises(TypeError, match=r"not a torch\.nn\.Module"):
        profile_modules(torch.relu, x)
    with pytest.raises(TypeError, match="returned a float"):
        profile_modules(make.linear(), x, loss_fn=lambda y: y.sum().item())
    with pytest.raises(ValueError, match="repeats"):
        profile_modules(make.linear(), x, repeats=0)
    with pytest.raises(ValueError, match="lazy"):
        profile_modules(torch.nn.LazyLinear(2), x)
    with pytest.raises(ValueError, match="on meta"):
        profile_modules(make.linear().to("meta"), x)
