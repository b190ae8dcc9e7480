// Usage: soak SECONDS [keep-streams]. Each thread keeps making, using and destroying streams,
// events, buffers and modules on all devices. With 0 seconds it makes a few rounds, and does not
// judge its memory. AMD's HIP 5 leaks the last command of each stream that it destroys, so there
// the streams must be kept.
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <map>
#include <thread>
#include <vector>

#include <hip/hip_runtime.h>

#include "check.h"

constexpr int kThreads = 8;
constexpr int kRounds = 6;  // of each thread, before it ends and another takes its place
constexpr int kPeriods = 10;

__global__ void reverse_and_sum(int* values, int* sum) {
  __shared__ int tile[64];
  int* const own = values + 64 * blockIdx.x + threadIdx.x;
  tile[threadIdx.x] = *own;
  __syncthreads();
  *own = tile[63 - threadIdx.x];
  atomicAdd(sum, *own);
}

struct Streams {
  Streams() {
    OK(hipStreamCreate(&first));
    OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  }
  Streams(const Streams&) = delete;
  ~Streams() {
    OK(hipStreamDestroy(second));
    OK(hipStreamDestroy(first));
  }

  hipStream_t first, second;
};

static void run_round(const Streams& streams, int groups) {
  const int count = 64 * groups;
  const auto& [first, second] = streams;
  hipEvent_t scaled;
  hipModule_t module;
  hipFunction_t scale;
  int *values, *sum, *result;
  OK(hipEventCreate(&scaled));
  OK(hipModuleLoad(&module, getenv("MODULE")));
  OK(hipModuleGetFunction(&scale, module, "scale"));
  OK(hipMalloc(&values, count * sizeof(int)));
  OK(hipMalloc(&sum, sizeof(int)));
  OK(hipHostMalloc(&result, sizeof(int)));

  char factor = 3;
  void* arguments[] = {&factor, &values};
  OK(hipModuleLaunchKernel(scale, groups, 1, 1, 64, 1, 1, 0, first, arguments, nullptr));
  OK(hipEventRecord(scaled, first));
  OK(hipMemsetAsync(sum, 0, sizeof(int), second));
  OK(hipStreamWaitEvent(second, scaled, 0));
  for (int i = 0; i < 4; ++i) reverse_and_sum<<<groups, 64, 0, second>>>(values, sum);
  OK(hipMemcpyAsync(result, sum, sizeof(int), hipMemcpyDeviceToHost, second));
  OK(hipStreamSynchronize(second));
  CHECK(*result == 4 * (3 * count * (count - 1) / 2 + 100 * count));

  OK(hipHostFree(result));
  OK(hipFree(sum));
  OK(hipFree(values));
  OK(hipModuleUnload(module));
  OK(hipEventDestroy(scaled));
}

class Workers {
 public:
  explicit Workers(bool keeps_streams) : keeps_streams_(keeps_streams) {
    OK(hipGetDeviceCount(&devices_));
  }

  void run() {
    std::vector<std::thread> threads;
    for (int number = 0; number < kThreads; ++number)
      threads.emplace_back(&Workers::work, this, number);
    for (std::thread& thread : threads) thread.join();
  }

 private:
  void work(int number) {
    for (int round = 0; round < kRounds; ++round) {
      const int device = (number + round) % devices_;
      OK(hipSetDevice(device));
      run_round(streams_[number][device], 1 + (number * kRounds + round) % 40);
      if (!keeps_streams_) streams_[number].erase(device);
    }
  }

  bool keeps_streams_;
  int devices_;
  std::map<int, Streams> streams_[kThreads];  // by device
};

static double resident_mib() {
  double size, resident;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize() / (1 << 20);
}

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  const std::chrono::duration<double> period(atof(argv[1]) / kPeriods);
  Workers workers(argc > 2);
  workers.run();
  if (period.count() == 0) return 0;

  long rounds = 0;
  double warm = 0;
  for (int number = 1; number <= kPeriods; ++number) {
    for (const auto end = Clock::now() + period; Clock::now() < end; rounds += kThreads * kRounds)
      workers.run();
    printf("%ld rounds, %.1f MiB\n", rounds, resident_mib());
    fflush(stdout);
    if (number == kPeriods / 2) warm = resident_mib();
  }
  CHECK(resident_mib() < 1.05 * warm);
}
