# shellcheck shell=bash
# Sourced by the builds that use zig as their compiler. It puts the tools on PATH, and a copy of
# the working tree in $scratch/source. zig sees none of the system's headers and libraries.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
"$root/.ci/packages" git python3-dev python3-venv

tools=${XDG_CACHE_HOME:-$HOME/.cache}/dhmap/wheel
if ! "$tools/bin/python" -c 'import auditwheel, build, mesonpy, ziglang' 2>/dev/null; then
    python3 -m venv --clear "$tools"
    "$tools/bin/pip" -q --disable-pip-version-check install auditwheel==6.8.2 build==1.6.1 \
        meson==1.13.1 meson-python==0.22.1 ninja patchelf ziglang==0.17.1
fi
PATH=$tools/bin:$("$tools/bin/python" -c 'import ziglang; print(ziglang.__path__[0])'):$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/source"
git -C "$root" ls-files -z --cached --others --exclude-standard ':!tests' |
    tar -C "$root" --null --ignore-failed-read -T - -cf - | tar -C "$scratch/source" -xf -
if grep -qsx ID=debian /etc/os-release; then
    "$root/tools/wheel/debian_sources.sh" "$scratch/source"
fi
