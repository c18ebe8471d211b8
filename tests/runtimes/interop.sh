#!/bin/sh
# Tries dhmap on files that other projects' current releases write: run.sh DHMAP
# Their packages take several gigabytes, and are kept in $DHMAP_INTEROP_ENV for the next time.
set -eu

if [ $# -ne 1 ] || [ ! -x "$1" ]; then
    echo "usage: $0 DHMAP (the built command)" >&2
    exit 2
fi
dhmap=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
here=$(cd "$(dirname "$0")" && pwd)
environment=${DHMAP_INTEROP_ENV:-${XDG_CACHE_HOME:-$HOME/.cache}/dhmap/interop}

if [ ! -x "$environment/bin/pip" ]; then
    echo "Making a virtual environment in $environment"
    "${PYTHON:-python3}" -m venv "$environment"
fi
"$environment/bin/python" -m pip install --quiet --disable-pip-version-check -r "$here/requirements.txt"

PATH=$environment/bin:$PATH
PYTHONDONTWRITEBYTECODE=1
export PATH PYTHONDONTWRITEBYTECODE
failed=
for check in "$here"/check_*.py; do
    echo "== $(basename "$check")"
    python "$check" "$dhmap" || failed="$failed $(basename "$check")"
done
if [ -n "$failed" ]; then
    echo "Failed:$failed" >&2
    exit 1
fi
