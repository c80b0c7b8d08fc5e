"""No acknowledged run is lost, and nothing that is not ours is touched."""

import ctypes
import json
import os
import resource
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


@pytest.fixture
def database(tmp_path):
    return tmp_path / ".tare/tare.db"


def stored_ids(cli, database, **options):
    ids = [run["id"] for run in cli.json("export", **options)]
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        whole = "SELECT (SELECT SUM(point_count) FROM runs) = (SELECT COUNT(*) FROM results)"
        assert connection.execute(whole).fetchall() == [(1,)]
    return ids


@pytest.mark.parametrize("attempt", range(3))
def test_eight_writers_race_to_create_and_fill_a_store(cli, run_file, database, attempt):
    common = run_file("common")
    files = [[run_file(f"{writer}-{at}", size=20) for at in range(4)] for writer in range(8)]
    with ThreadPoolExecutor(8) as pool:
        reports = list(pool.map(lambda own: cli.json("import", common, *own)["runs"], files))

    new = [run["id"] for report in reports for run in report if run["outcome"] == "new"]
    assert len(new) == 33
    assert sorted(stored_ids(cli, database)) == sorted(new)


def test_a_writer_killed_in_mid_write_leaves_no_trace(cli, run_file, database):
    cli("import", run_file("before"))
    expected = ["before"]
    # A run this large reaches the database before its commit, and only the journal can undo that.
    for attempt in range(5):
        size = database.stat().st_size
        writer = cli.start("import", run_file(f"large{attempt}", size=20_000))
        while writer.poll() is None and database.stat().st_size == size:
            pass
        writer.kill()
        writer.communicate()
        if database.with_name("tare.db-journal").exists():
            break
        expected.append(f"large{attempt}")
    else:
        pytest.skip("the writer always finished before it could be killed")

    assert database.stat().st_size > size
    assert stored_ids(cli, database) == expected
    cli("import", run_file("after"))
    assert stored_ids(cli, database) == [*expected, "after"]


def test_a_store_whose_creation_was_cut_short_is_completed(cli, run_file, database):
    database.parent.mkdir()
    database.touch()
    assert "there is no store" in cli("export", status=2).stderr
    cli("import", run_file("a"))
    assert stored_ids(cli, database) == ["a"]


def files_of_at_most(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_keeps_exactly_what_was_acknowledged(cli, run_file, database):
    files = [run_file(f"r{at}", size=200) for at in range(20)]
    done = cli("import", "--json", *files, status=2, preexec_fn=files_of_at_most(300_000))
    acknowledged = [run["id"] for run in json.loads(done.stdout)["runs"]]
    assert 0 < len(acknowledged) < 20
    assert "not stored" in done.stderr
    assert stored_ids(cli, database) == acknowledged
    cli("import", *files)
    assert len(stored_ids(cli, database)) == 20


def test_a_measurement_that_cannot_be_saved_is_still_printed(cli, run_file, database):
    cli("import", run_file("a"))
    limit = files_of_at_most(database.stat().st_size)
    done = cli("run", "--save", "--json", "-r", 200, "true", status=2, preexec_fn=limit)
    assert json.loads(done.stdout)["points"][0]["metrics"]["time"]["n"] == 200
    assert "not saved" in done.stderr
    assert stored_ids(cli, database) == ["a"]


def heed_permissions():
    """Root does not, until it gives up the capability."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


@pytest.mark.parametrize("protected", [".tare", ".tare/tare.db"])
def test_a_read_only_store_is_read_and_refused_before_measuring(cli, run_file, tmp_path, protected):
    cli("import", run_file("a"))
    (tmp_path / protected).chmod(0o555)
    user = {"preexec_fn": heed_permissions}
    if subprocess.run(["test", "-w", tmp_path / protected], **user).returncode == 0:
        pytest.skip("this user may write whatever the permissions say")

    assert cli.json("show", "latest", **user)["id"] == "a"
    assert "read-only" in cli("baseline", "latest", status=2, **user).stderr
    assert "read-only" in cli("run", "--save", "touch ran", status=2, **user).stderr
    assert not (tmp_path / "ran").exists()


def with_sql(script):
    def change(database):
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript(script)

    return change


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (with_sql("PRAGMA user_version = 2; DROP TABLE runs"), "version is 2"),
        (with_sql("PRAGMA application_id = 0; PRAGMA user_version = 0"), "not a tare store"),
        (lambda database: database.write_text("some notes\n" * 99), "not a tare store"),
        (lambda database: os.truncate(database, 20_000), "damaged"),
    ],
    ids=["newer", "another program's", "text", "truncated"],
)
def test_what_cannot_be_understood_is_left_untouched(cli, run_file, database, change, complaint):
    cli("import", run_file("a"))
    change(database)
    before = database.read_bytes()
    for words in ("show latest", "import a.json", "run --save true", "prune --keep 1", "alias a b"):
        assert complaint in cli(*words.split(), status=2).stderr
    assert database.read_bytes() == before
    assert list(database.parent.iterdir()) == [database]


def test_a_bad_configuration_is_named(cli, run_file, database):
    cli("import", run_file("a"))
    database.with_name("config.json").write_text('{"metric_defs": {"time": {"unit": "s"}}}')
    assert ".tare/config.json: metric_defs.time" in cli("show", "latest", status=2).stderr


def test_metrics_of_one_benchmark_keep_their_series(cli, database):
    for value, unit in (1, "s"), (2, "s"), (3, "B"):
        rows = "".join(f"a,m{i},{value},{unit if i else 's'},lower\n" for i in range(3000))
        cli("import", "-", input="name,metric,value,unit,direction\n" + rows)
    with closing(sqlite3.connect(database)) as connection:
        counts = "SELECT unit, COUNT(*) FROM series GROUP BY unit ORDER BY unit"
        assert connection.execute(counts).fetchall() == [("B", 2999), ("s", 3000)]


def test_copy_rescues_what_any_damaged_page_leaves(cli, run_file, database):
    ids = {f"r{at}" for at in range(12)}
    cli("import", *(run_file(name, size=30) for name in sorted(ids)), "--baseline")
    whole, spoiled = database.read_bytes(), 0
    with closing(sqlite3.connect(database)) as connection:
        roots = dict(connection.execute("SELECT name, rootpage FROM sqlite_master"))
    middle = whole.index(b'"id": "r7"') // 4096 + 1
    for page in {middle, *roots.values()} - {roots["documents"]}:
        start = (page - 1) * 4096
        database.write_bytes(whole[:start] + b"\xff" * 4096 + whole[start + 4096 :])
        with cli.start("copy", ".tare", f"to{page}") as copy:
            complaint = copy.communicate()[1]
        copied = {run["id"] for run in cli.json("export", "--store", f"to{page}")}
        assert copied == ids if page != middle else "r7" in ids - copied and len(copied) >= 9
        assert (copy.returncode, "damaged" in complaint) in ((0, False), (2, True))
        assert page != middle or "r7" in complaint
        spoiled += copy.returncode == 2
    assert spoiled >= 4


def test_prune_on_a_full_disk_names_room_that_is_enough(cli, run_file):
    if subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces, to mount a small disk")
    files = " ".join(str(run_file(f"r{at}", size=300)) for at in range(40))
    script = f"""
        mkdir disk && mount -t tmpfs -o size=8m none disk && export TARE_STORE=disk/store
        {cli.path} import {files} > /dev/null; cat /dev/zero > disk/rest 2> /dev/null
        room=$({cli.path} prune --keep 1 2>&1 | sed -n 's/.*free about \\([0-9]*\\).* KiB.*/\\1/p')
        truncate -s -${{room}}K disk/rest && {cli.path} prune --keep 1 | tail -n 1
    """
    shown = type(cli)("/usr/bin/unshare", cli.folder)("-Urm", "sh", "-c", script).stdout
    assert shown == "Deleted 39 runs.\n"


@pytest.mark.parametrize(
    "words",
    [
        "show a.json --html",
        "check a.json a.json --export-markdown",
        "check a.json a.json --export-junit",
    ],
)
def test_a_report_that_does_not_fit_leaves_the_old_one(cli, run_file, words):
    run_file("a")
    (cli.folder / "report").write_text("old")
    cli(*words.split(), "report", status=2, preexec_fn=files_of_at_most(20))
    assert (cli.folder / "report").read_text() == "old"
    assert not list(cli.folder.glob("report.*"))
