// Holds the runtime's own declarations against Debian's HIP 5.
#include "bindings/hip/abi.h"

#include <set>
#include <sstream>

#include <gmock/gmock.h>
#include <hip/hip_runtime_api.h>

#include "tests/support/process.h"

namespace gfxsim::hip {
namespace {

#define SAME(field) EXPECT_EQ(offsetof(Ours, field), offsetof(Theirs, field))

TEST(HipAbi, DeviceProperties) {
  using Ours = Properties5;
  using Theirs = hipDeviceProp_t;
  EXPECT_EQ(sizeof(Ours), sizeof(Theirs));
  SAME(totalGlobalMem);
  SAME(sharedMemPerBlock);
  SAME(regsPerBlock);
  SAME(warpSize);
  SAME(maxThreadsPerBlock);
  SAME(maxThreadsDim);
  SAME(maxGridSize);
  SAME(clockRate);
  SAME(memoryClockRate);
  SAME(memoryBusWidth);
  SAME(totalConstMem);
  SAME(major);
  SAME(minor);
  SAME(multiProcessorCount);
  SAME(l2CacheSize);
  SAME(maxThreadsPerMultiProcessor);
  SAME(arch);
  SAME(clockInstructionRate);
  SAME(maxSharedMemoryPerMultiProcessor);
  SAME(canMapHostMemory);
  SAME(gcnArch);
  SAME(gcnArchName);
  SAME(cooperativeLaunch);
  SAME(memPitch);
  SAME(managedMemory);
  SAME(textureAlignment);
  SAME(directManagedMemAccessFromHost);
  SAME(concurrentManagedAccess);
}

TEST(HipAbi, FunctionAttributes) {
  using Ours = FunctionAttributes;
  using Theirs = hipFuncAttributes;
  SAME(localSizeBytes);
  SAME(maxDynamicSharedSizeBytes);
  SAME(maxThreadsPerBlock);
  SAME(numRegs);
  SAME(sharedSizeBytes);
}

TEST(HipAbi, PointerAttributes) {
  using Ours = PointerAttributes;
  using Theirs = hipPointerAttribute_t;
  SAME(device);
  SAME(devicePointer);
  SAME(hostPointer);
  SAME(isManaged);
  SAME(allocationFlags);
}

TEST(HipAbi, DriverCopies) {
  using Ours = DriverCopy3D<unsigned>;
  using Theirs = HIP_MEMCPY3D;
  SAME(srcMemoryType);
  SAME(srcDevice);
  SAME(srcPitch);
  SAME(dstXInBytes);
  SAME(dstMemoryType);
  SAME(dstHost);
  SAME(dstHeight);
  SAME(Depth);
  EXPECT_EQ(offsetof(DriverCopy2D, src.device), offsetof(hip_Memcpy2D, srcDevice));
  EXPECT_EQ(offsetof(DriverCopy2D, dst.pitch), offsetof(hip_Memcpy2D, dstPitch));
  EXPECT_EQ(offsetof(DriverCopy2D, Height), offsetof(hip_Memcpy2D, Height));
}

TEST(HipAbi, ErrorsHaveHipsNumbersAndNames) {
  struct Row {
    int code;
    std::string name, meaning;
  };
  const std::vector<Row> rows{
#include "bindings/hip/errors.inc"
  };
  std::string source = "#include <hip/hip_runtime_api.h>\n";
  for (const Row& row : rows) {
    if (row.code == 911 || row.code == 912) continue;  // new in HIP 7
    source += "static_assert(" + row.name + " == " + std::to_string(row.code) + ");\n";
  }
  const auto compiled =
      test::run_process({"c++", "-D__HIP_PLATFORM_AMD__", "-fsyntax-only", "-xc++", "-"}, source);
  EXPECT_EQ(compiled.status, 0) << compiled.err;
}

/// Each as NAME@@VERSION.
std::set<std::string> functions_of(const char* library) {
  std::istringstream lines(test::output_of({"nm", "-Dj", "--defined-only", library}));
  std::set<std::string> names;
  for (std::string name; lines >> name;) names.insert(name);
  return names;
}

TEST(HipAbi, EveryFunctionResolvesInItsVersion) {
  const std::set<std::string> theirs = functions_of(GFXSIM_AMD_HIP);
  ASSERT_TRUE(theirs.contains("hipMalloc@@hip_4.2"));
  for (const char* library : {GFXSIM_HIP5, GFXSIM_HIP6, GFXSIM_HIP7}) {
    const std::set<std::string> ours = functions_of(library);
    for (const std::string& name : theirs) {
      const bool is_version = name.find('@') == std::string::npos;  // which only some linkers list
      const bool was_dropped = name.starts_with("hiprtc") && library == std::string(GFXSIM_HIP7);
      EXPECT_TRUE(is_version || ours.contains(name) != was_dropped) << name;
    }
    for (const std::string& name : ours)
      EXPECT_THAT(name, testing::Not(testing::HasSubstr("gfxsim")));
  }
}

}  // namespace
}  // namespace gfxsim::hip
