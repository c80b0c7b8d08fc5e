"""The source keeps the shape that docs/architecture.md describes."""

import graphlib
import json
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest


def folder_of(path):
    """Such as ("data", "formats"). `render` and `report` are one folder each."""
    parts = Path(path).parts
    return parts[:1] if parts[0] in ("render", "report") else parts[:2]


def uses_between_folders(objects):
    """From each pair of folders to the symbols that the first takes from the second."""
    owners, needs = {}, []
    sources = {str(path): source for source, path in objects.items()}
    listing = subprocess.check_output(["nm", "-A", "-P", "--extern-only", *sources], text=True)
    for path, symbol, kind in re.findall(r"^(.*): (\S+) (\S)", listing, re.MULTILINE):
        if kind == "U":
            needs.append((sources[path], symbol))
        else:
            owners[symbol] = sources[path]
    uses = defaultdict(set)
    for source, symbol in needs:
        if symbol in owners and folder_of(source) != folder_of(owners[symbol]):
            uses[folder_of(source), folder_of(owners[symbol])].add(symbol)
    return uses


def upward(uses, groups):
    level = {group: at for at, group in enumerate(groups)}
    return {pair: names for pair, names in uses.items() if level[pair[0][0]] > level[pair[1][0]]}


@pytest.fixture(scope="module")
def groups(root):
    """From the top of the page's picture down."""
    picture = (root / "docs/architecture.md").read_text().split("```")[1]
    return dict(re.findall(r"^│ (\w+)/ +│(.*)│$", picture, re.MULTILINE))


@pytest.fixture(scope="module")
def uses(root, build):
    """Linked symbols show calls through the public headers, and includes show inline code."""
    commands = json.loads((build / "compile_commands.json").read_text())
    objects = {
        Path(each["file"]).relative_to(root / "src"): build / found[1]
        for each in commands
        if (found := re.search(r" -o (\S*tare_objects\.dir/src/\S+)", each["command"]))
    }
    found = uses_between_folders(objects)
    assert "tare_monitor_open" in found[("observe", "watch"), ("observe", "monitor")]
    for path in (root / "src").rglob("*.[ch]"):
        own = folder_of(path.relative_to(root / "src"))
        for header in re.findall(r'#include "(\w+/\S+)"', path.read_text()):
            if folder_of(header) != own:
                found[own, folder_of(header)].add(header)
    return found


def test_the_picture_has_every_group_and_folder(root, groups):
    assert set(groups) == {path.name for path in (root / "src").iterdir()}
    assert len(groups) <= 10
    for group, row in groups.items():
        folders = {path.name for path in (root / "src" / group).iterdir() if path.is_dir()}
        assert set(re.findall(r"(\w+)/", row)) == folders


def test_a_group_uses_only_those_below_it(uses, groups):
    assert upward(uses, groups) == {}


def test_no_folders_use_each_other(uses):
    order = graphlib.TopologicalSorter()
    for user, used in uses:
        order.add(user, used)
    order.prepare()


def test_a_call_upward_is_found_though_no_header_shows_it(tmp_path):
    sources = {
        "low/a/a.c": "int high(void); int low(void) { return high(); }",
        "high/b/b.c": "int high(void) { return 1; }",
    }
    objects = {name: tmp_path / f"{Path(name).stem}.o" for name in sources}
    for name, text in sources.items():
        subprocess.run(["cc", "-xc", "-c", "-", "-o", objects[name]], input=text, text=True)
    found = uses_between_folders(objects)
    assert list(upward(found, ["high", "low"]).values()) == [{"high"}]
    assert upward(found, ["low", "high"]) == {}


def test_the_command_and_python_include_only_public_headers(root, groups):
    for path in [*(root / "cli").rglob("*.[ch]"), *(root / "python/native").glob("*.[ch]")]:
        assert not set(re.findall(r'#include "(\w+)/', path.read_text())) & set(groups), path


def test_no_two_structs_share_a_name(root):
    folders = [root / name for name in ("include", "src", "cli", "python")]
    text = "".join(path.read_text() for folder in folders for path in folder.rglob("*.[ch]"))
    names = Counter(re.findall(r"\b(?:struct|union|enum) (\w+) \{", text))
    assert len(names) > 300
    assert [name for name, count in names.items() if count > 1] == []
