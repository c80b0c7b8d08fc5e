"""Loops that tare does not own, and JAX that recompiles."""

import json
import sys
import time

import pytest
import tare


@pytest.fixture
def clock(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    return now


class Loader(list):
    batch_size = 4

    def __iter__(self):
        for batch in super().__iter__():
            self.clock[0] += 0.75
            yield batch


def test_steps_have_their_waits_over_all_epochs(clock, capsys):
    loader = Loader(["abcd"] * 10)
    loader.clock = clock
    timed = tare.steps(loader, len)
    for _ in range(2):
        for _batch in timed:
            clock[0] += 0.25
        clock[0] += 60
    assert (len(timed), timed.batch_size) == (10, 4)
    assert timed.result.per_batch_times == (1,) * 20
    assert timed.result.per_batch_fetch_times == (0.75,) * 20
    assert timed.result.steady_state.throughput.estimate == 4
    assert timed.result.steady_state.bottleneck == "loader"
    assert "tare: 20 steps of 1.000 s, 75% waiting for data." in capsys.readouterr().err


def test_a_loop_may_break_raise_or_be_empty(capsys):
    timed = tare.steps(range(10), report=False)
    for batch in timed:
        if batch == 3:
            break
    assert timed.result.num_batches == 3
    with pytest.raises(ZeroDivisionError):
        list(tare.steps(1 / each for each in [0]))
    assert list(tare.steps([])) == []
    assert capsys.readouterr().err == ""


def test_steps_feed_a_watch(cli):
    script = "import tare, time\nfor _ in tare.steps(range(20), lambda _: 8): time.sleep(0.02)"
    metrics = json.loads(cli("watch", "--json", "--", sys.executable, "-c", script).stdout)[
        "points"
    ][0]["metrics"]
    assert metrics["step_time"]["value"] >= 0.02
    assert 0 < metrics["throughput"]["value"] <= 400
    assert metrics["data_wait_percent"]["value"] < 50


@pytest.mark.heavy
def test_a_trainer_waits_for_data_and_not_for_logging(clock, tmp_path):
    import torch
    import transformers

    class Model(torch.nn.Linear):
        def forward(self, rows):
            clock[0] += 1
            return {"loss": super().forward(rows).sum()}

    class Logger(transformers.TrainerCallback):
        def on_log(self, *_, **__):
            clock[0] += 4

    def collate(rows):
        clock[0] += 2
        return {"rows": torch.ones(len(rows), 2)}

    options = {"max_steps": 12, "logging_steps": 1, "gradient_accumulation_steps": 2}
    arguments = transformers.TrainingArguments(
        tmp_path, use_cpu=True, report_to=[], save_strategy="no", **options
    )
    timing = tare.TrainerCallback(report=False)
    data = {"train_dataset": [{"rows": 0}] * 1000, "data_collator": collate}
    transformers.Trainer(Model(2, 1), arguments, callbacks=[Logger(), timing], **data).train()
    assert timing.result.per_batch_times[1:] == (10,) * 11
    assert timing.result.per_batch_fetch_times[1:] == (4,) * 11
    assert timing.result.num_elements == 12 * 16


@pytest.mark.heavy
def test_jax_that_recompiles_is_named_and_not_the_loader():
    import jax
    import jax.numpy as jnp

    step = jax.jit(lambda rows: jnp.tanh(rows).sum())
    collector = tare.TimingCollector()
    ragged = collector.measure_iteration(
        (jnp.ones((8 + i, 64)) for i in range(12)), process_fn=step
    )
    assert ragged.steady_state.bottleneck == "compiler"
    assert "recompiles on every batch" in str(ragged)
    assert "workers" not in str(ragged)

    padded = collector.measure_iteration((jnp.ones((99, 64)) for _ in range(12)), process_fn=step)
    assert padded.compilation_time_sec > 0
    assert "recompiles" not in str(padded)

    timed = tare.steps(range(100, 112), report=False)
    for rows in timed:
        step(jnp.ones((rows, 64)))
    assert timed.result.steady_state.bottleneck == "compiler"
