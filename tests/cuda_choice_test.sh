#!/usr/bin/env bash
# What the build makes of each nvcc and GPU, with stand-ins for both.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >nvcc <<'END'
#!/bin/sh
case $1 in
  --version) echo "Cuda compilation tools, release $RELEASE, V$RELEASE.1" ;;
  --list-gpu-code) printf 'sm_%s\n' 61 70 86 90 ;;
  -ccbin=g++-99) echo 'host_config.h:1: error: unsupported GNU version!' >&2; exit 1 ;;
esac
END
cat >nvidia-smi <<'END'
#!/bin/sh
[ -n "$GPUS" ] && printf '%s\n' $GPUS
END
cat >choose.cmake <<END
cmake_minimum_required(VERSION 3.25)
include("$root/cmake/cuda_choice.cmake")
resurface_choose_cuda(./nvcc)
message("[\${cuda_architectures}] \${cuda_obstacle}")
END
chmod +x nvcc nvidia-smi

# expect TEXT [VARIABLE=VALUE...]
expect() {
  local said
  said=$(env PATH="$scratch:$PATH" RELEASE=12.4 GPUS= CUDAARCHS= CUDAHOSTCXX= "${@:2}" cmake -P choose.cmake 2>&1)
  [[ $said == *"$1"* ]] || { echo "With ${*:2}: expected '$1', got '$said'"; exit 1; }
}
expect '[90-real;75-virtual]'
expect '[70-real;86-real]' GPUS='7.0 8.6 8.6'
expect '[86-real]' GPUS='6.1 8.6'
expect '[80]' GPUS=6.1 CUDAARCHS=80
expect '[] ./nvcc is of CUDA 11.8' RELEASE=11.8
expect '[] this GPU has compute capability 6.1' GPUS=6.1
expect '[] ./nvcc cannot build for this GPU, of compute capability 12.0' GPUS=12.0
expect '[] ./nvcc cannot compile: "host_config.h:1: error: unsupported GNU version!"' CUDAHOSTCXX=g++-99
