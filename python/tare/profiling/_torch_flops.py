"""Counting the floating-point operations of a forward pass, by PyTorch's own formulas."""

from collections import Counter
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry, sdpa_flop_count

from tare.profiling._torch_state import tensors_in
from tare.profiling._torch_tracker import Tracker

_aten = torch.ops.aten


class FlopCounter(TorchDispatchMode):  # type: ignore[misc]
    """Of matrix products, convolutions and attention, by module and without its children."""

    def __init__(self, tracker: Tracker) -> None:
        super().__init__()
        self._tracker = tracker
        self.flops: Counter[str] = Counter()
        self.uncounted: set[str] = set()  # those that ran such an operator without a formula
        self.is_float32 = True

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result, packet = func(*args, **(kwargs or {})), func.overloadpacket
        name = packet.__name__
        if packet in flop_registry:
            count = flop_registry[packet](*args, **(kwargs or {}), out_val=result)
        elif packet is _aten._scaled_dot_product_flash_attention_for_cpu:
            count = sdpa_flop_count(*(each.shape for each in args[:3]))
        else:
            if any(word in name for word in ("attention", "transformer", "rnn", "linear", "_mm")):
                self.uncounted.add(self._tracker.owner)
            return result
        self.flops[self._tracker.owner] += count
        self.is_float32 &= next(tensors_in(args)).dtype == torch.float32
        return result
