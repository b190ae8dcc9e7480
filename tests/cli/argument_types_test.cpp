// The types of arguments, against those that a kernel declares.

#include <fmt/format.h>

#include "sim/loader/parameter_type.h"
#include "tests/cli/program.h"

namespace gfxsim::test {
namespace {

/// Runs a kernel of one parameter, declared so in OpenCL C.
ProcessResult pass_to(const std::string& declaration, const std::string& spec) {
  static std::map<std::string, std::filesystem::path> built;
  if (!built.contains(declaration)) {
    built[declaration] = compile_opencl(
        fmt::format("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                    "typedef struct {{ int a; float b; }} pair; kernel void k({} x) {{}}",
                    declaration),
        {"gfx1100", 32});
  }
  return run(built[declaration], "--grid 1 --block 1", {spec});
}

TEST(ArgumentTypes, AnArrayMustHoldWhatThePointerDeclaresOrBits) {
  const std::string folder = temporary_path();
  python(R"(
import os; os.mkdir(arg[0])
for t in "? i1 u1 u2 f2 i4 u4 f4 >f4 c8 c16 i8 u8 f8 f4,f4 f8,f8 i4,f4".split():
    np.save(f"{arg[0]}/{t}.npy", np.ones(4, t)))",
         {folder});
  using Types = std::vector<const char*>;
  const std::tuple<const char*, Types, Types> cases[] = {
      {"global const float*",
       {"f4", ">f4", "c8", "u4", "u1", "f4,f4", "i4,f4"},
       {"f8", "i8", "u8", "i4", "f2", "u2", "i1", "?", "c16", "f8,f8"}},
      {"global float4*", {"f4", "u4"}, {"f8", "i4"}},
      {"constant uint*", {"u4", "i4", "u1"}, {"f4", "i8"}},
      {"global half*", {"f2", "u2"}, {"f4"}},
      {"global uchar*", {"f8", "?"}, {}},
      {"global pair*", {"i4,f4", "f8"}, {}}};
  for (const auto& [declaration, good, bad] : cases) {
    for (const char* type : good) {
      EXPECT_THAT(pass_to(declaration, fmt::format("in:{}/{}.npy", folder, type)), succeeds())
          << type << " for " << declaration;
    }
    for (const char* type : bad) {
      EXPECT_THAT(pass_to(declaration, fmt::format("in:{}/{}.npy", folder, type)),
                  is_refused("bits on purpose"))
          << type << " for " << declaration;
    }
  }
  EXPECT_THAT(pass_to("global float*", fmt::format("inout:{0}/f8.npy:{0}/y.npy", folder)),
              is_refused("f8.npy: the array holds float64, and argument 0 is declared float*"));
  EXPECT_FALSE(std::filesystem::exists(folder + "/y.npy"));
}

TEST(ArgumentTypes, OutputsAndValuesFollowTheSameRule) {
  for (const char* type : {"f32", "u32", "u8"})
    EXPECT_THAT(pass_to("global float*", fmt::format("out:/dev/null:{}:4", type)), succeeds());
  for (const char* type : {"f64", "i32", "u64"}) {
    EXPECT_THAT(pass_to("global float*", fmt::format("out:/dev/null:{}:4", type)),
                is_refused(fmt::format("its type is f32, not {}", type)));
  }
  EXPECT_THAT(pass_to("global half*", "out:/dev/null:bf16:4"), is_refused("f16, not bf16"));
  EXPECT_THAT(pass_to("float", "i32:2"), is_refused("use u32 or bytes:HEX"));
  EXPECT_THAT(pass_to("uint", "f32:2"), is_refused("u32, not f32"));
  EXPECT_THAT(pass_to("double", "f32:1,2"), is_refused("f64, not f32"));
  EXPECT_THAT(pass_to("float2", "f64:1"), is_refused("f32, not f64"));
  EXPECT_THAT(pass_to("uint", "i32:-1"), succeeds());
  EXPECT_THAT(pass_to("float", "bytes:0000803f"), succeeds());
}

TEST(ArgumentTypes, AHipKernelDeclaresThemInItsSymbol) {
  const std::string source = temporary_file(R"(
    template <class T, unsigned N> struct HIP_vector_type { T data[N]; };
    struct Pair { int a; float b; };
    typedef short short2 __attribute__((ext_vector_type(2)));
    template <class T> __attribute__((global))
    void k(const T* __restrict__, _Float16*, __bf16*, HIP_vector_type<double, 2>*, short2, T**, Pair,
           long) {}
    template __attribute__((global)) void k<float>(const float*, _Float16*, __bf16*,
        HIP_vector_type<double, 2>*, short2, float**, Pair, long);)",
                                            ".hip");
  const std::string code = temporary_path();
  output_of({"clang-22", "-nogpulib", "-nogpuinc", "--offload-arch=gfx90a", "--offload-device-only",
             "-O2", source, "-o", code});
  const auto out = [](const char* type) { return fmt::format("out:/dev/null:{}:1", type); };
  const std::vector<std::string> good{out("f32"), out("f16"), out("bf16"), out("f64"),
                                      "i16:1,2",  out("u64"), "f64:0",     "i64:1"};
  EXPECT_THAT(run(code, "--grid 1 --block 1", good), succeeds());
  const std::pair<size_t, std::string> mistakes[] = {
      {0, out("f64")}, {1, out("bf16")}, {2, out("f16")}, {3, out("f32")},
      {4, "i32:1"},    {5, out("f32")},  {7, "f64:1"},    {7, out("i64")}};
  for (const auto& [index, spec] : mistakes) {
    std::vector<std::string> specs = good;
    specs[index] = spec;
    EXPECT_THAT(run(code, "--grid 1 --block 1", specs),
                is_refused(fmt::format("argument {} ", index)));
  }
  EXPECT_THAT(gfxsim("info", {code}).out,
              testing::HasSubstr(":f64:512 --arg i16:0,0 --arg out:arg5.npy:u64:256"));
}

TEST(ArgumentTypes, LibrariesPairsOfShortFloatsAreVectors) {
  sim::Kernel kernel{.name = "_Z1kP7__half2P15__hip_bfloat162PSt7complexIfEP5Other"};
  kernel.metadata.parameters.assign(4, {.kind = sim::ParameterKind::buffer, .size = 8});
  std::vector<std::string> read;
  for (const sim::ParameterType& type : sim::parameter_types(kernel))
    read.push_back(fmt::format("{} x {}", type.count, type.element));
  EXPECT_THAT(read, testing::ElementsAre("2 x float16", "2 x bfloat16", "2 x float32", "1 x "));
}

}  // namespace
}  // namespace gfxsim::test
