"""What each layer holds and does to its input, found with one layer in memory at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch

from tare.checkpointing._chain import Chain, Layer
from tare.checkpointing._torch_meter import temporaries
from tare.checkpointing._torch_stage import (
    Batch,
    Block,
    SavedTensorCounter,
    Snapshot,
    Stage,
    bytes_in,
    storages_in,
)
from tare.profiling._torch_state import detached, fresh_copy, storages_of, tensors_in

_LARGE_BUFFER = 1 << 16  # elements


@dataclass(frozen=True, kw_only=True)
class _Facts:
    stage: Stage
    output_bytes: int
    saved_bytes: int
    saves_input: bool
    saves_output: bool
    returns_input: bool  # its output is the input's memory


def _refusal(stage: Stage, cause: str) -> ValueError:
    kinds = ", ".join(type(block.module).__name__ for block in stage.blocks)
    return ValueError(f"layer {stage.name} ({kinds}) cannot be checkpointed: {cause}")


def _versions(tensors: Sequence[Any]) -> list[int]:
    return [tensor._version for tensor in tensors]


def _run_counted(stage: Stage, value: Any, batch: Batch) -> tuple[Any, SavedTensorCounter]:
    counter = SavedTensorCounter(stage, value, batch)

    def pack(tensor: Any) -> None:
        if storages_of(tensor) is None and not any(tensor is each for each in stage.weights()):
            raise _refusal(stage, "it saves a tensor that does not show its size")
        counter.add(tensor)

    def unpack(_: None) -> None:
        raise _refusal(stage, "it takes gradients inside its own forward")

    with torch.autograd.graph.saved_tensors_hooks(pack, unpack):
        return stage(value, batch), counter


def _agree(first: Any, second: Any) -> bool:
    if first.shape != second.shape or first.is_sparse:
        return bool(first.shape == second.shape)
    # A GPU's atomic additions come in any order.
    slack = 1e-2 if first.is_cuda and first.is_floating_point() and first.numel() else 0
    margin = slack and slack * first.abs().mean().nan_to_num().item()
    return bool(torch.allclose(first, second, rtol=slack, atol=margin, equal_nan=True))


def _observe(block: Block, value: Any, batch: Batch, device: Any) -> tuple[_Facts, Any]:
    """`value` is left as it was. Returns the output too."""
    stage, extras = Stage([block]), batch.extras()
    large = {
        (module, name): (buffer, buffer._version)
        for module in stage.modules()
        for name, buffer in module._buffers.items()
        if buffer is not None and buffer.numel() >= _LARGE_BUFFER
    }
    snapshot, random, given = Snapshot(stage), stage.random_state(device), fresh_copy(value)
    inputs = list(tensors_in(given))
    input_versions, extra_versions = _versions(inputs), _versions(extras)

    output, counter = _run_counted(stage, given, batch)
    outputs = list(tensors_in(output))
    if not outputs or any(storages_of(each) is None for each in outputs):
        raise _refusal(stage, "its output must be tensors, alone or in tuples, lists or dicts")
    if _versions(extras) != extra_versions:
        raise _refusal(stage, "it overwrites an argument other than its input")
    random.restore()
    with snapshot.reinstated():
        again = list(tensors_in(_run_counted(stage, fresh_copy(value), batch)[0]))
    if len(again) != len(outputs) or not all(map(_agree, outputs, again)):
        raise _refusal(
            stage,
            "a second run gave another output. Keep its state in buffers, and draw its random "
            "numbers from the global generators of PyTorch, NumPy or Python",
        )

    constants = frozenset(
        (module, name)
        for (module, name), (buffer, version) in large.items()
        if module._buffers[name] is buffer and buffer._version == version
    )
    output_bytes, saved_bytes = counter.sizes(output)
    facts = _Facts(
        stage=Stage([block], _versions(inputs) != input_versions, constants),
        output_bytes=output_bytes,
        saved_bytes=saved_bytes,
        saves_input=counter.saves_input,
        saves_output=counter.saves(output),
        returns_input=storages_in(outputs) <= storages_in(inputs),
    )
    return facts, detached(output)


def _belong_together(before: _Facts, after: _Facts) -> bool:
    """The planner counts every layer's output as stored. So a cut is left out where that is untrue,
    if one side has no tape: a Linear with its ReLU, say, or a layer that gives a view."""
    if after.returns_input and not after.saved_bytes:
        return True
    is_stored = before.saves_output or after.saves_input
    return not is_stored and not (before.saved_bytes and after.saved_bytes)


def _joined(before: _Facts, after: _Facts) -> _Facts:
    first, second = before.stage, after.stage
    is_stored = before.saves_output or after.saves_input
    stage = Stage(
        [*first.blocks, *second.blocks],
        first.overwrites_input or (before.returns_input and second.overwrites_input),
        first.constants | second.constants,
    )
    return replace(
        after,
        stage=stage,
        saved_bytes=before.saved_bytes + after.saved_bytes,
        saves_input=before.saves_input or (before.returns_input and after.saves_input),
        saves_output=after.saves_output or (after.returns_input and is_stored),
        returns_input=before.returns_input and after.returns_input,
    )


def find_stages(blocks: Sequence[Block], batch: Batch, device: Any) -> list[Stage]:
    found: list[_Facts] = []
    value = batch.first
    for block in blocks:
        facts, value = _observe(block, value, batch, device)
        if found and _belong_together(found[-1], facts):
            facts = _joined(found.pop(), facts)
        found.append(facts)
    return [facts.stage for facts in found]


@dataclass(frozen=True)
class _Sizes:
    input: int
    output: int
    tape: int
    forward_peak: int  # both over the input
    backward_peak: int

    def workspace(self, later_gradient: int) -> int:
        """What is held beyond the planner's count. See docs/ml/chains.md."""
        unforeseen = min(self.tape, max(0, later_gradient - self.input - self.output))
        return max(
            0,
            self.forward_peak - self.output - self.tape + unforeseen,
            self.backward_peak - self.input - 2 * self.output - self.tape,
        )


def _measure(stages: Sequence[Stage], batch: Batch) -> Iterator[_Sizes]:
    value = batch.first
    input_bytes = sum(tensor.numel() * tensor.element_size() for tensor in tensors_in(value))
    for stage in stages:
        peaks = temporaries(stage, value, batch)
        output, counter = _run_counted(stage, stage.input_from(value), batch)
        sizes = _Sizes(input_bytes, *counter.sizes(output), *peaks)
        value, input_bytes = detached(output), sizes.output
        yield sizes


def outline(stages: Sequence[Stage], batch: Batch) -> Chain:
    """A chain with its sizes, and no times yet."""
    sizes = list(_measure(stages, batch))
    workspace = later_gradient = 0
    for each in reversed(sizes):
        workspace = max(workspace, each.workspace(later_gradient))
        later_gradient = 0 if each is sizes[-1] else max(later_gradient, each.output)
    # Gradients of the other arguments build up throughout, and an overwritten input is copied.
    workspace += bytes_in(storages_in(each for each in batch.extras() if each.requires_grad))
    workspace += sizes[0].input if stages[0].overwrites_input else 0
    layers = [
        Layer(
            name=stage.name,
            forward_seconds=0,
            backward_seconds=0,
            output_bytes=each.output,
            saved_bytes=each.tape,
        )
        for stage, each in zip(stages, sizes, strict=True)
    ]
    return Chain(input_bytes=sizes[0].input, workspace_bytes=workspace, layers=layers)
