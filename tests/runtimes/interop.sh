#!/bin/sh
# Tries dhmap on files that other projects' current releases write: interop.sh DHMAP [RUNTIME...]
# Each runtime's packages, which can take several gigabytes, are kept for the next time in a virtual
# environment of its own: $DHMAP_INTEROP_ENV-RUNTIME.
set -eu

if [ $# -lt 1 ] || [ ! -x "$1" ]; then
    echo "usage: $0 DHMAP (the built command) [RUNTIME...]" >&2
    exit 2
fi
dhmap=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
shift
here=$(cd "$(dirname "$0")" && pwd)
environments=${DHMAP_INTEROP_ENV:-${XDG_CACHE_HOME:-$HOME/.cache}/dhmap/interop}
runtimes=${*:-$(cd "$here" && dirname ./*/interop | cut -c3-)}
export PYTHONDONTWRITEBYTECODE=1

failed=
for runtime in $runtimes; do
    checks=$here/$runtime/interop
    environment=$environments-$runtime
    if [ ! -x "$environment/bin/pip" ]; then
        echo "Making a virtual environment in $environment"
        "${PYTHON:-python3}" -m venv "$environment"
    fi
    "$environment/bin/python" -m pip install --quiet --disable-pip-version-check -r "$checks/requirements.txt"
    for check in "$checks"/check_*.py; do
        echo "== $runtime/$(basename "$check")"
        PATH=$environment/bin:$PATH python "$check" "$dhmap" || failed="$failed $runtime/$(basename "$check")"
    done
done
if [ -n "$failed" ]; then
    echo "Failed:$failed" >&2
    exit 1
fi
