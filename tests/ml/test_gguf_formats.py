"""GGUF's formats, against the `gguf` package."""

import ctypes

import gguf
import numpy as np
import pytest
from tare.quantization import QScheme, QuantizedMatrix, SpeedAnalyzer

from tests.ml.test_quantization_rules import decoded

SIMPLE = "q8_0", "q5_0", "q4_0", "mxfp4"
FORMATS = (*SIMPLE, "q4_k", "q6_k")
GENERATOR = np.random.default_rng(1)
NORMAL = GENERATOR.standard_normal((300, 512), np.float32)
MATRICES = {
    "gaussian": NORMAL,
    "long tails": GENERATOR.standard_t(2, NORMAL.shape).astype(np.float32),
    "positive": 5 + NORMAL,
    "uneven rows": NORMAL * np.logspace(-12, 3, len(NORMAL), dtype=np.float32)[:, None],
    "ties": GENERATOR.integers(-16, 17, NORMAL.shape).astype(np.float32) / 4,
    "zeros": np.zeros((2, 256), np.float32),
}


def kind_of(name):
    return gguf.GGMLQuantizationType[name.upper()]


@pytest.mark.parametrize("weights", MATRICES.values(), ids=MATRICES.keys())
@pytest.mark.parametrize("name", SIMPLE)
def test_the_simple_formats_round_as_the_reference_does(name, weights):
    expected = gguf.dequantize(gguf.quantize(weights, kind_of(name)), kind_of(name))
    np.testing.assert_array_equal(decoded(weights, name), expected)


@pytest.mark.parametrize("name", FORMATS)
def test_any_stored_bytes_are_decoded_exactly(name, build):
    library, rows, columns = ctypes.CDLL(str(build / "libtare.so")), 37, 768
    width, size = gguf.GGML_QUANT_SIZES[kind_of(name)]
    blocks = GENERATOR.integers(0, 256, (rows, columns // width * size), np.uint8)
    scheme, matrix, found = ctypes.c_int(), ctypes.c_void_p(), np.empty((rows, columns), np.float32)
    sizes = [ctypes.c_size_t(each) for each in (blocks.nbytes, rows, columns)]

    assert library.tare_scheme_find(ctypes.byref(scheme), name.encode()) == 0
    assert (
        library.tare_quantized_from_blocks(ctypes.byref(matrix), scheme, blocks.ctypes, *sizes) == 0
    )
    assert library.tare_dequantize(found.ctypes, matrix) == 0
    library.tare_quantized_free(matrix)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(found, gguf.dequantize(blocks, kind_of(name)))


# bench_kernels.py measures ggml's own errors beside tare's.
@pytest.mark.parametrize(("name", "ggmls"), [("q4_k", 0.07118), ("q6_k", 0.01768)])
def test_the_k_formats_are_as_accurate_as_ggmls(name, ggmls):
    assert np.std(decoded(NORMAL, name) - NORMAL) <= 1.02 * ggmls


@pytest.mark.parametrize("name", FORMATS)
def test_a_matrix_has_the_bytes_of_a_file_and_any_width(name):
    width, size = gguf.GGML_QUANT_SIZES[kind_of(name)]
    assert QuantizedMatrix(NORMAL[:64], name).nbytes == 64 * 512 // width * size
    padded = np.pad(NORMAL[:, :301], ((0, 0), (0, 211)))
    np.testing.assert_array_equal(decoded(NORMAL[:, :301], name), decoded(padded, name)[:, :301])


@pytest.mark.parametrize("name", FORMATS)
def test_an_outlier_among_the_inputs_coarsens_only_its_own_block(name):
    inputs, weights = NORMAL[:5].copy(), NORMAL.copy()
    inputs[:, 0], weights[:, :32] = 1000, 0
    matrix = QuantizedMatrix(weights, name)
    rounded = gguf.dequantize(gguf.quantize(inputs, kind_of("q8_0")), kind_of("q8_0"))
    expected = rounded @ np.asarray(matrix.dequantize()).T
    assert np.std(matrix.multiply(inputs) - expected) < 0.001 * np.std(expected)


def test_the_ten_are_still_ten_and_a_format_can_be_estimated():
    assert len(QScheme) == len(SpeedAnalyzer.compare_schemes(shape=(16, 32), max_time=0.01)) == 10
    assert SpeedAnalyzer.estimate_speed_improvement("q4_0").time_sec > 0
