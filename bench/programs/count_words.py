"""Counts and sorts word pairs, and writes them as JSON. Usage: count_words.py FILE LINES."""

import collections
import itertools
import json
import re
import sys
from pathlib import Path

counts: collections.Counter[str] = collections.Counter()
with Path(sys.argv[1]).open(encoding="latin-1") as text:
    for line in itertools.islice(text, int(sys.argv[2])):
        counts.update(map(" ".join, itertools.pairwise(re.findall(r"\w+", line.lower()))))
json.dump(sorted(counts.items(), key=lambda item: -item[1]), sys.stdout)
