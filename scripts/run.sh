#!/usr/bin/env bash
# Installs what is missing, builds the command, and runs it:
#   scripts/run.sh solve problems/fokker_planck.yaml
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

need_packages "${build_packages[@]}"
if [[ ! -x $root/build/pinn ]]; then
    echo "Building pinn" >&2
    configure build >&2
    build build --target pinn_command >&2
elif ! log=$(build build --target pinn_command 2>&1); then
    echo "$log" >&2
    exit 1
fi
exec "$root/build/pinn" "$@"
