"""The schemes' rules, against PyTorch, NumPy's halves and their definitions."""

import numpy as np
import pytest
from tare.quantization import QScheme, QuantizedMatrix

GENERATOR = np.random.default_rng(1)
NORMAL = GENERATOR.standard_normal((37, 101), np.float32)
MATRICES = {
    "gaussian": NORMAL,
    "positive": 5 + NORMAL,
    "negative": -np.abs(NORMAL),
    "uneven rows": NORMAL * np.logspace(-12, 12, 37, dtype=np.float32)[:, None],
    "ties": np.arange(-255, 257, dtype=np.float32).reshape(1, -1).clip(max=255).repeat(2, 0) / 2,
    "zeros": np.zeros((2, 3), np.float32),
}
matrices = pytest.mark.parametrize("weights", MATRICES.values(), ids=MATRICES.keys())


def decoded(weights, scheme, **options):
    return np.asarray(QuantizedMatrix(weights, scheme, **options).dequantize())


def by_torch(weights, rule, bits=8):
    import torch
    from torch.ao.quantization import MinMaxObserver, PerChannelMinMaxObserver

    tensor, limits = torch.tensor(weights), (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    kind = PerChannelMinMaxObserver if "channel" in rule else MinMaxObserver
    observer = kind(
        dtype=torch.qint8, qscheme=getattr(torch, rule), quant_min=limits[0], quant_max=limits[1]
    )
    observer(tensor)
    scales, zeros = (each.expand(len(tensor)).contiguous() for each in observer.calculate_qparams())
    return torch.fake_quantize_per_channel_affine(tensor, scales, zeros.int(), 0, *limits).numpy()


@pytest.mark.heavy
@matrices
def test_integer_rules_are_pytorchs_exactly(weights):
    for scheme in list(QScheme)[:4]:
        np.testing.assert_array_equal(decoded(weights, scheme), by_torch(weights, scheme.value))
    for unit in ("tensor", "channel"):
        expected = by_torch(weights, f"per_{unit}_affine", bits=4)
        np.testing.assert_array_equal(decoded(weights, f"int4_per_{unit}"), expected)


@matrices
@pytest.mark.parametrize("size", [32, 64])
def test_a_group_is_a_channel_of_its_own(weights, size):
    groups = [weights[:, at : at + size] for at in range(0, weights.shape[1], size)]
    expected = np.hstack([decoded(group, QScheme.PER_CHANNEL_AFFINE) for group in groups])
    np.testing.assert_array_equal(decoded(weights, QScheme.GROUP_WISE, group_size=size), expected)


@matrices
def test_ternary_and_binary_follow_their_definitions(weights):
    magnitudes = np.abs(weights.astype(np.float64))
    kept = magnitudes > 0.7 * magnitudes.mean()
    ternary = np.sign(weights) * kept * magnitudes[kept].sum() / max(kept.sum(), 1)
    binary = np.where(weights >= 0, 1, -1) * magnitudes.mean()
    np.testing.assert_allclose(decoded(weights, QScheme.TERNARY), ternary, rtol=1e-6)
    np.testing.assert_allclose(decoded(weights, QScheme.BINARY), binary, rtol=1e-6)


def test_every_half_and_every_tie_between_two_rounds_as_ieee_does():
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (halves[:-1] + halves[1:]) / 2
    values = np.concatenate([halves, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
    weights = np.stack([values, -values])
    np.testing.assert_array_equal(decoded(weights, "mixed_precision"), weights.astype(np.float16))
    assert decoded([[1e9, -3e38]], "mixed_precision").tolist() == [[65504, -65504]]


def test_a_range_that_overflows_still_has_a_scale():
    np.testing.assert_allclose(
        decoded([[3e38, -3e38]], "per_tensor_affine"), [[3e38, -3e38]], rtol=0.01
    )
