"""The kernels of other processors, under emulation."""

import platform
import shutil
import subprocess

import pytest

COMPILER, EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"
PRODUCTS = [
    "block_format",
    "block_matrix",
    "block_rounding",
    "evict",
    "kernel_choice",
    "kernel_portable",
    "matrix",
    "multiplier",
    "quantize",
    "scheme",
    "thread_pool",
]


def build_products(root, folder, compiler, kernels, kernel_flags, more):
    command = [
        compiler,
        "-O2",
        "-std=c11",
        "-D_GNU_SOURCE",
        "-Wall",
        "-Werror",
        "-Iinclude",
        "-Isrc",
    ]
    own = [*kernel_flags, "-c", f"src/ml/quant/kernel_{kernels}.c", "-o", folder / "kernels.o"]
    sources = [*root.glob("src/core/base/*.c"), *(f"src/ml/quant/{name}.c" for name in PRODUCTS)]
    program = [
        "tests/conformance/products.c",
        folder / "kernels.o",
        "-lm",
        "-o",
        folder / "products",
    ]
    subprocess.run([*command, *own], cwd=root, check=True)
    subprocess.run([*command, *more, *sources, *program], cwd=root, check=True)
    return folder / "products"


@pytest.mark.heavy
@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
def test_avx512_is_right_with_its_instructions_emulated(root, tmp_path):
    emulated = ["-Itests/doubles/avx512", "-Wno-psabi", "-DTARE_SANITIZED", "-O1"]
    only_these = [
        "-D__builtin_cpu_supports(name)=(name[3] == '5')",
        "-Dtare_avx2_kernels=tare_portable_kernels",
    ]
    program = build_products(root, tmp_path, "gcc", "avx512", emulated, only_these)
    assert subprocess.check_output(program, text=True) == "avx512\nportable\n"


@pytest.mark.heavy
@pytest.mark.skipif(
    not (shutil.which(COMPILER) and shutil.which(EMULATOR)),
    reason="needs gcc-aarch64-linux-gnu and qemu-user",
)
def test_neon_is_right_and_is_chosen_only_with_the_dot_product(root, tmp_path):
    flags = ["-march=armv8.2-a+dotprod"]
    program = build_products(root, tmp_path, COMPILER, "neon", flags, ["-static"])

    for processor, kernels in (("neoverse-n1", "neon\nportable\n"), ("cortex-a72", "portable\n")):
        done = subprocess.run(
            [EMULATOR, "-cpu", processor, program], capture_output=True, text=True
        )
        assert (done.returncode, done.stdout) == (0, kernels)
