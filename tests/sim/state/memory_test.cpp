#include "sim/state/memory.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <vector>

#include <gmock/gmock.h>

#include "isa/error.h"

namespace gfxsim::sim {
namespace {

TEST(Memory, FindsExactlyTheBytesOfARegion) {
  Memory memory;
  const Region& region = memory.allocate(100, "a");
  const uint64_t base = region.base;
  EXPECT_EQ(memory.find(base - 1), nullptr);
  EXPECT_EQ(memory.find(base), &region);
  EXPECT_EQ(memory.find(base + 99), &region);
  EXPECT_EQ(memory.find(base + 100), nullptr);
  EXPECT_EQ(memory.find(memory.allocate(0, "empty").base), nullptr);
  EXPECT_THAT(std::vector(region.host, region.host + 128), testing::Each(std::byte{0}));

  memory.free(base);
  EXPECT_EQ(memory.find(base), nullptr);
  EXPECT_GT(memory.allocate(100, "b").base, base);
}

size_t count_mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

TEST(Memory, SmallAllocationsShareTheHostsMappingsAndPages) {
  const size_t mappings = count_mappings();
  Memory memory;
  std::vector<uint64_t> bases;
  std::set<uintptr_t> pages;
  for (int i = 0; i < 140'000; ++i) {
    const Region& region = memory.allocate(64, "a");
    bases.push_back(region.base);
    pages.insert(reinterpret_cast<uintptr_t>(region.host) / 4096);
  }
  for (size_t i = 0; i < bases.size(); i += 2) memory.free(bases[i]);

  EXPECT_EQ(pages.size(), 140'000 * 64 / 4096 + 1);
  EXPECT_LT(count_mappings(), mappings + 1000);
}

TEST(Memory, ANewAllocationIsZeroWhereAFreedOneWasNot) {
  Memory memory;
  for (const uint64_t size : {1, 64, 100, 5000, 70'000, 1 << 20, 3 << 20}) {
    for (int round = 0; round < 2; ++round) {
      const Region& region = memory.allocate(size, "a");
      const std::span lines(region.host, align_up(size, 64));
      EXPECT_EQ(std::ranges::count(lines, std::byte{0}), lines.size()) << size;
      std::ranges::fill(region.bytes(), std::byte{0xff});
      memory.free(region.base);
    }
  }
}

TEST(Memory, SharedAllocationsAreAtHostAddressesAndNeverTouch) {
  const size_t mappings = count_mappings();
  Memory memory;
  std::set<uint64_t> bases;
  for (int i = 0; i < 80'000; ++i) {
    const Region& region = memory.allocate_shared(256, "a");
    ASSERT_EQ(region.base, reinterpret_cast<uint64_t>(region.host));
    ASSERT_EQ(region.base % 256, 0);
    bases.insert(region.base);
  }
  for (const uint64_t base : bases) ASSERT_EQ(memory.find(base + 256), nullptr);
  EXPECT_LT(count_mappings(), mappings + 20'000);

  for (const uint64_t freed : {*bases.begin(), *bases.rbegin()}) {
    memory.free(freed);
    memory.allocate_shared(256, "b");
    EXPECT_EQ(memory.describe_miss(freed, 4), "in a, which has been freed");
  }
}

TEST(Memory, DescribesAMissByTheNearestRegion) {
  Memory memory;
  const uint64_t a = memory.allocate(10, "a").base;
  const uint64_t b = memory.allocate(10, "b").base;
  EXPECT_EQ(memory.describe_miss(a + 10, 1), "1 byte past the end of a");
  EXPECT_EQ(memory.describe_miss(a + 8, 4), "2 bytes past the end of a");
  EXPECT_EQ(memory.describe_miss(b - 8, 4), "8 bytes before the start of b");
  EXPECT_EQ(memory.describe_miss(0, 4), "a null pointer");
  EXPECT_EQ(memory.describe_miss(16, 4), "16 bytes past a null pointer");
  EXPECT_EQ(memory.describe_miss(UINT64_MAX, 4), "far from every buffer");
  memory.free(a);
  EXPECT_EQ(memory.describe_miss(a + 4, 4), "in a, which has been freed");
}

TEST(Memory, BorrowsHostMemoryAtItsOwnAddress) {
  Memory memory;
  std::array<std::byte, 64> bytes{};
  const std::span half = std::span(bytes).first(32);
  const auto base = reinterpret_cast<uint64_t>(bytes.data());
  memory.borrow(base, half, "a");
  EXPECT_EQ(memory.find(base + 31)->host, bytes.data());
  EXPECT_EQ(memory.describe_miss(base + 32, 4), "4 bytes past the end of a");
  EXPECT_THAT(memory.describe_miss(base - (1 << 20), 4), testing::HasSubstr("host memory"));
  EXPECT_THROW(memory.borrow(base + 31, half, "b"), InputError);
  EXPECT_THROW(memory.borrow(base - 31, half, "b"), InputError);
  EXPECT_NO_THROW(memory.borrow(base + 32, half, "b"));
}

}  // namespace
}  // namespace gfxsim::sim
