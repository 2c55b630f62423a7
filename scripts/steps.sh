# shellcheck shell=bash
# Sourced by the other scripts, which then run in the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export PATH="$PATH:$PWD/build/deps/bin"
export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

# usage <arguments>
usage() {
  echo "usage: scripts/$(basename "$0") $1" >&2
  exit 2
}

# configure <tree> [CMake arguments]: sets up build/<tree>.
configure() {
  cmake -S . -B "build/$1" -G Ninja --log-level=WARNING "${@:2}"
}
