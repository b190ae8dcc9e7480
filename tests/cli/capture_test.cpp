// Captures that gfxsim run writes, and their replay. tests/hip has those of whole programs.

#include "tests/cli/program.h"

namespace gfxsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Path = std::filesystem::path;

Path scaler(const std::string& index, const Gpu& gpu = {"gfx1100", 32}) {
  return compile_opencl(R"(global int bias = 5;
    kernel void scale(global int* x, int factor) {
      const uint i = __builtin_amdgcn_workitem_id_x();
      x[)" + index + "] = x[i] * factor + bias; if (factor == 99) bias = 0; }",
                        gpu);
}

Path captured(const Path& code, const std::string& options, int status) {
  const Path folder = temporary_path();
  EXPECT_EQ(run(code, "--grid 1 --block 4 --capture " + folder.string() + ' ' + options,
                {"ramp:i32:4", "i32:3"})
                .status,
            status);
  return folder / "scale-0.capture";
}

TEST(Capture, OnlyALaunchThatFailsOrIsChosenIsSaved) {
  EXPECT_FALSE(exists(captured(scaler("i"), "", 0)));
  EXPECT_FALSE(exists(captured(scaler("i"), "--capture-only kernel=other", 0)));
  EXPECT_FALSE(exists(captured(scaler("0"), "--ignore races", 0)));
  EXPECT_THAT(run(captured(scaler("0"), "", 1), ""), ends_with_status(1, "[races]"));
  EXPECT_THAT(run(captured(scaler("i"), "--capture-only launch=0", 0), ""),
              ends_with_status(0, "the results are the same"));
}

TEST(Capture, ReplaysWithAnotherBuildAndOtherArguments) {
  const Path capture = captured(scaler("i + 1"), "", 3);
  EXPECT_THAT(run(capture, ""), ends_with_status(3, "4 bytes past the end of argument 0"));
  EXPECT_THAT(gfxsim("info", {capture}).out, HasSubstr("argument 0: 16 bytes at"));

  const Output<int> x(4);
  const std::string save = " --save 0=" + x.path().string();
  EXPECT_THAT(run(capture, "--code " + scaler("i", {"gfx900"}).string() + save), succeeds());
  EXPECT_THAT(x.read(), ElementsAre(5, 8, 11, 14));
  EXPECT_THAT(run(capture, "--block 1" + save, {"0=fill:i32:2:7", "1=i32:2"}), succeeds());
  EXPECT_THAT(x.read(), ElementsAre(7, 19));

  const Path other = compile_opencl("kernel void scale(int factor, global int* x) {}", {"gfx900"});
  EXPECT_THAT(run(capture, "--code " + other.string()), is_refused("takes other arguments"));
}

TEST(Capture, CanBeDebuggedAndProfiled) {
  const Path capture = captured(scaler("i"), "--capture-only kernel=scale", 0);
  EXPECT_THAT(gfxsim("debug --script", {temporary_file("x/4d arg0"), capture}).out,
              HasSubstr("0  1  2  3"));
  const Path profile = temporary_path(".json");
  EXPECT_THAT(run(capture, "--profile " + profile.string()), ends_with_status(0, "are the same"));
  EXPECT_THAT(read_file(profile), HasSubstr("memory_wait"));
}

TEST(Capture, NoEarlierFileIsOverwritten) {
  const Path first = captured(scaler("0"), "", 1);
  EXPECT_THAT(run(first, "--capture " + first.parent_path().string()),
              ends_with_status(1, "scale-0.2.capture"));
  EXPECT_THAT(run(first, "--save 0=" + first.string()), is_refused("scale-0.capture"));
}

TEST(Capture, DamageIsRefused) {
  std::string bytes = read_file(captured(scaler("0"), "", 1));
  EXPECT_THAT(run(temporary_file(bytes.substr(0, bytes.size() / 2)), ""), is_refused("cut short"));
  EXPECT_THAT(run(temporary_file(bytes.substr(0, bytes.size() - 1)), ""), is_refused("cut short"));
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_THAT(run(temporary_file(bytes), ""), is_refused("damaged"));
  bytes[8] = 2;
  EXPECT_THAT(run(temporary_file(bytes), ""), is_refused("this capture has version 2"));
}

}  // namespace
}  // namespace gfxsim::test
