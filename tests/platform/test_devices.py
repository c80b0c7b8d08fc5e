"""The timer and the device clocks as a whole program meets them."""

import json
import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

TOOLKIT_STUB = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64/stubs/libcuda.so"


def run(*words, **variables):
    environment = {**os.environ, "TARE_TIMERS": "1", **variables}
    return subprocess.run(words, capture_output=True, text=True, env=environment, timeout=240)


@pytest.fixture
def example(build):
    return build / "examples/time_intervals"


@pytest.fixture
def doubles(build):
    return build / "tests/doubles"


@pytest.fixture
def compile_example(root, build, tmp_path):
    def compile_with(*flags):
        source = [f"-I{root}/include", root / "examples/time_intervals.c", build / "libtare.a"]
        subprocess.run(["cc", *flags, *source, "-lm", "-pthread", "-o", tmp_path / "x"], check=True)
        return tmp_path / "x"

    return compile_with


def test_the_trace_is_one_track_of_adjoining_intervals(example, tmp_path):
    assert "backward: " in run(example, "cpu", tmp_path / "trace.json").stdout
    track, *events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert (track["ph"], track["args"]) == ("M", {"name": "cpu"})
    assert [event["name"] for event in events] == ["forward", "backward"] * 100
    assert {(event["ph"], event["pid"], event["tid"]) for event in events} == {
        ("X", track["pid"], track["tid"])
    }
    for event, following in pairwise(events):
        gap_ns = round(1000 * (following["ts"] - event["ts"] - event["dur"]))
        assert gap_ns in (0, 1)


def test_auto_takes_cuda_only_if_it_works(example, doubles):
    assert " on cuda:0\n" in run(example, LD_LIBRARY_PATH=doubles).stdout
    assert " on cpu\n" in run(example, LD_LIBRARY_PATH=doubles, FAKE_CUDA_INIT_ERROR="100").stdout


def test_the_environment_switches_timers_off_with_no_gpu(example, doubles):
    no_gpu = {"LD_LIBRARY_PATH": doubles, "FAKE_CUDA_INIT_ERROR": "100"}
    assert "finds no GPU" in run(example, "cuda", **no_gpu).stderr
    assert run(example, "cuda", TARE_TIMERS="0", **no_gpu).stdout == "0 s on cuda\n"


def test_timers_compile_away(compile_example):
    program = compile_example("-DTARE_NO_TIMERS", "-Wall", "-Wextra", "-Werror")
    assert run(program, "cuda:9999").stdout == "0 s on cpu\n"


def test_a_program_with_a_timer_links_statically_without_json_c(compile_example):
    assert "in 100 intervals" in run(compile_example("-static"), "cpu").stdout


@pytest.mark.skipif(not TOOLKIT_STUB.exists(), reason="needs the CUDA toolkit's stub of the driver")
def test_nvidias_stub_has_every_symbol_and_is_recognised(example, tmp_path):
    (tmp_path / "libcuda.so.1").symlink_to(TOOLKIT_STUB)
    assert "is the toolkit's stub" in run(example, "cuda", LD_LIBRARY_PATH=tmp_path).stderr


def test_opencl_without_a_driver_names_one(example, tmp_path):
    done = run(example, "opencl", OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES="")
    assert done.returncode == 1
    assert "install" in done.stderr


def test_two_opencl_kernels_are_compared(build, tmp_path):
    program = build / "examples/compare_kernels"
    if not program.exists():
        pytest.skip("needs OpenCL's headers: install ocl-icd-opencl-dev")
    done = run(program, POCL_CACHE_DIR=tmp_path)
    if "finds no device" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    assert "`by columns`" in done.stdout


def test_gpu_check_does_not_pass_without_a_gpu(root, build, doubles):
    no_gpu = {"LD_LIBRARY_PATH": doubles, "FAKE_CUDA_INIT_ERROR": "100"}
    done = run(root / "scripts/gpu-check", TARE_BUILD=build, PYTHON=sys.executable, **no_gpu)
    assert done.returncode == 3
    assert "finds no GPU" in done.stdout


def test_the_packed_kit_is_small_and_passes_elsewhere(root, build, doubles, tmp_path):
    archive, python = tmp_path / "kit.tar.gz", sys.executable
    run(root / "scripts/gpu-check", "--pack", archive, TARE_BUILD=build, PYTHON=python)
    assert archive.stat().st_size < 8 << 20
    run("tar", "-C", tmp_path, "-xf", archive)

    # An interpreter without tare, PyTorch or pytest.
    run(python, "-m", "venv", "--without-pip", tmp_path / "bare")
    kit = tmp_path / "gpu-kit"
    done = run(kit / "check", LD_LIBRARY_PATH=doubles, PYTHON=tmp_path / "bare/bin/python")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"from {kit}/python/tare" in done.stdout
    assert "2 passed, 0 failed, 6 left out" in done.stdout
    libraries = run("ldd", kit / "bin/conformance", LD_LIBRARY_PATH=kit / "lib").stdout
    assert f"{kit}/lib/libcmocka" in libraries


def test_the_kits_checks_of_pytorch_pass_on_the_host(root):
    pytest.importorskip("torch", reason="torch is not installed")
    done = run(sys.executable, root / "tests/conformance/python_checks.py", "cpu")
    assert "4 passed, 0 failed" in done.stdout, done.stdout + done.stderr


def test_cudas_order_of_gpus_wins_once_it_is_known(build, doubles):
    done = run(
        build / "tests/conformance/gpu_readings", LD_LIBRARY_PATH=doubles, FAKE_CUDA_REVERSED="1"
    )
    assert done.returncode == 1
    assert "to CUDA, cuda:0 is GPU-a1ffeedd" in done.stdout


def test_a_suite_times_on_a_devices_clock(cli, build):
    suite = f"FRAGILE=opencl:0 {build}/tests/suites/scripted_suite"
    # On a busy machine two pairs may leave the gate undecided, so the status is not looked at.
    started = cli.start("compare", "--json", "--suite", suite, suite, "-f", "fragile", "-r", "2")
    run = json.loads(started.communicate()[0])
    assert run["points"][0]["conditions"]["clock"] == "opencl markers"
    assert run["comparisons"][0]["pairs"] == 2
