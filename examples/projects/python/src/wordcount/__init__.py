from collections import Counter


def count(text: str) -> dict[str, int]:
    return Counter(text.split())
