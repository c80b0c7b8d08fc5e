"""Activation checkpointing: planning, running and statistics. See docs/ml/checkpointing.md."""

from tare.checkpointing._chain import Chain, Layer
from tare.checkpointing._fit import Budget, Fitted, StepPlan, fit
from tare.checkpointing._plan import Plan, Schedule, Step, TradeOff, plan, trade_off
from tare.checkpointing._pytorch import checkpoint, profile
from tare.checkpointing._statistics import CheckpointStatistics

__all__ = [
    "Budget",
    "Chain",
    "CheckpointStatistics",
    "Fitted",
    "Layer",
    "Plan",
    "Schedule",
    "Step",
    "StepPlan",
    "TradeOff",
    "checkpoint",
    "fit",
    "plan",
    "profile",
    "trade_off",
]
