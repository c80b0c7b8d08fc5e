"""Taking pytest-benchmark's place, so that what was written for it loads with or without it."""

import importlib.util
import sys
from types import ModuleType

import pytest

from tare_pytest._fixture import BenchmarkFixture

_FLAGS = "autosave disable disable-gc enable only quiet save-data skip verbose"
_VALUES = (
    "calibration-precision columns compare compare-fail confidence cprofile cprofile-dump "
    "cprofile-loops cprofile-top group-by histogram json max-time min-rounds min-time name netrc "
    "precision save sort storage time-unit timer warmup warmup-iterations"
)


def replace_plugin(config: pytest.Config, parser: pytest.Parser) -> None:
    """An installed one has added its options by now, and those stay."""
    if plugin := config.pluginmanager.get_plugin("benchmark"):
        config.pluginmanager.unregister(plugin)
        return
    for name in _FLAGS.split():
        parser.addoption(f"--benchmark-{name}", action="store_true")
    for name in _VALUES.split():
        parser.addoption(f"--benchmark-{name}", nargs="?")
    if not importlib.util.find_spec("pytest_benchmark"):
        _allow_imports()


def _allow_imports() -> None:
    """Tests import the fixture's class for their annotations."""
    package, module = ModuleType("pytest_benchmark"), ModuleType("pytest_benchmark.fixture")
    vars(module)["BenchmarkFixture"] = BenchmarkFixture
    vars(package)["fixture"] = module
    sys.modules.update({package.__name__: package, module.__name__: module})


def allow_hooks(plugin: object, manager: pytest.PytestPluginManager) -> None:
    """pytest refuses a conftest.py whose hooks nobody has declared."""
    for caller in manager.get_hookcallers(plugin) or ():
        if caller.name.startswith("pytest_benchmark_"):
            for implementation in caller.get_hookimpls():
                implementation.optionalhook = True  # type: ignore[misc]
