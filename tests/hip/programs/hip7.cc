// A program of HIP 7.1, whose headers come with Triton. Its argument is a module.
#include <cstdint>

#include <hip/hip_runtime_api.h>

#include "check.h"

static_assert(HIP_VERSION_MAJOR == 7);

namespace {

int last_of(const int* device) {
  int value = 0;
  OK(hipMemcpy(&value, device + 63, sizeof value, hipMemcpyDefault));
  return value;
}

void launches(const char* path, int* device) {
  hipModule_t module;
  hipFunction_t function;
  unsigned count = 0;
  char factor = 3;
  void* values[] = {&factor, &device};
  OK(hipModuleLoad(&module, path));
  OK(hipModuleGetFunctionCount(&count, module));
  OK(hipModuleGetFunction(&function, module, "scale"));
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, nullptr, values, nullptr));
  CHECK(count == 1 && last_of(device) == 289);

  hipLaunchAttribute attributes[2]{};
  attributes[0].id = hipLaunchAttributePriority;
  attributes[1].id = hipLaunchAttributeCooperative;
  attributes[1].val.cooperative = 1;
  HIP_LAUNCH_CONFIG config{1, 1, 1, 64, 1, 1, 0, nullptr, attributes, 2};
  factor = 2;
  OK(hipDrvLaunchKernelEx(&config, function, values, nullptr));
  CHECK(last_of(device) == 226);
  config.gridDimX = 1 << 20;
  CHECK(hipDrvLaunchKernelEx(&config, function, values, nullptr) ==
        hipErrorCooperativeLaunchTooLarge);

  hipLibrary_t library;
  hipKernel_t kernel;
  const hipLaunchConfig_t plain{dim3(1), dim3(64)};
  factor = 1;
  OK(hipLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(hipLibraryGetKernel(&kernel, library, "scale"));
  OK(hipLaunchKernelExC(&plain, kernel, values));
  CHECK(last_of(device) == 163);
  OK(hipLibraryUnload(library));
}

void memory(int* device) {
  OK(hipMemsetD2D16(device, 128, 0x1234, 128, 2));
  CHECK(last_of(device) == 0x12341234);

  int seven = 7;
  void* to = device + 63;
  void* from = &seven;
  size_t size = sizeof seven;
  size_t failed = 0;
  OK(hipMemcpyBatchAsync(&to, &from, &size, 1, nullptr, nullptr, 0, &failed, nullptr));
  CHECK(last_of(device) == 7);

  hipStreamBatchMemOpParams operations[2]{};
  operations[0].waitValue = {hipStreamMemOpWaitValue32, to, {7}, hipStreamWaitValueEq};
  operations[1].writeValue = {hipStreamMemOpWriteValue32, to, {8}};
  OK(hipStreamBatchMemOp(nullptr, 2, operations, 0));
  CHECK(last_of(device) == 8);

  hipMemcpy3DPeerParms peer{};
  peer.srcPtr = peer.dstPtr = {device, 256, 256, 1};
  peer.dstPos.x = 252;
  peer.extent = {4, 1, 1};
  OK(hipMemcpy3DPeer(&peer));
  CHECK(last_of(device) == 0x12341234);
  OK(hipMemPrefetchAsync_v2(device, 4, {hipMemLocationTypeHost}, 0));
  CHECK(hipMemAdvise_v2(device, 4, hipMemAdviseSetAccessedBy, {hipMemLocationTypeDevice, 1}) ==
        hipErrorInvalidDevice);
}

void queries() {
  hipDeviceProp_t properties;
  int number = 0;
  void* found = nullptr;
  OK(hipGetDeviceProperties(&properties, 0));
  CHECK(properties.warpSize == 64 && properties.concurrentKernels == 1);
  OK(hipDeviceGetAttribute(&number, hipDeviceAttributeMaxAvailableVgprsPerThread, 0));
  CHECK(number == 512);
  OK(hipRuntimeGetVersion(&number));
  CHECK(number / 10000000 == 7);
  OK(hipGetDriverEntryPoint("hipInit", &found, 0, nullptr));
  CHECK(found == reinterpret_cast<void*>(hipInit));

  hipStream_t stream;
  hipEvent_t event;
  unsigned long long ids[2];
  OK(hipStreamCreate(&stream));
  OK(hipStreamGetId(stream, &ids[0]));
  OK(hipStreamGetId(nullptr, &ids[1]));
  CHECK(ids[0] != ids[1]);
  OK(hipEventCreate(&event));
  OK(hipEventRecordWithFlags(event, stream, hipEventRecordDefault));
  OK(hipEventSynchronize(event));
}

}  // namespace

int main(int /*argc*/, char** argv) {
  int* device;
  OK(hipMalloc(&device, 256));
  launches(argv[1], device);
  memory(device);
  queries();
}
