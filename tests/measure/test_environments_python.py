"""Each side of a Python project runs its own code, however the user has installed it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

INSTALL = "pip install -q --no-build-isolation --no-index --disable-pip-version-check"
RESULT = "import mylib, shared; print('BenchmarkA 1', mylib.COST, 'ns/op')"


@pytest.fixture
def environment(repository, monkeypatch):
    """The user's own: active, inside the repository, and with a dependency called `shared`."""
    folder = repository.folder / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "tools.pth").write_text(str(Path(pytest.__file__).parents[1]))
    (packages / "shared.py").touch()
    (packages / "shared-1.dist-info").mkdir()
    (packages / "shared-1.dist-info/METADATA").write_text("Name: shared\nVersion: 1\n")
    for tool, entry in {"pip": "pip._internal.cli.main", "pytest": "pytest"}.items():
        script = f"#!{folder}/bin/python\nimport sys, {entry} as it\nsys.exit(it.main())\n"
        (folder / "bin" / tool).write_text(script)
        (folder / "bin" / tool).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
    return folder


@pytest.fixture
def project(repository, environment):
    """A package in a src layout, whose COST is 100 at HEAD and 300 in the working copy."""
    files = {
        ".gitignore": ".venv\nbuild\n*.egg-info\n__pycache__\n",
        "pyproject.toml": '[project]\nname = "my-lib"\nversion = "1"\ndependencies = ["shared"]\n',
        "src/mylib/__init__.py": "COST = 100\n",
        "bench/result.py": RESULT,
    }
    for name, text in files.items():
        (repository.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (repository.folder / name).write_text(text)
    repository.commit_costs([1])
    (repository.folder / "src/mylib/__init__.py").write_text("COST = 300\n")
    return repository.folder


def ratio(cli, *options, python="python"):
    line = f"{python} bench/result.py"
    run = cli.json("compare", "-g", "HEAD", "--results", line, "-r", 8, *options, status=1)
    return run["comparisons"][0]["ratio"]


def test_a_build_installs_into_its_own_side(cli, project, environment):
    subprocess.run(f"{INSTALL} .", shell=True, check=True, cwd=project)
    installed = next(environment.glob("lib/*/site-packages/mylib/__init__.py"))
    before = installed.stat().st_ctime_ns
    assert ratio(cli, "--build", f"{INSTALL} .") == pytest.approx(3, abs=1e-3)
    assert installed.stat().st_ctime_ns == before


def test_pytest_runs_in_its_own_side(cli, project):
    test = "import mylib\ndef test_a(benchmark): benchmark(int); print('', mylib.COST, '')"
    (project / "bench/test_a.py").write_text(test)
    options = "--overlay", "bench", "-b", f"{INSTALL} .", "--show-output", "-r", 1
    options += "--threshold", "900%"
    shown = cli("compare", "-g", "HEAD", "--suite", "pytest bench", *options).stderr
    assert {"100", "300"} <= set(shown.split())


@pytest.mark.parametrize("by_path", [False, True])
def test_an_editable_install_follows_each_side(cli, project, environment, by_path):
    subprocess.run(f"{INSTALL} -e .", shell=True, check=True, cwd=project)
    python = environment / "bin/python" if by_path else "python"
    assert ratio(cli, python=python) == pytest.approx(3, abs=1e-3)


def test_a_package_that_is_installed_for_both_is_refused(cli, project):
    subprocess.run(f"{INSTALL} .", shell=True, check=True, cwd=project)
    refused = cli("compare", "-g", "HEAD", "python bench/result.py", status=2)
    assert "both sides would import mylib" in refused.stderr


def test_a_module_that_only_the_working_copy_has_is_not_borrowed(cli, project, monkeypatch):
    (project / "src/newer.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(project / "src"))
    refused = cli("compare", "-g", "HEAD", "python -c 'import newer'", status=2)
    assert "at HEAD" in refused.stderr
    assert "this side has no src/newer.py" in refused.stderr


def test_the_user_s_sitecustomize_still_runs(cli, project, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("custom")
    (folder / "sitecustomize.py").write_text("import sys\nsys.custom = 0")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    cli("compare", "-g", "HEAD", "-r", 1, "python -c 'import sys; sys.exit(sys.custom)'")


@pytest.mark.usefixtures("project")
def test_an_install_by_the_shared_environment_s_own_pip_is_refused(cli, environment):
    build, line = f"{environment}/bin/{INSTALL} .", f"{environment}/bin/python bench/result.py"
    assert "overwrote" in cli("compare", "-g", "HEAD", "-b", build, line, status=2).stderr
