"""Usage: planted.py CAUSE plain|trainer SECONDS. Trains with one thing wrong, or with "none".

Prints the JSON of its own timers: each phase's seconds, the steps and their median time.
With SECONDS of 0, it takes a turn of some steps for each line that it reads, and prints their mean.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch
from torch import nn

CAUSE, LOOP, SECONDS = sys.argv[1], sys.argv[2], float(sys.argv[3])
WIDTH, BATCH = 256, 4 if CAUSE == "heavy_optimizer" else 32
TURN = 5
PHASES: dict[str, float] = defaultdict(float)
STEP_ENDS: list[float] = []


def augment(rows: torch.Tensor) -> torch.Tensor:
    return rows + sum(number * number for number in range(40_000)) % 2


def read_record() -> None:
    time.sleep(0.002)


def log_metrics() -> None:
    time.sleep(0.02)


class Rows(torch.utils.data.Dataset[dict[str, torch.Tensor]]):  # type: ignore[misc]
    def __len__(self) -> int:
        return 1_000_000

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        rows = torch.full((16, WIDTH), index % 7 / 7)
        if CAUSE in ("slow_transform", "no_workers"):
            rows = augment(rows)
        if CAUSE == "sleeping_read":
            read_record()
        return {"rows": rows}


class RowNorm(nn.Module):  # type: ignore[misc]
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        with torch.no_grad():
            scales = [
                [float(row.abs().max()) + 1 for row in sample] for sample in rows.repeat(4, 1, 1)
            ]
        return rows / torch.tensor(scales[: len(rows)])[..., None]


class Model(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        layers = [each for _ in range(6) for each in (nn.Linear(WIDTH, WIDTH), nn.GELU())]
        self.layers = nn.Sequential(*layers, *[RowNorm()] * (CAUSE == "slow_layer"))
        self.table = nn.Embedding(20_000 if CAUSE == "heavy_optimizer" else 1, WIDTH)

    def forward(self, rows: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"loss": self.layers(rows + self.table(torch.tensor(0))).square().mean()}


def timed(phase: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """The first step is start-up."""

    def call(*arguments: Any, **options: Any) -> Any:
        began = time.perf_counter()
        result = function(*arguments, **options)
        PHASES[phase] += (time.perf_counter() - began) * bool(STEP_ENDS)
        return result

    return call


def end_step() -> bool:
    """Returns whether the time is up."""
    if CAUSE == "slow_logging":
        log_metrics()
    STEP_ENDS.append(time.perf_counter())
    if SECONDS or len(STEP_ENDS) % TURN:
        return STEP_ENDS[-1] - STEP_ENDS[0] > SECONDS > 0
    print("turn", (STEP_ENDS[-1] - STEP_ENDS[-TURN]) / (TURN - 1), flush=True)
    return not sys.stdin.readline()


def train_plainly(model: Model, workers: int) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), lr=0)
    batches = iter(torch.utils.data.DataLoader(Rows(), BATCH, num_workers=workers))
    while True:
        loss = timed("forward", model)(**timed("data", next)(batches))["loss"]
        timed("backward", loss.backward)()
        timed("optimizer", optimizer.step)()
        timed("optimizer", optimizer.zero_grad)()
        if end_step():
            return


def train_with_trainer(model: Model, workers: int, folder: str) -> None:
    import transformers

    class Ending(transformers.TrainerCallback):  # type: ignore[misc]
        def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            control.should_training_stop = end_step()

    arguments = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=BATCH,
        dataloader_num_workers=workers,
        learning_rate=0,
        optim="adamw_torch",
        max_grad_norm=0,
        use_cpu=True,
        disable_tqdm=True,
        save_strategy="no",
        report_to=[],
    )
    trainer: Any = transformers.Trainer(
        model, arguments, train_dataset=Rows(), callbacks=[Ending()]
    )
    trainer.get_batch_samples = timed("data", trainer.get_batch_samples)
    trainer.compute_loss = timed("forward", trainer.compute_loss)
    trainer.accelerator.backward = timed("backward", trainer.accelerator.backward)
    adam: Any = torch.optim.AdamW
    adam.step = timed("optimizer", adam.step)
    trainer.accelerator.clip_grad_norm_ = timed("optimizer", trainer.accelerator.clip_grad_norm_)
    trainer.model.zero_grad = timed("optimizer", trainer.model.zero_grad)
    trainer.train()


if __name__ == "__main__":
    torch.set_num_threads(32 * len(os.sched_getaffinity(0)) if CAUSE == "too_many_threads" else 1)
    worker_count = int(CAUSE in ("slow_transform", "sleeping_read"))
    if LOOP == "plain":
        train_plainly(Model(), worker_count)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            train_with_trainer(Model(), worker_count, scratch)
    PHASES["other"] = STEP_ENDS[-1] - STEP_ENDS[0] - sum(PHASES.values())
    median = statistics.median(after - before for before, after in pairwise(STEP_ENDS))
    print(json.dumps({"phases": PHASES, "steps": len(STEP_ENDS), "median": median}))
