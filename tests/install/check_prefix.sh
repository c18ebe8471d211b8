#!/usr/bin/env bash
# Uses an installed dhmap as others would: check_prefix.sh PREFIX, installed with --libdir=lib.
# It writes into the current folder.
# shellcheck disable=SC2046 # pkg-config's flags are meant to be split
set -euo pipefail
prefix=$1
source=$(cd "$(dirname "$0")/../.." && pwd)
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
strict=(-Wall -Wextra -Wpedantic -Werror)

fail() {
    echo "$*" >&2
    exit 1
}

shared() { LD_LIBRARY_PATH=$prefix/lib "$@"; }

echo "Libraries"
for name in dhmap dhmap-profile dhmap-recorder; do
    [ -f "$prefix/lib/lib$name.a" ] || fail "lib$name.a is missing"
    grep -qF "soname: [lib$name.so.0]" <<<"$(LC_ALL=C readelf -d "$prefix/lib/lib$name.so")" ||
        fail "lib$name.so has the wrong soname"
    [ "dhmap $(pkg-config --modversion "$name")" = "$(dhmap --version)" ] ||
        fail "$name.pc has the wrong version"
done
python3 "$source/lib/abi/exports.py" --check "$prefix/lib"

echo "Headers"
diff -r "$source/include" "$prefix/include"
for header in "$prefix"/include/dhmap/*.h; do
    printf '#include <dhmap/%s>\n' "${header##*/}" "${header##*/}" >"alone_${header##*/}.c"
done
cat alone_*.c >together.c
for compiler in "gcc -x c -std=c11" "clang -x c -std=c11" "g++ -x c++ -std=c++17" \
    "clang++ -x c++ -std=c++17"; do
    $compiler "${strict[@]}" -fsyntax-only $(pkg-config --cflags dhmap) alone_*.c together.c
done

echo "Man page"
page=$(MANWIDTH=200 man --warnings -M "$prefix/share/man" dhmap 2>man.log)
[ ! -s man.log ] || fail "$(cat man.log)"
for command in $(dhmap --help | awk '/^commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }'); do
    help=$(dhmap "$command" --help)
    for words in "dhmap $command" $(grep -oE -- '--[a-z-]+' <<<"$help"); do
        grep -qF -- "$words" <<<"$page" || fail "the man page lacks $words"
    done
done

echo "Completions and schemas"
for file in bash-completion/completions/dhmap fish/vendor_completions.d/dhmap.fish \
    zsh/site-functions/_dhmap; do
    grep -q explain "$prefix/share/$file" || fail "$file is not installed"
done
DHMAP=$prefix/bin/dhmap DHMAP_NO_SKIPS=1 PYTHONPATH=$source/tests/support \
    python3 -B "$source/tests/install/test_completions.py"
diff -r "$source/docs/schemas" "$prefix/share/dhmap/schemas"

# Compiles and profiles the toy model with the example that is named, and reports on it.
main_job() {
    rm -f model.toy* run.dhmrec
    "$@" compile model.toy >/dev/null
    "$@" run model.toy run.dhmrec >/dev/null
    dhmap report run.dhmrec --program model.toy --format json >report.json
    grep -q '"match": *"exact"' report.json || fail "$*: nothing was attributed"
}

# Flags for dhmap's archives. Their dependencies stay shared, since not all come as archives.
static_flags() {
    pkg-config --cflags "$@"
    for name in "$@"; do echo "$prefix/lib/lib$name.a"; done
    pkg-config --libs $(pkg-config --print-requires-private "$@" | cut -d' ' -f1)
    echo -pthread -lm
}

echo "The example, with pkg-config"
example=("$source"/examples/delegate/*.c)
cc "${strict[@]}" "${example[@]}" $(pkg-config --cflags --libs dhmap dhmap-recorder) -lm -o example
main_job shared ./example
cc "${example[@]}" $(static_flags dhmap dhmap-recorder) -o example-static
main_job ./example-static

echo "The first release's example, compiled against that release's headers"
mkdir release
tar -xf "$source/tests/data/version1/release.tar.gz" -C release
cc "${strict[@]}" -Irelease/include release/examples/delegate/*.c \
    $(pkg-config --libs dhmap dhmap-recorder) -lm -o example-released
main_job shared ./example-released

echo "The example, with CMake"
env -u PKG_CONFIG_PATH cmake -S "$source/tests/install" -B cmake -G Ninja \
    -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build cmake
main_job cmake/example

echo "A report, from C++"
program=(-std=c++17 "${strict[@]}" "$source/tests/install/report.cpp")
c++ "${program[@]}" $(pkg-config --cflags --libs dhmap-profile) -o report
shared ./report model.toy run.dhmrec | cmp - report.json
c++ "${program[@]}" $(static_flags dhmap-profile dhmap) -o report-static
./report-static model.toy run.dhmrec | cmp - report.json
