"""Runs kept over time, with baselines and trends. See docs/data/store.md."""

from tare.storage.store import Store

__all__ = ["Store"]
