"""A pytest session as a suite: each test with the `benchmark` fixture or marker is a benchmark."""

import inspect
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pytest
from tare import Bench, _native
from tare.suite._bench import Failed
from tare.suite._registry import Entry, serve

from tare_pytest import _stand_in
from tare_pytest._fixture import BenchmarkFixture

_SHOWN_LINES = 12


def take_over(config: pytest.Config, parser: pytest.Parser) -> None:
    if not _native.is_worker():
        return
    config.known_args_namespace.capture = "no"
    config.known_args_namespace.cov_source = []  # tracing would be timed too
    _stand_in.replace_plugin(config, parser)
    config.pluginmanager.register(Worker(), "tare-worker")


class Worker:
    def __init__(self) -> None:
        self._bench: Bench | None = None
        self._was_timed = False
        self._reports: list[pytest.TestReport] = []

    def pytest_plugin_registered(self, plugin: object, manager: pytest.PytestPluginManager) -> None:
        _stand_in.allow_hooks(plugin, manager)

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "benchmark: settings of a benchmark")
        # pytest-xdist would run the tests elsewhere.
        config.option.dist, config.option.tx = "no", []

    def pytest_internalerror(self, excrepr: object) -> None:
        print(excrepr, file=sys.stderr)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:  # the driver shows the end of standard error
            print(report.longreprtext, file=sys.stderr)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            raise session.Interrupted("errors during collection")
        items = [item for item in session.items if _has_fixture(item) or _is_timed_whole(item)]
        serve(
            Entry(item.name, partial(self._run, item), {"path": {place: place}} if place else {})
            for item, place in _tell_apart(items)
        )
        return True

    @pytest.fixture
    def benchmark(self, request: pytest.FixtureRequest) -> Iterator[BenchmarkFixture]:
        assert self._bench
        fixture = BenchmarkFixture(self._bench, request.node)
        yield fixture
        self._was_timed = fixture.was_used
        for name, value in fixture.extra_info.items():
            if isinstance(value, int | float) and name != "time":
                self._bench.metric(str(name), value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        if not (self._bench and _is_timed_whole(pyfuncitem)):
            return None
        arguments = {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}
        BenchmarkFixture(self._bench, pyfuncitem).pedantic(pyfuncitem.obj, kwargs=arguments)
        self._was_timed = True
        return True

    def _run(self, item: pytest.Item, bench: Bench, path: str = "") -> None:
        """A module's fixtures last until a test of another comes, as in pytest's own loop."""
        self._bench, self._was_timed, self._reports = bench, False, []
        item.session._setupstate.teardown_exact(item)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
        for report in self._reports:
            if report.failed:
                raise Failed(_describe(report))
            if report.skipped:
                bench.skip(_reason_for_skip(report))
        if not self._was_timed:
            bench.skip("it does not call the benchmark fixture")


def _has_fixture(item: pytest.Item) -> bool:
    return "benchmark" in getattr(item, "fixturenames", ())


def _is_timed_whole(item: pytest.Item) -> bool:
    """That is what the marker alone means to pytest-codspeed."""
    return (
        item.get_closest_marker("benchmark") is not None
        and not _has_fixture(item)
        and not inspect.iscoroutinefunction(getattr(item, "obj", None))
    )


def _tell_apart(items: list[pytest.Item]) -> Iterator[tuple[pytest.Item, str]]:
    """Tests of one name get their class, or else their file too.

    The folders that they share are left out, since two copies of a suite differ in those.
    """
    by_name = defaultdict(list)
    for item in items:
        by_name[item.name].append(item)
    for item in items:
        alike = by_name[item.name]
        if len(alike) == 1:
            yield item, ""
        elif len({_classes(each) for each in alike}) == len(alike):
            yield item, _classes(item)
        else:
            shared = Path(os.path.commonpath([each.path.parent for each in alike]))
            yield item, f"{item.path.relative_to(shared)}::{_classes(item)}".rstrip(":")


def _classes(item: pytest.Item) -> str:
    return "::".join(node.name for node in item.listchain() if isinstance(node, pytest.Class))


def _describe(report: pytest.TestReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = report.longreprtext.splitlines()[-_SHOWN_LINES:]
    return "\n".join([*(crash.message.splitlines()[:1] if crash else []), *lines])


def _reason_for_skip(report: pytest.TestReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped: ")
    return "it is expected to fail"
