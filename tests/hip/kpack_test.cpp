#include <fmt/format.h>

#include "tests/hip/exec.h"
#include "tests/support/toolchain.h"

namespace gfxsim::test {
namespace {

using nlohmann::json;

std::string message_pack(const json& value) {
  std::string bytes;
  json::to_msgpack(value, bytes);
  return bytes;
}

std::string little_endian(uint64_t value, size_t size) {
  return {reinterpret_cast<const char*>(&value), size};
}

/// One raw block, as RFC 8878 lays it out.
std::string zstd_frame(const std::string& bytes) {
  return "\x28\xb5\x2f\xfd\xa0" + little_endian(bytes.size(), 4) +
         little_endian(bytes.size() << 3 | 1, 3) + bytes;
}

/// An archive with two translation units, whose kernels store their number plus 10.
std::string kpack_archive(const Gpu& gpu, bool is_compressed) {
  constexpr size_t kHeaderBytes = 16;
  json table{{"compression_scheme", is_compressed ? "zstd-per-kernel" : "none"},
             {"zstd_offset", kHeaderBytes}};
  std::string body = is_compressed ? little_endian(2, 4) : "";
  for (int unit = 0; unit < 2; ++unit) {
    const std::string code = read_file(compile_opencl(
        fmt::format("kernel void k{0}(global int* out) {{ *out = {0} + 10; }}", unit), gpu));
    table["toc"][fmt::format("bin/program#{}", unit)][gpu.target] = {
        {"ordinal", unit}, {"original_size", code.size()}};
    table["blobs"].push_back({{"offset", kHeaderBytes + body.size()}, {"size", code.size()}});
    body += is_compressed ? little_endian(zstd_frame(code).size(), 4) + zstd_frame(code) : code;
  }
  return "KPAK" + little_endian(1, 4) + little_endian(kHeaderBytes + body.size(), 8) + body +
         message_pack(table);
}

class Kpack : public testing::Test {
 protected:
  Kpack() {
    const std::string marker = message_pack(
        {{"kernel_name", "bin/program"}, {"kpack_search_paths", {"../.kpack/a_@GFXARCH@.kpack"}}});
    compile_c(R"(
      __attribute__((section(".rocm_kpack_ref"))) const char marker[] = {MARKER};
      struct { int magic, version; const void* marker; long index; } wrapper = {0x4b504948, 1, marker, 1};
      struct Dim3 { int x, y, z; } one = {1, 1, 1};
      void* __hipRegisterFatBinary(void*);
      int main() {
        int* out;
        __hipRegisterFunction(__hipRegisterFatBinary(&wrapper), &one, "k1", "k1");
        chdir("/");
        hipHostMalloc(&out, 4L, 0);
        hipLaunchKernel(&one, one, one, (void*[]){&out}, 0L, 0L);
        hipDeviceSynchronize();
        printf("%d", *out);
      })",
              {fmt::format("-DMARKER={:d}", fmt::join(marker, ",")), GFXSIM_HIP7}, program);
    create_directories(archives);
    write_file(archives / "a_gfx90a.kpack", kpack_archive({"gfx90a", 64}, false));
    write_file(archives / "a_gfx1100.kpack", kpack_archive({"gfx1100", 32}, true));
  }

  const std::filesystem::path root = temporary_path();
  const std::filesystem::path program = root / "bin/program";
  const std::filesystem::path archives = root / ".kpack";
};

TEST_F(Kpack, AProgramRunsTheCodeOfItsArchives) {
  const Ending picked = exec({}, {program});
  EXPECT_EQ(picked.out, "11") << picked.err;
  EXPECT_EQ(picked.report["target"], "gfx1100");
  EXPECT_EQ(exec({"--target", "gfx90a"}, {program}).out, "11");
  EXPECT_THAT(exec({"--target", "gfx942"}, {program}).err,
              HasSubstr("no code for gfx942, only for gfx1100, gfx90a"));

  const std::string shown = output_of({GFXSIM_PROGRAM, "disasm", "--target", "gfx1100", program});
  EXPECT_THAT(shown, testing::AllOf(HasSubstr("k0"), HasSubstr("k1")));

  rename(archives / "a_gfx90a.kpack", root / "moved");
  const std::string elsewhere = "ROCM_KPACK_PATH=" + (root / "moved").string();
  EXPECT_EQ(exec({}, {"env", elsewhere, program}).report["target"], "gfx90a");
}

TEST_F(Kpack, AnArchiveThatIsDamagedOrMissingIsAnError) {
  const std::string whole = read_file(archives / "a_gfx1100.kpack");
  for (const size_t size : {size_t{3}, size_t{10}, whole.size() / 2, whole.size() - 1}) {
    write_file(archives / "a_gfx1100.kpack", whole.substr(0, size));
    const Ending ending = exec({}, {program});
    EXPECT_EQ(ending.status, 2);
    EXPECT_THAT(ending.err, HasSubstr("a_gfx1100.kpack: "));
  }
  remove_all(archives);
  EXPECT_THAT(exec({}, {program}).report["errors"][0],
              HasSubstr("no kpack archive holds the code of bin/program"));
  EXPECT_EQ(run_process({GFXSIM_PROGRAM, "check", program}).status, 2);
}

}  // namespace
}  // namespace gfxsim::test
