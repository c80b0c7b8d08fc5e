from array import array
from itertools import chain
from typing import Any

from tare import _native
from tare.profiling._calls import _require_at_least
from tare.quantization._scheme import QScheme


class QuantizedMatrix:
    """Weights with a row for each output, from an array, a tensor or lists.

    Results are two-dimensional views of float32, for `numpy.asarray` or `.tolist()`.
    """

    def __init__(
        self, weights: Any, scheme: QScheme | str, *, group_size: int | None = None
    ) -> None:
        _require_at_least(1, group_size=group_size)
        values, rows, columns = _floats_of(weights)
        self.scheme, self.shape = scheme, (rows, columns)
        self._matrix, self.nbytes = _native.quantize(scheme, values, rows, columns, group_size or 0)

    def dequantize(self) -> "memoryview[float]":
        out = bytearray(4 * self.shape[0] * self.shape[1])
        _native.dequantize(out, self._matrix)
        return memoryview(out).cast("f", self.shape)

    def multiply(
        self, inputs: Any, *, threads: int = 1, kernels: str | None = None
    ) -> "memoryview[float]":
        """`inputs @ weights.T`, for batch x columns inputs."""
        _require_at_least(1, threads=threads)
        values, batch, columns = _floats_of(inputs)
        if columns != self.shape[1] or batch == 0:
            raise ValueError(f"the inputs are {batch}x{columns}: expected rows of {self.shape[1]}")
        out = bytearray(4 * batch * self.shape[0])
        _native.multiply(
            out, _native.open_multiplier(threads, kernels, None), self._matrix, values, batch
        )
        return memoryview(out).cast("f", (batch, self.shape[0]))


def _floats_of(matrix: Any) -> tuple[bytes, int, int]:
    if hasattr(matrix, "detach"):
        matrix = matrix.detach().cpu().float().numpy()
    if hasattr(matrix, "astype"):
        if matrix.ndim != 2:
            raise ValueError(f"expected a matrix, not {matrix.ndim} dimensions")
        return matrix.astype("float32").tobytes(), *matrix.shape
    rows: list[Any] = (
        matrix.tolist() if isinstance(matrix, memoryview) else [list(row) for row in matrix]
    )
    if len({len(row) for row in rows}) != 1:
        raise ValueError("expected one or more rows of one length")
    return array("f", chain.from_iterable(rows)).tobytes(), len(rows), len(rows[0])
