"""Every handle of the package, from several threads and across forks: it works or it raises."""

import subprocess
import sys

import pytest

PRELUDE = """
import contextlib, faulthandler, os, sys, threading, time
import tare
from tare import checkpointing, monitoring, profiling, quantization, storage
faulthandler.dump_traceback_later(100, exit=True)
sys.setswitchinterval(1e-5)
{}
"""
DRIVER = """
worked, ended = set(), threading.Event()

def use(first):
    for at in range(first, first + len(calls)):
        with contextlib.suppress(RuntimeError, ValueError):
            calls[at % len(calls)]()
            worked.add(at % len(calls))

def keep_using(first):
    while not ended.is_set():
        use(first)

use(0)
threads = [threading.Thread(target=keep_using, args=[at]) for at in range(3)]
for thread in threads:
    thread.start()
statuses = []
for _ in range(12):
    time.sleep(0.03)
    if not (child := os.fork()):
        signal.alarm(60)
        use(0)
        del calls, x
        os._exit(0)
    statuses.append(os.waitpid(child, 0)[1])
ended.set()
for thread in threads:
    thread.join()
assert not any(statuses), statuses
assert len(worked) == len(calls), worked
"""
CASES = {
    "watch": """
x = monitoring.ProductionMonitor()
x.set_threshold("loss", 1, for_sec=0)
calls = [lambda: x.start_monitoring(0.001), lambda: x.record_metric("loss", time.time() % 2),
         x.get_monitoring_summary, lambda: x.record_pipeline_execution("a", 1, False), x.to_run,
         x.stop_monitoring, x.alert_manager.clear_alerts]""",
    "monitor": """
x = profiling.ResourceMonitor(0.001)
calls = [x.start, lambda: x.samples, lambda: x.summary, x.to_run, x.stop]""",
    "store": """
x, run = storage.Store("s"), tare.time_calls(dict).to_run()
calls = [lambda: x.save(run), x.latest, lambda: storage.Store("s").list_runs(),
         lambda: x.export(os.devnull)]""",
    "timer": """
x = tare.Timer("cpu")
calls = [x.start, lambda: x.checkpoint("a"), x.stop, x.to_run]""",
    "opencl timer": """
try:
    x = tare.Timer("opencl:0")
except tare.UnavailableError:
    sys.exit(77)
calls = [x.start, x.stop, lambda: tare.Timer("opencl:0")]""",
    "calls": """
x = None
calls = [lambda: tare.time_calls(dict, iterations=5),
         lambda: profiling.MemoryOptimizer().analyze_pipeline_memory(len, [])]""",
}


@pytest.mark.parametrize("name", CASES)
def test_threads_and_forks(name, tmp_path):
    code = "import signal" + PRELUDE.format(CASES[name]) + DRIVER
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    if done.returncode == 77:
        pytest.skip("there is no OpenCL device")
    assert done.returncode == 0, done.stderr
    assert "Exception in thread" not in done.stderr
