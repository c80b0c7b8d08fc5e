"""Calling a model on a batch, and reading what is to be compared from its output."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from tare import _native

_IGNORED = -100  # as a label, in PyTorch and transformers
_EMBEDDINGS = (
    "sentence_embedding",
    "text_embeds",
    "image_embeds",
    "last_hidden_state",
    "pooler_output",
)


@dataclass(frozen=True)
class Batch:
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @staticmethod
    def of(batch: Any) -> "Batch":
        if isinstance(batch, Mapping):
            return Batch((), dict(batch))
        return Batch(tuple(batch) if isinstance(batch, list | tuple) else (batch,), {})

    def call(self, model: Any) -> Any:
        return model(*self.args, **self.kwargs)

    def halves(self) -> list["Batch"]:
        """Its inputs in two batches, or else its one sequence of tokens; or itself alone."""
        tensors = [each for each in (*self.args, *self.kwargs.values()) if isinstance(each, Tensor)]
        are_tokens = all(each.ndim == 2 and not each.is_floating_point() for each in tensors)
        for axis in (0, 1) if are_tokens else (0,):
            lengths = {each.shape[axis] if each.ndim > 1 else 0 for each in tensors}
            if len(lengths) == 1 and lengths.pop() > 1:
                return [self._half(axis, index) for index in (0, 1)]
        return [self]

    def _half(self, axis: int, index: int) -> "Batch":
        def cut(value: Any) -> Any:
            return value.chunk(2, axis)[index].contiguous() if isinstance(value, Tensor) else value

        return Batch(
            tuple(map(cut, self.args)), {key: cut(each) for key, each in self.kwargs.items()}
        )


def batches_of(batches: Any) -> list[Batch]:
    found = [
        Batch.of(each) for each in ([batches] if isinstance(batches, Tensor | Mapping) else batches)
    ]
    if not found:
        raise ValueError("there are no batches")
    return found


def _find(output: Any, kind: str | None) -> tuple[Tensor, str | None]:
    """The tensor to compare. Its kind is None if nothing says what it is."""
    if isinstance(output, Tensor) and output.is_floating_point():
        return output, kind
    named = (
        output
        if isinstance(output, Mapping)
        else getattr(output, "_asdict", lambda: getattr(output, "__dict__", {}))()
    )
    known = {str(key): "logits" for key in named if str(key).endswith("logits")}
    for key, its_kind in (known | dict.fromkeys(_EMBEDDINGS, "embeddings")).items():
        if isinstance(named.get(key), Tensor) and kind in (None, its_kind):
            return named[key], its_kind
    for each in output if isinstance(output, list | tuple) else named.values():
        if isinstance(each, Tensor) and each.is_floating_point() and each.ndim > 0:  # not a loss
            return each, kind
    raise TypeError(
        f"the model returned {type(output).__name__}, with no logits or embeddings in it"
    )


class Outputs:
    """A row for each token of each input, as inputs x tokens x width."""

    def __init__(self, model: Any, batch: Batch, kind: str | None) -> None:
        values, self.kind = _find(batch.call(model), kind)
        values = values.float().cpu()
        if values.ndim < 2:
            values = values.reshape(1, -1)
        self.shape = values.shape[:-1]
        if values.shape[-1] == 1 and self.kind != "embeddings":  # the logit of a yes or no
            values = torch.cat([torch.zeros_like(values), values], -1)
        self.values = values.reshape(len(values), -1, values.shape[-1]).contiguous()
        self.targets = self._find_targets(model, batch)
        self.mask = self._find_mask(model, batch)

    def _for_each_row(self, *candidates: Any) -> Tensor | None:
        for each in candidates:
            if isinstance(each, Tensor) and each.shape == self.shape:
                return each.reshape(len(each), -1).cpu().long()
        return None

    def _find_mask(self, model: Any, batch: Batch) -> Tensor | None:
        """Of the rows that are not padding. None if all are."""
        if not _has_decoder(model):
            mask = self._for_each_row(batch.kwargs.get("attention_mask"))
        elif (mask := self._for_each_row(batch.kwargs.get("decoder_attention_mask"))) is None:
            mask = None if self.targets is None else self.targets != _IGNORED
        return None if mask is None or mask.all() else mask.bool()

    def _find_targets(self, model: Any, batch: Batch) -> Tensor | None:
        labels = batch.kwargs.get("labels")
        predicts_next = len(self.shape) == 2 and getattr(model, "can_generate", lambda: True)()
        if _has_decoder(model) or not predicts_next:
            targets = self._for_each_row(labels)
            return None if targets is None or torch.is_floating_point(labels) else targets
        given = labels, batch.kwargs.get("input_ids"), *batch.args[:1]
        tokens = self._for_each_row(
            *(each for each in given if isinstance(each, Tensor) and not each.is_floating_point())
        )
        if tokens is None or tokens.max() >= self.values.shape[-1]:
            return None
        if (mask := self._for_each_row(batch.kwargs.get("attention_mask"))) is not None:
            tokens = tokens.masked_fill(mask == 0, _IGNORED)
        return torch.nn.functional.pad(tokens[:, 1:], (0, 1), value=_IGNORED)

    def _inputs(self, of: Tensor) -> Iterator[Tensor]:
        return (each if self.mask is None else each[self.mask[i]] for i, each in enumerate(of))

    def add_to(self, damage: "_native._Damage", variant: "Outputs") -> None:
        """These are the original's."""
        if variant.values.shape != self.values.shape:
            raise ValueError(f"its output is {variant.values.shape}, not {self.values.shape}")
        targets = None if self.targets is None else self._inputs(self.targets.contiguous())
        for own, other in zip(self._inputs(self.values), self._inputs(variant.values), strict=True):
            wanted = None if targets is None else next(targets)
            for kind in (
                () if len(own) == 0 else [self.kind] if self.kind else ("logits", "embeddings")
            ):
                _native.add_outputs(
                    damage,
                    kind == "logits",
                    own.data_ptr(),
                    other.data_ptr(),
                    (len(own), own.shape[1]),
                    None if wanted is None else wanted.data_ptr(),
                )


def _has_decoder(model: Any) -> bool:
    return getattr(getattr(model, "config", None), "is_encoder_decoder", False) is True
