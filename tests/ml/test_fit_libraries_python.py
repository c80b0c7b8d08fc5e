"""`fit` on the models of transformers and timm, and under their training tools."""

import copy

import pytest
from tare.checkpointing import Budget, checkpoint, fit

REASON = "needs PyTorch and its libraries: run scripts/test --all"
torch, transformers, timm, peft = (
    pytest.importorskip(name, reason=REASON) for name in ("torch", "transformers", "timm", "peft")
)
from tests.ml.fitting import assert_fits, assert_same, step_peak, trained  # noqa: E402

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("error::RuntimeWarning")]
SIZES = {"vocab_size": 200, "hidden_size": 64, "num_hidden_layers": 6, "num_attention_heads": 2}


def language_model(kind, auto="AutoModelForCausalLM", **more):
    torch.manual_seed(0)
    ids = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 1, "decoder_start_token_id": 0}
    config = transformers.AutoConfig.for_model(kind, **SIZES | ids | more)
    tokens = torch.randint(2, 200, (4, 96))
    batch = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens), "labels": tokens}
    return getattr(transformers, auto).from_config(config).train(), batch


@pytest.mark.parametrize(
    ("kind", "auto", "more"),
    [
        ("gpt2", "AutoModelForCausalLM", {}),
        ("llama", "AutoModelForCausalLM", {"intermediate_size": 192}),
        ("t5", "AutoModelForSeq2SeqLM", {"d_ff": 192, "num_decoder_layers": 3}),
        ("bert", "AutoModelForMaskedLM", {"intermediate_size": 256}),
    ],
)
def test_language_models_with_their_caches(kind, auto, more):
    model, batch = language_model(kind, auto, **more)
    assert_fits(model, 0.5, **batch)


@pytest.mark.parametrize("name", ["resnet26", "vit_tiny_patch16_224"])
def test_vision_models(name):
    more = {"img_size": 96} if "vit" in name else {}
    assert_fits(timm.create_model(name, drop_path_rate=0.1, **more), 0.6, torch.randn(8, 3, 96, 96))


def test_a_cache_that_holds_too_much_is_named():
    model, batch = language_model("gpt2")
    with pytest.raises(
        ValueError, match=r"(?s)the output .*keys.*key-value cache.*use_cache=False"
    ):
        fit(model, "5%", **batch)


def test_saving_and_generating_are_as_before(tmp_path):
    model, batch = language_model("gpt2")
    plain = copy.deepcopy(model)
    fit(model, "50%", **batch)
    model.save_pretrained(tmp_path)
    assert_same(type(model).from_pretrained(tmp_path).state_dict(), plain.state_dict())
    prompt = batch["input_ids"][:, :4]
    assert_same(*(each.eval().generate(prompt, max_new_tokens=5) for each in (model, plain)))


@pytest.mark.parametrize("fits_first", [False, True])
def test_adapters_on_frozen_layers(fits_first):
    def adapted(model):
        torch.manual_seed(2)
        config = peft.LoraConfig(task_type="CAUSAL_LM", lora_dropout=0.1, init_lora_weights=False)
        return peft.get_peft_model(model, config)

    model, batch = language_model("llama", intermediate_size=192)
    plain = adapted(copy.deepcopy(model))
    handle = fit(model, "50%", **batch) if fits_first else None
    model = adapted(model)
    handle = handle or fit(model, "50%", **batch)
    assert_same(trained(model, **batch), trained(plain, **batch))
    ours, theirs = (
        step_peak(lambda it=each: it(**batch).loss.backward()) for each in (model, plain)
    )
    assert ours <= 0.5 * theirs


@pytest.mark.parametrize("bf16", [False, True])
def test_under_the_trainer(tmp_path, bf16):
    def weights_after_training(model):
        options = transformers.TrainingArguments(
            tmp_path,
            max_steps=2,
            per_device_train_batch_size=4,
            gradient_accumulation_steps=2,
            use_cpu=True,
            bf16=bf16,
            report_to=[],
            disable_tqdm=True,
        )
        data = [{"input_ids": row, "labels": row, "unused": 0} for row in batch["input_ids"]] * 4
        transformers.Trainer(model, options, train_dataset=data).train()
        return model.state_dict()

    model, batch = language_model("gpt2")
    plain, handle = copy.deepcopy(model), fit(model, "50%", **batch)
    assert_same(weights_after_training(model), weights_after_training(plain))
    assert handle.statistics.recompute_count == 4 * handle.plan.recompute_count > 0


def test_a_loop_that_lets_go_of_the_logits_fits_in_less():
    model, batch = language_model("llama", intermediate_size=512, use_cache=False)
    least = fit(model, "50%", **batch).plan.min_budget_bytes
    with pytest.raises(ValueError, match="keep_outputs=False"):
        fit(model, least - 1, **batch)
    lean = fit(model, Budget("50%", keep_outputs=False), **batch).plan.min_budget_bytes
    assert least - lean == pytest.approx(4 * 96 * 200 * 4, rel=0.01)
    fit(model, Budget(lean, keep_outputs=False), **batch)
    model(**batch).loss.backward()
    assert step_peak(lambda: model(**batch).loss.backward()) <= lean


def test_checkpoint_names_the_cache_of_gpt2():
    model, batch = language_model("gpt2")
    model.transformer.h = torch.nn.ModuleList([checkpoint(model.transformer.h, "50%")])
    with pytest.raises(ValueError, match="use_cache=False"):
        model(input_ids=batch["input_ids"])
