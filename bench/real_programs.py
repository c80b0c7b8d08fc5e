"""Real programs in pairs, one with a known amount of added work."""

import functools
import math
import random
import shlex
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from harness import BUILD

Pair = tuple[str, str]

PROGRAMS = Path(__file__).resolve().parent / "programs"
GZIP_BYTES, XZ_BYTES, XZ_BLOCKS = 2_000_000, 2_000_000, 8
LINES, STEPS = 15_000, 100


@functools.cache
def text_of(size: int) -> Path:
    """Lines of Python's standard library, shuffled so that every part is as hard to compress."""
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = [line for source in sources for line in source.read_bytes().splitlines(keepends=True)]
    random.Random(1).shuffle(lines)
    path = BUILD / f"text-{size}"
    path.write_bytes(b"".join(lines)[:size])
    assert path.stat().st_size == size
    return path


def seconds_of(line: str) -> float:
    began = time.perf_counter()
    subprocess.run(shlex.split(line), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def ratio_alone(pair: Pair, seconds: float) -> float:
    """The median ratio over pairs in alternating order. It owes nothing to tare."""
    ratios: list[float] = []
    deadline = time.monotonic() + seconds
    while len(ratios) % 2 or time.monotonic() < deadline:
        step = -1 if len(ratios) % 2 else 1
        old, new = [seconds_of(line) for line in pair[::step]][::step]
        ratios.append(math.log(new / old))
    return math.exp(statistics.median(ratios))


@functools.cache
def share_that_scales(line: str, amount: int) -> float:
    """Of the time of a line that ends in `amount`; the rest is start-up."""
    return ratio_alone((f"{line} {amount}", f"{line} {2 * amount}"), 20) - 1


def scaled_pair(line: str, amount: int, slowdown: float) -> Pair:
    more = slowdown and slowdown / share_that_scales(line, amount)
    return f"{line} {amount}", f"{line} {round(amount * (1 + more))}"


def gzip(slowdown: float) -> Pair:
    old, new = (text_of(round(GZIP_BYTES * scale)) for scale in (1, 1 + slowdown))
    return f"gzip -6 -c {old}", f"gzip -6 -c {new}"


def xz(slowdown: float) -> Pair:
    def line(size: int) -> str:
        return f"xz -T2 -2 --block-size={size // XZ_BLOCKS} -c {text_of(size)}"

    return line(XZ_BYTES), line(round(XZ_BYTES * (1 + slowdown)))


def python_script(slowdown: float) -> Pair:
    line = f"{sys.executable} {PROGRAMS / 'count_words.py'} {text_of(2 * GZIP_BYTES)}"
    return scaled_pair(line, LINES, slowdown)


def pytorch_script(slowdown: float) -> Pair:
    return scaled_pair(f"{sys.executable} {PROGRAMS / 'train.py'}", STEPS, slowdown)


def working_set(growth: float) -> Pair:
    line = f"{sys.executable} {PROGRAMS / 'look_up.py'}"
    return f"{line} 20000", f"{line} {round(20000 * (1 + growth))}"
