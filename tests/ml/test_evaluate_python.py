"""`evaluate`, against PyTorch's own losses."""

import copy
import subprocess
import sys
from functools import partial

import pytest
import tare.quantization
from scipy import stats
from tare.quantization import Plan, quantize

from tests.ml.quantized_models import batch_for, divergence, model_of, tokens, torch, transformers

nn = torch.nn
pytestmark = pytest.mark.heavy
evaluate = partial(tare.quantization.evaluate, max_time=0.01)


def quantized(model, scheme):
    return quantize(copy.deepcopy(model), scheme)


@pytest.mark.parametrize("kind", ["llama", "gpt2", "t5"])
def test_logits_are_compared_as_pytorch_would_and_the_model_is_untouched(kind):
    model, ids = model_of(kind), tokens(shape=(6, 48))
    original, variant = (
        each(input_ids=ids, labels=ids) for each in (model, quantized(model, "q4_0"))
    )
    state, random = copy.deepcopy(model.train().state_dict()), torch.get_rng_state()
    found = evaluate(model, (batch_for(model, each) for each in ids.split(2)), ["q4_0"])

    row, same = found["q4_0"], original.logits.argmax(-1) == variant.logits.argmax(-1)
    assert row["kl_divergence"].value == pytest.approx(
        divergence(original.logits, variant.logits), rel=0.02
    )
    assert row["top1_agreement"].value == pytest.approx(same.float().mean().item(), abs=0.01)
    assert row["perplexity"].value == pytest.approx(variant.loss.exp().item(), rel=0.01)
    assert found["fp32"]["perplexity"].value == pytest.approx(original.loss.exp().item(), rel=1e-4)
    assert found["fp32"]["weight_bytes"].value == sum(each.nbytes for each in model.parameters())
    for name in "kl_divergence", "top1_agreement", "perplexity", "time", "speedup":
        assert row[name].lower < row[name].value < row[name].upper
    assert model.training
    assert torch.get_rng_state().equal(random)
    assert all(each.requires_grad and each.grad is None for each in model.parameters())
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)


def test_embeddings_are_compared_without_their_padding():
    model, mask = model_of("bert"), torch.arange(48) < torch.tensor([[48], [5], [20], [0]])
    batch = {"input_ids": tokens(), "attention_mask": mask.long()}
    outputs = (each(**batch).last_hidden_state[mask] for each in (model, quantized(model, "q4_0")))
    row = evaluate(model, batch, "q4_0")["q4_0"]
    assert row["cosine_similarity"].value == pytest.approx(
        torch.cosine_similarity(*outputs).mean().item(), abs=1e-6
    )
    assert row["cosine_similarity"].n == 73
    assert "kl_divergence" not in row


def test_a_bare_tensor_is_both_unless_it_is_named():
    model, batches = (
        nn.Sequential(nn.Linear(32, 64), nn.ReLU(inplace=True), nn.Linear(64, 8)),
        [(torch.randn(9, 32),)],
    )
    both = {"kl_divergence", "cosine_similarity"}
    assert both <= evaluate(model, batches, "q8_0")["q8_0"].keys()
    assert both & evaluate(model, batches, "q8_0", outputs="logits")["q8_0"].keys() == {
        "kl_divergence"
    }


@pytest.mark.parametrize("kind", ["llama", "bert"])
def test_each_layers_estimate_follows_quantizing_it_alone(kind):
    model, batches = model_of(kind), [tokens(seed) for seed in range(4)]
    estimates = evaluate(model, batches, "q4_0").layers["q4_0"]
    ids, alone = torch.cat(batches), []
    with torch.no_grad():
        for name in estimates:
            outputs = model(ids)[0], quantized(model, {name: "q4_0"})(ids)[0]
            alone.append(
                divergence(*outputs)
                if kind == "llama"
                else 1 - torch.cosine_similarity(*outputs, dim=-1).mean().item()
            )
    assert stats.spearmanr(list(estimates.values()), alone).statistic > 0.9
    assert sum(estimates.values()) == pytest.approx(sum(alone), rel=0.3)


@pytest.mark.filterwarnings("ignore")
def test_the_users_own_variants_are_further_rows():
    from torchao.quantization import Int8WeightOnlyConfig, quantize_

    model = nn.Sequential(nn.Linear(256, 256), nn.Linear(256, 256))
    variants = {
        "torchao": lambda each: quantize_(each, Int8WeightOnlyConfig()),
        "dynamic": torch.ao.quantization.quantize_dynamic,
        "itself": model,
    }
    found = evaluate(model, torch.randn(8, 256), (), variants=variants)
    for name in "torchao", "dynamic":
        assert found[name]["weight_bytes"].value == pytest.approx(2 * 256**2, rel=0.1)
        assert found[name]["kl_divergence"].value > found["itself"]["kl_divergence"].value == 0
    assert model.training


@pytest.mark.parametrize("scheme", ["q5_0", "q4_0"])
def test_a_plan_holds_on_unseen_inputs_and_is_no_larger_than_one_scheme(scheme):
    model, batches, unseen = (
        model_of("llama"),
        [tokens(seed) for seed in range(6)],
        tokens(9, (16, 48)),
    )
    limit = 1.1 * evaluate(model, batches, scheme)[scheme]["kl_divergence"].value
    found = evaluate(model, batches, max_damage=limit)
    assert len(set(found.plan.values())) > 1
    assert divergence(model(unseen).logits, quantized(model, found.plan)(unseen).logits) <= limit
    assert found["plan"]["weight_bytes"].value <= found[scheme]["weight_bytes"].value
    assert found["plan"]["kl_divergence"].n == 3 * 4 * 48


def test_a_plan_fits_a_size_or_says_why_not():
    model = model_of("gpt2")
    found = evaluate(model, tokens(), ["q8_0", "q4_0"], max_size="55%")
    assert 0.53 < found["plan"]["weight_bytes"].value / found["fp32"]["weight_bytes"].value <= 0.55
    with pytest.raises(ValueError, match="the smallest mix of these schemes has"):
        evaluate(model, tokens(), "q8_0", max_size=1000).plan  # noqa: B018
    with pytest.raises(ValueError, match="two inputs"):
        evaluate(nn.Linear(4, 4), torch.ones(1, 4), max_size="50%")


def test_a_model_without_gradients_still_gets_its_table():
    class Detached(nn.Sequential):
        def forward(self, inputs):
            return super().forward(inputs).detach()

    found = evaluate(Detached(nn.Linear(32, 8)), torch.randn(4, 32), "q8_0")
    assert found["q8_0"]["kl_divergence"].value > 0
    assert "gave no gradients" in str(found)


def test_one_command_takes_a_folder_and_a_text(cli, monkeypatch, root):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin", prepend=":")
    model_of("llama").save_pretrained(cli.folder / "model")
    words = sorted(set((root / "README.md").read_text().lower().split()))[-190:]
    (cli.folder / "text").write_text(" ".join(words * 9), encoding="utf-8-sig")
    vocabulary = {
        word: i for i, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])
    }
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(cli.folder / "model")

    options = [
        "--scheme",
        "q8_0",
        "--scheme",
        "q4_0",
        "--max-size",
        "50%",
        "--plan",
        "p.json",
        "--generate",
        "2",
    ]
    run = cli.json(
        "quant", "model", "--text", "text", *options, "-t", "10ms", "--html", "page.html"
    )
    assert [point["tags"]["scheme"] for point in run["points"]] == ["fp32", "q8_0", "q4_0", "plan"]
    assert "q8_0" in Plan.load(cli.folder / "p.json").values()
    assert "Size against damage" in (cli.folder / "page.html").read_text()
    (cli.folder / "text").write_text("some words", encoding="utf-16")
    assert "not UTF-8" in cli("quant", "model", "--text", "text", status=2).stderr


def test_the_command_says_what_to_install(root):
    script = "import runpy, sys; sys.modules['transformers'] = None\n"
    script += "runpy.run_module('tare.quantization', run_name='__main__')"
    done = subprocess.run(
        [sys.executable, "-c", script, "m", root / "README.md"], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "pip install transformers" in done.stderr
