import math
import pickle
import time
from datetime import timedelta

import numpy as np
import pytest
from tare import UnavailableError
from tare.quantization import QScheme, QuantizedMatrix, SpeedAnalyzer


def test_the_report_keeps_fractions_of_a_millisecond():
    assert SpeedAnalyzer().generate_speed_report(0.0009, timedelta(microseconds=400), 9) == (
        "Speed Analysis Report:\n- Baseline Duration: 0.900ms\n- Quantized Duration: 0.400ms\n"
        "- Speed Improvement: 2.25x\n- Baseline Throughput: 10000 ops/sec\n"
        "- Quantized Throughput: 22500 ops/sec\n- Efficiency Gain: 125.00%"
    )
    assert "Duration: 0.00012ms" in SpeedAnalyzer.generate_speed_report(1, 1.2e-7, 1)


@pytest.mark.parametrize("duration", [0, -1, math.nan, math.inf])
def test_a_duration_must_be_above_zero(duration):
    for call in (
        lambda: SpeedAnalyzer.calculate_throughput(duration, 10),
        lambda: SpeedAnalyzer.generate_speed_report(1, duration, 10),
        lambda: SpeedAnalyzer.compare_schemes(10, duration),
    ):
        with pytest.raises(ValueError, match="above zero"):
            call()


def test_an_operation_is_timed_in_total():
    calls = []
    total = SpeedAnalyzer.benchmark_operation(lambda: calls.append(time.sleep(0.002)), 5, warmup=1)
    assert (len(calls), len(total.timing.samples_sec)) == (6, 5)
    assert SpeedAnalyzer.calculate_throughput(total, 5) == 5 / total <= 505


def test_a_comparison_projects_both_arguments_for_all_ten_schemes():
    found = SpeedAnalyzer().compare_schemes(1000, 2.0, shape=(64, 96), batch=3, max_time=0.05)
    assert list(found) == list(QScheme)
    assert len(found) == 10
    for speedup in found.values():
        assert speedup.lower < speedup < speedup.upper
        assert speedup.projected_duration == pytest.approx(2 / speedup)
        assert speedup.projected_throughput == pytest.approx(500 * speedup)
    assert pickle.loads(pickle.dumps(found))[QScheme.Int4PerTensor].weight_bytes == 64 * 48 + 80
    assert "Projected" in str(found)


def test_an_estimate_says_what_it_is_and_follows_the_shape():
    small, large = (
        SpeedAnalyzer.estimate_speed_improvement(QScheme.BINARY, (side, side))
        for side in (16, 8192)
    )
    assert "estimate" in str(large)
    assert 0 < small.time_sec < large.time_sec
    assert SpeedAnalyzer.estimate_speed_improvement("fp32") == 1
    with pytest.raises(ValueError, match="'int3' is not a scheme"):
        SpeedAnalyzer.estimate_speed_improvement("int3")


def test_inputs_are_rounded_as_the_manual_says():
    generator = np.random.default_rng(1)
    weights, inputs = generator.standard_normal((2, 50, 70), np.float32)
    scales = np.abs(inputs).max(axis=1, keepdims=True) / 127
    matrix = QuantizedMatrix(weights, QScheme.INT4_PER_CHANNEL)
    expected = np.rint(inputs / scales) * scales @ np.asarray(matrix.dequantize()).T
    np.testing.assert_allclose(matrix.multiply(inputs, threads=2), expected, atol=1e-4)


def test_bad_matrices_are_named():
    with pytest.raises(ValueError, match="row 1, column 0 is NaN"):
        QuantizedMatrix([[1, 2], [math.nan, 4]], QScheme.BINARY)
    with pytest.raises(ValueError, match="row 0, column 1 is infinite"):
        QuantizedMatrix([[1, -math.inf]], "fp32")
    with pytest.raises(ValueError, match="multiple of 32"):
        QuantizedMatrix([[1]], QScheme.GROUP_WISE, group_size=48)
    with pytest.raises(ValueError, match="expected rows of 2"):
        QuantizedMatrix([[1, 2]], "fp32").multiply([[1, 2, 3]])
    with pytest.raises(UnavailableError, match="no 'mmx' kernels"):
        QuantizedMatrix([[1]], "fp32").multiply([[1]], kernels="mmx")


def test_a_model_takes_patterns(root):
    path = root / "tests/fixtures/tiny.safetensors"
    run = SpeedAnalyzer.analyze_model(
        path, per_layer=True, include="embed*", exclude=["b.*"], max_time=0.01
    )
    assert {point.tags.get("layer") for point in run.points} == {None, "a.weight", "embed.weight"}
