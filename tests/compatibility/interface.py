"""Describes tare's public interface, and finds what a build breaks of a released one.

At a release, run this file with the build's folder to record the interface beside it.
"""

import ast
import dataclasses
import enum
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
ABIDW = (
    "abidw --exported-interfaces-only --drop-undefined-syms --no-architecture --no-corpus-path "
    "--no-elf-needed --no-show-locs --no-parameter-names --type-id-style hash"
)


def header_texts(include):
    return {
        header.name: re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)
        for header in sorted(include.glob("tare/*.h"))
    }


def describe_abi(library, include):
    """abidw's XML, less the insides of opaque handles and the names of source files."""
    corpus = ElementTree.fromstring(subprocess.check_output([*ABIDW.split(), library]))
    public = set(re.findall(r"struct (\w+) \{", "".join(header_texts(include).values())))
    functions = corpus.findall("abi-instr/function-decl[@elf-symbol-id]")
    assert len(functions) == len(corpus.find("elf-function-symbols")), "build it with -g"
    types = {each.get("id"): each for each in corpus.findall("abi-instr/*[@id]")}

    reached, pending = {}, list(functions)
    while pending:
        each = pending.pop()
        if each.tag == "class-decl" and each.get("name") not in public:
            each[:] = []
            each.attrib.pop("size-in-bits", None)
            each.set("is-declaration-only", "yes")
        for key in {part.get("type-id") for part in each.iter()} & types.keys() - reached.keys():
            reached[key] = types[key]
            pending.append(types[key])

    for unit in corpus.findall("abi-instr"):
        corpus.remove(unit)
    unit = ElementTree.SubElement(corpus, "abi-instr", {"address-size": "64", "path": "tare.h"})
    unit.extend(reached[key] for key in sorted(reached))
    unit.extend(sorted(functions, key=lambda each: each.get("name")))
    return corpus


def write_abi(corpus, path):
    ElementTree.indent(corpus, " ")
    path.write_text(ElementTree.tostring(corpus, "unicode").replace('"', "'") + "\n")


def defined_structs(corpus):
    return {each.get("name"): each for each in corpus.findall(".//class-decl[@size-in-bits]")}


def abi_breaks(released, current):
    """abidiff's report. A struct that starts with its `size` may grow past its released end."""
    structs = defined_structs(current)
    for name, old in defined_structs(released).items():
        if name in structs and old.find("data-member/var-decl").get("name") == "size":
            new, end = structs[name], int(old.get("size-in-bits"))
            new[:] = [each for each in new if int(each.get("layout-offset-in-bits")) < end]
            new.set("size-in-bits", str(min(end, int(new.get("size-in-bits")))))
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "released"), Path(folder, "current")
        write_abi(released, paths[0])
        write_abi(current, paths[1])
        done = subprocess.run(
            ["abidiff", "--no-added-syms", *paths], capture_output=True, text=True
        )
    return f"status {done.returncode}\n{done.stdout}{done.stderr}" if done.returncode else ""


def describe_headers(include, corpus):
    """What source code relies on and abidiff passes over: macros, field names and constants."""
    names = {
        f"{header} {name}"
        for header, text in header_texts(include).items()
        for name in re.findall(r"#define (TARE_\w+)[ (]|\b(TARE_\w+)(?: =|,$)", text, re.MULTILINE)
        for name in filter(None, name)
    }
    names |= {
        f"{header} {name}()"
        for header, text in header_texts(include).items()
        for name in re.findall(r"^(?:TARE_API|static inline) [^(]*\b(\w+)\(", text, re.MULTILINE)
    }
    for name, struct in defined_structs(corpus).items():
        names |= {f"struct {name}.{field.get('name')}" for field in struct.iter("var-decl")}
    names |= {f"enum {it.get('name')} = {it.get('value')}" for it in corpus.iter("enumerator")}
    return sorted(names)


def describe_flags(command, suite):
    """A line for each verb and each spelling of an option, with the values that it takes."""
    overview = subprocess.check_output([command, "--help"], text=True)
    programs = {f"tare {verb}": [command, verb] for verb in re.findall(r"\n  ([a-z]+)  ", overview)}
    lines = list(programs)
    for name, words in (programs | {"SUITE": [suite]}).items():
        text = subprocess.check_output([*words, "--help"], text=True)
        for letter, option, values in re.findall(r"\n  (?:(-.), |    )(--\S+)((?: \S+)*)", text):
            placeholders = " VALUE" * len(values.split())
            lines.append(f"{name} {option}{placeholders}")
            lines += [f"{name} {letter} means {option}"] if letter else []
    return sorted(lines)


class Literal(str):
    __repr__ = str.__str__


def signature_of(function):
    """Without annotations. A default that is no plain value reads as `...`."""

    def plain(default):
        default = default.value if isinstance(default, enum.Enum) else default
        is_plain = default is None or isinstance(default, int | float | str | tuple)
        return default if is_plain or default is inspect.Parameter.empty else Literal("...")

    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # it is written in C
        return ""
    bare = [each.replace(annotation=each.empty, default=plain(each.default)) for each in parameters]
    return str(inspect.Signature(bare))


def describe_class(name, kind):
    if issubclass(kind, enum.Enum):
        return [name, *(f"{name}.{each.name} = {each.value!r}" for each in kind)]
    lines = [name + signature_of(kind)]
    lines += [f"{name} is {base.__name__}" for base in kind.__mro__ if issubclass(base, Exception)]
    members = {key for base in kind.__mro__ if "tare" in base.__module__ for key in vars(base)}
    if dataclasses.is_dataclass(kind):
        members |= {field.name for field in dataclasses.fields(kind)}
    protocols = {"__call__", "__enter__", "__getitem__", "__iter__", "__len__", "_repr_html_"}
    for key in members:
        if not key.startswith("_") or key in protocols:
            member = getattr(kind, key, None)
            lines.append(f"{name}.{key}{signature_of(member) if callable(member) else ''}")
    return lines


def describe_python():
    """Each name that a public module exports, and the members of its classes."""
    package = importlib.import_module("tare")
    found = [each.name for each in pkgutil.walk_packages(package.__path__, "tare.")]
    lines, classes = [], {}
    for path in ["tare", *(name for name in found if "._" not in name)]:
        module = importlib.import_module(path)
        own = [key for key, it in vars(module).items() if getattr(it, "__module__", "") == path]
        for key in getattr(module, "__all__", [key for key in own if not key.startswith("_")]):
            name, value = f"{path}.{key}", getattr(module, key)
            if not inspect.isclass(value):
                lines.append(name + (signature_of(value) if callable(value) else ""))
            elif classes.setdefault(value, name) == name:
                lines += describe_class(name, value)
            else:
                lines.append(name + signature_of(value))
    return sorted(lines)


def parse_parameters(text):
    """The names that can be given by position, those by keyword, and each one's default."""
    given = ast.parse(f"def f({text}: pass").body[0].args
    ordered = given.posonlyargs + given.args
    defaults = [None] * (len(ordered) - len(given.defaults)) + given.defaults + given.kw_defaults
    pairs = zip(ordered + given.kwonlyargs, defaults, strict=True)
    keywords = {each.arg for each in given.args + given.kwonlyargs} | {given.kwarg and "**"}
    return (
        [each.arg for each in ordered] + ["*"] * bool(given.vararg),
        keywords - {None},
        {each.arg: default and ast.unparse(default) for each, default in pairs},
    )


def accepts_same_calls(old, new):
    (old_order, old_keywords, old_defaults), (order, keywords, defaults) = map(
        parse_parameters, (old, new)
    )
    return (
        order[: len(old_order)] == old_order
        and old_keywords <= keywords
        and all(defaults[name] == value for name, value in old_defaults.items() if value)
        and all(value or name in old_defaults for name, value in defaults.items())
    )


def python_breaks(released, current):
    now = dict(line.partition("(")[::2] for line in current)

    def is_kept(name, _, old):
        new = now.get(name)
        return new is not None and (not old or (bool(new) and accepts_same_calls(old, new)))

    return [line for line in released if not is_kept(*line.partition("("))]


def record(build, include):
    corpus = describe_abi(build / "libtare.so", include)
    write_abi(corpus, HERE / "libtare.abi")
    for name, lines in {
        "headers.txt": describe_headers(include, corpus),
        "flags.txt": describe_flags(build / "tare", next(build.rglob("scripted_suite"))),
        "python.txt": describe_python(),
    }.items():
        (HERE / name).write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    record(Path(sys.argv[1]), HERE.parents[1] / "include")
