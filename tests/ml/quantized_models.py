"""Small models with random weights, and the same with their weights rounded in plain PyTorch."""

import copy

import pytest
from tare.quantization import QuantizedMatrix

REASON = "needs PyTorch and transformers: run scripts/test --all"
torch, transformers = (
    pytest.importorskip(name, reason=REASON) for name in ("torch", "transformers")
)

SIZES = {"vocab_size": 200, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
MODELS = {
    "llama": ("AutoModelForCausalLM", {"intermediate_size": 96, "tie_word_embeddings": True}),
    "gpt2": ("AutoModelForCausalLM", {}),
    "t5": ("AutoModelForSeq2SeqLM", {"d_ff": 96, "num_decoder_layers": 2}),
    "bert": ("AutoModel", {"intermediate_size": 96}),
}


def model_of(kind):
    torch.manual_seed(0)
    ids = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 1, "decoder_start_token_id": 0}
    auto, more = MODELS[kind]
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.1, **SIZES | ids | more)
    return getattr(transformers, auto).from_config(config).eval()


def tokens(seed=0, shape=(4, 48)):
    return torch.randint(2, 200, shape, generator=torch.Generator().manual_seed(seed))


def batch_for(model, ids):
    return {"input_ids": ids} | ({"labels": ids} if model.config.is_encoder_decoder else {})


def rounded(model, scheme):
    model = copy.deepcopy(model)
    for layer in model.modules():
        if (turned := isinstance(layer, transformers.Conv1D)) or isinstance(layer, torch.nn.Linear):
            matrix = QuantizedMatrix(layer.weight.T if turned else layer.weight, scheme)
            weights = torch.tensor(matrix.dequantize().tolist())
            layer.weight = torch.nn.Parameter(weights.T if turned else weights)
    return model


def relative_error(found, expected):
    return float((found - expected).detach().norm() / expected.detach().norm())


def divergence(original, variant):
    logs = (each.double().log_softmax(-1) for each in (variant, original))
    return float(
        torch.nn.functional.kl_div(*logs, log_target=True, reduction="none").sum(-1).mean().detach()
    )
