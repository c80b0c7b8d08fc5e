"""Five leaks and five healthy loops. Each leak's line ends with its name as a comment."""

import functools
import itertools
from collections import deque
from collections.abc import Callable

import numpy as np
import torch

model = torch.nn.Sequential(torch.nn.Linear(256, 1024), torch.nn.Tanh(), torch.nn.Linear(1024, 1))
optimizer = torch.optim.Adam(model.parameters())
counter = itertools.count()
history: list[object] = []
previews: dict[int, object] = {}
recent: deque[object] = deque(maxlen=3)


def graph(batch: torch.Tensor) -> None:
    loss = model(batch).mean()  # graph
    history.append(loss)


class Evaluator:
    def __init__(self) -> None:
        self.features = torch.empty(0, 1024)

    def tensors(self, batch: torch.Tensor) -> None:
        hidden = model[0](batch).detach()
        self.features = torch.cat([self.features, hidden])  # tensors


def views(batch: torch.Tensor) -> None:
    image = np.ones((512, 512))  # views
    previews[next(counter)] = image[:4, :4]


def make_objects() -> Callable[[torch.Tensor], None]:
    records: list[str] = []

    def objects(batch: torch.Tensor) -> None:
        mean = float(batch.mean())
        records.extend(f"{mean} {number:100}" for number in range(10_000))  # objects

    return objects


@functools.cache
def load(key: int) -> bytes:
    return bytes([key % 255 + 1]) * 1_000_000  # cached


def cached(batch: torch.Tensor) -> None:
    load(next(counter))


def trains(batch: torch.Tensor) -> None:
    loss = model(batch).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    history.append(loss.item())


def keeps_a_window(batch: torch.Tensor) -> None:
    recent.append(model(batch))


def fills_a_cache(batch: torch.Tensor) -> None:
    load(-(next(counter) % 10))


def keeps_the_last(batch: torch.Tensor) -> None:
    previews[-1] = model(batch)


def makes_cycles(batch: torch.Tensor) -> None:
    cycle: list[object] = [np.ones(500_000)]
    cycle.append(cycle)


LEAKS = {
    graph: "the list `history`, with its graph attached",
    Evaluator().tensors: "the Tensor `self.features`",
    views: "the dict `previews`",
    make_objects(): "the list `records`",
    cached: "the cache of `load`",
}
HEALTHY = trains, keeps_a_window, fills_a_cache, keeps_the_last, makes_cycles
BATCH = torch.randn(512, 256)


def place_of(leak: Callable[..., None]) -> str:
    with open(__file__) as source:  # noqa: PTH123
        lines = [line.rstrip().rpartition("  # ")[2] for line in source]
    return f"leaks.py:{lines.index(leak.__name__) + 1}"
