# What the program needs to build, for use without root or on any distribution. tools/quickstart makes it by itself.
name: resurface
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc =13  # the newest that CUDA 12.4 to 12.6 accept
  - gxx
  - binutils
  - cmake >=3.25
  - ninja
  - pkg-config
  - assimp
  - ceres-solver * cpu*
  - cli11
  - cpp-httplib
  - eigen >=3.4
  - fmt
  - geographiclib-cpp
  - icu
  - lcms2
  - libboost-devel
  - libgdal-core
  - libheif
  - libjpeg-turbo
  - liblzf
  - libopencv 4.* headless*
  - libpng
  - libraw
  - libzip
  - laszip
  - meshoptimizer
  - nlohmann_json
  - proj
  - pugixml
  - three.js
  - tomlplusplus
  - xxhash
  - zlib
