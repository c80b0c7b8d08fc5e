"""`fit` on models of many shapes, against the same models left plain."""

import copy
import gc
import inspect
import io
import random
import re
import subprocess
import sys
import weakref

import pytest
from tare.checkpointing import Budget, fit

torch = pytest.importorskip("torch", reason="needs PyTorch: run scripts/test --all")
from tests.ml.fitting import assert_fits, assert_same, loss_of, step_peak, trained  # noqa: E402

nn, functional = torch.nn, torch.nn.functional
pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("error::RuntimeWarning")]


class Block(nn.Module):
    def __init__(self, activation=None):
        super().__init__()
        self.norm, self.up, self.down = nn.BatchNorm1d(32), nn.Linear(32, 128), nn.Linear(128, 32)
        self.activation = activation or functional.gelu

    def forward(self, rows, *, scale=1.0):
        hidden = functional.dropout(self.activation(self.up(self.norm(rows))), 0.2, self.training)
        return rows + scale * self.down(hidden), None


class Stack(nn.Module):
    def __init__(self, make=Block, count=8):
        super().__init__()
        self.blocks = nn.ModuleList(make() for _ in range(count))
        self.calls = 0

    def forward(self, rows, *, scale=1.0, skip=()):
        self.calls += 1
        for number, block in enumerate(self.blocks):
            if number not in skip:
                rows, _ = block(rows, scale=scale * random.uniform(0.9, 1))
        return {"loss": rows.square().mean(), "rows": rows}


def rows(count=1024):
    return torch.randn(count, 32)


class UNet(nn.Module):
    def __init__(self):
        super().__init__()

        def unit(inputs):
            return nn.Sequential(
                nn.Conv2d(inputs, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU(True)
            )

        self.down = nn.ModuleList(nn.Sequential(unit(n), unit(16), unit(16)) for n in (3, 16, 16))
        self.up = nn.ModuleList(nn.Sequential(unit(32), unit(16), unit(16)) for _ in range(3))

    def forward(self, images):
        skips = []
        for layer in self.down:
            skips.append(images := layer(images))
            images = functional.max_pool2d(images, 2)
        for layer in self.up:
            images = layer(
                torch.cat([functional.interpolate(images, scale_factor=2), skips.pop()], 1)
            )
        return images.mean(1)


class Experts(Block):
    def __init__(self):
        super().__init__()
        self.gate, self.experts = nn.Linear(32, 3), nn.ModuleList(Block() for _ in range(3))
        for expert in self.experts:
            expert.norm = nn.LayerNorm(32)

    def forward(self, rows, scale):
        weights, chosen = self.gate(rows).softmax(-1).max(-1)
        result = torch.zeros_like(rows)
        for number, expert in enumerate(self.experts):
            (own,) = torch.where(chosen == number)
            result.index_add_(0, own, expert(rows[own])[0] * weights[own, None])
        return result, None


class Overwriting(Block):
    def forward(self, rows, scale):
        hidden = self.up(rows)
        early = hidden * 2
        hidden[:, :64] += 1
        hidden = functional.dropout(hidden.sin() * early.tanh(), 0.1, inplace=True)
        return self.down(hidden).add_(rows), None


class UnseenKernel(torch.autograd.Function):
    """As one in Triton, it writes to memory without PyTorch's knowledge."""

    @staticmethod
    def forward(context, hidden, in_place):
        result = hidden.clone() if in_place else torch.empty_like(hidden)
        result.numpy()[:] = 2 * hidden.detach().numpy()
        return result

    @staticmethod
    def backward(context, gradient):
        return 2 * gradient, None


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(kind(32, 32, 2, dropout=0.2) for kind in (nn.LSTM, nn.GRU) * 3)

    def forward(self, steps):
        for layer in self.layers:
            steps, _ = layer(steps)
        return steps


def unseen(in_place):
    return Stack(lambda: Block(lambda x: UnseenKernel.apply(x, in_place).sin().square().tanh()))


def own_generator():
    generator = torch.Generator()

    def noisy(hidden):
        return hidden.sin() * torch.rand(hidden.shape, generator=generator.manual_seed(3)).exp()

    return Stack(lambda: Block(noisy))


def spectral():
    model = Stack()
    for block in model.blocks:
        nn.utils.parametrizations.spectral_norm(block.up)
    return model


def partly_frozen():
    model = Stack()
    for number in (0, 1, 5):
        model.blocks[number].requires_grad_(False).eval()
    return model


def tied():
    block = Block()
    return Stack(lambda: block)


MODELS = {
    "blocks": lambda: (Stack(), rows()),
    "skip connections": lambda: (UNet(), torch.randn(4, 3, 64, 64)),
    "encoder-decoder": lambda: (
        nn.Transformer(32, 2, 3, 3, 128, batch_first=True),
        *torch.randn(2, 8, 64, 32),
    ),
    "experts": lambda: (Stack(Experts), rows()),
    "in place": lambda: (Stack(Overwriting), rows()),
    "unseen kernel": lambda: (unseen(False), rows()),
    "unseen overwriting": lambda: (unseen(True), rows()),
    "recurrent": lambda: (Recurrent(), torch.randn(24, 64, 32)),
    "own generator": lambda: (own_generator(), rows()),
    "spectral norm": lambda: (spectral(), rows()),
    "frozen": lambda: (partly_frozen(), rows()),
    "tied": lambda: (tied(), rows()),
}


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("share", [0.8, 0.6])
@pytest.mark.parametrize("name", MODELS)
def test_the_same_bits_within_the_budget(name, share):
    model, *inputs = MODELS[name]()
    assert_fits(model, share, *inputs)


def test_under_autocast():
    assert_fits(Stack(), 0.5, rows(), scale=0.5, autocast=True)


def test_several_steps_share_the_casts_of_one_autocast():
    model, batch = Stack(), rows()
    with torch.autocast("cpu"):
        handle = fit(model, "50%", batch)
        for _ in range(2):
            model(batch)["loss"].backward()
        assert step_peak(lambda: model(batch)["loss"].backward()) <= handle.plan.budget_bytes


def test_it_chooses_the_cheap_part_of_a_block():
    def wide():
        block = Block(lambda x: x * torch.sigmoid(x) * 2 * x)
        block.up = nn.Sequential(nn.Linear(32, 1024), nn.Linear(1024, 128).requires_grad_(False))
        return block

    plan = fit(Stack(wide), "90%", rows()).plan
    assert "blocks.* ×" in str(plan)
    assert not re.search("addmm|bernoulli", str(plan))
    assert len(str(plan).splitlines()) < 25


def test_the_model_is_as_before_and_remove_undoes_it():
    model, batch = Stack(), rows()
    plain, random_state = copy.deepcopy(model), torch.get_rng_state()
    handle = fit(model, "50%", batch)
    assert (type(model), repr(model), model.calls) == (Stack, repr(plain), 0)
    assert inspect.signature(model.forward) == inspect.signature(plain.forward)
    assert_same((model.state_dict(), torch.get_rng_state()), (plain.state_dict(), random_state))
    assert all(each.grad is None for each in model.parameters())

    assert_same(trained(model.eval(), batch), trained(plain.eval(), batch))
    handle.remove()
    assert_same(trained(model.train(), batch), trained(plain.train(), batch))
    assert vars(model).keys() == vars(plain).keys()
    assert handle.statistics.forward_passes == 0


def saved_and_loaded(model):
    torch.save(model, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()), weights_only=False)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, saved_and_loaded])
def test_a_copy_trains_its_own_weights_within_the_budget(duplicate):
    model, batch = Stack(), rows()
    plain, handle = copy.deepcopy(model), fit(model, "50%", batch)
    twin = duplicate(model)
    assert_same(trained(twin, batch), trained(plain, batch))
    assert step_peak(lambda: twin(batch)["loss"].backward()) <= handle.plan.budget_bytes
    assert all(each.grad is None for each in model.parameters())


def test_fitting_again_replaces_the_budget():
    model, batch = Stack(), rows()
    first, second = fit(model, "40%", batch), fit(model, "80%", batch)
    first.remove()
    model(batch)["loss"].backward()
    assert first.statistics.recompute_count == 0 < second.statistics.recompute_count


def test_fitting_stays_within_the_budget_itself():
    model, batch, handles = Stack(count=16), rows(4096), []
    peak = step_peak(lambda: handles.append(fit(model, "35%", batch)))
    assert peak <= handles[0].plan.budget_bytes
    trained(model, batch)
    assert step_peak(lambda: model(batch)["loss"].backward()) <= handles[0].plan.budget_bytes


def test_a_refusal_names_a_budget_that_fits_and_changes_nothing():
    model, batch = Stack(), rows()
    with pytest.raises(
        ValueError, match=r"(?s)Nothing fits.*Held at that peak by.*blocks"
    ) as error:
        fit(model, "1%", batch)
    assert "forward" not in vars(model)
    least = int(re.search(r"(\d+) bytes", str(error.value))[1])
    with pytest.raises(ValueError, match="Nothing fits"):
        fit(model, least - 1, batch)
    fit(model, least, batch)
    trained(model, batch)
    assert step_peak(lambda: model(batch)["loss"].backward()) <= least


def test_a_budget_that_needs_nothing_says_so():
    with pytest.warns(RuntimeWarning, match="nothing is repeated"):
        assert fit(Stack(), "1GiB", rows()).plan.recompute_count == 0


def test_a_larger_batch_is_planned_again_within_the_same_bytes():
    model = Stack()
    plain, handle = copy.deepcopy(model), fit(model, "70%", rows())
    first, larger = handle.plan, rows(2048)
    for batch in (rows(500), larger):
        assert_same(trained(model, batch), trained(plain, batch))
        assert (handle.plan is first) == (batch is not larger)
    assert step_peak(lambda: model(larger)["loss"].backward()) <= first.budget_bytes
    with pytest.warns(RuntimeWarning, match="70% is now"):
        model(rows(16384))


def test_a_model_that_was_fitted_in_evaluation_plans_again_for_training():
    model, batch = Stack().eval(), rows()
    plain, handle = copy.deepcopy(model), fit(model, "4MiB", batch)
    assert_same(trained(model.train(), batch), trained(plain.train(), batch))
    assert step_peak(lambda: model(batch)["loss"].backward()) <= 4 << 20 == handle.plan.budget_bytes


def test_another_path_through_the_model_is_right_and_a_new_one_is_warned_of():
    model, batch = Stack(), rows()
    plain = copy.deepcopy(model)
    fit(model, "50%", batch, skip={0, 1})
    assert_same(*(trained(each, batch, skip={0, 1, 4}) for each in (model, plain)))
    with pytest.warns(RuntimeWarning, match="may go over the budget"):
        assert_same(*(trained(each, batch, skip={7}) for each in (model, plain)))


@pytest.mark.parametrize("kind", [torch.optim.AdamW, torch.optim.RMSprop, torch.optim.SGD])
def test_a_total_budget_covers_weights_gradients_and_optimizer_state(kind):
    model, batch = Stack(), rows()
    optimizer = kind(model.parameters())
    plan = fit(model, Budget("8MiB", total=True, optimizer=optimizer), batch).plan
    model(batch)["loss"].backward()
    optimizer.step()
    state = [each for own in optimizer.state.values() for each in own.values() if each.ndim]
    assert plan.optimizer_bytes == sum(each.nbytes for each in state)
    assert plan.gradient_bytes == sum(each.grad.nbytes for each in model.parameters())
    assert plan.weight_bytes == sum(each.nbytes for each in model.state_dict().values())
    fixed = plan.weight_bytes + plan.gradient_bytes + plan.optimizer_bytes
    assert fixed + step_peak(lambda: model(batch)["loss"].backward()) <= 8 << 20
    assert "optimizer state" in str(plan)


def test_a_loss_of_ones_own_is_measured():
    model, batch = nn.Sequential(nn.Linear(32, 128), *[nn.GELU()] * 20), rows()

    def loss(output):
        return output.repeat(1, 3).log_softmax(-1).mean()

    plan = fit(model, Budget("80%", loss=loss), batch).plan
    loss(model(batch)).backward()
    assert (
        0.9 * plan.peak_bytes
        < step_peak(lambda: loss(model(batch)).backward())
        <= plan.budget_bytes
    )


def test_the_trade_off_is_a_chart():
    plan = fit(Stack(), "50%", rows()).plan
    peaks, seconds, _ = zip(*plan.trade_off.options, strict=True)
    assert (peaks[0], peaks[-1]) == (plan.min_budget_bytes, plan.store_all_bytes)
    assert list(seconds) == sorted(seconds, reverse=True)
    assert "█" in str(plan.trade_off)
    assert "<svg" in plan.trade_off._repr_html_()


def test_second_and_higher_order_backward_passes():
    def gradients(model):
        torch.manual_seed(1)
        random.seed(1)
        loss = model(batch)["loss"]
        (first,) = torch.autograd.grad(loss, batch, create_graph=True)
        return torch.autograd.grad(loss + first.square().sum(), list(model.parameters()))

    model, batch = Stack(), rows().requires_grad_()
    plain = copy.deepcopy(model)
    fit(model, "50%", batch)
    assert_same(gradients(model), gradients(plain))


def test_two_forward_passes_before_one_backward():
    model, batches = Stack(), (rows(), rows())
    plain = copy.deepcopy(model)
    fit(model, "50%", batches[0])
    for each in (model, plain):
        torch.manual_seed(1)
        random.seed(1)
        sum(each(batch)["loss"] for batch in batches).backward()
    assert_same(*([weight.grad for weight in each.parameters()] for each in (model, plain)))


def test_overwriting_a_weight_before_backward_is_caught():
    model, batch = Stack(), rows()
    fit(model, "30%", batch)
    loss = model(batch)["loss"]
    with torch.no_grad():
        model.blocks[0].norm.bias += 1  # which only a repeat reads
    with pytest.raises(RuntimeError, match="inplace operation"):
        loss.backward()


def test_a_step_without_backward_is_freed_without_the_collector():
    model, batch, made = Stack(), rows(), []
    fit(model, "50%", batch)
    for block in model.blocks:
        block.register_forward_hook(
            lambda _, __, out: made.append(weakref.ref(out[0].untyped_storage()))
        )
    gc.disable()
    try:
        model(batch)
        assert [each() for each in made] == [None] * 8
    finally:
        gc.enable()


def test_an_interrupt_leaves_nothing_behind():
    def interrupt(*_):
        raise KeyboardInterrupt

    model, batch = Stack(), rows()
    plain = copy.deepcopy(model)
    fit(model, "50%", batch)
    with model.blocks[0].register_forward_pre_hook(interrupt), pytest.raises(KeyboardInterrupt):
        model(batch)
    assert torch._C._len_torch_dispatch_stack() == 0
    assert_same(trained(model, batch), trained(plain, batch))


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_compiled_blocks(backend):
    class Compiled(Stack):
        def forward(self, rows):
            for block in self.blocks:
                rows, _ = block(rows)
            return rows

    torch.compiler.reset()
    model, batch = Compiled(), rows()
    plain = copy.deepcopy(model)
    for each in (model, plain):
        each.blocks[0] = torch.compile(each.blocks[0], backend=backend)
        for block in each.blocks[1:]:
            block.compile(backend=backend, fullgraph=True)
    handle = fit(model, "60%", batch)
    assert_same(trained(model, batch), trained(plain, batch))
    ours, theirs = (
        step_peak(lambda it=each: loss_of(it(batch)).backward()) for each in (model, plain)
    )
    assert ours <= 0.6 * theirs
    assert ("compiled graph" in str(handle.plan)) == (backend == "inductor")


def test_compiling_the_whole_is_warned_of():
    model, batch = Stack(), rows()
    handle = fit(model, "50%", batch)
    with pytest.warns(RuntimeWarning, match="compile each block"):
        torch.compile(model, backend="eager")(batch)["loss"].backward()
    assert handle.statistics.recompute_count > 0


RANK = """
import copy, sys, torch
from tare.checkpointing import fit
from tests.ml.fitting import assert_same, trained
from tests.ml.test_fit_python import Stack, rows

distributed, rank = torch.distributed, int(sys.argv[1])
distributed.init_process_group("gloo", f"file://{sys.argv[2]}", rank=rank, world_size=2)
torch.manual_seed(rank)
plain = Stack()
models = [torch.nn.parallel.DistributedDataParallel(each) for each in (copy.deepcopy(plain), plain)]
batch = rows()
handle, plans = fit(models[0], "50%", batch), [None, None]
distributed.all_gather_object(plans, str(handle.plan).splitlines()[1:])
assert plans[0] == plans[1]
# One rank alone then meets a larger batch, and plans again in the middle of training.
for batch in (batch, rows(1024 + 256 * rank)):
    assert_same(*(trained(each, batch) for each in models))
assert handle.statistics.recompute_count > 0
distributed.destroy_process_group()
"""


def test_every_rank_has_one_plan(root, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    ranks = [
        subprocess.Popen([sys.executable, "-c", RANK, str(rank), tmp_path / "store"], cwd=root)
        for rank in range(2)
    ]
    try:
        assert [each.wait(300) for each in ranks] == [0, 0]
    finally:
        for each in ranks:
            each.kill()


def test_what_cannot_be_fitted_is_refused():
    class Inner(nn.Linear):
        def forward(self, rows):
            return torch.autograd.grad(super().forward(rows).sin().sum(), self.weight)[0]

    for error, words, model, *arguments in (
        (TypeError, "torch.nn.Module", print, "50%", rows()),
        (TypeError, "sample call", Stack(), "50%"),
        (ValueError, "not a budget", Stack(), "much", rows()),
        (ValueError, "write '50%'", Stack(), 0.5, rows()),
        (ValueError, "needs a gradient", Stack().requires_grad_(False), "50%", rows()),
        (ValueError, "inside its own forward", Inner(32, 1), "50%", rows()),
    ):
        with pytest.raises(error, match=words):
            fit(model, *arguments)
    with pytest.raises(ValueError, match="needs the optimizer"):
        Budget("1GiB", total=True)
