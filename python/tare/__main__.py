"""python -m tare FILE [OPTION...]: runs the benchmarks that FILE defines with @tare.benchmark."""

import faulthandler
import importlib.util
import os
import signal
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

from tare import _native
from tare.suite._registry import entries, serve


def _load(path: Path) -> None:
    """As a module of its own name beside its neighbours, so that they import and it pickles."""
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_benchmarks"
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec
    sys.path.insert(0, str(path.resolve().parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    loader.exec_module(module)


def _serve(path: Path) -> int:
    faulthandler.enable()
    _load(path)
    try:
        serve(entries)
    except (ValueError, OSError, RuntimeError) as error:  # the driver has been told
        print(error, file=sys.stderr)
        return 2
    return 0


def main() -> int:
    file, *options = sys.argv[1:] or ["-"]
    if file in ("-h", "--help"):
        file, options = "FILE", [file]
    elif not Path(file).is_file():
        cause = "name a file first" if file.startswith("-") else f"{file}: there is no such file"
        print(f"tare: error: {cause}\nUsage: {__doc__}", file=sys.stderr)
        return 2
    if _native.is_worker():
        return _serve(Path(file))

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # as for any command that is piped to head
    # The worker gets the interpreter's own options too, such as -O.
    worker = [sys.executable, *sys.orig_argv[1 : len(sys.orig_argv) - len(options)]]
    arguments = [f"python -m tare {file}", *options]
    return _native.suite_main([*map(os.fsencode, arguments)], [*map(os.fsencode, worker)])


if __name__ == "__main__":
    sys.exit(main())
