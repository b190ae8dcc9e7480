// Which HIP a program gets, and what differs between the versions.
#include <fmt/format.h>

#include "tests/hip/exec.h"
#include "tests/support/toolchain.h"

namespace gfxsim::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNoDevice = "int hipGetDeviceCount(int* n) { *n = 0; return 100; }\n";
constexpr std::string_view kCountsDevices =
    "int main() { int n; hipGetDeviceCount(&n); printf(\"%d\", n); }";

/// A HIP library that finds no device.
std::string other_hip(const std::string& soname, const std::string& file) {
  return compile_c(kNoDevice, {"-shared", "-Wl,-soname," + soname}, temporary_path() / file);
}

Ending run_against(const std::string& soname) {
  const fs::path library = other_hip(soname, soname);
  return exec(
      {}, {compile_c(kCountsDevices, {library, "-Wl,-rpath," + library.parent_path().string()})});
}

/// Opens each of its arguments, and prints HIP's major version.
std::string opener(const Words& flags = {}) {
  return compile_c(R"(
    #include <dlfcn.h>
    int main(int argc, char** argv) {
      for (int i = 1, version = 0; i < argc; ++i) {
        void* library = dlopen(argv[i], RTLD_NOW);
        if (library) ((int (*)(int*))dlsym(library, "hipRuntimeGetVersion"))(&version);
        printf("%d", version / 10000000);
      }
    })",
                   flags);
}

TEST(HipLibrary, ServesEachVersionUnderEachOfItsNames) {
  for (const char* name :
       {"libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7", "libamdhip64-1a2b3c4d.so.7"})
    EXPECT_EQ(run_against(name).out, "1") << name;
}

TEST(HipLibrary, ANameWithoutAVersionGetsThatOfItsFile) {
  const fs::path library = other_hip("libamdhip64.so.7", "libamdhip64.so");
  EXPECT_EQ(exec({}, {opener(), library}).out, "7");
  // A sanitizer calls dlopen on the program's behalf, which loses a RUNPATH but not an RPATH.
  const std::string rpath = "-Wl,--disable-new-dtags,-rpath," + library.parent_path().string();
  EXPECT_EQ(exec({}, {opener({rpath}), "libamdhip64.so"}).out, "7");
  EXPECT_EQ(exec({}, {opener(), "libamdhip64.so"}).out, "6");
  EXPECT_EQ(exec({}, {opener(), "libamdhip64.so.5", library}).out, "55");
}

TEST(HipLibrary, OneThatCannotBeServedIsAnError) {
  for (const char* name : {"libamdhip64.so.4", "libamdhip64.so.8", "libamdhip64.so.60"}) {
    const Ending linked = run_against(name);
    EXPECT_EQ(linked.status, 2);
    EXPECT_EQ(linked.out, "");
    EXPECT_THAT(linked.err, HasSubstr(name + std::string(" cannot be served")));
  }
  EXPECT_EQ(exec({}, {opener(), "libamdhip64.so.8"}).status, 2);
  EXPECT_EQ(exec({}, {opener(), "libamdhip64.so.8", "libamdhip64.so.7"}).status, 0);

  const Ending renamed = exec({}, {opener(), other_hip("libamdhip64.so.6", "libgpu.so")});
  EXPECT_EQ(renamed.status, 2);
  EXPECT_THAT(renamed.err, HasSubstr("libgpu.so is HIP's runtime under another name"));
}

TEST(HipLibrary, OneThatIsLinkedInIsAnError) {
  const std::string source = std::string(kNoDevice).append(kCountsDevices);
  const std::string with_code =
      R"(__attribute__((section(".hipFatBinSegment"))) int wrapper[6] = {1};)" + source;
  for (const Words& program :
       {Words{"env", compile_c(source, {})}, Words{"env", compile_c(with_code, {"-s"})},
        Words{compile_c(source, {"-static"})}}) {
    const Ending ending = exec({}, program);
    EXPECT_EQ(ending.status, 2);
    EXPECT_THAT(ending.err, HasSubstr("uses a HIP runtime that gfxsim cannot replace"));
  }
}

TEST(HipLibrary, TheLastErrorFollowsTheRuleOfItsVersion) {
  constexpr std::string_view kSource = R"(
    int main() {
      hipSetDevice(1), hipSetDevice(0);
      printf("%d", hipPeekAtLastError());
      printf(" %d", hipExtGetLastError());
      printf(" %d", hipGetLastError());
      printf(" %d", hipGetLastError());
    })";
  EXPECT_EQ(exec({}, {compile_c(kSource, {GFXSIM_HIP5})}).out, "0 0 0 0");
  EXPECT_EQ(exec({}, {compile_c(kSource, {GFXSIM_HIP6})}).out, "0 0 0 0");
  EXPECT_EQ(exec({}, {compile_c(kSource, {GFXSIM_HIP7})}).out, "101 0 101 0");
}

TEST(HipLibrary, CutsABlockDownToTheGrid) {
  const std::string code = compile_opencl(
      "kernel void k(global int* out) { *out = __builtin_amdgcn_workgroup_size_x(); }", {"gfx90a"},
      {"-cl-uniform-work-group-size"});
  const std::string program = compile_c(R"(
    int main(int argc, char** argv) {
      void *module, *kernel, *null = 0;
      int* out;
      hipModuleLoad(&module, argv[1]), hipModuleGetFunction(&kernel, module, "k");
      hipHostMalloc(&out, 4L, 0);
      printf("%d", hipFuncSetAttribute(kernel, 8, 1024));
      for (int items = 64; items < 400; items += 236) {
        printf(" %d", hipExtModuleLaunchKernel(kernel, items, 1, 1, 256, 1, 1, 0L, null,
                                               (void*[]){&out}, null, null, null));
        hipDeviceSynchronize();
        printf(" %d", *out);
      }
    })",
                                        {GFXSIM_HIP6});
  EXPECT_EQ(exec({}, {program, code}).out, "0 0 64 1 64");
}

TEST(HipLibrary, HipRtcIsTheRealOne) {
  const fs::path real = compile_c(
      "int hiprtcLinkAddData(int a, int b, int c, int d, int e, int f, int g, int h) { return a + "
      "h; }",
      {"-shared", "-Wl,-soname,libhiprtc.so.6"}, temporary_path() / "libhiprtc.so.6");
  const std::string near = "-Wl,-rpath," + real.parent_path().string();
  constexpr std::string_view kSource =
      R"(int main() { printf("%d", hiprtcLinkAddData(40, 0, 0, 0, 0, 0, 0, 2)); })";
  for (const char* keeping : {"-Wl,--as-needed", "-Wl,--no-as-needed"}) {
    EXPECT_EQ(exec({}, {compile_c(kSource, {keeping, GFXSIM_HIP6, real, near})}).out, "42");
    EXPECT_EQ(exec({}, {compile_c(kSource, {keeping, real, GFXSIM_HIP6, near})}).out, "42");
  }
  const Ending absent = exec({}, {compile_c(kSource, {GFXSIM_HIP5})});
  EXPECT_EQ(absent.status, 2);
  EXPECT_EQ(absent.report["unimplemented"], Words{"hiprtcLinkAddData"});
}

TEST(HipLibrary, RunsAProgramBuiltWithTheHeadersOfHip7) {
  const char* python = std::getenv("GFXSIM_TRITON_PYTHON");
  if (python == nullptr) GTEST_SKIP() << "GFXSIM_TRITON_PYTHON names no Python that has Triton";
  const std::string triton = output_of(
      {python, "-c", "import importlib.util as u; print(end=u.find_spec('triton').origin)"});
  const std::string program = temporary_path();
  output_of({"c++", "-D__HIP_PLATFORM_AMD__", "-w", "-I",
             fs::path(triton).parent_path() / "backends/amd/include",
             fmt::format("{}/hip7.cc", kProgramSources), GFXSIM_HIP7, "-o", program});
  const Ending ending = exec({"--target", "gfx90a"}, {program, kModule});
  EXPECT_EQ(ending.status, 0) << ending.err;
  EXPECT_EQ(ending.report["launches"], 3);
}

}  // namespace
}  // namespace gfxsim::test
