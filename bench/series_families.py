"""Seeded series whose changes are known. Noise has a standard deviation of about 1."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Series = NDArray[np.float64]
Family = Callable[[Generator, int], Series]


def noisy(random: Generator, shape: NDArray[np.floating]) -> Series:
    return random.normal(shape)


def autoregression(random: Generator, count: int, memory: float) -> Series:
    values = random.normal(size=count)
    for i in range(1, count):
        values[i] += memory * values[i - 1]
    return values


def spikes(random: Generator, count: int) -> Series:
    heights = random.uniform(6, 40, count) * (random.random(count) < 0.03)
    return noisy(random, heights)


def changing_spread(random: Generator, count: int) -> Series:
    wider = np.arange(count) > random.uniform(0.2, 0.8) * count
    return random.normal(0, np.where(wider, 1.5, 0.4))


def walk_under_noise(random: Generator, count: int) -> Series:
    return noisy(random, random.uniform(0.1, 0.5) * autoregression(random, count, 1))


def slow_wave(random: Generator, count: int) -> Series:
    phase = np.linspace(0, 2 * np.pi * random.uniform(0.5, 3), count) + random.uniform(0, 7)
    return noisy(random, random.uniform(1, 6) * np.sin(phase))


def cycle(random: Generator, count: int) -> Series:
    phase = 2 * np.pi * np.arange(count) / random.uniform(5, count / 5)
    return noisy(random, random.uniform(2, 10) * np.sin(phase))


def weekly(random: Generator, count: int) -> Series:
    day = np.arange(count) // random.integers(1, 2 + count // 100) + random.integers(7)
    return noisy(random, random.uniform(3, 20) * (day % 7 < 5))


def saw_tooth(random: Generator, count: int) -> Series:
    period = random.integers(6, count // 4)
    filled = (np.arange(count) + random.integers(period)) % period / period
    return noisy(random, random.uniform(4, 30) * filled)


def uneven_saw_tooth(random: Generator, count: int) -> Series:
    usual = random.integers(10, count // 4)
    teeth = [np.arange(int(usual * random.uniform(0.7, 1.3))) for _ in range(count // 5)]
    filled = np.concatenate(teeth)[random.integers(usual) :][:count] / usual
    return noisy(random, random.uniform(4, 30) * filled)


def ragged_saw_tooth(random: Generator, count: int) -> Series:
    """Without noise: each tooth climbs in jumps of very unequal size, at random times."""
    values, left = np.empty(count), 0
    for i in range(count):
        jump = random.lognormal(-1, 1.3) * (random.random() < 0.5)
        values[i] = values[i - 1] + jump if left else random.normal()
        left = left - 1 if left else int(random.integers(12, 30))
    return values


NOISE: dict[str, Family] = {
    "normal": lambda r, n: r.normal(size=n),
    "uniform": lambda r, n: r.uniform(-1.7, 1.7, n),
    "log-normal": lambda r, n: r.lognormal(0, 0.7, n),
    "Student's t(3)": lambda r, n: r.standard_t(3, n),
    "counts": lambda r, n: np.round(r.normal(r.random(), r.uniform(0.2, 1), n)),
    "two modes": lambda r, n: r.normal(0, 0.2, n) + 2 * (r.random(n) < r.uniform(0.05, 0.5)),
}

PATTERNS: dict[str, Family] = {
    "spikes": spikes,
    "changing spread": changing_spread,
    "AR(0.5)": lambda r, n: autoregression(r, n, 0.5),
    "AR(0.9)": lambda r, n: autoregression(r, n, 0.9),
    "random walk": lambda r, n: autoregression(r, n, 1),
    "walk under noise": walk_under_noise,
    "slow wave": slow_wave,
    "trend": lambda r, n: r.normal(size=n) + np.linspace(0, r.uniform(-30, 30), n),
    "cycle": cycle,
    "weekly": weekly,
    "saw-tooth": saw_tooth,
    "uneven saw-tooth": uneven_saw_tooth,
    "ragged saw-tooth": ragged_saw_tooth,
}


def add_steps(random: Generator, values: Series, steps: int, size: float) -> list[int]:
    """Adds steps of either sign, spread unevenly, and returns their places."""
    gap = len(values) / (steps + 1)
    places = [round(gap * (i + 1 + random.uniform(-0.3, 0.3))) for i in range(steps)]
    for place in places:
        values[place:] += size * random.choice([-1, 1])
    return places
