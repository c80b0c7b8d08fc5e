import os

import pytest


def test_the_ridge_point_follows_from_what_was_measured(cli):
    run = cli.json("machine", "-t", "200ms", "--save")
    cpu, *_, noise = run["points"]
    figures = {name: metric["value"] for name, metric in cpu["metrics"].items()}
    ridge_point = figures["peak_flops"] / figures["memory_bandwidth"]
    assert figures["ridge_point"] == pytest.approx(ridge_point)
    assert figures["peak_flops"] == max(cpu["metrics"]["peak_flops"]["samples"])
    assert run["metadata"]["cpu/critical_batch_size"] == pytest.approx(2 * ridge_point, abs=1)
    assert 0 < noise["metrics"]["clock_resolution"]["value"] < 0.1
    assert "tile_size" in cli("show", "latest").stdout


def test_a_gpus_missing_readings_have_reasons(cli, build):
    variables = os.environ | {
        "LD_LIBRARY_PATH": str(build / "tests/doubles"),
        "FAKE_NVML_FAIL": "MemoryInfo:4",
        "CUDA_VISIBLE_DEVICES": "1",
    }
    _, gpu, _ = cli.json("machine", "-t", "50ms", env=variables)["points"]
    assert (gpu["name"], gpu["conditions"]["device"]) == ("cuda:0", "Test double 1")
    assert "Insufficient Permissions" in gpu["unavailable"]["gpu_memory_total_bytes"]
    assert "busy 51%" in gpu["warnings"][0]
