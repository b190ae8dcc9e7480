// A HIP program as people write them, for the tests that read fat binaries.
#include <hip/hip_runtime.h>

template <class T>
__global__ void scale(T* x, T factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= factor;
}

__global__ void norms(const double* x, float* total, __fp16* halves, long divisor) {
  __shared__ float partial[256];
  const double value = x[threadIdx.x / divisor];
  partial[threadIdx.x] = sinf(value) + pow(value, 1.5) / tgamma(value);
  __syncthreads();
  float sum = partial[255 - threadIdx.x];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down(sum, step);
  halves[threadIdx.x] = sum;
  if (atomicAdd(total, sum) < 0) printf("negative at %u\n", unsigned(threadIdx.x));
}

int main() {
  scale<float><<<1, 64>>>(nullptr, 2, 0);
  scale<int><<<1, 64>>>(nullptr, 2, 0);
  norms<<<1, 256>>>(nullptr, nullptr, nullptr, 1);
}
