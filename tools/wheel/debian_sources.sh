#!/usr/bin/env bash
# Fills the subprojects/ of a copy of the tree from Debian's source packages, so that
# the wraps download nothing: debian_sources.sh TREE
set -euo pipefail
subprojects=$(cd "$1/subprojects" && pwd)
"$(dirname "$0")/../../.ci/packages" dpkg-dev debian-archive-keyring

cache=${XDG_CACHE_HOME:-$HOME/.cache}/dhmap/sources
mkdir -p "$cache/lists/partial"

# These settings keep the system's own lists of packages as they are.
apt=(-qq -o Dir::Etc::SourceList="$cache/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$cache/lists" -o Dir::Cache="$cache" -o APT::Sandbox::User="$(id -un)")

read_index() {
    [ -z "${has_index:-}" ] || return 0
    # shellcheck disable=SC2016 # the field is apt's
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    : "${mirror:?apt knows no mirror of Debian; run apt-get update}"
    printf 'deb-src %s %s main\n' "$mirror" trixie "$mirror" bookworm >"$cache/sources.list"
    apt-get "${apt[@]}" update
    has_index=1
}

# fetch NAME RELEASE...: a mirror may list a version before it has the files.
fetch() {
    read_index
    for release in "${@:2}"; do
        rm -rf "$cache/download" && mkdir "$cache/download"
        (cd "$cache/download" && apt-get "${apt[@]}" source --only-source "$1/$release" >/dev/null) &&
            mv "$cache/download/$1"-*/ "$cache/$1" && return
    done
    echo "The source of $1 could not be fetched." >&2
    exit 1
}

# Debian 13 follows expat's newest release, whose list of files changes. Debian 12 mends one release.
[ -d "$cache/expat" ] || fetch expat bookworm
for name in cjson expat libyaml libzip uthash xxhash zlib; do
    [ -d "$cache/$name" ] || fetch "$name" trixie bookworm
    folder=$subprojects/$(sed -n 's/^directory = //p' "$subprojects/$name.wrap")
    mkdir "$folder"
    cp -R "$cache/$name/." "$subprojects/packagefiles/$name/." "$folder"
done
