"""Which line of a stack to name."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

Site = tuple[str, int]  # a file and a line

_PACKAGE = f"{Path(__file__).parents[1]}/"
_STANDARD_LIBRARY = f"{Path(os.__file__).parent}/"


def is_tares(file: str) -> bool:
    return file.startswith(_PACKAGE)


@cache
def _is_users(file: str) -> bool:
    return not ("-packages/" in file or file.startswith((_PACKAGE, _STANDARD_LIBRARY, "<frozen ")))


def choose_site(stack: Iterable[Site]) -> Site | None:
    """The user's innermost line, or else the innermost. The stack is innermost first."""
    innermost = None
    for site in stack:
        if is_tares(site[0]):
            break  # those beyond it started the analysis
        if _is_users(site[0]):
            return site
        innermost = innermost or site
    return innermost
