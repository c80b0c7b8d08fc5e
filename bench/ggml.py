"""ggml's products, from the libraries of llama-cpp-python in the folder TARE_GGML."""

import ctypes
import mmap
import os
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

FOLDER = Path(os.environ["TARE_GGML"])
BASE = ctypes.CDLL(str(FOLDER / "libggml-base.so"), ctypes.RTLD_GLOBAL)
LIBRARY = ctypes.CDLL(str(FOLDER / "libggml-cpu.so"))
F32 = 0
OBJECT_BYTES = 32  # before each tensor
SILENCE = ctypes.CFUNCTYPE(None)(lambda: None)
LIBRARY.ggml_log_set(SILENCE, None)


class Parameters(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("buffer", c_void_p), ("no_alloc", c_bool))


def call(name: str, *arguments: object, result: Any = c_void_p) -> Any:
    function = getattr(LIBRARY, f"ggml_{name}")
    function.restype = result
    value = function(*arguments)
    return c_void_p(value) if result is c_void_p else value


def version() -> str:
    return str(call("version", result=c_char_p).decode())


def instruction_sets() -> list[str]:
    """Those that it was built for, by its own account."""
    names = (
        "avx",
        "avx2",
        "fma",
        "f16c",
        "avx_vnni",
        "avx512",
        "avx512_vnni",
        "avx512_bf16",
        "amx_int8",
        "neon",
        "dotprod",
        "matmul_int8",
        "sve",
    )
    return [name for name in names if call(f"cpu_has_{name}", result=c_int)]


def round_trip(values: Any, name: str) -> Any:
    kind, packed, out = type_named(name), ctypes.create_string_buffer(values.nbytes), values.copy()
    call(
        "quantize_chunk", kind, values.ctypes, packed, c_int64(0), *map(c_int64, values.shape), None
    )
    getattr(BASE, f"dequantize_row_{name}")(packed, out.ctypes, c_int64(values.size))
    return out


def type_named(name: str) -> int:
    return next(at for at in count() if call("type_name", at, result=c_char_p) == name.encode())


def repacking_buffers() -> c_void_p:
    registry = call("backend_cpu_reg")
    address = call("backend_reg_get_proc_address", registry, b"ggml_backend_dev_get_extra_bufts")
    listing = ctypes.CFUNCTYPE(ctypes.POINTER(c_void_p), c_void_p)(address.value)
    return c_void_p(listing(call("backend_reg_dev_get", registry, c_size_t(0)))[0])


def new_context(tensors: int) -> Any:
    return call("init", Parameters((tensors + 1) * 8192, None, True))


def allocate(context: c_void_p, buffers: c_void_p) -> None:
    """In huge pages, as tare's and NumPy's weights are."""
    buffer = call("backend_alloc_ctx_tensors_from_buft", context, buffers)
    start = call("backend_buffer_get_base", buffer).value // mmap.PAGESIZE * mmap.PAGESIZE
    size = call("backend_buffer_get_size", buffer, result=c_size_t)
    ctypes.CDLL(None).madvise(c_void_p(start), c_size_t(size), mmap.MADV_HUGEPAGE)


class Weights:
    """Copies of a matrix in one of ggml's types, which together have `total_bytes`."""

    def __init__(self, values: Any, name: str, repack: bool, total_bytes: int) -> None:
        self.rows, self.columns = map(c_int64, values.shape)
        kind, packed = type_named(name), ctypes.create_string_buffer(values.nbytes)
        source = c_void_p(values.ctypes.data)
        arguments = kind, source, packed, c_int64(0), self.rows, self.columns, None
        self.bytes = call("quantize_chunk", *arguments, result=c_size_t)

        copies = -(-total_bytes // self.bytes)
        context = new_context(copies)
        self.copies = [
            call("new_tensor_2d", context, kind, self.columns, self.rows) for _ in range(copies)
        ]
        allocate(context, repacking_buffers() if repack else call("backend_cpu_buffer_type"))
        # The last pointer of a tensor, before its padding, is to its repacked layout.
        last = call("tensor_overhead", result=c_size_t) - OBJECT_BYTES - 16
        self.exists = not repack or bool(c_void_p.from_address(self.copies[0].value + last).value)
        for copy in self.copies if self.exists else ():
            call("backend_tensor_set", copy, packed, c_size_t(0), c_size_t(self.bytes))

    def products(self, inputs: Any, outputs: Any) -> list[Callable[[], object]]:
        """One for each copy, on one thread. The first has been run into `outputs`."""
        backend, context = call("backend_cpu_init"), new_context(2 * len(self.copies))
        call("backend_cpu_set_n_threads", backend, 1)
        given = call("new_tensor_2d", context, F32, self.columns, c_int64(len(inputs)))
        results = [call("mul_mat", context, copy, given) for copy in self.copies]
        graphs = [call("new_graph_custom", context, c_size_t(8), False) for _ in results]
        for graph, result in zip(graphs, results, strict=True):
            call("build_forward_expand", graph, result)
        allocate(context, call("backend_cpu_buffer_type"))

        def transfer(name: str, tensor: c_void_p, array: Any) -> None:
            call(name, tensor, c_void_p(array.ctypes.data), c_size_t(0), c_size_t(array.nbytes))

        compute = LIBRARY.ggml_backend_graph_compute
        transfer("backend_tensor_set", given, inputs)
        compute(backend, graphs[0])
        transfer("backend_tensor_get", results[0], outputs)
        return [partial(compute, backend, graph) for graph in graphs]
