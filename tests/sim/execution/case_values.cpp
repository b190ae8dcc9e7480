// The names and values of a trial.

#include <bit>
#include <cmath>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "tests/sim/execution/case_file.h"

namespace gfxsim::test {
namespace {

namespace slot = sim::slot;

/// The bits of `keep` stay as they were.
struct Value {
  uint64_t bits = 0;
  uint64_t keep = 0;
};

const std::map<std::string, unsigned> kScalarNames{{"vcc_lo", slot::kVcc},
                                                   {"vcc_hi", slot::kVcc + 1},
                                                   {"m0", slot::kM0},
                                                   {"exec_lo", slot::kExec},
                                                   {"exec_hi", slot::kExec + 1},
                                                   {"scc", slot::kScc},
                                                   {"flat_scratch_lo", slot::kFlatScratch},
                                                   {"flat_scratch_hi", slot::kFlatScratch + 1}};

[[noreturn]] void bad(std::string_view what, const std::string& text) {
  throw std::runtime_error(fmt::format("'{}' is not {}", text, what));
}

uint64_t parse_integer(const std::string& text) {
  if (text.starts_with('-')) return -parse_integer(text.substr(1));
  const bool binary = text.starts_with("0b");
  char* end = nullptr;
  const uint64_t value = std::strtoull(text.c_str() + (binary ? 2 : 0), &end, binary ? 2 : 0);
  if (text.empty() || *end != 0) bad("an integer", text);
  return value;
}

uint64_t half_bits(double value, const std::string& text) {
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | 0x7c00;
  const int exponent = std::max(std::ilogb(value), -14);
  const double units = std::ldexp(std::abs(value), 10 - exponent);
  if (units != std::floor(units) || exponent > 15) bad("exactly an f16", text);
  return sign | (((exponent + 14) << 10) + static_cast<uint64_t>(units));
}

uint64_t parse_float(const std::string& text, bool wide) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  const auto single = std::bit_cast<uint32_t>(static_cast<float>(value));
  const std::string_view suffix = end;
  if (suffix == "h") return half_bits(value, text);
  if (suffix == "b" && (single & 0xffff) == 0) return single >> 16;
  if (!suffix.empty()) bad("a float", text);
  return wide ? std::bit_cast<uint64_t>(value) : single;
}

Value parse_value(const std::string& text, bool wide) {
  static const std::map<std::string, uint64_t> bases{
      {"buf", TestWave::buffer_address()},
      {"texels", TestWave::buffer_address() >> 8},
      {"code", TestWave::code_address()},
      {"shared", uint64_t{sim::kSharedAperture} << 32},
      {"private", uint64_t{sim::kPrivateAperture} << 32}};
  if (text == "_") return {0, ~uint64_t{0}};
  if (const size_t colon = text.find(':'); colon != std::string::npos) {
    const Value low = parse_value(text.substr(0, colon), false);
    const Value high = parse_value(text.substr(colon + 1), false);
    return {(low.bits & 0xffff) | high.bits << 16, (low.keep & 0xffff) | high.keep << 16};
  }
  for (const auto& [name, base] : bases) {
    if (!text.starts_with(name)) continue;
    return {base + (text == name ? 0 : parse_integer(text.substr(name.size())))};
  }
  const bool real = text.find_first_of(".pn") != std::string::npos;
  return {real ? parse_float(text, wide) : parse_integer(text)};
}

void append_item(std::vector<Value>& list, const std::string& item, bool wide) {
  if (const size_t star = item.find('*'); star != std::string::npos) {
    list.insert(list.end(), parse_integer(item.substr(star + 1)),
                parse_value(item.substr(0, star), wide));
    return;
  }
  const size_t dots = item.find("..");
  if (dots == std::string::npos) {
    list.push_back(parse_value(item, wide));
    return;
  }
  const size_t slash = item.find('/');
  const auto first = static_cast<int64_t>(parse_value(item.substr(0, dots), wide).bits);
  const auto last =
      static_cast<int64_t>(parse_value(item.substr(dots + 2, slash - dots - 2), wide).bits);
  const int64_t step = slash == std::string::npos ? 1 : parse_integer(item.substr(slash + 1));
  for (int64_t distance = 0; distance <= std::abs(last - first); distance += step) {
    list.push_back({static_cast<uint64_t>(first < last ? first + distance : first - distance)});
  }
}

std::vector<Value> parse_list(const std::string& text, bool wide) {
  std::vector<Value> list;
  for (size_t start = 0; start <= text.size();) {
    const size_t comma = std::min(text.find(',', start), text.size());
    append_item(list, text.substr(start, comma - start), wide);
    start = comma + 1;
  }
  return list;
}

void set(uint32_t& word, Value value, unsigned index = 0) {
  word = (word & value.keep >> (32 * index)) | value.bits >> (32 * index);
}

void assign_words(std::vector<uint32_t>& words, size_t first, const std::string& values) {
  for (const Value value : parse_list(values, false)) set(words.at(first++), value);
}

void assign_mask(WaveState& state, unsigned first, const std::string& values) {
  const std::vector<Value> list = parse_list(values, true);
  uint64_t mask = list.size() == 1 ? list[0].bits : 0;
  for (unsigned lane = 0; list.size() > 1 && lane < 64; ++lane)
    mask |= list[lane % list.size()].bits << lane;
  for (unsigned half = 0; half < state.lanes / 32; ++half)
    set(state.scalars.at(first + half), {mask}, half);
}

/// "v3", "v[4:5]" or "v3[5]", and their like.
struct Name {
  std::string file;
  unsigned first = 0;
  unsigned count = 1;
  std::optional<unsigned> lane;

  explicit Name(const std::string& text) : file(text.substr(0, text.find_first_of("[0123456789"))) {
    const size_t digits = text.find_first_of("0123456789");
    if (digits == std::string::npos) bad("a name", text);
    first = std::stoul(text.substr(digits), nullptr, 0);
    if (const size_t colon = text.find(':'); colon != std::string::npos) {
      count = std::stoul(text.substr(colon + 1)) - first + 1;
    }
    if (const size_t bracket = text.find('[', digits); bracket != std::string::npos) {
      lane = std::stoul(text.substr(bracket + 1));
    }
  }
};

void assign_vector(WaveState& state, const Name& name, const std::string& values, uint64_t lanes) {
  const unsigned first = name.first + (name.file == "a" ? WaveState::kVgprs : 0);
  const std::vector<Value> list = parse_list(values, name.count == 2);
  for (unsigned lane = name.lane.value_or(0); lane < state.lanes; ++lane) {
    const size_t position = lane - name.lane.value_or(0);
    if (name.lane ? position >= list.size() : (lanes >> lane & 1) == 0) continue;
    for (unsigned word = 0; word < name.count; ++word) {
      set(state.vector(first + word, lane), list[position % list.size()],
          name.count == 2 ? word : 0);
    }
  }
}

std::string scalar_name(size_t index) {
  for (const auto& [name, at] : kScalarNames) {
    if (at == index) return name;
  }
  return index < slot::kVcc ? fmt::format("s{}", index)
                            : fmt::format("ttmp{}", index - slot::kTtmps);
}

}  // namespace

void assign(WaveState& state, const Assignment& assignment, uint64_t lanes) {
  const auto& [text, values] = assignment;
  if (text == "mode") return set(state.mode, parse_value(values, false));
  if (text == "scc") return set(state.scalars[slot::kScc], {-parse_integer(values)});
  if (text == "vcc" || text == "exec")
    return assign_mask(state, kScalarNames.at(text + "_lo"), values);
  if (kScalarNames.contains(text))
    return assign_words(state.scalars, kScalarNames.at(text), values);

  const Name name(text);
  if (name.file == "v" || name.file == "a") return assign_vector(state, name, values, lanes);
  if (name.file == "mask") return assign_mask(state, name.first, values);
  if (name.file == "mem") return assign_words(state.memory, name.first / 4, values);
  if (name.file == "lds") return assign_words(state.lds, name.first / 4, values);
  if (name.file != "s" && name.file != "ttmp") bad("a name", text);
  const unsigned first = name.first + (name.file == "ttmp" ? slot::kTtmps : 0);
  if (name.count != 2) return assign_words(state.scalars, first, values);
  for (const unsigned word : {0, 1})
    set(state.scalars.at(first + word), parse_value(values, true), word);
}

std::string differences(const WaveState& actual, const WaveState& expected) {
  std::string text;
  unsigned count = 0;
  const auto compare = [&](std::span<const uint32_t> got, std::span<const uint32_t> wanted,
                           auto name) {
    for (size_t i = 0; i < got.size(); ++i) {
      if (got[i] == wanted[i] || ++count > 6) continue;
      text += fmt::format("  {} is {:#x}, not {:#x}\n", name(i), got[i], wanted[i]);
    }
  };
  compare({&actual.mode, 1}, {&expected.mode, 1}, [](size_t) { return "mode"; });
  compare(actual.scalars, expected.scalars, scalar_name);
  compare(actual.vectors, expected.vectors, [&](size_t i) {
    const size_t number = i / actual.lanes;
    return fmt::format("{}{}[{}]", number < WaveState::kVgprs ? 'v' : 'a',
                       number % WaveState::kVgprs, i % actual.lanes);
  });
  compare(actual.memory, expected.memory, [](size_t i) { return fmt::format("mem[{}]", 4 * i); });
  compare(actual.lds, expected.lds, [](size_t i) { return fmt::format("lds[{}]", 4 * i); });
  return text;
}

}  // namespace gfxsim::test
