# Shared by the scripts in this folder. Source it; it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Downloads are kept here between runs.
venv=${TARE_VENV:-$PWD/build/venv}

say() { printf '==> %s\n' "$*" >&2; }

# Installs those of the named Debian packages that are missing. Elsewhere it only names them.
need_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        say "This is not Debian or Ubuntu. If a step fails, install the equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || { say "As root, run: apt-get install ${missing[*]}"; exit 2; }
        as_root=(sudo)
    fi
    say "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_tools() {
    need_packages gcc libc6-dev make cmake libjson-c-dev libsqlite3-dev zlib1g-dev "$@"
}

# Installs a requirements file into the project's own environment, and puts that first on PATH.
need_python_packages() {
    local requirements=$1 stamp
    stamp=$venv/installed-$(basename "$requirements")
    if [[ ! -x $venv/bin/pip ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv
        python3 -m venv "$venv"
    fi
    if ! cmp -s "$requirements" "$stamp"; then
        say "Installing the Python packages of $requirements into $venv"
        "$venv/bin/pip" install -q --disable-pip-version-check -r "$requirements"
        cp "$requirements" "$stamp"
    fi
    PATH=$venv/bin:$PATH
}

# PyTorch's own index has a build without CUDA, which is several gigabytes smaller than PyPI's.
need_frameworks() {
    need_python_packages scripts/requirements/test.txt
    if ! pip show -q torchvision 2>/dev/null; then
        say "Installing PyTorch"
        pip install -q --retries 0 --timeout 15 --index-url https://download.pytorch.org/whl/cpu \
            torch torchvision 2>/dev/null || say "The CPU-only build is out of reach, so taking PyPI's"
    fi
    need_python_packages scripts/requirements/frameworks.txt
}

# Programs that are newer than Debian's. Without micromamba, the tests that use them are skipped.
need_conda_programs() {
    local wanted=scripts/requirements/conda.txt folder=${TARE_CONDA:-$PWD/build/conda}
    if ! command -v micromamba >/dev/null || cmp -s "$wanted" "$folder/installed"; then return; fi
    say "Installing the programs of $wanted into $folder"
    micromamba create -q -y -p "$folder" --override-channels -c conda-forge -f "$wanted" >/dev/null
    cp "$wanted" "$folder/installed"
}

need_python_headers() {
    python_headers=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
    [[ -f $python_headers/Python.h ]] || need_packages python3-dev
}

# The wheel is built from the sdist, and the packaging tests use both.
install_package() {
    need_python_headers
    say "Installing the Python package"
    rm -rf build/dist
    local log
    log=$(python -m build --outdir build/dist . 2>&1) || { echo "$log" >&2; return 1; }
    pip install -q --disable-pip-version-check --force-reinstall build/dist/*.whl
}

# build FOLDER [CMAKE OPTION...]
build() {
    local folder=$1
    shift
    say "Building in $folder"
    cmake -S . -B "$folder" "$@" >/dev/null
    cmake --build "$folder" --parallel "$(nproc)" >/dev/null
}
