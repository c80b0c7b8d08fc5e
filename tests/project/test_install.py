"""What `cmake --install` gives a user."""

import os
import re
import subprocess

import pytest

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def output_of(*words, **options):
    return subprocess.check_output(words, text=True, **options)


@pytest.fixture
def libdir(prefix):
    return next(prefix.rglob("libtare.so")).parent


@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c11"], ["c++", "-xc++", "-std=c++11"]])
def test_each_header_and_its_initialisers_compile_alone(prefix, compiler):
    for header in (prefix / "include/tare").glob("*.h"):
        source = f"#include <tare/{header.name}>\nint anything;\n"
        for name, parameters in re.findall(r"define TARE_(\w+)_INIT(\(.*?\))?", header.read_text()):
            arguments = re.sub(r"\w+", "NULL", parameters)
            source += f"tare_{name.lower()} {name} = TARE_{name}_INIT{arguments};\n"
        output_of(*compiler, *STRICT, f"-I{prefix}/include", "-fsyntax-only", "-", input=source)


def declared_in(*headers):
    text = "".join(header.read_text() for header in headers)
    return set(re.findall(r"^TARE_API [^(]*\b(tare_\w+)\(", text, re.MULTILINE))


def exported_by(library, table):
    return set(output_of("nm", table, "--defined-only", "--format=just-symbols", library).split())


def test_exactly_the_declared_functions_are_exported(prefix, libdir):
    of_main = declared_in(prefix / "include/tare/main.h")
    of_library = declared_in(*(prefix / "include/tare").glob("*.h")) - of_main
    assert exported_by(libdir / "libtare.so", "--dynamic") == of_library
    assert exported_by(libdir / "libtare_main.a", "--extern-only") == of_main


def test_a_program_builds_with_pkg_config(root, libdir, tmp_path):
    environment = {**os.environ, "PKG_CONFIG_PATH": libdir / "pkgconfig", "LD_LIBRARY_PATH": libdir}
    flags = output_of("pkg-config", "--cflags", "--libs", "tare", env=environment).split()
    output_of("cc", "-O2", root / "examples/compare_functions.c", *flags, "-o", tmp_path / "x")
    assert "`by columns`" in output_of(tmp_path / "x", env=environment)


def test_a_program_that_only_times_links_statically_without_json_or_sql(
    root, prefix, libdir, tmp_path
):
    example = root / "examples/time_command.c"
    flags = [f"-I{prefix}/include", "-static", libdir / "libtare.a", "-lm", "-pthread"]
    output_of("cc", example, *flags, "-o", tmp_path / "x")
    assert "at its peak" in output_of(tmp_path / "x", cwd=tmp_path)


def test_the_pipeline_example_runs(build):
    assert "blocks a second" in output_of(build / "examples/time_pipeline")


def test_the_profiling_example_runs(build):
    assert "cksum" in output_of(build / "examples/profile_command")


def test_the_checkpointing_example_gets_the_same_gradients_at_every_budget(build):
    assert "identical" in output_of(build / "examples/train_checkpointed")


def test_the_memory_example_runs(build):
    assert re.search(r"decode +6[345]\.\d+ MiB", output_of(build / "examples/analyze_memory"))


@pytest.mark.parametrize("target", ["tare::tare", "tare::tare_static"])
def test_a_cxx_project_finds_the_cmake_package(prefix, tmp_path, target):
    (tmp_path / "main.cc").write_text(
        "#include <tare/tare.h>\n"
        'int main() { tare_run *run; return tare_run_load(&run, "absent") != TARE_ERR_SYSTEM; }\n'
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(user CXX)\nfind_package(tare 0.1 REQUIRED)\n"
        f"add_executable(user main.cc)\ntarget_link_libraries(user {target})\n"
    )
    output_of("cmake", "-S", tmp_path, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path)
    assert subprocess.run([tmp_path / "user"]).returncode == 0


def test_the_man_page_is_clean_and_has_every_option(prefix, cli):
    page = prefix / "share/man/man1/tare.1"
    done = subprocess.run(["groff", "-man", "-ww", "-z", page], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    text = page.read_text().replace("\\&", "").replace("\\-", "-")
    options = set(re.findall(r"--[a-z-]+", cli("compare", "--help").stdout))
    assert len(options) > 20
    assert {option for option in options if option not in text} == set()


def test_an_option_has_the_same_letter_in_every_verb(cli):
    verbs = re.findall(r"^  ([a-z]+)  ", cli("--help").stdout, re.MULTILINE)
    helps = "".join(cli(verb, "--help").stdout for verb in verbs)
    letters = {}
    for letter, name, value in re.findall(r"^  (-., |    )(--[a-z-]+)( [A-Z])?", helps, re.M):
        letters.setdefault((name, bool(value)), set()).add(letter)
    # In `run` and `compare`, --output is hyperfine's, and -o is taken.
    assert [name for (name, _), found in letters.items() if len(found) > 1] == ["--output"]


def test_completions_complete(prefix):
    script = prefix / "share/bash-completion/completions/tare.bash"
    typed = "COMP_WORDS=(tare compare --fail); COMP_CWORD=2; _tare; echo ${COMPREPLY[*]}"
    assert output_of("bash", "-c", f"source {script}; {typed}") == "--fail-above\n"
    output_of("zsh", "-n", prefix / "share/zsh/site-functions/_tare")
    script = prefix / "share/fish/vendor_completions.d/tare.fish"
    typed = "complete -C 'tare compare --fail'"
    assert output_of("fish", "-c", f"source {script}; {typed}").startswith("--fail-above\t")
