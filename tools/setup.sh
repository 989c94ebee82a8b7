# shellcheck shell=bash
# Shared by tools/quickstart and tools/check: installs what is missing, and builds.

build_packages=(
  g++ cmake ninja-build ccache pkg-config
  libceres-dev libcli11-dev libeigen3-dev libfmt-dev libopencv-imgcodecs-dev
  libcpp-httplib-dev libgeographiclib-dev libjs-three liblzf-dev libmeshoptimizer-dev libopencv-imgproc-dev
  libheif-dev libjpeg-dev liblcms2-dev libraw-dev libtinygltf-dev libtomlplusplus-dev libxxhash-dev
  libgdal-dev libopencv-contrib-dev libproj-dev libzip-dev nlohmann-json3-dev zlib1g-dev
)

say() { printf '%s\n' "$*" >&2; }

install_missing() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu, so nothing is installed. The build needs your system's equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "That needs root, and sudo is missing. As root, run: apt-get install ${missing[*]}"
      exit 2
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The same places that cmake/compilers.cmake looks in.
has_nvcc() { command -v nvcc >/dev/null || [[ -x ${CUDA_PATH:-/usr/local/cuda}/bin/nvcc ]]; }

warn_if_gpu_goes_unused() {
  if has_nvcc || ! { [[ -e /dev/nvidiactl ]] || command -v nvidia-smi >/dev/null; }; then return; fi
  say "
*** This machine has an NVIDIA driver but no nvcc, so this build uses the CPU only.
*** For the GPU, install the CUDA toolkit, version 12 or later, from https://developer.nvidia.com/cuda-downloads
*** (Debian 12's nvidia-cuda-toolkit is too old), and run this command again. The results are the same either way.
"
}

# build PRESET [PACKAGE...]
build() {
  local preset=$1
  shift
  warn_if_gpu_goes_unused
  trap warn_if_gpu_goes_unused EXIT  # again at the end, where the build's output has not scrolled it away
  install_missing "${build_packages[@]}" "$@"
  cmake --preset "$preset" --log-level=NOTICE
  cmake --build --preset "$preset"
}
