# resurface_choose_cuda(NVCC) sets `cuda_architectures`, or else `cuda_obstacle` to why the build must do without CUDA.
# tests/cuda_choice_test.sh runs it on its own.
function(resurface_choose_cuda nvcc)
  set(oldest_gpu 70)  # the first with __grid_constant__
  if(NOT nvcc)
    set(cuda_obstacle "no nvcc is on the path or in /usr/local/cuda. For a GPU, install CUDA 12 or later")
    return(PROPAGATE cuda_obstacle)
  endif()

  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12)
    set(cuda_obstacle "${nvcc} is of CUDA ${CMAKE_MATCH_1}, which lacks C++20. Install CUDA 12 or later")
    return(PROPAGATE cuda_obstacle)
  endif()

  # nvcc refuses a host compiler that is newer than it knows.
  set(host $ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})
  list(TRANSFORM host PREPEND -ccbin=)
  list(POP_FRONT host host_option)
  execute_process(COMMAND ${nvcc} ${host_option} -std=c++20 -x cu -c /dev/null -o ${CMAKE_BINARY_DIR}/cuda_probe.o
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(failed)
    string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" complaint "${complaint}")
    set(cuda_obstacle "${nvcc} cannot compile: \"${complaint}\". Name a g++ that it accepts in CUDAHOSTCXX")
    return(PROPAGATE cuda_obstacle)
  endif()

  set(cuda_architectures ${CMAKE_CUDA_ARCHITECTURES})
  if(NOT cuda_architectures)
    set(cuda_architectures $ENV{CUDAARCHS})
  endif()
  if(cuda_architectures)
    return(PROPAGATE cuda_architectures)
  endif()

  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader RESULT_VARIABLE no_local_gpu
                  OUTPUT_VARIABLE listing ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+[.][0-9]" capabilities "${listing}")
  if(no_local_gpu OR NOT capabilities)
    set(cuda_architectures 90-real 75-virtual)
    return(PROPAGATE cuda_architectures)
  endif()

  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known)
  list(REMOVE_DUPLICATES capabilities)
  foreach(capability IN LISTS capabilities)
    string(REPLACE . "" gpu ${capability})
    if(gpu LESS oldest_gpu)
      set(cuda_obstacle "this GPU has compute capability ${capability}, and the kernels need 7.0")
    elseif(NOT known MATCHES "sm_${gpu}\n")
      set(cuda_obstacle "${nvcc} cannot build for this GPU, of compute capability ${capability}. Install a CUDA that can, \
such as 12.9")
    else()
      list(APPEND cuda_architectures ${gpu}-real)
    endif()
  endforeach()
  return(PROPAGATE cuda_architectures cuda_obstacle)
endfunction()
