#!/usr/bin/env bash
# install.sh ROUTE SOURCE BUILD: one way of getting bufscope, tried in a scratch folder.
set -euo pipefail
route=$1 source=$2 build=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
prefix="$scratch/moved préfix"

try_example() {
  cmake -G Ninja -S "$1" -B example "$2" -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON --no-warn-unused-cli
  cmake --build example
  diff <(example/checkerboard) <(printf '%s\n' '#.#.#.' '.#.#.#' '#.#.#.' 'references: 1')
}

try_programs() {
  local share=$prefix/share file command
  for file in applications/bufscope.desktop mime/packages/bufscope.xml icons/hicolor/128x128/apps/bufscope.png \
    man/man1/bufscope.1 doc/bufscope/docs/teach-a-class.md; do
    test -s "$share/$file"
  done
  for command in $("$prefix/bin/bufscope-cli" --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p'); do
    grep -Eq "^\.BI? $command( |$)" "$share/man/man1/bufscope-cli.1"
  done
  test -n "$command"
  if grep -lF "$source/" "$prefix"/bin/* "$share"/cmake/bufscope/*; then
    echo "These name the checkout." >&2
    return 1
  fi
  "$prefix/bin/bufscope-cli" run "$share/bufscope/examples/1-predicated-copy.json" --device sim -o run.bufscope
  "$prefix/bin/bufscope-cli" capture -o captured.bufscope -- "$build/bin/capture_subject" leak-events 3
  "$prefix/bin/bufscope-cli" report captured.bufscope | grep '3 events made in launch (subject.cpp'
  if "$prefix/bin/bufscope-cli" check "$share/bufscope/examples/program-grid-too-small.cu" >checked.txt; then return 1; fi
  grep 'the grid covers 64 × 32' checked.txt
  ln -s "$prefix/bin/bufscope" link
  env -u DISPLAY -u QT_QPA_PLATFORM XDG_CONFIG_HOME="$scratch" ./link "$share"/bufscope/lessons/1-*.md --figure rows.svg
  grep -q padding rows.svg
}

case $route in
find_package)
  cmake --install "$build" --prefix "$scratch/first"
  mv first "$prefix"
  try_programs
  try_example "$prefix/share/bufscope/library-example" "-DCMAKE_PREFIX_PATH=$prefix"
  ;;
deb)
  cpack --config "$build/CPackConfig.cmake" -B package
  dpkg-deb --field package/bufscope_*.deb Depends | grep libqt6widgets6 | grep python3-pip | grep -q libclc-15
  dpkg-deb --extract package/bufscope_*.deb unpacked
  mv unpacked/usr "$prefix"
  try_programs
  ;;
fetch_content)
  git init -q -b main repository
  cp -r "$source"/{CMakeLists.txt,app,core,ui,resources} repository
  git -C repository add .
  git -C repository -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm test
  try_example "$source/resources/library-example" "-DBUFSCOPE_GIT=file://$scratch/repository"
  ;;
*) exit 2 ;;
esac
