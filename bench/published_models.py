"""Models from their libraries' own constructors, each with a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import timm
import torch
import transformers

VOCABULARY = 2000


@dataclass(frozen=True)
class Workload:
    model: Any
    batch: dict[str, Any]
    block_class: str

    def loss(self, model: Any) -> Any:
        output = model(**self.batch)
        return output.loss if hasattr(output, "loss") else cross_entropy(output)

    def step(self, model: Any) -> None:
        self.loss(model).backward()

    def blocks(self, model: Any) -> list[Any]:
        return [each for each in model.modules() if type(each).__name__ == self.block_class]


def cross_entropy(logits: Any) -> Any:
    return torch.nn.functional.cross_entropy(logits, torch.zeros(len(logits), dtype=torch.long))


def enable_own_checkpointing(model: Any) -> None:
    if hasattr(model, "gradient_checkpointing_enable"):
        model.gradient_checkpointing_enable()
    else:
        model.set_grad_checkpointing()


def on_text(model: Any, block_class: str) -> Workload:
    tokens = torch.randint(1, VOCABULARY, (4, 128))
    return Workload(
        model.train(), {"input_ids": tokens, "labels": tokens, "use_cache": False}, block_class
    )


def gpt2(blocks: int = 8, width: int = 384) -> Workload:
    config = transformers.GPT2Config(
        vocab_size=VOCABULARY,
        n_embd=width,
        n_layer=blocks,
        n_head=width // 64,
        bos_token_id=0,
        eos_token_id=0,
    )
    return on_text(transformers.GPT2LMHeadModel(config), "GPT2Block")


def llama(blocks: int = 8, width: int = 384) -> Workload:
    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=width,
        intermediate_size=width * 8 // 3,
        num_hidden_layers=blocks,
        num_attention_heads=width // 64,
    )
    return on_text(transformers.LlamaForCausalLM(config), "LlamaDecoderLayer")


def t5(blocks: int = 8, width: int = 384) -> Workload:
    config = transformers.T5Config(
        vocab_size=VOCABULARY,
        d_model=width,
        d_ff=4 * width,
        num_layers=blocks // 2,
        num_heads=width // 64,
        decoder_start_token_id=0,
    )
    return on_text(transformers.T5ForConditionalGeneration(config), "T5Block")


def resnet50(images: int = 8, side: int = 128) -> Workload:
    model = timm.create_model("resnet50")
    return Workload(model, {"x": torch.randn(images, 3, side, side)}, "Bottleneck")


def vit(images: int = 4, side: int = 224) -> Workload:
    model = timm.create_model("vit_tiny_patch16_224", img_size=side)
    return Workload(model, {"x": torch.randn(images, 3, side, side)}, "Block")


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "GPT-2": gpt2,
    "Llama": llama,
    "T5": t5,
    "ResNet-50": resnet50,
    "ViT": vit,
}
