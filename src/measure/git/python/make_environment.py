"""Usage: python3 -c THIS FOLDER REPOSITORY PROJECT...

Makes a virtual environment in FOLDER that sees the packages of the current one, so that a side of a
comparison can install its own version and nothing else. Prints the modules of the repository's own
package that the current environment has. It runs under the user's Python, from 3.8 on.
"""
# ruff: noqa: E402

from __future__ import annotations

import sys

sys.path[:] = filter(None, sys.path)  # the project's files must not shadow standard modules

import json
import os
import re
import shlex
import site
import venv
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlparse


def share_packages(folder: Path) -> None:
    """Unlike a plain path, addsitedir also reads the .pth files there."""
    shared = [*site.getsitepackages(), site.getusersitepackages()]
    lines = [f"import site; site.addsitedir({path!a})\n" for path in sys.path if path in shared]
    next(folder.glob("lib/*/site-packages")).joinpath("~shared.pth").write_text("".join(lines))


def starts_this_python(script: Path) -> bool:
    """pip names the interpreter on the first line, or on the second if its path is unusual."""
    try:
        with script.open("rb") as file:
            head = os.fsdecode(file.read(512))
    except OSError:
        return False
    found = re.match(r"""#!(?:/bin/sh\n'''exec' )?"?(/[^\n"]*/python[\d.]*)(?:\n|"? "\$0")""", head)
    if not found:
        return False
    named, own = Path(found[1]), Path(sys.executable)
    return (named.parent.resolve(), named.resolve()) == (own.parent.resolve(), own.resolve())


def wrap_scripts(folder: Path) -> None:
    """Scripts such as pip and pytest would otherwise go back to the current environment."""
    seen = {path.name for path in (folder / "bin").iterdir()}
    for place in map(Path, os.get_exec_path()):
        for script in place.absolute().glob("*"):
            if script.name not in seen and script.is_file() and starts_this_python(script):
                wrapper = folder / "bin" / script.name
                words = shlex.join([str(folder / "bin/python"), str(script)])
                wrapper.write_bytes(os.fsencode(f'#!/bin/sh\nexec {words} "$@"\n'))
                wrapper.chmod(0o755)
            seen.add(script.name)


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def project_names(projects: list[str]) -> set[str]:
    patterns = {
        "pyproject.toml": r"^\[(?:project|tool\.poetry)\](?:\n(?!\[).*)*?\nname *= *.([\w.-]+)",
        "setup.cfg": r"^\[metadata\](?:\n(?!\[).*)*?\nname *= *([\w.-]+)",
        "setup.py": r"""\bsetup\(\s*name *= *["']([\w.-]+)""",
    }
    files = [Path(project, name) for project in projects for name in patterns]
    return {
        normalize(found[1])
        for file in files
        if file.is_file()
        and (found := re.search(patterns[file.name], file.read_text("latin-1"), re.MULTILINE))
    }


def is_installed_from(package: metadata.Distribution, repository: Path) -> bool:
    url = urlparse(json.loads(package.read_text("direct_url.json") or "{}").get("url", ""))
    return url.scheme == "file" and Path(unquote(url.path)) == repository


def own_modules(repository: Path, names: set[str]) -> set[str]:
    modules: set[str] = set()
    for package in metadata.distributions():
        name = normalize(package.metadata["Name"] or "")
        if name in names or is_installed_from(package, repository):
            modules.update([name], (package.read_text("top_level.txt") or "").split())
            modules.update(file.parts[0].partition(".")[0] for file in package.files or ())
    return {name for name in modules if name.isidentifier() and not name.startswith("__")}


def main(folder: str, repository: str, *projects: str) -> None:
    venv.EnvBuilder(clear=True, symlinks=True).create(folder)
    share_packages(Path(folder))
    wrap_scripts(Path(folder))
    print(*sorted(own_modules(Path(repository), project_names([*projects]))), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
