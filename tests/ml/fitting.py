"""What the tests of `fit` share."""

import copy
import random
import sys
from pathlib import Path

import torch
from tare.checkpointing import fit

sys.path.insert(0, str(Path(__file__).parents[2] / "bench"))
from networks import step_peak

__all__ = ["assert_fits", "assert_same", "loss_of", "step_peak", "trained"]


def loss_of(output):
    if isinstance(output, dict) and "loss" in output:
        return output["loss"]
    return (output[0] if isinstance(output, tuple) else output).float().square().mean()


def trained(model, *args, autocast=False, **kwargs):
    """All that two steps with accumulated gradients leave behind."""
    torch.manual_seed(1)
    random.seed(1)
    model.zero_grad()
    for _ in range(2):
        with torch.autocast("cpu", enabled=autocast):
            loss = loss_of(model(*args, **kwargs))
        loss.backward()
    gradients = [each.grad for each in model.parameters()]
    return copy.deepcopy(
        (loss.detach(), gradients, model.state_dict(), torch.rand(1), random.random())
    )


def assert_same(found, expected):
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


def assert_fits(model, share, *args, autocast=False, **kwargs):
    """The plain model's results, bit for bit, within that share of its peak."""
    plain = copy.deepcopy(model)
    with torch.autocast("cpu", enabled=autocast):
        handle = fit(model, f"{share:.0%}", *args, **kwargs)
    assert_same(*(trained(each, *args, autocast=autocast, **kwargs) for each in (model, plain)))
    assert handle.statistics.recompute_count > 0

    def peak(each):
        def step():
            with torch.autocast("cpu", enabled=autocast):
                output = each(*args, **kwargs)
            loss_of(output).backward()

        torch.manual_seed(1)
        return step_peak(step)

    found = peak(model)
    assert found <= handle.plan.peak_bytes * 1.01
    assert found <= share * peak(plain)
    return handle
