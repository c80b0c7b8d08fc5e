import pytest
import tare
from tare.ci import BisectionEngine
from tare.profiling import CommandMetric


def test_commands_are_compared_together():
    run = tare.compare_commands(
        ["sleep", "0.01"], "sleep 0.1", names=("old", "new"), together=True, fail_above=0.05
    )
    time = run.comparisons[0]
    assert (time.name, time.metric, time.verdict, time.gate) == ("new", "time", "worse", "failed")
    assert "ran together" in str(run)


def test_a_metric_is_read_in_the_given_folder_and_gated(tmp_path):
    run = tare.compare_commands(
        "echo 100 > out",
        "echo 80 > out",
        metrics=[CommandMetric("speed", "higher", r"(\d+)", "out")],
        fail_above={"speed": 0.1, "peak_rss_bytes": 9},
        rounds=12,
        cwd=tmp_path,
    )
    gates = {each.metric: each.gate for each in run.comparisons}
    assert gates == {"time": None, "cpu_time": None, "speed": "failed", "peak_rss_bytes": "passed"}


def test_mistakes_and_failures_raise():
    with pytest.raises(ValueError, match="from 2 to"):
        tare.compare_commands("true")
    with pytest.raises(ValueError, match="higher or lower"):
        tare.compare_commands("true", "true", metrics=[CommandMetric("x", "more", "(.)")])
    with pytest.raises(RuntimeError, match="exited with status 1"):
        tare.compare_commands("true", "false")


def test_a_revision_is_compared_together(repository):
    repository.commit_costs([0.01, 0.1])
    engine = BisectionEngine(repository.folder, command="sleep $(cat cost)", together=True)
    assert "together" in engine.compare("HEAD~").points[0].conditions
