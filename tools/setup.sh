# shellcheck shell=bash
# Shared by tools/quickstart and tools/check: installs what is missing, and builds.

library_packages=(
  libassimp-dev libboost-dev libceres-dev libcli11-dev libicu-dev libeigen3-dev libfmt-dev libopencv-imgcodecs-dev
  libcpp-httplib-dev libgeographiclib-dev libjs-three liblzf-dev libmeshoptimizer-dev libopencv-imgproc-dev
  libheif-dev libjpeg-dev liblcms2-dev libpng-dev libraw-dev libtomlplusplus-dev libxxhash-dev
  libgdal-dev libopencv-contrib-dev libproj-dev libpugixml-dev libzip-dev nlohmann-json3-dev zlib1g-dev
)
build_packages=(g++ cmake ninja-build ccache pkg-config "${library_packages[@]}")

say() { printf '%s\n' "$*" >&2; }

missing_of() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

install_missing() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu, so nothing is installed. The build needs your system's equivalents of: $*"
    return
  fi
  local missing as_root=()
  mapfile -t missing < <(missing_of "$@")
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

# Where libheif's codecs are plugins, as on Ubuntu, its package does not bring the one for HEIC.
install_build_packages() {
  install_missing "${build_packages[@]}" "$@"
  if apt-cache show libheif-plugin-libde265 &>/dev/null; then install_missing libheif-plugin-libde265; fi
  install_laszip
}

# For LAZ. Debian 12 lacks it, so there it comes from conda-forge, and runs on the system's C++ library.
install_laszip() {
  local client
  if apt-cache show liblaszip-dev 2>/dev/null | grep -q '^Package:'; then
    install_missing liblaszip-dev
  elif [[ -e build/laszip ]]; then
    return
  elif client=$(command -v micromamba || command -v mamba || command -v conda); then
    "$client" create --yes --quiet --no-deps --prefix "$PWD/build/laszip" --channel conda-forge laszip
  else
    say "This build will write LAS but not LAZ. For LAZ, install micromamba and run this command again."
  fi
}

# Whether the system's packages are recent enough, and are installed or can be.
system_packages_serve() (
  # shellcheck source=/dev/null
  source /etc/os-release
  local release=${VERSION_ID:-99}  # Debian's testing has none
  [[ ($ID == debian && ${release%%.*} -ge 12) || ($ID == ubuntu && ${release%%.*} -ge 24) ]] || exit 1
  [[ $EUID == 0 || -z $(missing_of "${build_packages[@]}") || " $(id -nG) " == *" sudo "* ]] || sudo -n true 2>/dev/null
)

has_nvidia_driver() { [[ -e /dev/nvidiactl ]] || command -v nvidia-smi >/dev/null; }

# The same places that cmake/cuda.cmake looks in.
has_nvcc() { command -v nvcc >/dev/null || [[ -x ${CUDA_PATH:-/usr/local/cuda}/bin/nvcc ]]; }

warn_if_gpu_goes_unused() {
  if has_nvcc || ! has_nvidia_driver; then return; fi
  say "
*** This machine has an NVIDIA driver but no nvcc, so this build uses the CPU only.
*** For the GPU, install the CUDA toolkit, version 12 or later, from https://developer.nvidia.com/cuda-downloads
*** (Debian 12's nvidia-cuda-toolkit is too old), and run this command again. The results are the same either way.
"
}

# Makes build/conda from environment.yml, and has the build use it.
enter_conda_environment() {
  local prefix=$PWD/build/conda client
  if ! client=$(command -v micromamba || command -v mamba || command -v conda); then
    say "The libraries must come from conda-forge here, and that needs micromamba, mamba or conda. micromamba is one"
    say "file and needs no root: see https://mamba.readthedocs.io. Then run this command again."
    exit 2
  fi
  if ! cmp -s environment.yml "$prefix/environment.yml"; then
    say "Installing the compiler and the libraries from conda-forge into $prefix"
    rm -rf "$prefix" build/CMakeCache.txt
    "$client" env create --yes --quiet --prefix "$prefix" --file environment.yml
    cp environment.yml "$prefix"
  fi
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix CC=$prefix/bin/gcc CXX=$prefix/bin/g++
  # The libraries are built for the environment's C++ runtime, which is later than the compiler's own.
  export CUDAHOSTCXX=$CXX LDFLAGS="-Wl,-rpath,$prefix/lib -Wl,--allow-shlib-undefined"
  if has_nvidia_driver && ! has_nvcc; then
    # Version 12 serves older drivers and GPUs than 13 does.
    say "Installing CUDA 12 there too"
    "$client" install --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge cuda-nvcc-impl=12
  fi
}

# compile PRESET [OPTION...], with options for `cmake --build`
compile() {
  warn_if_gpu_goes_unused
  trap warn_if_gpu_goes_unused EXIT  # again at the end, where the build's output has not scrolled it away
  cmake --preset "$1" --log-level=NOTICE
  cmake --build --preset "$@"
}

# build PRESET [PACKAGE...]
build() {
  install_build_packages "${@:2}"
  compile "$1"
}
