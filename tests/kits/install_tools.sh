#!/usr/bin/env bash
# Installs what the tests of the phone and web kits need: Debian's packages (as root), and the rest
# into .tools/. What is there already is left alone.
#
#   install_tools.sh           for the quick tests
#   install_tools.sh --slow    also Firefox, WebKitGTK, Swift and a Python for 64-bit ARM (3.5 GB)
#
# Run it with the project's virtual environment active.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
tools=$here/../../.tools
mkdir -p "$tools"
slow=false
if [[ ${1:-} == --slow ]]; then slow=true; fi

debian() {
    local missing=()
    command -v chromium >/dev/null || missing+=(chromium)
    command -v qemu-x86_64-static >/dev/null || missing+=(qemu-user-static)
    command -v java >/dev/null || missing+=(default-jdk-headless)
    command -v mvn >/dev/null || missing+=(maven)
    command -v npm >/dev/null || missing+=(npm)
    if $slow; then
        command -v firefox-esr >/dev/null || missing+=(firefox-esr)
        command -v WebKitWebDriver >/dev/null || missing+=(webkit2gtk-driver)
        command -v xvfb-run >/dev/null || missing+=(xvfb xauth)
    fi
    if ((${#missing[@]} == 0)); then return; fi
    if ((EUID != 0)); then
        echo "Tests will be skipped until you install: ${missing[*]}" >&2
        return
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# once NAME COMMAND FUNCTION [PINS]: if COMMAND exists, has FUNCTION fill .tools/NAME. It is filled
# again when FUNCTION, or the file PINS, changes.
once() {
    local folder=$tools/$1 stamp
    stamp=$({ declare -f "$3"; cat "${4:-/dev/null}"; python --version; } | cksum)
    if ! command -v "$2" >/dev/null || [[ $(cat "$folder/.stamp" 2>/dev/null) == "$stamp" ]]; then
        return
    fi
    echo "Installing .tools/$1" >&2
    rm -rf "$folder"
    mkdir "$folder"
    (cd "$folder" && "$3")
    echo "$stamp" >"$folder/.stamp"
}

wheels() {
    python -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
        --no-deps --no-compile --only-binary=:all: "$@"
}

# With a Python of its own, since it has no build for ours.
oldest_runtime() {
    micromamba create --quiet --yes --prefix "$PWD/python" --channel conda-forge python=3.13
    wheels --target . --python-version 3.13 'onnxruntime==1.20.*' numpy
}

node_packages() {
    npm install --prefix . --silent --ignore-scripts --no-package-lock --no-audit --no-fund \
        onnxruntime-node@1.31.1 typescript@7.1.2
}

jars() {
    mvn --quiet --batch-mode --file "$here/jvm/pom.xml" -Dtools="$PWD" validate
    # Android's libraries come as AARs, with the classes in a jar inside.
    for aar in libraries/*.aar; do
        python -m zipfile --extract "$aar" unpacked
        mv unpacked/classes.jar "${aar%.aar}.jar"
        rm -r unpacked
    done
}

# unpack ARCHITECTURE PACKAGE...: Debian's packages and all that they need, as a root folder. With
# a sources.list in this folder they come from there. The machine's own apt learns nothing of it.
unpack() {
    local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1"
        -o "APT::Sandbox::User=$(id -un)" -o "Dir::State=$PWD/apt" -o "Dir::Cache=$PWD/apt"
        -o "Dir::State::status=$PWD/apt/status" -o Debug::NoLocking=1)
    if [[ -e sources.list ]]; then
        apt+=(-o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-)
    fi
    mkdir -p apt/{lists,archives}/partial
    touch apt/status
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "${@:2}"
    for package in apt/archives/*.deb; do dpkg-deb --extract "$package" .; done
    rm -r apt
    for name in bin lib lib64; do [[ -e $name ]] || ln -s "usr/$name" "$name"; done
}

# Swift 6 is in Debian 13, so it gets a root folder of its own, which the tests enter.
swift_root() {
    local mirror keys=/usr/share/keyrings/debian-archive-keyring.gpg
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | tail -n 1)
    echo "deb [signed-by=$keys] $mirror trixie main" >sources.list
    unpack amd64 swiftlang swiftlang-dev libc6-dev libstdc++-14-dev binutils dash
    mkdir -p dev proc tmp
    # The release that export/ios/Package.swift pins.
    micromamba create --quiet --yes --no-deps --always-copy --prefix "$PWD/onnxruntime" \
        --channel conda-forge 'onnxruntime-cpp=1.24.2=*_cpu'
}

arm_python() {
    unpack arm64 python3 libstdc++6
    local version
    version=$(readlink usr/bin/python3)
    wheels --target usr/lib/python3/dist-packages --python-version "${version#python}" \
        --platform manylinux_2_28_aarch64 --platform manylinux_2_27_aarch64 numpy onnxruntime
}

debian
once onnxruntime-1.20 micromamba oldest_runtime
once node npm node_packages
once jvm mvn jars "$here/jvm/pom.xml"
if $slow; then
    once arm64 apt-get arm_python
    once swift micromamba swift_root
fi
