"""What tests of several groups share."""

import time


def values(point):
    return {name: metric["value"] for name, metric in point["metrics"].items()}


def until(done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline
        time.sleep(0.005)
