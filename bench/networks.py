"""Two real models to checkpoint, and a meter of activation memory that owes nothing to tare."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any

import torch
from torch import nn


class Bottleneck(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()

        def convolve(sources: int, targets: int, side: int, step: int = 1) -> list[Any]:
            convolution = nn.Conv2d(sources, targets, side, step, side // 2, bias=False)
            return [convolution, nn.BatchNorm2d(targets)]

        self.body = nn.Sequential(
            *convolve(inputs, width, 1),
            nn.ReLU(inplace=True),
            *convolve(width, width, 3, stride),
            nn.ReLU(inplace=True),
            *convolve(width, 4 * width, 1),
        )
        projects = inputs != 4 * width
        self.skip = nn.Sequential(*(convolve(inputs, 4 * width, 1, stride) if projects else []))

    def forward(self, images: Any) -> Any:
        result = self.body(images)
        result += self.skip(images)
        return result.relu_()


def resnet() -> tuple[Any, Any]:
    """ResNet-50, and 8 images of 128x128."""
    layers = [
        nn.Conv2d(3, 64, 7, 2, 3, bias=False),
        nn.BatchNorm2d(64),
        nn.ReLU(inplace=True),
        nn.MaxPool2d(3, 2, 1),
    ]
    inputs = 64
    for width, count in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for index in range(count):
            layers.append(Bottleneck(inputs, width, 2 if index == 0 and width > 64 else 1))
            inputs = 4 * width
    layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, 100)]
    return nn.Sequential(*layers), torch.randn(8, 3, 128, 128)


def transformer() -> tuple[Any, Any]:
    """Twelve blocks of width 256 with dropout, and 4 sequences of 128 tokens."""
    blocks = [
        nn.TransformerEncoderLayer(256, 4, 1024, 0.1, "gelu", batch_first=True, norm_first=True)
        for _ in range(12)
    ]
    model = nn.Sequential(nn.Embedding(1000, 256), *blocks, nn.LayerNorm(256), nn.Linear(256, 1000))
    return model, torch.randint(1000, (4, 128))


def allocations_in(events: Iterable[Any]) -> Iterator[Any]:
    for event in events:
        if hasattr(event.extra_fields, "alloc_size"):
            yield event
        yield from allocations_in(event.children)


def allocator_peak(model: Any, batch: Any, forward: Callable[[Any], Any] | None = None) -> int:
    """The batch, and the most that PyTorch's allocator added in a training step, kernels' scratch
    memory included. What outlives the step is left out: that is the gradients of the weights."""
    model.zero_grad()
    with torch.profiler.profile(profile_memory=True) as profiler:
        (forward or model)(batch).sum().backward()
    tree = profiler.profiler.kineto_results.experimental_event_tree()
    sizes: list[int] = []
    living: dict[int, int] = {}  # by address, the place in `sizes`
    for event in sorted(allocations_in(tree), key=lambda each: each.start_time_ns):
        address, size = event.extra_fields.ptr, event.extra_fields.alloc_size
        if size > 0:
            living[address] = len(sizes)
        if size > 0 or living.pop(address, None) is not None:
            sizes.append(size)
    for place in living.values():
        sizes[place] = 0
    return int(batch.nbytes) + max(accumulate(sizes))


def step_peak(step: Callable[[], Any]) -> int:
    """The most that PyTorch's allocator added in a step, kernels' scratch memory included. To leave
    out the weights' gradients, have them there already."""
    with torch.profiler.profile(profile_memory=True) as profiler:
        step()
    tree = profiler.profiler.kineto_results.experimental_event_tree()
    events = sorted(allocations_in(tree), key=lambda each: each.start_time_ns)
    return int(max(accumulate(each.extra_fields.alloc_size for each in events)))
