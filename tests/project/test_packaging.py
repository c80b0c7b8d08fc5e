"""The Python package, as a wheel that is installed outside the checkout."""

import json
import os
import subprocess
import sys
import tarfile

import pytest

USE = """
import sys, tare
assert not {"numpy", "scipy", "torch", "jax", "cupy"} & set(sys.modules)
assert not any(name in open("/proc/self/maps").read() for name in ("libcuda", "libOpenCL"))
tare.time_calls(int).to_run().save("run.json")
from tare.storage import Store
print(tare.__file__, Store().ingest("run.json").points[0].name)
"""


@pytest.fixture
def dist(root):
    """The sdist, and the wheel that scripts/test built from it."""
    return root / "build/dist"


@pytest.fixture
def without_libraries(build, tmp_path):
    """An environment in which the system's json-c and SQLite cannot be loaded."""
    for library in ("libjson-c.so.5", "libsqlite3.so.0"):
        (tmp_path / library).write_text("not a library")
    environment = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path), "PYTHONPATH": ""}
    linked_to_it = subprocess.run([build / "tare", "--version"], env=environment)
    assert linked_to_it.returncode != 0
    return environment


def install_and_use(source, folder, environment):
    venv = folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    subprocess.run([*pip, "install", "-q", source], check=True, cwd=folder)
    assert subprocess.check_output([*pip, "freeze"], text=True).count("\n") == 1

    def output_of(*words):
        return subprocess.check_output(words, text=True, cwd=folder, env=environment)

    path, name = output_of(venv / "bin/python", "-c", USE).split()
    assert (path.startswith(str(venv)), name) == (True, "int")
    assert json.loads(output_of(venv / "bin/tare", "show", "--json", "latest"))["points"]
    assert "peak_rss_bytes" in output_of(venv / "bin/tare", "run", "-r", "1", "true")
    assert next(venv.rglob("tare/py.typed"))


def test_the_wheel_is_for_the_stable_abi_and_needs_no_libraries(dist, tmp_path, without_libraries):
    install_and_use(next(dist.glob("tarebench-*-cp310-abi3-*.whl")), tmp_path, without_libraries)


def test_git_has_all_that_the_wheel_was_built_from(root, dist):
    """So installing from a clone or a git URL builds the same."""
    if not (root / ".git").exists():
        pytest.skip("this tree is not a git checkout")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    known = set(subprocess.check_output(listing, cwd=root, text=True).splitlines())
    with tarfile.open(next(dist.glob("*.tar.gz"))) as sdist:
        names = {each.name.partition("/")[2] for each in sdist if each.isfile()}
    assert names - known == {"PKG-INFO"}
