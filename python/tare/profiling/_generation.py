"""Timing generators that stream their tokens."""

import sys
import time
from array import array
from collections.abc import AsyncIterable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

from tare import _native
from tare._arrays import pack
from tare._text import Printable
from tare.core._run import Run, run_from_json
from tare.profiling import _waiting
from tare.profiling._calls import _name_of, _require_at_least


@dataclass(frozen=True, kw_only=True)
class GenerationSpeed:
    prompt_tokens: int | None
    time_to_first_token_sec: float
    tokens_per_second: float | None  # after the first token; None if there was no other
    token_percentiles_sec: dict[int, float]  # 50, 90 and 99, of the time between tokens


@dataclass(frozen=True, kw_only=True)
class GenerationTiming(GenerationSpeed, Printable):
    """Its own figures are those of the first prompt length."""

    by_prompt_length: dict[int, GenerationSpeed] = field(repr=False)
    run: Run = field(repr=False)

    def to_run(self) -> Run:
        return self.run

    def __str__(self) -> str:
        return str(self.run)


def time_generation(
    generator: Any,
    *,
    prompt_lengths: int | Iterable[int] | None = None,
    new_tokens: int | None = None,
    repeats: int = 5,
    warmup: int = 1,
    name: str | None = None,
) -> GenerationTiming:
    """The time to the first token, and the speed of the rest, over `repeats` requests.

    `generator` is a function that returns a stream, plain or asynchronous, of which each item is a
    token. A stream itself is timed once. Or it is a transformers model, which gets random prompts
    of `prompt_lengths` tokens (default 128) and generates `new_tokens` (default 32).
    """
    _require_at_least(1, repeats=repeats, new_tokens=new_tokens)
    _require_at_least(0, warmup=warmup)
    requests: dict[int, Callable[[], list[float]]]
    if hasattr(generator, "generate") and hasattr(generator, "config"):
        lengths = 128 if prompt_lengths is None else prompt_lengths
        requests = {
            each: _request_of(generator, each, new_tokens or 32)
            for each in ([lengths] if isinstance(lengths, int) else lengths)
        }
        name = name or getattr(generator, "name_or_path", "") or type(generator).__name__
    elif prompt_lengths is not None or new_tokens is not None:
        raise TypeError("prompt_lengths and new_tokens are for a transformers model")
    elif callable(generator):
        requests = {0: partial(_follow, generator)}
    else:
        requests, repeats, warmup = {0: partial(_follow, lambda: generator)}, 1, 0
    if not requests:
        raise ValueError("there are no prompt lengths")

    # The lengths take turns, so that drift falls on all alike.
    rounds = [[request() for request in requests.values()] for _ in range(warmup + repeats)]
    text = _native.new_run()
    for length, times in zip(requests, zip(*rounds[warmup:], strict=True), strict=True):
        counts = array("Q", map(len, times)).tobytes()
        text = _native.add_generation(
            name or _name_of(generator, "generator"), length, pack(chain(*times)), counts, text
        )
    return _describe(run_from_json(text), list(requests))


def _describe(run: Run, lengths: Sequence[int]) -> GenerationTiming:
    speeds = []
    for length, point in zip(lengths, run.points, strict=True):
        values = {name: metric.value for name, metric in point.metrics.items()}
        levels = (50, 90, 99) if "token_time_p50" in values else ()
        speeds.append(
            GenerationSpeed(
                prompt_tokens=length or None,
                time_to_first_token_sec=values["time_to_first_token"],
                tokens_per_second=values.get("tokens_per_second"),
                token_percentiles_sec={each: values[f"token_time_p{each}"] for each in levels},
            )
        )
    by_length = {each.prompt_tokens: each for each in speeds if each.prompt_tokens}
    return GenerationTiming(**vars(speeds[0]), by_prompt_length=by_length, run=run)


class _Stopwatch:
    def __init__(self) -> None:
        self.times: list[float] = []
        _waiting.wait_for_everything()  # earlier work is not this request's
        self._began = time.perf_counter()

    def note(self, token: object) -> None:
        _waiting.wait(token)
        self.times.append(time.perf_counter() - self._began)

    # What transformers asks of a streamer.
    put = note

    def end(self) -> None:
        pass


def _follow(begin: Callable[[], Any]) -> list[float]:
    watch = _Stopwatch()
    stream = begin()
    if isinstance(stream, str | bytes | Sequence) or hasattr(stream, "shape"):
        raise TypeError(f"a {type(stream).__name__} holds all its tokens at once: give a stream")
    if not isinstance(stream, AsyncIterable):
        for token in stream:
            watch.note(token)
        return watch.times

    import asyncio  # which is slow to import
    from concurrent.futures import ThreadPoolExecutor

    async def follow() -> None:
        async for token in stream:
            watch.note(token)

    with ThreadPoolExecutor(1) as other:  # a notebook's own thread has a loop already
        other.submit(asyncio.run, follow()).result()
    return watch.times


def _request_of(model: Any, length: int, new_tokens: int) -> Callable[[], list[float]]:
    _require_at_least(1, prompt_lengths=length)
    torch, config = sys.modules["torch"], model.config.get_text_config()
    if length + new_tokens > (
        most := getattr(config, "max_position_embeddings", None) or sys.maxsize
    ):
        raise ValueError(f"{length} + {new_tokens} tokens are more than the model's {most}")
    shape, seeded = (1, length), torch.Generator().manual_seed(0)
    prompt = torch.randint(config.vocab_size, shape, generator=seeded).to(model.device)
    options = {"min_new_tokens": new_tokens, "max_new_tokens": new_tokens, "pad_token_id": 0}

    def request() -> list[float]:
        watch = _Stopwatch()
        model.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            do_sample=False,
            num_beams=1,
            streamer=watch,
            **options,
        )
        return watch.times[1:]  # the first that is put is the prompt

    return request
