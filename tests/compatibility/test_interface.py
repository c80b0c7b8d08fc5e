"""The released interface is intact, and the checks that say so can fail."""

import subprocess
from xml.etree import ElementTree

import interface
import pytest


def released(name):
    return (interface.HERE / name).read_text().splitlines()


@pytest.fixture
def abi(root, build):
    return interface.describe_abi(build / "libtare.so", root / "include")


def test_the_library_keeps_its_abi(abi):
    recorded = ElementTree.parse(interface.HERE / "libtare.abi").getroot()
    assert interface.abi_breaks(recorded, abi) == ""


def test_the_headers_keep_their_names(root, abi):
    current = interface.describe_headers(root / "include", abi)
    assert set(released("headers.txt")) - set(current) == set()


def test_the_command_and_suites_keep_their_flags(build):
    current = interface.describe_flags(build / "tare", next(build.rglob("scripted_suite")))
    assert set(released("flags.txt")) - set(current) == set()


def test_python_keeps_its_signatures():
    assert interface.python_breaks(released("python.txt"), interface.describe_python()) == []


HEADER = """
#define TARE_API
#define TARE_LIMIT 3
typedef struct tare_handle tare_handle;
typedef enum tare_mode { TARE_FAST, TARE_EXACT } tare_mode;
typedef struct tare_options { unsigned long size; double limit; int level; } tare_options;
typedef struct tare_range { double low, high; } tare_range;
"""
SOURCE = """
#include <tare/tiny.h>
struct tare_handle { int state; };
int tare_open(tare_handle *handle, const tare_options *options) { return 0; }
void tare_scan(tare_range *range, tare_mode mode) {}
"""


def describe_tiny_library(folder, old="", new=""):
    (folder / "tare").mkdir(parents=True)
    (folder / "tare/tiny.h").write_text(HEADER.replace(old, new))
    (folder / "tiny.c").write_text(SOURCE.replace(old, new))
    subprocess.run(
        ["cc", "-g", "-shared", "-fPIC", "-I.", "tiny.c", "-o", "tiny.so"], cwd=folder, check=True
    )
    abi = interface.describe_abi(folder / "tiny.so", folder)
    return abi, set(interface.describe_headers(folder, abi))


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("void tare_scan", "void tare_more(void) {}\nvoid tare_scan", False),
        ("int level;", "int level; double more;", False),
        ("TARE_EXACT", "TARE_EXACT, TARE_MORE", False),
        ("int state;", "double other[9];", False),
        ("void tare_scan", "static void tare_scan", True),
        ("tare_mode mode)", "tare_mode mode, int more)", True),
        ("int tare_open", "double tare_open", True),
        ("double limit;", "double more; double limit;", True),
        ("double limit; int level;", "long limit; int level; double more;", True),
        ("int level;", "int level; int in_the_padding;", True),
        ("int level;", "", True),
        ("low, high;", "low, high, more;", True),
        ("TARE_FAST,", "TARE_MORE, TARE_FAST,", True),
        ("level", "renamed", True),
        ("#define TARE_LIMIT 3", "", True),
    ],
)
def test_only_additions_to_a_library_pass(tmp_path, old, new, breaks):
    abi, names = describe_tiny_library(tmp_path / "old")
    new_abi, new_names = describe_tiny_library(tmp_path / "new", old, new)
    assert bool(interface.abi_breaks(abi, new_abi) or names - new_names) == breaks


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("--json", "--json\\n      --more", False),
        ("--json", "--text", True),
        ("--json", "--json FILE", True),
        ("-r, ", "    ", True),
        ("  run  ", "  go  ", True),
    ],
)
def test_only_additions_to_the_flags_pass(tmp_path, old, new, breaks):
    def flags(text):
        program = tmp_path / "program"
        program.write_text(f"#!/bin/sh\nprintf '{text}'\n")
        program.chmod(0o755)
        return set(interface.describe_flags(program, program))

    text = "\\n  run  Times it\\n  -r, --runs N  How many\\n      --json  For scripts\\n"
    assert bool(flags(text) - flags(text.replace(old, new))) == breaks


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        ("f(a, b=1, more=0, *, c, d='x', e=None)", False),
        ("f(a=0, b=1, c=2, *, d='x')", False),
        ("g(a, b=1, *, c, d='x')", True),
        ("f", True),
        ("f(z, b=1, *, c, d='x')", True),
        ("f(a, more=0, b=1, *, c, d='x')", True),
        ("f(a, *, b=1, c, d='x')", True),
        ("f(a, /, b=1, *, c, d='x')", True),
        ("f(a, b=2, *, c, d='x')", True),
        ("f(a, b=1, *, c)", True),
        ("f(a, b=1, *, c, d='x', required)", True),
    ],
)
def test_only_additions_to_a_signature_pass(now, breaks):
    assert bool(interface.python_breaks(["f(a, b=1, *, c, d='x')"], [now])) == breaks
