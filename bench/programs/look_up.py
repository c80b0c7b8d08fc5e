"""Looks up a fixed number of keys at random in a table. Usage: look_up.py ENTRIES."""

import sys

size, key, total = int(sys.argv[1]), 1, 0
table = {at: at for at in range(size)}
for _ in range(400_000):
    key = key * 48271 % 2147483647
    total += table[key % size]
