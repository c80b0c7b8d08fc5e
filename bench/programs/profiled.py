"""Usage: profiled.py LOAD SECONDS. Prints the CPU time of one step, and of all."""

import sys
import time
from collections.abc import Callable, Iterator


def numbers(count: int) -> Iterator[int]:
    yield from map(double, range(count))


def double(number: int) -> int:
    return 2 * number


def refuse() -> None:
    raise ValueError


def descend(depth: int) -> int:
    if depth:
        return descend(depth - 1)
    try:
        refuse()
    except ValueError:
        return sum(numbers(20))
    return 0


def python_step() -> None:
    for _ in range(200):
        descend(10)


def make_pytorch_step() -> Callable[[], None]:
    import torch

    torch.set_num_threads(1)
    layer, batch = torch.nn.TransformerEncoderLayer(128, 4, 512), torch.randn(64, 8, 128)
    optimizer = torch.optim.AdamW(layer.parameters())

    def pytorch_step() -> None:
        optimizer.zero_grad()
        layer(batch).square().mean().backward()
        optimizer.step()

    return pytorch_step


def make_loader_step() -> Callable[[], None]:
    """Each step starts and ends two workers."""
    import torch

    loader = torch.utils.data.DataLoader(torch.ones(64, 1000), 8, num_workers=2)

    def loader_step() -> None:
        if sum(batch.sum() for batch in loader) != 64000:
            raise RuntimeError("a batch was lost")

    return loader_step


if __name__ == "__main__":
    makers = {
        "python": lambda: python_step,
        "pytorch": make_pytorch_step,
        "loader": make_loader_step,
    }
    step = makers[sys.argv[1]]()
    step()
    steps, began, end = 0, time.process_time(), time.monotonic() + float(sys.argv[2])
    while time.monotonic() < end:
        step()
        steps += 1
    print((time.process_time() - began) / steps, time.process_time())
