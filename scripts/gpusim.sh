#!/bin/sh
# Runs a command with the GPU simulator in place of NVIDIA's driver, cuBLAS and cuSOLVER.
# tests/gpusim/README.md lists its settings.
set -eu

if [ $# -eq 0 ]; then
    echo "usage: scripts/gpusim.sh COMMAND [ARGUMENT...]" >&2
    exit 2
fi

root=$(cd "$(dirname "$0")/.." && pwd)
folder=${GPUSIM_LIBRARY_DIR:-$root/build/tests/gpusim/lib}

build() {
    [ -f "$root/build/CMakeCache.txt" ] || cmake -S "$root" -B "$root/build" || return
    cmake --build "$root/build" --target gpusim
}

if [ -z "${GPUSIM_LIBRARY_DIR:-}" ]; then
    if ! log=$(build 2>&1); then
        printf '%s\n' "$log" >&2
        echo "gpusim.sh: the simulator did not build; it needs the CUDA toolkit and CMocka" >&2
        exit 2
    fi
elif [ ! -f "$folder/libcuda.so.1" ]; then
    echo "gpusim.sh: GPUSIM_LIBRARY_DIR is $folder, which has no libcuda.so.1" >&2
    exit 2
fi

LD_LIBRARY_PATH=$(cd "$folder" && pwd)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
exec "$@"
