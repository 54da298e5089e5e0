#!/bin/sh
# Runs the device suite and the step benchmark, and prints a table of the results.
#
#     scripts/gpu-check.sh [--quick] [--require-gpu]
#
# It uses a GPU if there is one. Otherwise, in a checkout, it runs the suite under the simulator and times
# only the CPU. The same script runs a bundle from scripts/gpu-bundle.sh, which needs a GPU.
set -eu

quick=false
for argument in "$@"; do
    case $argument in
    --quick) quick=true ;;
    --require-gpu) export PINN_REQUIRE_GPU=1 ;;
    *)
        echo "usage: $0 [--quick] [--require-gpu]" >&2
        exit 2
        ;;
    esac
done

here=$(cd "$(dirname "$0")" && pwd)
if [ -x "$here/bin/test_device" ]; then
    root=$here pinn=$here/bin/pinn suite=$here/bin/test_device
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/lib" PINN_REQUIRE_GPU=1
else
    root=$(dirname "$here")
    build=${PINN_BUILD_DIR:-$root/build}
    [ -f "$build/CMakeCache.txt" ] || cmake -S "$root" -B "$build" >&2
    cmake --build "$build" --target pinn_command test_device >&2 || {
        echo "gpu-check.sh: the device suite did not build; it needs the CUDA toolkit and CMocka" >&2
        exit 2
    }
    build=$(cd "$build" && pwd)
    pinn=$build/pinn suite=$build/tests/device/test_device
fi
own=$root/tests/device/problems

logs=$(mktemp -d "${TMPDIR:-/tmp}/pinn-gpu-check.XXXXXX")
cd "$logs"
failed=0

# check TITLE GROUP FILE...
check() {
    title=$1
    shift
    outcome=ok
    "$suite" "$@" >last.log 2>&1 || outcome=FAILED
    if ! device=$(grep '^Device suite on' last.log); then
        cat last.log >&2
        exit 1
    fi
    [ -f suite.log ] || printf '%s\n\n%-42s %6s %7s  %s\n' "$device" Check Passed Skipped Result
    printf '%-42s %6d %7d  %s\n' "$title" "$(grep -c '^\[       OK \]' last.log)" \
        "$(sed -n 's/^\[  SKIPPED \] .*\b\([0-9][0-9]*\) test(s).*/\1/p' last.log | awk '{n += $1} END {print n + 0}')" \
        "$outcome"
    cat last.log >>suite.log
    [ $outcome = ok ] || failed=1
}

check "algebra, chunks, graphs and the cache" back-end "$own/all_at_once.yaml"
check "terms and Adam: the suite's problems" terms "$own"/*.yaml
if ! $quick; then
    check "terms and Adam: shipped problems" terms "$root"/problems/*.yaml
    check "terms and Adam: language features" terms "$root"/tests/problems/features/*.yaml
    check "more points than a chunk holds" large "$own/poisson_adam.yaml"
    check "each optimiser, through the solver" solves "$own"/*_adam.yaml
fi

# milliseconds DEVICE FILE [OPTION...]
milliseconds() {
    where=$1
    shift
    "$pinn" bench "$@" --device "$where" --json 2>>suite.log |
        awk -F '"ms_per_step": *' 'NF > 1 {printf "%.3f", $2; found = 1} END {if (!found) printf "FAILED"}'
}

# benchmark TITLE FILE [OPTION...]
benchmark() {
    title=$1
    shift
    case $device in
    *SIMULATOR*) on_gpu="no GPU" ;;
    *) on_gpu=$(milliseconds cuda "$@") ;;
    esac
    on_cpu=$(milliseconds cpu "$@")
    printf '%-42s %10s %10s\n' "$title" "$on_gpu" "$on_cpu"
    case $on_gpu$on_cpu in *FAILED*) failed=1 ;; esac
}

printf '\n%-42s %10s %10s\n' "Milliseconds for a step of Adam" GPU CPU
for file in "$own"/*_adam.yaml; do
    benchmark "$(basename "$file" .yaml)" "$file"
done
if ! $quick; then
    for format in f32 f64; do
        benchmark "poisson_adam, 4x128, 65536 points, $format" "$own/poisson_adam.yaml" --set precision=$format \
            --set 'network.hidden=[128, 128, 128, 128]' --set sampling.points=65536
    done
fi

if [ $failed -ne 0 ]; then
    printf '\nSomething failed. The output is in %s\n' "$logs/suite.log"
    exit 1
fi
cd / && rm -r "$logs"
