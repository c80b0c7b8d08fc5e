"""False alarms and power of the gate on simulated suites, beside calibrax's rule."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import calibrax.analysis
import calibrax.core
import numpy as np
import tare.analysis
import tare.core
from harness import print_headings, print_row, scaled
from numpy.typing import NDArray

# The first benchmark is slowed down, and an alarm on any of the other 200 is false.
BENCHMARKS, NOISE, SLOWDOWN = 201, 0.03, 1.2

Values = NDArray[np.float64]
Noise = Callable[[np.random.Generator, tuple[int, int]], Values]


def normal(random: np.random.Generator, shape: tuple[int, int]) -> Values:
    return NOISE * random.standard_normal(shape)


def uneven(random: np.random.Generator, shape: tuple[int, int]) -> Values:
    """The first benchmark, which is the one slowed down, keeps 3%."""
    scales = np.exp(0.7 * random.standard_normal(shape[1]))
    scales[0] = 1
    return np.asarray(normal(random, shape) * scales)


def shared(random: np.random.Generator, shape: tuple[int, int]) -> Values:
    return np.asarray((normal(random, shape) + normal(random, (shape[0], 1))) / np.sqrt(2.0))


def heavy(random: np.random.Generator, shape: tuple[int, int]) -> Values:
    return np.asarray(NOISE * random.standard_t(5, shape) * 0.6**0.5)


def run_of(core: ModuleType, number: int, times: Values) -> Any:
    points = tuple(
        core.Point(name=f"b{i}", scenario="", metrics={"time": core.Metric(value=time)})
        for i, time in enumerate(times.tolist())
    )
    time = core.MetricDef(name="time", unit="s", direction=core.MetricDirection.LOWER)
    return core.Run(id=str(number), points=points, metric_defs={"time": time})


def alarms_of_tare(times: Values, may_rerun: bool = False) -> set[str]:
    *history, current, again = (run_of(tare.core, i, row) for i, row in enumerate(times))
    found = tare.analysis.check(
        current, history=history, rerun=(lambda _: again) if may_rerun else None
    )
    return {each.point_name for each in found.regressions}


def alarms_after_rerun(times: Values) -> set[str]:
    return alarms_of_tare(times, may_rerun=True)


def alarms_of_calibrax(times: Values) -> set[str]:
    baseline, current = (run_of(calibrax.core, i, times[i]) for i in (-3, -2))
    return {each.point_name for each in calibrax.analysis.detect_regressions(current, baseline)}


def score(alarms: Callable[[Values], set[str]], noise: Noise, runs: int, trials: int) -> str:
    """The last two rows of a suite are the run that is checked, and its rerun."""
    random = np.random.default_rng(runs)
    failed = found = 0
    for _ in range(trials):
        times = np.exp(noise(random, (runs + 2, BENCHMARKS)))
        times[-2:, 0] *= SLOWDOWN
        raised = alarms(times)
        failed += bool(raised - {"b0"})
        found += "b0" in raised
    return f"{failed / trials:.1%} / {found / trials:.1%}"


def main() -> None:
    gates = alarms_of_tare, alarms_after_rerun, alarms_of_calibrax
    print("Suites with a false alarm / suites in which the slowdown was found.\n")
    print_headings(
        "Noise between runs", "Earlier runs", "Suites", "tare", "With a rerun", "calibrax"
    )
    for name, noise, runs, trials in [
        ("3%, normal", normal, 20, 1000),
        ("3%, half of it shared by a whole run", shared, 20, 200),
        ("From 1% to 10% by benchmark", uneven, 20, 200),
        ("3%, heavy-tailed (t, 5 degrees)", heavy, 20, 200),
        ("3%, normal", normal, 5, 200),
        ("3%, normal", normal, 1, 200),
        ("From 1% to 10% by benchmark", uneven, 1, 200),
    ]:
        count = scaled(trials)
        print_row(name, str(runs), str(count), *(score(gate, noise, runs, count) for gate in gates))


if __name__ == "__main__":
    main()
