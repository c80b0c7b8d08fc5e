"""`quantize` on whole models."""

import copy
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from tare import _native
from tare.quantization import Plan, quantize, time_generation

from tests.ml.quantized_models import (
    MODELS,
    batch_for,
    model_of,
    relative_error,
    rounded,
    tokens,
    torch,
)

nn = torch.nn
pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("error::UserWarning:tare")]


@pytest.mark.parametrize("scheme", ["q4_0", "q6_k", "per_channel_affine"])
@pytest.mark.parametrize("kind", MODELS)
def test_a_model_computes_with_its_rounded_weights(kind, scheme):
    model = model_of(kind)
    expected, batch = rounded(model, scheme), batch_for(model, tokens())
    assert quantize(model, scheme) is model
    assert not any(isinstance(each, nn.Linear) for each in model.modules())
    index = int(kind == "t5")  # after the loss
    assert relative_error(model(**batch)[index], expected(**batch)[index]) < 0.05
    if model.can_generate():
        assert model.generate(tokens(), min_new_tokens=3, max_new_tokens=3).shape[1] in (4, 51)


def test_the_weights_are_freed_and_the_activations_are_not_copied(monkeypatch):
    layer, inputs, calls = nn.Linear(64, 32), torch.randn(2, 5, 64), []
    storage, hooked = weakref.ref(layer.weight.untyped_storage()), []
    layer.register_forward_hook(lambda *_: hooked.append(True))
    quantize(layer, "q8_0")
    assert storage() is None
    monkeypatch.setattr(_native, "multiply", lambda *given: calls.append(given))
    outputs = layer(inputs)
    assert (calls[0][0], calls[0][3:], hooked) == (
        outputs.data_ptr(),
        (inputs.data_ptr(), 10),
        [True],
    )


def test_any_threads_layout_or_type_give_the_same():
    layer, inputs = quantize(nn.Linear(96, 700), "q5_0"), torch.randn(96, 9).bfloat16().T
    expected, before = layer(inputs.float().contiguous()), torch.get_num_threads()
    try:
        for threads in 1, 3:
            torch.set_num_threads(threads)
            with ThreadPoolExecutor(4) as pool:
                assert all(each.equal(expected) for each in pool.map(layer, [inputs.float()] * 40))
    finally:
        torch.set_num_threads(before)
    assert layer(inputs).equal(expected.bfloat16())
    assert torch.compile(layer, backend="eager")(inputs.float()).equal(expected)
    assert layer(inputs[:0]).shape == (0, 700)
    for wrong in inputs[:, :5], inputs.to("meta"):
        with pytest.raises(RuntimeError, match="rows of 96 on the CPU"):
            layer(wrong)


def test_gradients_pass_through():
    plain, inputs = nn.Linear(64, 32), torch.randn(5, 64, requires_grad=True)
    found, expected = (
        torch.autograd.grad(each(inputs).sum(), inputs)[0]
        for each in (quantize(copy.deepcopy(plain), "q4_0"), rounded(plain, "q4_0"))
    )
    torch.testing.assert_close(found, expected)


def test_torchs_own_transformer_runs_and_says_what_stays():
    model, inputs = (
        nn.TransformerEncoderLayer(64, 2, 256, batch_first=True).eval(),
        torch.randn(2, 9, 64),
    )
    with torch.no_grad():
        expected = model(inputs)
        with pytest.warns(UserWarning, match="self_attn.out_proj"):
            quantize(model, "q8_0")
        assert 0 < relative_error(model(inputs), expected) < 0.01
    with pytest.warns(UserWarning, match="used outside its layer"):
        assert (model.linear1.weight + 0).equal(model.state_dict()["linear1.weight"])


def test_a_state_dict_has_the_rounded_weights_and_can_be_loaded():
    model = model_of("gpt2")
    expected, state = rounded(model, "q4_0").state_dict(), copy.deepcopy(model.state_dict())
    other = copy.deepcopy(quantize(model, "q4_0"))
    other.load_state_dict({name: 0 * each for name, each in state.items()})
    assert not other(tokens()).logits.any()
    other.load_state_dict(state)
    for each in model, other:
        torch.testing.assert_close(each.state_dict(), expected, rtol=0, atol=0)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(model)


def test_a_failure_names_its_cause_and_changes_nothing():
    model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
    model[1].weight.data[2, 3] = float("nan")
    for scheme, message in (
        ("q8_0", "1: the weight at row 2"),
        ("q3", "q6_k"),
        ({"9": "q8_0"}, "names '9'"),
    ):
        with pytest.raises(ValueError, match=message):
            quantize(model, scheme)
    assert all(type(each) is nn.Linear for each in model)
    with pytest.raises(ValueError, match="no plain linear layers"):
        quantize(nn.Conv2d(1, 1, 1), "q8_0")
    with pytest.raises(ValueError, match="quantized already"):
        quantize(quantize(model[0], "q8_0"), "q4_0")


def test_a_plan_of_the_first_format_opens_and_is_written_the_same(root, tmp_path):
    fixture = root / "tests/fixtures/quantization-plan-v1.json"
    plan = Plan.load(fixture)
    plan.save(tmp_path / "plan.json")
    assert (tmp_path / "plan.json").read_text() == fixture.read_text()
    model = quantize(nn.Sequential(*(nn.Linear(4, 4) for _ in range(3))), plan)
    assert (model[0].packed.scheme, type(model[1]), model[2].packed.scheme) == (
        "q8_0",
        nn.Linear,
        "q4_k",
    )
    with pytest.raises(ValueError, match=r"chain\.json: not a quantization plan"):
        Plan.load(root / "tests/fixtures/chain.json")


@pytest.mark.parametrize("kind", ["llama", "t5"])
def test_generation_is_timed_at_each_prompt_length(kind):
    timing = time_generation(
        quantize(model_of(kind), "q8_0"), prompt_lengths=[4, 16], new_tokens=5, repeats=2
    )
    assert list(timing.by_prompt_length) == [4, 16]
    assert [point.metrics["tokens"].value for point in timing.run.points] == [5, 5]
