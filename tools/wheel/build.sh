#!/usr/bin/env bash
# Builds a manylinux wheel that needs only glibc 2.17: build.sh FOLDER [MESON_OPTION]...
set -euo pipefail
[ "$(uname -s)" = Linux ] || { echo "This builds Linux wheels. Elsewhere, use cibuildwheel." >&2 && exit 1; }
. "$(dirname "$0")/prepare.sh"

settings=()
for option in --wrap-mode=forcefallback -Dc_link_args=-s "${@:2}"; do
    settings+=("-Csetup-args=$option")
done

# Without optimisation, zig would add checks for undefined behaviour.
CC="zig cc -target $(uname -m)-linux-gnu.2.17 -fno-sanitize=undefined -g0" AR="zig ar" \
    python -m build --wheel --no-isolation --outdir "$scratch" "${settings[@]}" "$scratch/source" \
    >"$scratch/log" 2>&1 || { cat "$scratch/log" && exit 1; }
auditwheel repair --plat "manylinux_2_17_$(uname -m)" --wheel-dir "$1" "$scratch"/*.whl
