// Lets one source compile as OpenCL C or HIP, for a GPU or for the CPU. The runner defines ITEMS,
// the work-items of the launch, and BLOCK, those of a workgroup.
#pragma once

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#define EXTERN_C
#define __global__ kernel
#define __device__
#define __shared__ local
#else
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef _Float16 half;
#define global
#define local
#define EXTERN_C extern "C"
#ifdef __AMDGCN__
#define __global__ __attribute__((__global__))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#else
#define __device__
#define __constant__
#define __shared__ static
#endif
#endif

#define NOINLINE static __device__ __attribute__((noinline))
#define EACH(function) __builtin_elementwise_##function

// One work-item's input, as operands.py lays it out.
typedef struct {
  double doubles[32];
  ulong ulongs[32];
  float floats[32];
  uint uints[32];
  half halfs[32];
  ushort ushorts[32];
  uchar uchars[128];
} Operands;
#define longs ulongs
#define ints uints
#define shorts ushorts
#define chars uchars

// Operand k of a scalar or a vector type: of this work-item, or one that its workgroup shares.
#define IN(T, k) VECTOR_IN(T, , k)
#define VECTOR_IN(T, N, k) (((global const T##N*)in->T##s)[k])
#define GROUP_IN(T, N, k) (((global const T##N*)group_in->T##s)[k])

// The output is a row of columns, each of ITEMS values that start as zero. COLUMN takes the next
// one, and OUT stores this work-item's value in the next one. All work-items must reach both.
#define COLUMN(T, text) (DESCRIBE(T, text), out += ITEMS * sizeof(T), (global T*)out - ITEMS)
#define OUT(T, value) (COLUMN(T, #value)[id] = (value))

// What a kernel's body sees. `lds` holds 4 * BLOCK words, and `id` is the global id.
#define PARAMETERS                                                                                \
  global const Operands *in, global const Operands *group_in, global char *out, local ulong *lds, \
      uint id

#ifdef __AMDGCN__

#define DESCRIBE(T, text) (void)0
#define local_id() (BLOCK == 1 ? 0 : __builtin_amdgcn_workitem_id_x())
#define group_id() __builtin_amdgcn_workgroup_id_x()
#define sync_group()                                                                    \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))

// The body is a function of its own because, at -O0, clang compiles an OpenCL kernel twice.
#define KERNEL(name)                                                                        \
  static __device__ void name##_body(PARAMETERS);                                           \
  EXTERN_C __global__ __attribute__((amdgpu_flat_work_group_size(BLOCK, BLOCK))) void name( \
      global const Operands* __restrict operands, global char* out) {                       \
    __shared__ ulong lds[4 * BLOCK] __attribute__((aligned(16)));                           \
    const uint id = group_id() * BLOCK + local_id();                                        \
    name##_body(operands + id, operands + group_id(), out, lds, id);                        \
  }                                                                                         \
  static __device__ void name##_body(PARAMETERS)

#else

// These are in host.c.
EXTERN_C uint local_id(void);
EXTERN_C uint group_id(void);
EXTERN_C void sync_group(void);
EXTERN_C void describe(int line, __typeof__(&*"") type, __typeof__(&*"") text, ulong bytes);

#define DESCRIBE(T, text) describe(__LINE__, #T, text, sizeof(T))
#define KERNEL(name) EXTERN_C void name(PARAMETERS)

#endif
