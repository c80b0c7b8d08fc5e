"""The store on a real PostgreSQL, which these tests start on loopback."""

import itertools
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tare.ci import CIGuard
from tare.core import Metric, Point, Run
from tare.storage import Store

pytestmark = pytest.mark.heavy
PASSWORD = "hunter2"


class Server:
    def __init__(self, programs, folder):
        self.programs, self.folder, self.numbers = programs, folder, itertools.count()
        self.user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://ann:{PASSWORD}@127.0.0.1:{self.port}"
        (folder / "password").write_text(PASSWORD)
        if self.user:
            os.chown(folder, pwd.getpwnam(self.user).pw_uid, -1)
        # Its text sorts unlike SQLite's, as on most real servers.
        order = "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en"
        self.call(
            "initdb", "data", "-N", "-U", "ann", "-A", "password", "--pwfile=password", *order
        )

    def call(self, program, *words):
        command = [self.programs / program, *words]
        return subprocess.check_output(command, cwd=self.folder, user=self.user, text=True)

    def control(self, action):
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self.call("pg_ctl", action, "-D", "data", "-l", "log", "-m", "immediate", "-o", options)

    def sql(self, url, statement):
        return self.call("psql", "-XAtc", statement, url).strip()

    def new_database(self, name=None):
        name = name or f"db{next(self.numbers)}"
        self.sql(f"{self.url}/postgres", f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"


@pytest.fixture(scope="module")
def server():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        pytest.skip("needs PostgreSQL: run scripts/test --all")
    with tempfile.TemporaryDirectory() as folder:
        running = Server(Path(found[-1]).parent, Path(folder))
        running.control("start")
        try:
            yield running
        finally:
            running.control("stop")


def run_of(name, value=1.0, size=1):
    points = [
        Point(name=f"p{at}", scenario="", metrics={"time": Metric(value=value)})
        for at in range(size)
    ]
    return Run(id=name, points=tuple(points))


def test_the_stores_own_tests_pass_on_a_server(server, build):
    for number in range(2, 24):
        server.new_database(f"unit{number}")
    environment = {**os.environ, "TARE_TEST_SERVER": f"{server.url}/unit"}
    subprocess.run([build / "tests/test_store"], env=environment, check=True)
    assert server.sql(f"{server.url}/unit2", "SELECT COUNT(*) FROM tare.runs") == "1"


def test_our_declarations_are_libpqs(root):
    source = """
        #include <libpq-fe.h>
        #include "data/store/libpq.h"
        #define ASSIGN(need, name, older, result, parameters) name,
        tare_libpq real = {TARE_LIBPQ_FUNCTIONS(ASSIGN)};
        _Static_assert(TARE_PQ_CONNECTION_OK == +CONNECTION_OK, "");
        _Static_assert(TARE_PQ_COMMAND_OK == +PGRES_COMMAND_OK, "");
        _Static_assert(TARE_PQ_TUPLES_OK == +PGRES_TUPLES_OK, "");
        _Static_assert(TARE_PQ_IN_TRANSACTION == +PQTRANS_INTRANS, "");
        _Static_assert(TARE_PQ_SQLSTATE == PG_DIAG_SQLSTATE, "");
        _Static_assert(TARE_PQ_MESSAGE == PG_DIAG_MESSAGE_PRIMARY, "");
    """
    if not Path("/usr/include/postgresql/libpq-fe.h").exists():
        pytest.skip("needs libpq-dev: run scripts/test --all")
    folders = [f"-I{each}" for each in (root / "src", root / "include", "/usr/include/postgresql")]
    subprocess.run(
        ["cc", "-xc", "-Werror", "-fsyntax-only", *folders, "-"],
        input=source,
        text=True,
        check=True,
    )


def test_a_store_goes_to_a_server_and_back_unchanged(server, cli, run_file, root):
    url = server.new_database()
    long_name = {
        "name": os.urandom(20_000).hex() + "'; DROP TABLE runs; --",
        "scenario": "",
        "metrics": {},
    }
    cli(
        "import",
        root / "tests/fixtures/run-v1.json",
        run_file("a", points=[long_name]),
        run_file("B"),
        "--baseline",
    )
    cli("alias", "sort0", "order")
    assert cli.json("copy", ".tare", url) == {"added": 3}
    assert cli.json("copy", ".tare", url) == {"added": 0}
    cli("copy", url, "back")
    for verb in ("export", "history", "baseline", "alias"):
        assert cli.json(verb) == cli.json(verb, "--store", url) == cli.json(verb, "--store", "back")


def test_python_saves_and_gates_there(server):
    store = Store(server.new_database())
    for number, value in enumerate([1, 1.01, 0.99, 1, 2]):
        store.save(run_of(f"r{number}", value))
    store.set_baseline("r0")
    assert len(store.extract_trend("time", "p0", {}).points) == 5
    assert CIGuard(store).check().baseline_id == "r0"
    assert PASSWORD not in f"{store!r} {store.path} {store.database}"


def test_sixteen_writers_and_a_crash_lose_nothing_and_double_nothing(server):
    url, under_way, restarted = server.new_database(), threading.Barrier(17), threading.Event()

    def write(writer):
        store, acknowledged = Store(url), []  # all sixteen race to create it
        under_way.wait(60)
        for number in itertools.count():
            if restarted.is_set() and len(acknowledged) >= 3:
                return acknowledged
            try:
                store.save(run_of(f"{writer}-{number}", size=50), replace=False)
                acknowledged.append(f"{writer}-{number}")
            except RuntimeError:  # the server is away, and said so
                restarted.wait(60)
        return None

    with ThreadPoolExecutor(16) as pool:
        results = pool.map(write, range(16))
        try:
            under_way.wait(60)
            for _ in range(2000):
                if int(server.sql(url, "SELECT COUNT(*) FROM tare.runs")) >= 8:
                    break
            server.control("restart")
        finally:
            restarted.set()
        acknowledged = set(itertools.chain(*results))
    stored = [run.id for run in Store(url).list_runs()]
    assert len(stored) == len(set(stored))
    assert set(stored) == acknowledged
    assert int(server.sql(url, "SELECT COUNT(*) FROM tare.results")) == 50 * len(stored)


@pytest.mark.parametrize("password", [PASSWORD, "wrong-hunter2"])
def test_a_run_that_cannot_be_saved_is_kept_in_a_file(server, cli, password):
    good = server.new_database()
    url = good.replace(PASSWORD, password)
    if password == PASSWORD:
        server.control("stop")
    try:
        done = cli("run", "--save", "--store", url, "-r", 2, "true", status=2)
    finally:
        if password == PASSWORD:
            server.control("start")
    (kept,) = cli.folder.glob("tare-unsaved-*.json")
    assert "cannot connect" in done.stderr
    assert kept.name in done.stderr
    assert PASSWORD not in done.stdout + done.stderr + kept.read_text()
    cli("import", kept, "--store", good)
    assert cli.json("show", "latest", "--store", good)["id"] == json.loads(kept.read_text())["id"]


def test_what_is_absent_foreign_or_newer_is_refused(server, cli, run_file):
    url = server.new_database()
    assert "there is no store" in cli("show", "latest", "--store", url, status=2).stderr
    server.sql(url, "CREATE SCHEMA tare; CREATE TABLE tare.other (a INTEGER)")
    assert "not a tare store" in cli("import", run_file("a"), "--store", url, status=2).stderr
    server.sql(url, "DROP TABLE tare.other")
    cli("import", run_file("a"), "--store", url)
    server.sql(url, "UPDATE tare.version SET number = 2")
    assert "upgrade tare" in cli("show", "latest", "--store", url, status=2).stderr


def wait_until(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_pgbouncer_s_other_clients_see_nothing_of_tare(server, cli, run_file):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("needs pgbouncer: run scripts/test --all")
    server.new_database("pooled")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (server.folder / "pool.ini").write_text(
        f"[databases]\npooled = host=127.0.0.1 port={server.port} user=ann password={PASSWORD}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
    )
    url = f"postgresql://ann@127.0.0.1:{port}/pooled"
    session = "SELECT name, setting FROM pg_settings; SELECT name FROM pg_prepared_statements"
    with subprocess.Popen([program, "-q", "pool.ini"], cwd=server.folder, user=server.user) as pool:
        try:
            wait_until(lambda: not subprocess.call([server.programs / "pg_isready", "-qd", url]))
            before = server.sql(url, session)
            for name in "ab":
                cli("import", run_file(name), "--store", url, "--baseline")
            assert len(cli.json("history", "--store", url)["series"][0]["values"]) == 2
            cli("prune", "--keep", 1, "--store", url)
            assert server.sql(url, session) == before
        finally:
            pool.terminate()


@pytest.mark.parametrize(
    ("words", "check", "expected"),
    [
        ("import b.json c.json d.json", "SELECT COUNT(*) FROM tare.runs", "5"),
        ("copy .tare", "SELECT COUNT(*) FROM tare.runs", "5"),
        ("baseline first", "SELECT id FROM tare.baselines", "first"),
        ("alias a b", "SELECT new_name FROM tare.aliases", "b"),
        ("prune --keep 1", "SELECT COUNT(*) FROM tare.runs", "1"),
    ],
)
def test_every_write_outlasts_a_lost_connection(server, cli, run_file, words, check, expected):
    url = server.new_database()
    cli("import", run_file("first"), run_file("second"), "--store", url)
    cli("import", *map(run_file, "bcd"))
    # The fourth Run is not the first of its batch. A sequence is not rolled back, so it cuts once.
    trigger = "EXECUTE FUNCTION cut(); CREATE TRIGGER cut BEFORE"
    server.sql(
        url,
        "CREATE SEQUENCE cuts; CREATE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "IF nextval('public.cuts') = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF;"
        " RETURN NEW; END $$; CREATE TRIGGER cut_run BEFORE INSERT ON tare.runs FOR EACH ROW WHEN "
        f"(NEW.number = 5) {trigger} DELETE ON tare.runs {trigger} INSERT ON tare.baselines "
        f"{trigger} INSERT ON tare.aliases EXECUTE FUNCTION cut()",
    )
    cli(*words.split(), *([] if "copy" in words else ["--store"]), url)
    assert server.sql(url, check) == expected
    assert server.sql(url, "SELECT is_called FROM cuts") == "t"
