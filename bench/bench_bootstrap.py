"""The percentile bootstrap with 10,000 resamples, beside SciPy's, on one thread."""

import ctypes
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from harness import BUILD, QUICK, print_headings, print_row
from scipy import stats

PERCENTILE = 1
STATISTICS = {"mean": (0, np.mean), "median": (1, np.median)}


class Options(ctypes.Structure):
    """The first fields of tare_bootstrap_options; the rest take their defaults."""

    _fields_ = (("size", ctypes.c_size_t), ("statistic", ctypes.c_int), ("method", ctypes.c_int))


def best_seconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=1, repeat=1 if QUICK else 5))


def main() -> None:
    bootstrap = ctypes.CDLL(str(BUILD / "libtare.so")).tare_bootstrap
    interval = (ctypes.c_double * 4)()
    print_headings("Bootstrap of", "Values", "tare", "SciPy", "Speed-up")
    for name, (code, function) in STATISTICS.items():
        for count in (1_000, 10_000):
            values = np.random.default_rng(1).lognormal(size=count)
            options = Options(ctypes.sizeof(Options), code, PERCENTILE)
            pointer, length = ctypes.c_void_p(values.ctypes.data), ctypes.c_size_t(count)
            ours = partial(bootstrap, interval, pointer, length, ctypes.byref(options))
            theirs = partial(
                stats.bootstrap, (values,), function, n_resamples=10_000, method="percentile"
            )
            if ours() != 0:
                raise RuntimeError("tare_bootstrap failed")
            tare_s, scipy_s = best_seconds(ours), best_seconds(theirs)
            times = (f"{seconds * 1e3:,.1f} ms" for seconds in (tare_s, scipy_s))
            print_row(name, f"{count:,}", *times, f"{scipy_s / tare_s:,.0f}×")


if __name__ == "__main__":
    main()
