#!/usr/bin/env bash
# Cross-compiles the CPU back end for 64-bit Arm, and runs its tests under qemu-user.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

if [[ $(uname -m) == aarch64 ]]; then
    echo "This is an Arm machine, so the ordinary tests run the NEON kernels."
    exit 0
fi
folder=$root/build-arm
tree=$folder/tree
arm_packages=(libcmocka-dev libcmocka0 libsleef-dev libsleef3 libopenblas0-pthread libgfortran5)

# Unpacks Arm's libraries into a folder of ours, so that the system needs no second architecture.
fetch_libraries() {
    local apt=$folder/apt package
    local options=(-qq -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt/cache" -o Debug::NoLocking=1
        -o "Dir::State::status=$apt/status" -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "APT::Sandbox::User=$(id -un)")
    mkdir -p "$apt/lists/partial" "$apt/cache/archives/partial"
    touch "$apt/status"
    # shellcheck disable=SC1091
    source /etc/os-release
    if [[ $ID == ubuntu ]]; then # which keeps Arm's packages on a server of their own
        echo "deb [signed-by=/usr/share/keyrings/ubuntu-archive-keyring.gpg]" \
            "http://ports.ubuntu.com/ubuntu-ports $VERSION_CODENAME main universe" >"$apt/sources.list"
        options+=(-o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-)
    fi
    # Other sources may have nothing for Arm; the download fails if a needed one is missing.
    apt-get "${options[@]}" update || true
    (cd "$apt" && apt-get "${options[@]}" download "${arm_packages[@]}")
    for package in "$apt"/*.deb; do
        dpkg-deb -x "$package" "$tree"
    done
    rm -r "$apt"
    touch "$tree/complete"
}

need_packages cmake ninja-build gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
[[ -e $tree/complete ]] || fetch_libraries

libraries=$tree/usr/lib/aarch64-linux-gnu
system=$(dirname "$(command -v aarch64-linux-gnu-gcc)")/../aarch64-linux-gnu
emulator="qemu-aarch64;-cpu;cortex-a72;-L;$system;-E;LD_LIBRARY_PATH=$libraries:$libraries/openblas-pthread"
unset C_INCLUDE_PATH LIBRARY_PATH CMAKE_PREFIX_PATH CMAKE_LIBRARY_PATH CMAKE_INCLUDE_PATH
cmake -S "$root/tests/cpu/alone" -B "$folder/build" -G Ninja --log-level=WARNING \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
    -DCMAKE_C_FLAGS="-isystem $tree/usr/include" -DCMAKE_CROSSCOMPILING_EMULATOR="$emulator" \
    -DCMOCKA_LIBRARY="$libraries/libcmocka.so" -DSLEEF_LIBRARY="$libraries/libsleef.so" \
    -DSLEEF_INCLUDE_DIR="$(dirname "$(find "$tree" -name sleef.h)")"
cmake --build "$folder/build" --parallel "$jobs"
cd "$folder/build"
ctest --output-on-failure --no-tests=error --parallel "$jobs" --timeout 600
