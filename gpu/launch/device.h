// Where kernels run. The choice changes how long they take, never what they return.
#pragma once

#include <optional>
#include <string>

namespace resurface {

enum class Device { Cpu, Cuda };
// The baseline is SSE2 on x86-64. On ARM64 it is NEON, and the only one.
enum class InstructionSet { Baseline, Avx2, Avx512 };

namespace gpu {

// "cpu" or "cuda".
std::string nameOf(Device device);

// The GPU's model, or the CPU's thread count and instruction set.
std::string describe(Device device);

// Starts CUDA; if that fails, says why.
std::optional<std::string> whyCudaIsUnavailable();

// Waits for the work that this thread has queued on the GPU.
void synchronize();

int threadCount();
void setThreadCount(int threads);

// The widest set that this processor has, unless limited.
InstructionSet instructionSet();
void limitInstructionSet(InstructionSet widest);

}  // namespace gpu
}  // namespace resurface
