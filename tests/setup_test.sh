#!/usr/bin/env bash
# What tools/setup.sh installs, with stand-ins for apt on a system that has no package yet.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tools/setup.sh"

# shellcheck disable=SC2317  # setup.sh calls these
installed_if_apt_offers() (
  offered=$1
  install_missing() { echo "$@"; }
  apt-cache() { [[ $2 == "$offered" ]]; }
  install_build_packages
)

[[ $(installed_if_apt_offers libheif-plugin-libde265) == *libheif-dev*libheif-plugin-libde265 ]]
[[ $(installed_if_apt_offers nothing) != *plugin* ]]
