import json
import math
import xml.etree.ElementTree as ET

import pytest
from tare.analysis import check, detect_regressions
from tare.ci import CIGuard, GuardResult
from tare.core import Metric, MetricDef, MetricDirection, Point, Run
from tare.storage import Store

DEFS = {
    "throughput": MetricDef(name="throughput", unit="items/s", direction=MetricDirection.HIGHER),
    "errors": MetricDef(name="errors", unit="", direction=MetricDirection.LOWER),
}


def run_of(throughput, errors=0, name="load", **more):
    metrics = {"throughput": Metric(value=throughput), "errors": Metric(value=errors)}
    point = Point(name=name, scenario="small", tags={"framework": "oak"}, metrics=metrics)
    return Run(points=(point,), metric_defs=DEFS, **more)


def test_a_regression_says_what_got_worse_and_by_how_much():
    (found,) = detect_regressions(run_of(170), run_of(200))
    assert list(found.to_dict().values())[:6] == ["throughput", "load", 200, 170, -15, "higher"]
    assert (found.tags, found.severity) == ({"framework": "oak"}, "major")
    assert detect_regressions(run_of(170), run_of(200), 0.15) == []
    assert detect_regressions(run_of(0.95), run_of(1)) == []
    assert len(detect_regressions(run_of(199), run_of(200), threshold=0)) == 1
    assert detect_regressions(run_of(1, errors=500), run_of(1))[0].delta_pct == math.inf


def test_improvements_and_what_was_skipped_come_along():
    found = detect_regressions(run_of(300), run_of(200))
    assert [each.ratio for each in found.check.with_verdict("better")] == [1.5]
    with pytest.warns(RuntimeWarning, match="1 missing, 1 new"):
        found = detect_regressions(run_of(1, name="renamed"), run_of(200))
    assert (found, found.check.exit_status, bool(found.check)) == ([], 3, False)
    assert ET.fromstring(found.check.to_junit())[0].get("errors") == "1"
    assert found.check.to_markdown().startswith("### Performance gate undecided")


def test_a_history_tells_noise_from_change():
    noisy = [run_of(value) for value in (100, 120, 85, 110, 90, 115, 95, 105)]
    steady = [run_of(100 + value / 10) for value in (0, 2, -1, 1, -2, 1, 0, -1)]
    assert check(run_of(88), history=noisy).passed
    assert check(run_of(88), history=noisy, strict=True).exit_status == 3
    assert check(run_of(88), history=steady).exit_status == 1
    with pytest.raises(ValueError, match="no baseline"):
        check(run_of(88))


def test_limits_come_from_a_mapping_or_a_file(tmp_path):
    limits = {"limits": [{"metric": "throughput", "min": 250}]}
    (tmp_path / "limits.json").write_text(json.dumps(limits))
    for config in (limits, tmp_path / "limits.json"):
        assert "below its limit" in str(check(run_of(200), run_of(200), config=config))


def test_a_rerun_gets_the_suspects_and_may_raise():
    asked = []
    assert check(run_of(1), run_of(2), rerun=lambda names: asked.append(names) or run_of(2)).passed
    assert asked == [["load"]]
    with pytest.raises(ZeroDivisionError):
        check(run_of(1), run_of(2), rerun=lambda _: 1 / 0)


def test_the_guard_needs_a_baseline_and_a_run_that_is_not_it(tmp_path):
    store = Store(tmp_path)
    store.save(run_of(200, id="first"))
    with pytest.raises(FileNotFoundError, match="baseline"):
        CIGuard(store).check()
    store.set_baseline("first")
    assert not CIGuard(store).check().passed
    with pytest.raises(FileNotFoundError, match="absent"):
        CIGuard(store).check("absent")

    store.save(run_of(170, id="second"))
    result = CIGuard(store).check()
    assert list(result.to_dict()) == [
        "passed",
        "regressions",
        "threshold",
        "baseline_id",
        "current_id",
    ]
    assert (result.passed, result.threshold, result.baseline_id) == (False, 0.05, "first")
    assert GuardResult.from_dict(result.to_dict()) == result
    assert CIGuard(store, 0.2).check("second").passed
    assert not CIGuard(store, baseline=None).check().passed
    (tmp_path / "config.json").write_text('{"threshold": "20%"}')
    assert CIGuard(store).check().passed
