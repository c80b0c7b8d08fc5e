"""Usage: explained.py python|pytorch ADDED SECONDS. Prints the Run of an explained comparison.

In the candidate, `tokenize` or `aten::gelu` adds the share ADDED to the total.
"""

import ast
import inspect
import json
import sys
import timeit
from collections.abc import Callable
from functools import partial

import tare

Step = Callable[[int], object]  # takes the units of extra work


def tokenize(words: int) -> None:
    for number in range(words):
        f"{number} {number}".split()


def make_python_step() -> Step:
    tree = ast.parse(inspect.getsource(inspect))

    def step(extra: int) -> None:
        tokenize(5000 + 50 * extra)
        ast.unparse(tree)

    return step


def make_pytorch_step() -> Step:
    import torch

    torch.set_num_threads(1)
    layer = torch.nn.TransformerEncoderLayer(128, 4, 512, activation="gelu")
    batch, scratch = torch.randn(64, 8, 128), torch.randn(32768)
    optimizer = torch.optim.AdamW(layer.parameters(), lr=0)

    def step(extra: int) -> None:
        optimizer.zero_grad()
        layer(batch).square().mean().backward()
        for _ in range(extra):
            torch.nn.functional.gelu(scratch)
        optimizer.step()

    return step


if __name__ == "__main__":
    step = make_python_step() if sys.argv[1] == "python" else make_pytorch_step()
    plain_s, longer_s = (min(timeit.repeat(partial(step, n), number=1)) for n in (0, 2000))
    extra = round(float(sys.argv[2]) * plain_s * 2000 / (longer_s - plain_s))
    sides = partial(step, 0), partial(step, extra)
    found = tare.compare_calls(*sides, explain=True, precision=0.05, max_time=float(sys.argv[3]))
    print(json.dumps(found.to_run().to_dict()))
