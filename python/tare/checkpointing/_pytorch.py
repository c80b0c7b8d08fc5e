"""The two calls for PyTorch. The `_torch` modules import it, so they load late."""

from collections.abc import Mapping
from typing import Any

from tare.checkpointing._chain import Chain, Size


def profile(
    layers: Any,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    budget: Size | None = None,
    repeats: int = 5,
) -> Chain:
    """The times and sizes of an `nn.Sequential` or a list of blocks, on a sample batch.

    It never stores everything, and stays within `budget` if one is given. The model, the batch and
    the random generators are left as they were.
    """
    from tare.checkpointing._torch_module import as_sequential
    from tare.checkpointing._torch_profile import profile_layers
    from tare.checkpointing._torch_stage import Batch

    return profile_layers(as_sequential(layers), Batch.of(inputs, kwargs), budget, repeats)[1]


def checkpoint(
    layers: Any,
    budget: Size,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    chain: Chain | None = None,
    repeats: int = 5,
) -> Any:
    """An `nn.Sequential` of the same layers, whose activations stay within `budget`.

    It has `statistics` and `plan`. It is profiled on `inputs`, or else on its first batch; a
    `chain` from `profile` spares the timing. Arguments after the first go to each layer that takes
    them.
    """
    from tare.checkpointing._torch_module import Checkpointed

    module = Checkpointed(layers, budget, chain, repeats)
    if inputs or kwargs:
        module.prepare(*inputs, **(kwargs or {}))
    return module
