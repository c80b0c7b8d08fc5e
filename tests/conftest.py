import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    """The CMake build under test."""
    return Path(os.environ.get("TARE_BUILD", ROOT / "build" / "for-tests"))


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """That build, installed."""
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", build, "--prefix", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def conda():
    """The programs that are newer than Debian's, which `scripts/test --all` installs."""
    folder = Path(os.environ.get("TARE_CONDA", ROOT / "build" / "conda"))
    if not (folder / "bin").is_dir():
        pytest.skip("needs programs from conda-forge: install micromamba, run scripts/test --all")
    return folder


class Command:
    """Runs tare in an empty folder."""

    def __init__(self, path, folder):
        self.path, self.folder = Path(path), folder

    def __call__(self, *arguments, status=0, **options):
        words = [self.path, *map(str, arguments)]
        done = subprocess.run(
            words, cwd=self.folder, capture_output=True, text=True, timeout=120, **options
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, verb, *arguments, **options):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        return json.loads(self(verb, "--json", *arguments, **options).stdout, parse_constant=refuse)

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([self.path, *arguments], cwd=self.folder, text=True, **pipes)


@pytest.fixture
def cli(build, tmp_path):
    return Command(os.environ.get("TARE_COMMAND", build / "tare"), tmp_path)


@pytest.fixture
def _one_core():
    """For the processes that the test starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.fixture
def run_file(tmp_path):
    """Writes NAME.json: a Run of that id with `size` points, unless `fields` say otherwise."""

    def write(name, *, value=1, size=1, **fields):
        metrics = {"time": {"value": value}}
        points = [{"name": f"sort{at}", "scenario": "", "metrics": metrics} for at in range(size)]
        run = {"id": name, "timestamp": "2026-01-01T00:00:00Z", "points": points, **fields}
        (tmp_path / f"{name}.json").write_text(json.dumps(run))
        return tmp_path / f"{name}.json"

    return write


@pytest.fixture(autouse=True)
def _no_store_or_ci_service_of_the_developer(monkeypatch):
    for name in ("TARE_STORE", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITLAB_CI"):
        monkeypatch.delenv(name, raising=False)


class Repository:
    def __init__(self, folder, temporary):
        self.folder, self.temporary = folder, temporary
        folder.mkdir(exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *words):
        who = "-c", "user.name=tests", "-c", "user.email=tests@localhost"
        return subprocess.check_output(["git", *who, *words], cwd=self.folder, text=True).strip()

    def commit_costs(self, costs):
        """A commit for each, in which the file `cost` holds it, or is absent for None."""
        commits = []
        for cost in costs:
            (self.folder / "cost").write_text(str(cost))
            if cost is None:
                (self.folder / "cost").unlink()
            self.git("add", "--all")
            self.git("commit", "--allow-empty", "-m", f"Cost {cost}")
            commits.append(self.git("rev-parse", "HEAD"))
        return commits

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}


@pytest.fixture
def repository(tmp_path, tmp_path_factory, monkeypatch):
    """An empty one in the folder where `cli` runs, with a TMPDIR of its own."""
    temporary = tmp_path_factory.mktemp("outside") / "tmp"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return Repository(tmp_path, temporary)


@pytest.fixture(scope="session")
def programs(build):
    """Those of tests/programs, to be profiled."""
    return build / "tests/programs"
