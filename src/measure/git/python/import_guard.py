"""The sitecustomize of one side of a comparison. It keeps that side from importing the code under
test from a place that the other side shares. It runs under the user's Python, from 3.8 on."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False  # importing typing would slow the start of every process
if TYPE_CHECKING:
    from typing import Any

_REPOSITORY, _CHECKOUT = os.environ["TARE_REPOSITORY"], os.environ["TARE_CHECKOUT"]
_OWN_MODULES = os.environ["TARE_OWN_MODULES"].split()
_HOME = _CHECKOUT.rpartition("/")[0]


def _is_in(path: str, folder: str) -> bool:
    return path.startswith(folder + "/")


def _is_in_working_copy(path: str) -> bool:
    """An environment may lie in the repository too."""
    prefixes = [each for each in (sys.prefix, sys.base_prefix) if _is_in(each, _REPOSITORY)]
    is_installed = "-packages/" in path or any(_is_in(path, each) for each in prefixes)
    return _is_in(path, _REPOSITORY) and not is_installed


def _from_checkout(spec: ModuleSpec, path: str) -> ModuleSpec:
    """For an editable install, which points at the user's working copy."""
    relative = path[len(_REPOSITORY) :]
    folder = relative.rsplit("/", 2 if spec.submodule_search_locations else 1)[0]
    found = PathFinder.find_spec(spec.name, [_CHECKOUT + folder])
    if not found:
        raise ModuleNotFoundError(
            f"tare: this side has no {relative[1:]}, and must not import the working copy's. "
            "Make it with --build, or else share it with --link",
            name=spec.name,
        )
    return found


class _Guard:
    @classmethod
    def find_spec(cls, name: str, *place: Any) -> ModuleSpec | None:
        others = (each for each in sys.meta_path if each is not cls and hasattr(each, "find_spec"))
        spec = next(filter(None, (each.find_spec(name, *place) for each in others)), None)
        if not (spec and spec.has_location and spec.origin) or _is_in(spec.origin, _HOME):
            return spec
        path = os.path.realpath(spec.origin)
        if _is_in_working_copy(path):
            return _from_checkout(spec, path)
        if name in _OWN_MODULES and not _is_in(path, _HOME):
            raise ImportError(
                f"tare: both sides would import {name} from {path}, whatever their commit. "
                "Give each its own with --build 'pip install .'"
            )
        return spec


def _load_next_sitecustomize() -> None:
    sys.path.remove(__file__.rpartition("/")[0])
    spec = PathFinder.find_spec(__name__)
    if spec and spec.loader:
        module = type(sys)(__name__)
        module.__file__ = spec.origin
        spec.loader.exec_module(module)


sys.meta_path.insert(0, _Guard)
_load_next_sitecustomize()
