"""`checkpoint` on real PyTorch, against the same model unwrapped."""

import copy
import gc
import math
import random
import sys
import weakref
from functools import reduce
from types import SimpleNamespace

import pytest
from tare.checkpointing import CheckpointStatistics, checkpoint, plan, profile

torch = pytest.importorskip("torch", reason="needs PyTorch: run scripts/test --all")
nn = torch.nn
pytestmark = pytest.mark.heavy


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(16, 64), nn.BatchNorm1d(64), nn.GELU(), nn.Dropout(0.3), nn.Linear(64, 16)
        )

    def forward(self, rows):
        return rows + self.body(rows)


class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, value):
        return self.function(value)


def residuals(count=8):
    return nn.Sequential(*(Residual() for _ in range(count)))


def in_place():
    def unit():
        return nn.Linear(16, 16), nn.Dropout(0.2, True), nn.BatchNorm1d(16), nn.ReLU(True)

    return nn.Sequential(*(layer for _ in range(6) for layer in unit()))


def partly_frozen():
    model = residuals()
    for frozen in (model[0], model[1], model[5]):
        frozen.requires_grad_(False)
    model[5].eval()
    return model


def tied():
    return nn.Sequential(*[Residual(), Residual()] * 4)


def nested_with_views():
    blocks = [nn.Sequential(Residual(), nn.Unflatten(1, (4, 4)), nn.Flatten()) for _ in range(6)]
    return nn.Sequential(nn.Identity(), *blocks, nn.Flatten())


def tuples_and_pythons_random():
    def mix(pair):
        return (pair[0] * pair[1]).sin() * random.random(), pair[0].tanh().tanh()

    middle = [Apply(mix) for _ in range(6)]
    return nn.Sequential(Residual(), Apply(lambda x: (x, x.cos())), *middle, Apply(sum))


def spectral():
    def unit():
        return nn.utils.parametrizations.spectral_norm(nn.Linear(16, 16)), nn.GELU()

    return nn.Sequential(*(layer for _ in range(6) for layer in unit()))


def train(model, *inputs, autocast=False, **kwargs):
    """All that two steps leave behind."""
    torch.manual_seed(1)
    random.seed(1)
    for _ in range(2):
        with torch.autocast("cpu", enabled=autocast):
            output = model(*inputs, **kwargs)
        output.float().square().mean().backward()
    leaves = [*model.parameters(), *inputs, *kwargs.values()]
    gradients = [each.grad for each in leaves]
    for each in leaves:
        each.grad = None
    return output, gradients, model.state_dict(), torch.rand(1), random.random()


def assert_equal(found, expected):
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


def assert_same_at_every_budget(model, *inputs, autocast=False, **kwargs):
    expected = train(copy.deepcopy(model), *inputs, autocast=autocast, **kwargs)
    with torch.autocast("cpu", enabled=autocast):
        chain = profile(model, *inputs, kwargs=kwargs, repeats=1)
    least, most = chain.min_budget_bytes, chain.store_all_bytes
    for budget in (least, (2 * least + most) // 3, (least + 2 * most) // 3, most):
        wrapped = checkpoint(copy.deepcopy(model), budget, chain=chain)
        assert_equal(train(wrapped, *inputs, autocast=autocast, **kwargs), expected)
        assert (wrapped.statistics.recompute_count > 0) == (budget < most)
        assert wrapped.statistics.active_checkpoints == 0


@pytest.mark.parametrize("autocast", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        residuals,
        in_place,
        partly_frozen,
        tied,
        nested_with_views,
        tuples_and_pythons_random,
        spectral,
    ],
)
def test_gradients_buffers_and_random_state_are_the_plain_models(make, autocast):
    batch = torch.randn(32, 16, requires_grad=make is not partly_frozen)
    assert_same_at_every_budget(make(), batch, autocast=autocast)


def test_a_mask_goes_to_the_layers_that_take_it():
    class Masked(nn.ModuleList):
        def forward(self, tokens, src_mask):
            value = self[0](tokens)
            for block in self[1:]:
                value = block(value, src_mask)
            return value

    blocks = [nn.TransformerEncoderLayer(16, 2, 32, batch_first=True) for _ in range(5)]
    plain = Masked([nn.Embedding(50, 16), *blocks])
    tokens, bias = torch.randint(50, (4, 12)), torch.randn(12, 12, requires_grad=True)
    by_position, by_name = (checkpoint(copy.deepcopy(list(plain)), "60%") for _ in range(2))
    expected = train(plain, tokens, bias)
    assert_equal(train(by_position, tokens, bias), expected)
    assert_equal(train(by_name, tokens, src_mask=bias), expected)
    assert by_name.statistics.recompute_count > 0
    with pytest.raises(TypeError, match="no layer takes the argument 'mask'"):
        by_name(tokens, mask=bias)


@pytest.mark.parametrize("budget", ["35%", "50%", "75%"])
def test_the_allocator_stays_within_the_budget(root, monkeypatch, budget):
    monkeypatch.syspath_prepend(root / "bench")
    from networks import allocator_peak

    sys.modules.pop("networks")
    model, batch = residuals(12), torch.randn(4096, 16)
    wrapped = checkpoint(model, budget, batch, repeats=1)
    plain, peak = allocator_peak(model, batch), allocator_peak(wrapped, batch)
    assert peak <= wrapped.plan.budget_bytes
    assert wrapped.statistics.memory_saved_bytes == pytest.approx(plain - peak, rel=0.1)


def test_names_and_state_are_unchanged():
    model = nested_with_views()
    wrapped = checkpoint(model, "60%", torch.randn(8, 16))
    assert list(wrapped.named_parameters()) == list(model.named_parameters())
    assert list(wrapped.state_dict()) == list(model.state_dict())
    wrapped.load_state_dict(nested_with_views().state_dict())
    assert wrapped[1] is model[1]
    assert len(wrapped[:2]) == 2


def test_profiling_leaves_no_trace():
    model, batch = in_place(), torch.randn(8, 16)
    before = copy.deepcopy((model.state_dict(), batch, torch.get_rng_state()))
    chain = profile(model, batch, repeats=1)
    assert_equal((model.state_dict(), batch, torch.get_rng_state()), before)
    assert all(each.grad is None for each in model.parameters())
    assert all(layer.forward_seconds > 0 < layer.backward_seconds for layer in chain.layers)


def test_sizes_are_those_worked_out_on_paper():
    model = nn.Sequential(Apply(lambda x: x.sin().sin().sin()), nn.Linear(10, 3))
    chain = profile(model, torch.randn(5, 10, requires_grad=True), repeats=1)
    sizes = [(layer.output_bytes, layer.saved_bytes) for layer in chain.layers]
    assert (chain.input_bytes, sizes) == (200, [(200, 400), (60, 0)])


def test_statistics_follow_the_plan():
    batch = torch.randn(32, 16)
    wrapped = checkpoint(residuals(), "40%", batch)
    loss = wrapped(batch).sum()
    assert wrapped.statistics.active_checkpoints > 0
    loss.backward()
    statistics = wrapped.statistics
    assert (statistics.forward_passes, statistics.backward_passes) == (8, 8)
    assert statistics.recompute_count == wrapped.plan.optimal.recompute_count
    assert statistics.peak_bytes == wrapped.plan.optimal.peak_bytes
    assert statistics.time_overhead_percent() > 0
    with torch.no_grad():
        wrapped(batch)
    assert statistics.forward_passes == 8


def test_second_and_higher_order_backward_passes():
    def use(model):
        torch.manual_seed(0)
        first, second = model(batch).square().sum(), model(2 * batch).sum()
        (slope,) = torch.autograd.grad(first, batch, create_graph=True)
        second.backward(retain_graph=True)
        (first + second + slope.square().sum()).backward()
        return [each.grad for each in model.parameters()], model.state_dict()

    batch, model = torch.randn(8, 16, requires_grad=True), residuals()
    assert_equal(use(checkpoint(copy.deepcopy(model), "50%")), use(model))


def test_a_larger_batch_is_planned_again_within_the_same_bytes():
    wrapped = checkpoint(residuals(), "80%", torch.randn(32, 16))
    first = wrapped.plan
    wrapped(torch.randn(20, 16))
    assert wrapped.plan is first
    wrapped(torch.randn(64, 16))
    assert wrapped.plan.budget_bytes == first.budget_bytes
    assert wrapped.plan.optimal.recompute_count > first.optimal.recompute_count
    with pytest.raises(ValueError, match="smallest budget"):
        wrapped(torch.randn(4096, 16))


def test_a_step_without_backward_is_freed_without_the_collector():
    seen = []

    def watch(rows):
        seen.append(weakref.ref(rows.untyped_storage()))
        return rows.sin()

    wrapped = checkpoint([*residuals(4), Apply(watch), *residuals(2)], "60%", torch.randn(8, 16))
    gc.disable()
    try:
        wrapped(torch.randn(8, 16))
        assert seen[-1]() is None
    finally:
        gc.enable()
    assert wrapped.statistics.active_checkpoints == 0


def test_an_exception_reaches_the_caller_and_the_next_step_works():
    broken = []

    def fragile(rows):
        if broken:
            raise KeyError("on repeat")
        return rows.sin().sin()

    model, batch = nn.Sequential(Residual(), Apply(fragile), *residuals()), torch.randn(8, 16)
    wrapped = checkpoint(model, profile(model, batch).min_budget_bytes)
    loss = wrapped(batch).sum()
    broken.append(True)
    with pytest.raises(KeyError, match="on repeat"):
        loss.backward()
    broken.clear()
    wrapped(batch).sum().backward()
    assert wrapped.statistics.active_checkpoints == 0


def test_overwriting_a_weight_before_backward_is_caught():
    wrapped = checkpoint(residuals(), "40%")
    loss = wrapped(torch.randn(8, 16)).sum()
    with torch.no_grad():
        wrapped[0].body[4].weight.add_(1)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_it_can_be_copied_and_compiled():
    batch, model = torch.randn(8, 16), residuals(4)
    wrapped = checkpoint(copy.deepcopy(model), "70%", batch)
    expected = train(model, batch)
    assert_equal(train(copy.deepcopy(wrapped), batch), expected)
    wrapped.compile(backend="eager")
    assert_equal(train(wrapped, batch), expected)


@pytest.mark.parametrize("in_place", [False, True])
def test_compiled_blocks(in_place):
    model, batch = residuals(4), torch.randn(64, 16)
    expected = train(copy.deepcopy(model), batch)
    for index, block in enumerate(model):
        if in_place:
            block.compile(backend="aot_eager", fullgraph=True)
        else:
            model[index] = torch.compile(block, backend="aot_eager")
    wrapped = checkpoint(model, "70%", batch, repeats=1)
    torch.testing.assert_close(train(wrapped, batch)[:2], expected[:2])
    assert wrapped.statistics.recompute_count > 0


class CachedDropout(nn.RNN):
    """As cuDNN's: all draw from one state, which is seeded anew after the generator was set."""

    state = None

    def forward(self, rows):
        if CachedDropout.state is None:
            CachedDropout.state = torch.Generator().manual_seed(int(torch.randint(1 << 30, ())))
        kept = torch.rand(rows.shape, generator=CachedDropout.state) > self.dropout
        return (rows @ self.weight_ih_l0 * kept).tanh()


def test_recurrent_layers_repeat_their_dropout(monkeypatch):
    def set_state(state, original=torch.set_rng_state):
        original(state)
        CachedDropout.state = None

    monkeypatch.setattr(torch, "set_rng_state", set_state)
    units = [(CachedDropout(16, 16, 2, dropout=0.5), Residual()) for _ in range(6)]
    model, batch = nn.Sequential(*(each for unit in units for each in unit)), torch.randn(64, 16)
    found, expected = (
        train(checkpoint(copy.deepcopy(model), budget, batch, repeats=1), batch)
        for budget in ("50%", "100%")
    )
    assert_equal(found, expected)


def test_the_statistics_never_wait_for_a_gpu(monkeypatch):
    from tare.checkpointing._statistics import RECOMPUTE
    from tare.checkpointing._torch_times import StepTimes

    gpu = SimpleNamespace(queued_ms=0, done_ms=-1, capturing=False)

    class Event(SimpleNamespace):
        """Without `synchronize`. As CUDA's, it has no time until the device has reached it."""

        def record(self, stream):
            self.at = gpu.queued_ms

        def query(self):
            return self.at <= gpu.done_ms

        def elapsed_time(self, later):
            assert later.query()
            return later.at - self.at

    monkeypatch.setattr(torch.cuda, "Event", Event)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: None)
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: gpu.capturing)
    statistics = CheckpointStatistics()
    times = StepTimes(statistics, torch.device("cuda"))
    times.switch(RECOMPUTE)
    gpu.queued_ms = 500
    times.switch(None)
    assert statistics.additional_compute_time_us == 0
    gpu.done_ms = 500
    assert statistics.additional_compute_time_us == 500_000

    gpu.capturing = True
    times.switch(RECOMPUTE)
    times.switch(None)
    assert math.isnan(statistics.additional_compute_time_us)


class Owner(nn.Module):
    def __init__(self, use):
        super().__init__()
        self.blocks, self.use = checkpoint(residuals(), "50%", repeats=1), use

    def forward(self, rows):
        return self.use(self.blocks, rows)


@pytest.mark.parametrize("take", [iter, lambda it: it[:4], lambda it: (it[i] for i in range(8))])
def test_going_round_the_wrapper_is_warned_of(take):
    model = Owner(lambda blocks, rows: reduce(lambda x, block: block(x), take(blocks), rows))
    with pytest.warns(RuntimeWarning, match="nothing is checkpointed"):
        model(torch.randn(64, 16))


@pytest.mark.filterwarnings("error")
def test_looking_at_a_layer_is_not():
    model = Owner(lambda blocks, rows: blocks(rows.to(blocks[0].body[0].weight.dtype)))
    model(torch.randn(64, 16)).sum().backward()
    assert model.blocks.statistics.recompute_count > 0


def test_a_key_value_cache_is_named_as_the_cause():
    class GrowingCache(list):
        pass

    class Attending(nn.Linear):
        def forward(self, rows, cache):
            cache.append(super().forward(rows))
            return torch.stack(cache).sum(0)

    with pytest.raises(ValueError, match=r"key-value cache \(GrowingCache\).*use_cache=False"):
        checkpoint([Attending(4, 4), Attending(4, 4)], "50%", torch.ones(2, 4), GrowingCache())


def test_synchronized_batch_norm_is_refused_in_distributed_training(monkeypatch):
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
    with pytest.raises(ValueError, match="SyncBatchNorm"):
        checkpoint([Residual(), torch.nn.SyncBatchNorm(16)], "100%", torch.randn(8, 16))


def test_a_layer_that_cannot_be_repeated_is_refused():
    class CountsInItsMask(nn.Module):
        def forward(self, rows, mask):
            return rows + mask.add_(1)

    def with_slope(rows):
        return torch.autograd.grad(rows.square().sum(), rows, create_graph=True)[0]

    batch = torch.randn(8, 16)
    with pytest.raises(ValueError, match="overwrites an argument other than its input"):
        checkpoint([Residual(), CountsInItsMask()], "100%", batch, torch.zeros(16))
    with pytest.raises(ValueError, match="takes gradients inside its own forward"):
        checkpoint([Residual(), Apply(with_slope)], "100%", batch)


def test_what_cannot_be_supported_is_refused():
    batch, generator = torch.randn(8, 16), torch.Generator()
    own_noise = Apply(lambda rows: rows * torch.rand(16, generator=generator))
    with pytest.raises(TypeError, match="forward of its own"):
        checkpoint(Residual(), "50%")
    with pytest.raises(ValueError, match=r"layer 1 \(Apply\).*another output"):
        checkpoint([Residual(), own_noise], "100%", batch)
    with pytest.raises(ValueError, match="must be tensors"):
        checkpoint([Residual(), Apply(lambda rows: rows.tolist())], "100%", batch)
    with pytest.raises(ValueError, match="smallest budget"):
        checkpoint(residuals(), 100, batch)
    assert not plan(profile(residuals(), batch), 100).feasible
