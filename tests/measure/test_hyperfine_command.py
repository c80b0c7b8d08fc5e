"""hyperfine's flags, checked against hyperfine itself."""

import pytest


@pytest.fixture
def hyperfine(conda, cli):
    folder = cli.folder / "theirs"
    folder.mkdir()
    return type(cli)(conda / "bin/hyperfine", folder)


def files_of(tool):
    return {path.name: path.read_text() for path in tool.folder.iterdir() if path.is_file()}


OUTPUTS = "-w", 2, "-r", 3, "--output", "./a", "--output", "./b"
LINES = "echo $HYPERFINE_ITERATION | tee -a log", "echo b"


def test_output_files_and_the_iteration(cli):
    cli("run", *OUTPUTS, *LINES)
    assert files_of(cli) == {"a": "2\n", "b": "b\n", "log": "warmup-0\nwarmup-1\n0\n1\n2\n"}
    assert "./nul" in cli("run", "--output", "nul", "true", status=2).stderr
    assert "cannot open the output" in cli("run", "--output", "no/such", "true", status=2).stderr


def test_hyperfine_writes_the_same_files(cli, hyperfine):
    cli("run", *OUTPUTS, *LINES)
    hyperfine(*OUTPUTS, *LINES)
    assert files_of(cli) == files_of(hyperfine)


def test_the_exit_codes_of_ignored_failures_are_kept(cli):
    line = "test $HYPERFINE_ITERATION = 2 && kill $$; exit $HYPERFINE_ITERATION"
    (point,) = cli.json("run", "-i", "-r", 3, line)["points"]
    assert point["metrics"]["exit_code"]["samples"] == [0, 1, 143]
