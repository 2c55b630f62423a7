#!/usr/bin/env bash
# check.sh <check> <build tree>: uses Lanyard from outside the checkout. CXX names the compiler.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/../.." && pwd)
tree=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$checkout/tests/package/consumer" .

fail() {
  echo "$*" >&2
  exit 1
}

# Moved after the install, so that any absolute path in it would be wrong.
install_from() {
  cmake --install "$1" --prefix "$scratch/first-place" >/dev/null
  mv first-place prefix
  if grep -rIF "$checkout" prefix; then fail "installed files name the checkout"; fi
}

build_consumer() {
  cmake -S consumer -B built -G Ninja "$@"
  cmake --build built
}

run_consumer() {
  local said
  said=$(built/consumer) || true
  [[ $said == "dark valid revoked" ]] || fail "the program said: $said"
}

check_find_package() {
  install_from "$tree"
  build_consumer -DCMAKE_PREFIX_PATH="$scratch/prefix"
  run_consumer
  prefix/bin/lanyard --help >/dev/null
  prefix/bin/lanyard-mock --help >/dev/null
}

check_pkg_config() {
  install_from "$tree"
  local flags
  PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name lanyard.pc)")
  export PKG_CONFIG_PATH
  read -ra flags <<<"$(pkg-config --cflags --libs lanyard-mock lanyard)"
  mkdir built
  "$CXX" -std=c++20 consumer/main.cpp "${flags[@]}" -o built/consumer
  run_consumer
}

check_headers() {
  install_from "$tree"
  local header
  for header in prefix/include/lanyard/*; do
    echo "#include <lanyard/${header##*/}>" >alone.cpp
    "$CXX" -std=c++20 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -fsyntax-only \
      -Iprefix/include -MD -MF included alone.cpp
    if [[ $header != */asio.hpp ]] && grep -E '/(boost|openssl|zookeeper|nlohmann|curl|mariadb)/' included; then
      fail "$header includes another library"
    fi
  done
}

# Of the files as they are now, committed or not.
make_repository() {
  git init --quiet --initial-branch main repository
  git -C repository --work-tree "$checkout" add --all
  git -C repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
    commit --quiet --no-verify --message "Snapshot"
}

check_fetch_content() {
  make_repository
  # The second build below then compiles only what differs.
  if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$scratch
  fi
  build_consumer -DLANYARD_REPOSITORY="file://$scratch/repository" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  run_consumer
  if grep -E '"command".*/consumer/main\.cpp' built/compile_commands.json | grep -E ' -(W|O|f)'; then
    fail "Lanyard's flags or build type reached the program"
  fi
  if grep -E '"file".*/lanyard-src/(tests|tools)/' built/compile_commands.json; then
    fail "Lanyard's tests or tools were built"
  fi
  cmake --install built --prefix "$scratch/unwanted"
  [[ ! -e unwanted ]] || fail "Lanyard added itself to the program's installation"

  build_consumer -DLANYARD_WITH_ZOOKEEPER=OFF -DLANYARD_WITH_MYSQL=OFF
  run_consumer
  if [[ $(ldd built/consumer) == *zookeeper* ]]; then fail "ZooKeeper is still linked"; fi
  [[ $(built/consumer zk) == *LANYARD_WITH_ZOOKEEPER* ]] ||
    fail "a zk:// URL was not refused with the name of the build option"
  if [[ $(ldd built/consumer) == *mariadb* ]]; then fail "MariaDB's connector is still linked"; fi
  [[ $(built/consumer mysql) == *LANYARD_WITH_MYSQL* ]] ||
    fail "a mysql:// URL was not refused with the name of the build option"
}

"check_$1"
