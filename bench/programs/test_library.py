"""Ten benchmarks for pytest-benchmark. $SLOWER gives one of them 5% more items."""

import base64
import copy
import datetime
import decimal
import hashlib
import json
import os
import pickle
import re
import textwrap
import zlib
from collections.abc import Callable
from typing import Any

import pytest

RECORD = {"id": 7, "name": "seven", "tags": ["odd", "prime"], "score": 0.7}
TEXT = "It was a bright cold day, and 13 of the 21 clocks were striking. " * 4
WORK: dict[str, tuple[int, Callable[[], object]]] = {
    "dumps": (20, lambda: json.dumps(RECORD)),
    "pickle": (100, lambda: pickle.loads(pickle.dumps(RECORD))),
    "deepcopy": (40, lambda: copy.deepcopy(RECORD)),
    "regex": (60, lambda: re.findall(r"\d+", TEXT)),
    "wrap": (20, lambda: textwrap.wrap(TEXT)),
    "sort": (200, lambda: sorted(TEXT.split())),
    "sha256": (20, lambda: hashlib.sha256(base64.b64encode(TEXT.encode())).digest()),
    "deflate": (100, lambda: zlib.compress(TEXT.encode())),
    "decimal": (400, lambda: decimal.Decimal(2).sqrt()),
    "dates": (1000, lambda: datetime.date(2020, 2, 29).isoformat()),
}


@pytest.mark.parametrize("name", WORK)
def test_speed(benchmark: Any, name: str) -> None:
    count, work = WORK[name]
    items = range(count + count // 20 * (list(WORK).index(name) == int(os.environ["SLOWER"])))
    assert len(benchmark(lambda: [work() for _ in items])) == len(items)
