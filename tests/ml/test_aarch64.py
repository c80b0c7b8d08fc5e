"""The NEON kernels, cross-compiled and run under emulation."""

import shutil
import subprocess

import pytest

COMPILER, EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"
PRODUCTS = [
    "evict",
    "kernel_choice",
    "kernel_portable",
    "matrix",
    "multiplier",
    "quantize",
    "scheme",
    "thread_pool",
]


@pytest.mark.heavy
@pytest.mark.skipif(
    not (shutil.which(COMPILER) and shutil.which(EMULATOR)),
    reason="needs gcc-aarch64-linux-gnu and qemu-user",
)
def test_neon_is_right_and_is_chosen_only_with_the_dot_product(root, tmp_path):
    compiler = [
        COMPILER,
        "-O2",
        "-std=c11",
        "-D_GNU_SOURCE",
        "-Wall",
        "-Werror",
        "-Iinclude",
        "-Isrc",
    ]
    neon = [
        "-march=armv8.2-a+dotprod",
        "-c",
        "src/ml/quant/kernel_neon.c",
        "-o",
        tmp_path / "neon.o",
    ]
    sources = [*root.glob("src/core/base/*.c"), *(f"src/ml/quant/{name}.c" for name in PRODUCTS)]
    program = [
        "tests/conformance/products.c",
        tmp_path / "neon.o",
        "-static",
        "-lm",
        "-o",
        tmp_path / "x",
    ]
    subprocess.run([*compiler, *neon], cwd=root, check=True)
    subprocess.run([*compiler, *sources, *program], cwd=root, check=True)

    for processor, kernels in (("neoverse-n1", "neon\nportable\n"), ("cortex-a72", "portable\n")):
        done = subprocess.run(
            [EMULATOR, "-cpu", processor, tmp_path / "x"], capture_output=True, text=True
        )
        assert (done.returncode, done.stdout) == (0, kernels)
