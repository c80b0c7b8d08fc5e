"""tare's plugin for pytest. See docs/measure/adapters.md.

pytest loads it in every session, so it imports tare only when that is needed.
"""

import os
import warnings
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from tare.profiling import CallComparison


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser
) -> Generator[None, Any, None]:
    """This is before pytest's capture replaces standard input, which is the driver's channel."""
    if "TARE_WORKER" in os.environ:
        from tare_pytest._worker import take_over

        take_over(early_config, parser)
    yield


@pytest.fixture
def tare_compare(request: pytest.FixtureRequest) -> Callable[..., "CallComparison"]:
    """`tare_compare(baseline, candidate)` fails the test if the candidate is `worse`.

    With `fail_above=0.05`, only if it is by more than 5%. Other options and the result are those of
    `tare.compare_calls`.
    """
    from tare import compare_calls

    def compare(
        baseline: Callable[[], object],
        candidate: Callable[[], object],
        *,
        fail_above: float = 0,
        **options: Any,
    ) -> "CallComparison":
        __tracebackhide__ = True
        if not 0 <= fail_above < 1:
            raise ValueError(f"fail_above is {fail_above}: give a fraction, as in 0.05 for 5%")
        options.setdefault("margin", fail_above or None)
        found = compare_calls(baseline, candidate, **options)
        request.node.user_properties.append(("tare", f"{found.verdict}: {found.summary}"))
        if found.verdict == "worse" and max(found.ratio, found.mean_ratio) > 1 + fail_above:
            pytest.fail(f"worse: {found.summary}")
        if found.verdict == "inconclusive":
            warnings.warn(f"inconclusive: {found.summary}", stacklevel=2)
        return found

    return compare
