#include "cli/debug/registers.h"

#include <algorithm>
#include <bit>
#include <cctype>

#include "cli/debug/format.h"
#include "cli/text.h"
#include "isa/error.h"
#include "sim/checks/register_slots.h"
#include "sim/support/places.h"

namespace gfxsim::cli::debug {
namespace {

using sim::RegisterUse;

constexpr size_t kLineWidth = 100;

struct RegisterFile {
  std::string_view prefix;
  std::string_view noun;
  unsigned first;
  unsigned size;
};

std::array<RegisterFile, 4> files_of(const sim::LoweringContext& context) {
  const sim::KernelDescriptor& kernel = context.kernel;
  const bool has_agprs = context.target.has(isa::Feature::accumulation_registers);
  const unsigned first_agpr = std::min(kernel.accum_offset, kernel.vgpr_count);
  const bool is_unified = context.target.has(isa::Feature::unified_registers);
  const unsigned ttmps = context.target.generation >= isa::Generation::gfx9 ? 16 : 12;
  return {{{"v", "VGPR", sim::kFirstVgpr, is_unified ? first_agpr : kernel.vgpr_count},
           {"a", "AGPR", sim::kFirstAgpr,
            has_agprs ? std::min(kernel.vgpr_count - first_agpr, 256U) : 0},
           {"s", "SGPR", sim::slot::kSgprs, std::min<unsigned>(kernel.sgpr_count, sim::slot::kVcc)},
           {"ttmp", "TTMP", sim::slot::kTtmps, ttmps}}};
}

/// `numbers` is `3` or `[4:7]`.
RegisterUse numbered(const RegisterFile& file, std::string_view numbers) {
  constexpr unsigned kWidestTuple = 32;
  if (numbers.starts_with('[') && numbers.ends_with(']'))
    numbers = numbers.substr(1, numbers.size() - 2);
  const size_t colon = numbers.find(':');
  const uint64_t first = parse_unsigned(numbers.substr(0, colon));
  const uint64_t last = colon == numbers.npos ? first : parse_unsigned(numbers.substr(colon + 1));
  if (last < first || last - first >= kWidestTuple)
    throw InputError("a tuple runs upward, over at most {} registers", kWidestTuple);
  if (last >= file.size) {
    throw InputError("there is no {}{}: the kernel has {}", file.prefix, last,
                     counted(file.size, file.noun));
  }
  return {static_cast<sim::Register>(file.first + first), static_cast<uint8_t>(last - first + 1)};
}

RegisterUse named(std::string_view text, const sim::LoweringContext& context) {
  std::string name(text.substr(text.starts_with('$') ? 1 : 0));
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const size_t digits = name.find_first_of("[0123456789");
  for (const RegisterFile& file : files_of(context)) {
    if (digits != name.npos && name.substr(0, digits) == file.prefix)
      return numbered(file, std::string_view(name).substr(digits));
  }
  if (context.kernel.wave_size == 32 && (name == "exec" || name == "vcc")) name += "_lo";
  for (sim::Register number = sim::slot::kVcc; number <= sim::kModeRegister; ++number) {
    for (const RegisterUse use : {RegisterUse{number, 1}, RegisterUse{number, 2}}) {
      if (sim::name_of(use) == name) return use;
    }
  }
  throw InputError("'{}' is no register; some are v1, a0, s[4:5], ttmp9, exec, vcc, scc and m0",
                   text);
}

template <class Number>
unsigned checked_lane(Number lane, const sim::Wave& wave) {
  if (static_cast<uint64_t>(lane) >= wave.lanes())
    throw InputError("there is no lane {}: a wave has {}", lane, wave.lanes());
  return lane;
}

std::vector<unsigned> parse_lanes(std::string_view list, const sim::Wave& wave) {
  std::vector<unsigned> lanes;
  for (const std::string_view range : split(list, ',')) {
    const auto [first, last] = sim::parse_range(range);
    for (int64_t lane = first; lane <= last; ++lane) lanes.push_back(checked_lane(lane, wave));
  }
  return lanes;
}

}  // namespace

unsigned parse_lane(std::string_view text, const sim::Wave& wave) {
  return checked_lane(parse_unsigned(text), wave);
}

Registers::Registers(std::string_view name, const sim::Wave& wave,
                     const sim::LoweringContext& context)
    : use_(named(name, context)), wave_(wave), layout_(context.layout) {}

std::vector<uint32_t> Registers::words(unsigned lane) const {
  std::vector<uint32_t> words;
  for (unsigned number = use_.first; number < use_.end(); ++number) {
    words.push_back(use_.is_vector() ? wave_.frame[sim::slot_of(layout_, number) + lane]
                                     : sim::scalar_value(wave_, number));
  }
  return words;
}

std::string Registers::show(std::string_view format_name, std::string_view lane_list) const {
  const std::string name = sim::name_of(use_);
  const bool is_flag = use_.first == sim::slot::kScc && format_name.empty();
  const Format format(is_flag ? "u" : format_name, use_.count == 2 ? 8 : 4);
  if (4 * use_.count % format.bytes() != 0)
    throw InputError("a 64-bit value takes a pair of registers, such as v[2:3]");
  const auto value_in = [&](unsigned lane) {
    const std::vector<uint32_t> bits = words(lane);
    const std::vector<std::string> parts = format.show(std::as_bytes(std::span(bits)));
    return parts.size() == 1 ? parts[0] : fmt::format("{{{}}}", fmt::join(parts, ", "));
  };
  if (!use_.is_vector()) {
    if (!lane_list.empty()) throw InputError("{} is scalar, so it has no lanes", name);
    return fmt::format("{} = {}\n", name, value_in(0));
  }

  const std::vector<unsigned> lanes =
      parse_lanes(lane_list.empty() ? fmt::format("0..{}", wave_.lanes() - 1) : lane_list, wave_);
  const auto is_active = [&](unsigned lane) { return (wave_.exec() >> lane & 1) != 0; };
  if (lanes.size() == 1) {
    return fmt::format("{} = {} in lane {}{}\n", name, value_in(lanes[0]), lanes[0],
                       is_active(lanes[0]) ? "" : ", which is inactive");
  }
  std::vector<std::string> cells;
  size_t width = 0;
  for (const unsigned lane : lanes) {
    cells.push_back(is_active(lane) ? value_in(lane) : '(' + value_in(lane) + ')');
    width = std::max(width, cells.back().size());
  }
  const size_t columns = std::bit_floor(std::clamp<size_t>(kLineWidth / (width + 7), 1, 8));
  std::string text =
      name + (std::ranges::all_of(lanes, is_active) ? ":\n" : ", inactive lanes in parentheses:\n");
  for (size_t i = 0; i < lanes.size(); ++i) {
    const bool ends_row = (i + 1) % columns == 0 || i + 1 == lanes.size();
    text += fmt::format("{:>6} {:{}}", fmt::format("[{}]", lanes[i]),
                        ends_row ? cells[i] + '\n' : cells[i], ends_row ? 1 : width);
  }
  return text;
}

}  // namespace gfxsim::cli::debug
