"""Ranks under real mpirun and torchrun, on loopback."""

import importlib.util
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest
from helpers import values

pytestmark = pytest.mark.heavy


def test_mpirun(cli):
    if not shutil.which("mpirun"):
        pytest.skip("needs Open MPI: run scripts/test --all")
    options = [
        "--allow-run-as-root",
        "--oversubscribe",
        "--host",
        "localhost:3",
        "--mca",
        "oob_tcp_if_include",
        "lo",
    ]
    work = "sleep 0.0$((OMPI_COMM_WORLD_RANK / 2 * 8))"
    measure = [cli.path, "run", "-r", "20", "-n", "work", "-o", "out.json", "--save", work]
    subprocess.run(
        ["mpirun", *options, "-n", "3", *measure], cwd=cli.folder, check=True, timeout=120
    )
    files = sorted(path.name for path in cli.folder.glob("out*"))
    assert files == [f"out.rank{rank}.json" for rank in range(3)]
    merged = cli.json("merge", *files)
    assert (
        values(merged["points"][0])["straggler_rank"],
        values(merged["points"][0])["straggler_persists"],
    ) == (2, 1)
    assert cli.json("merge", "-", input=cli("export").stdout) == merged


def test_torchrun_finds_a_straggler_that_all_wait_for(cli, root):
    if not importlib.util.find_spec("torch"):
        pytest.skip("needs PyTorch: run scripts/test --all")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    example = re.search(
        r"```python\n(.*?)```", (root / "docs/analyze/jobs.md").read_text(), re.DOTALL
    )[1]
    (cli.folder / "train.py").write_text(example)
    options = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    subprocess.run(
        [sys.executable, "-m", "torch.distributed.run", *options, "train.py"],
        cwd=cli.folder,
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
        check=True,
        timeout=300,
    )
    found = values(cli.json("merge", "out")["points"][0])
    assert (found["straggler_rank"], found["straggler_persists"]) == (1, 1)
    assert found["time"] >= 0.03
    assert found["items_per_second"] == pytest.approx(64 / found["time"])
    (cli.folder / "out/train.rank1.json").unlink()
    assert "no result from rank 1 of 2" in cli("merge", "out", status=3).stdout
