#!/usr/bin/env bash
# install_test.sh BUILD: packs the .deb, unpacks it elsewhere, and builds against it the example, a host program and each
# header.
set -euo pipefail
tests=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cpack --config "$1/CPackConfig.cmake" -B . >/dev/null
for library in libassimp libopencv-core libopencv-imgcodecs libgdal libheif libproj libraw; do
  [[ $(dpkg-deb --field resurface_*.deb Depends) == *$library* ]]
done
dpkg-deb --extract resurface_*.deb root
prefix=$scratch/root/usr
"$prefix/bin/resurface" render scene --views 4 --width 320
"$prefix/bin/genOption" --help | grep -q MINIMAGENUM
"$prefix/bin/resurface" tool blur scene/visualize/00000000.jpg blurred.tif

# The manual page has an entry for every command, and names no option that `run` lacks.
page=$(zcat "$prefix/share/man/man1/resurface.1.gz")
commands=$("$prefix/bin/resurface" --help | sed -n '/^[Ss][Uu][Bb]/,$s/^  \([a-z][a-zA-Z0-9]*\) .*/\1/p')
[[ $commands == run*genOption ]]
for command in $commands; do grep -qE "^\.BR? (.* )?$command( |$)" <<<"$page"; done
help=$("$prefix/bin/resurface" run --help)
grep -oE -- '--[a-z-]+' <<<"${page//\\/}" | while read -r option; do [[ $help == *"$option"* ]]; done

cmake -S "$prefix/share/doc/resurface/examples/reconstruct" -B example -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build example >/dev/null
[[ $(example/reconstruct scene out) == "4 cameras" && -s out/model.obj ]]

cmake -S "$tests/installed" -B installed -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build installed >/dev/null
[[ ! -e $prefix/include/resurface/pipeline ]]
installed/host_program

# shellcheck source=tools/completion/resurface.bash
source "$prefix/share/bash-completion/completions/resurface"
COMP_WORDS=("$prefix/bin/resurface" run --de)
COMP_CWORD=2
_resurface
[[ ${COMPREPLY[*]} == "--device --debug" ]] # the second is one that --help hides
