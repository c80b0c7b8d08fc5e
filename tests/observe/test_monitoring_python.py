import json
import math
import queue
import subprocess
import sys
import threading
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families
from tare.monitoring import AdvancedMonitor, AlertManager, AlertSeverity, ProductionMonitor, feed


def states(monitor):
    return [alert.metadata["state"] for alert in monitor.alert_manager.get_recent_alerts(0)][::-1]


def test_the_manager_keeps_the_latest_and_outlives_a_handler(caplog):
    manager, seen = AlertManager(max_alerts=3), []
    manager.add_alert_handler(lambda alert: 1 / 0)
    manager.add_alert_handler(seen.append)
    for value, severity in enumerate(AlertSeverity):
        manager.trigger_alert("high", severity, "cpu", value, 0)
    assert [alert.metric_value for alert in manager.get_recent_alerts(2)] == [3, 2]
    assert (len(seen), len(manager.get_recent_alerts(0)), manager.alert_count) == (4, 3, 4)
    assert manager.get_alerts_by_severity(AlertSeverity.ERROR) == [seen[2]]
    assert list(seen[0].to_dict().items())[:2] == [("message", "high"), ("severity", "info")]
    assert "ZeroDivisionError" in caplog.text
    manager.clear_alerts()
    assert manager.get_recent_alerts() == []


def test_a_lower_limit_must_be_broken_twice_fires_once_and_recovers(tmp_path):
    monitor = AdvancedMonitor()
    monitor.add_alert_log(tmp_path / "log")
    monitor.set_threshold("throughput", 100, lower=True)
    for value in (200, 10, 200):
        monitor.record_metric("throughput", value)
    assert states(monitor) == []
    for value in [10] * 50 + [200] * 5:
        monitor.record_metric("throughput", value)
    assert states(monitor) == ["firing", "recovered"]

    with monitor:
        pass
    logged = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert logged == [alert.to_dict() for alert in monitor.alert_manager.get_recent_alerts()][::-1]


def test_a_diverged_loss_fires():
    monitor = AdvancedMonitor()
    monitor.set_threshold("loss", 10, for_sec=0)
    monitor.record_metric("loss", math.nan)
    assert monitor.alert_manager.get_recent_alerts()[0].message == "loss is not a number"


def test_a_metric_must_be_known():
    monitor = AdvancedMonitor()
    with pytest.raises(ValueError, match=r"unknown metric 'queue'.*memory_usage_mb"):
        monitor.set_threshold("queue", 1)
    assert monitor.get_monitoring_summary()["thresholds"] == {}
    monitor.define_metric("queue")
    monitor.set_threshold("queue", 1)
    assert monitor.get_monitoring_summary()["thresholds"] == {"queue": 1}


def test_a_stuck_handler_does_not_stop_the_sampling(tmp_path):
    monitor, alerts, release = AdvancedMonitor(), queue.Queue(), threading.Event()
    monitor.alert_manager.add_alert_handler(lambda alert: (alerts.put(alert), release.wait(60)))
    monitor.set_threshold("memory_usage_mb", 1)
    monitor.export_prometheus(tmp_path / "metrics")

    def history():
        return monitor.get_monitoring_summary()["metric_history"]

    monitor.start_monitoring(0.01)
    monitor.start_monitoring(0.01)
    assert alerts.get(timeout=60).severity is AlertSeverity.CRITICAL
    deadline = time.monotonic() + 60
    while history()["memory_rss_mb"]["samples"] < 100:
        assert time.monotonic() < deadline
    release.set()
    monitor.stop_monitoring()
    monitor.stop_monitoring()

    assert history()["cpu_percent"]["max"] > 0
    summary = monitor.get_monitoring_summary()
    assert (summary["alert_count"], summary["is_monitoring"]) == (1, False)
    assert [event.name for event in monitor.to_run().points[0].events] == ["memory_usage_mb"]
    families = text_string_to_metric_families((tmp_path / "metrics").read_text())
    assert {each.name: each.samples[0].value for each in families}["tare_alerts"] == 1


def test_pipelines_have_a_health():
    monitor = ProductionMonitor()
    monitor.set_performance_baseline("etl", 1.0)
    monitor.record_pipeline_execution("etl", 1.1, True)
    assert monitor.get_pipeline_health_report()["overall_health"] == "healthy"
    monitor.record_pipeline_execution("etl", 1.5, True, {"shard": 3})
    (slow,) = monitor.alert_manager.get_recent_alerts()
    assert (slow.metric_name, slow.threshold, slow.metadata["shard"]) == (
        "pipeline_etl_time",
        1.2,
        3,
    )

    for _ in range(3):
        monitor.record_pipeline_execution("etl", 99, False)
    report = monitor.get_pipeline_health_report()
    assert (report["overall_health"], report["total_executions"]) == ("critical", 5)
    assert report["pipelines"]["etl"]["mean_execution_time"] == pytest.approx(1.3)
    assert len(monitor.alert_manager.get_alerts_by_severity(AlertSeverity.ERROR)) == 1


def test_feeding_reaches_a_watch_and_is_harmless_without_one(cli):
    assert feed("loss", 1) is False
    code = "import tare; tare.monitoring.feed('loss', 0.125)"
    run = cli.json("watch", "--", sys.executable, "-c", code)
    assert run["points"][0]["metrics"]["loss"]["value"] == 0.125


def test_a_program_may_end_while_monitors_run():
    code = """
import tare
tare.profiling.ResourceMonitor(0.001).start()
monitor = tare.monitoring.AdvancedMonitor()
monitor.start_monitoring(0.001)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_sampled_metric_cannot_be_fed_before_the_start():
    with pytest.raises(ValueError, match="tare samples"):
        AdvancedMonitor().record_metric("memory", 1)


def test_a_reader_of_the_prometheus_file_keeps_a_whole_one(tmp_path):
    monitor = AdvancedMonitor()
    monitor.export_prometheus(tmp_path / "metrics")
    with (tmp_path / "metrics").open() as reader:
        before = (tmp_path / "metrics").read_text()
        with monitor:
            monitor.record_metric("loss", 0.25)
        assert reader.read() == before != (tmp_path / "metrics").read_text()
