#!/usr/bin/env bash
# install_test.sh BUILD: packs the .deb, unpacks it elsewhere, and builds against it the example, a program that
# was written for the first release, and each header.
set -euo pipefail
tests=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cpack --config "$1/CPackConfig.cmake" -B . >/dev/null
[[ $(dpkg-deb --field resurface_*.deb Depends) == *libopencv* ]]
dpkg-deb --extract resurface_*.deb root
prefix=$scratch/root/usr
"$prefix/bin/resurface" render scene --views 4 --width 320
"$prefix/bin/genOption" --help | grep -q MINIMAGENUM

cmake -S "$prefix/share/doc/resurface/examples/reconstruct" -B example -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build example >/dev/null
[[ $(example/reconstruct scene out) == "4 cameras" && -s out/model.obj ]]

cmake -S "$tests/installed" -B installed -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build installed >/dev/null
[[ $(installed/released_program scene released) == "as released" ]]
installed/host_program

# shellcheck source=tools/completion/resurface.bash
source "$prefix/share/bash-completion/completions/resurface"
COMP_WORDS=("$prefix/bin/resurface" run --dev)
COMP_CWORD=2
_resurface
[[ ${COMPREPLY[*]} == --device ]]
