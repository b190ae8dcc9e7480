#include "sim/profile/accesses.h"

#include <algorithm>
#include <bit>

#include "sim/state/align.h"

namespace gfxsim::sim::profile {
namespace {

constexpr unsigned kWidestLdsAccess = 16;

/// Finds the most dwords that these lanes, which LDS serves together, need from any one bank.
unsigned deepest_bank(unsigned bank_count, const AccessEvent& event, uint64_t lanes) {
  std::array<uint64_t, 2 * isa::kMostLdsBanks> dwords;  // An unaligned lane needs one more.
  auto* end = dwords.begin();
  for_each_lane(lanes, [&](unsigned lane) {
    const uint64_t address = event.addresses[lane];
    for (unsigned i = 0; i < divide_up(address % 4 + event.bytes, 4); ++i) *end++ = address / 4 + i;
  });
  if (event.kind != isa::AccessKind::atomic) {
    std::sort(dwords.begin(), end);
    end = std::unique(dwords.begin(), end);
  }
  std::array<uint8_t, isa::kMostLdsBanks> depths{};
  std::for_each(dwords.begin(), end, [&](uint64_t dword) { ++depths[dword % bank_count]; });
  return std::ranges::max(depths);
}

}  // namespace

Usage lds_passes(const isa::LdsBanks& banks, const AccessEvent& event) {
  if (event.access->data_form() == ir::DataForm::none || event.bytes > kWidestLdsAccess) return {};
  Usage passes;
  const auto serve = [&](uint64_t group) {
    const uint64_t lanes = group & event.lanes;
    if (lanes != 0) passes += {std::max(1U, deepest_bank(banks.count, event, lanes)), 1};
  };
  const unsigned width = std::max(4U, std::bit_ceil(event.bytes));
  if (width == kWidestLdsAccess && event.kind == isa::AccessKind::load &&
      banks.wide_load_groups[0] != 0) {
    for (const uint64_t group : banks.wide_load_groups) {
      serve(group);
      serve(group << 32);
    }
  } else {
    const unsigned together = banks.count * 4 / width;
    for (unsigned first = 0; first < 64; first += together)
      serve(~uint64_t{0} >> (64 - together) << first);
  }
  return passes;
}

void CachedBytes::add(const AccessEvent& event, unsigned wave_size) {
  for_each_lane(event.lanes, [&](unsigned lane) {
    const uint64_t address = event.addresses[lane];
    if (event.space == Space::global) {
      ranges_.emplace_back(address, address + event.bytes);
      return;
    }
    // The lanes' scratch is interleaved by dwords, here at an address that no buffer has.
    constexpr uint64_t kScratch = uint64_t{1} << 63;
    const auto [work_item, offset] = ScratchAddress::of(address);
    for (uint64_t i = 0; i < divide_up(offset % 4 + event.bytes, 4); ++i) {
      const uint64_t from = kScratch + 4 * ((offset / 4 + i) * wave_size + work_item % wave_size);
      ranges_.emplace_back(from, from + 4);
    }
  });
}

Usage CachedBytes::take_lines(unsigned line_bytes) {
  std::ranges::sort(ranges_);
  uint64_t bytes = 0;
  uint64_t lines = 0;
  uint64_t reached = 0;
  for (const auto& [from, to] : ranges_) {
    if (to <= std::max(from, reached)) continue;
    bytes += to - std::max(from, reached);
    const uint64_t first_new = reached == 0 ? 0 : (reached - 1) / line_bytes + 1;
    lines += (to - 1) / line_bytes + 1 - std::max(from / line_bytes, first_new);
    reached = to;
  }
  ranges_.clear();
  return {lines, divide_up(bytes, line_bytes)};
}

}  // namespace gfxsim::sim::profile
