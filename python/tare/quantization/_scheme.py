from enum import Enum


class QScheme(str, Enum):
    """Where a scheme is expected, its value will do, and so will "fp32" or a GGUF format."""

    PER_TENSOR_AFFINE = "per_tensor_affine"
    PER_CHANNEL_AFFINE = "per_channel_affine"
    PER_TENSOR_SYMMETRIC = "per_tensor_symmetric"
    PER_CHANNEL_SYMMETRIC = "per_channel_symmetric"
    INT4_PER_TENSOR = "int4_per_tensor"
    INT4_PER_CHANNEL = "int4_per_channel"
    GROUP_WISE = "group_wise"
    TERNARY = "ternary"
    BINARY = "binary"
    MIXED_PRECISION = "mixed_precision"

    # As torsh spells them.
    PerTensorAffine = PER_TENSOR_AFFINE
    PerChannelAffine = PER_CHANNEL_AFFINE
    PerTensorSymmetric = PER_TENSOR_SYMMETRIC
    PerChannelSymmetric = PER_CHANNEL_SYMMETRIC
    Int4PerTensor = INT4_PER_TENSOR
    Int4PerChannel = INT4_PER_CHANNEL
    GroupWise = GROUP_WISE
    Ternary = TERNARY
    Binary = BINARY
    MixedPrecision = MIXED_PRECISION

    def __str__(self) -> str:
        return self.value


GGUF_FORMATS = ("q8_0", "q6_k", "q5_0", "q4_k", "q4_0", "mxfp4")
