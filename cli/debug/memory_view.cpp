#include "cli/debug/memory_view.h"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "cli/debug/format.h"
#include "cli/debug/registers.h"
#include "cli/text.h"
#include "isa/error.h"

namespace gfxsim::cli::debug {
namespace {

constexpr uint64_t kMostValues = 1 << 20;

void check_bounds(uint64_t offset, uint64_t size, uint64_t limit, std::string_view what) {
  if (offset <= limit && size <= limit - offset) return;
  throw InputError("cannot read {} at byte {} of {}, which has {}", counted(size, "byte"), offset,
                   what, limit);
}

}  // namespace

const Track& MemoryView::needed_wave() const {
  if (wave == nullptr) throw InputError("the launch has ended, so only global memory is left");
  return *wave;
}

uint64_t MemoryView::argument(uint64_t number) const {
  if (number >= arguments.size()) {
    throw InputError("there is no arg{}: the launch has {}, counted from 0", number,
                     counted(arguments.size(), "argument"));
  }
  if (const auto* pointer = std::get_if<sim::PointerArgument>(&arguments[number]))
    return pointer->address;
  const auto& parameters = dispatch.kernel->metadata.parameters;
  if (std::holds_alternative<sim::LocalArgument>(arguments[number]) && number < parameters.size()) {
    uint32_t offset = 0;
    const uint64_t place = dispatch.kernarg + parameters[number].offset;
    std::memcpy(&offset, read(Space::global, place, sizeof offset).data(), sizeof offset);
    return uint64_t{sim::kSharedAperture} << 32 | offset;
  }
  throw InputError("arg{} is not a pointer", number);
}

uint64_t MemoryView::value_of(std::string_view term) const {
  while (term.starts_with(' ')) term.remove_prefix(1);
  while (term.ends_with(' ')) term.remove_suffix(1);
  if (term.empty()) throw InputError("the address lacks a term");
  if (std::isdigit(static_cast<unsigned char>(term[0])) != 0) return parse_unsigned(term);
  for (const sim::Variable& variable : dispatch.code->variables) {
    if (sim::demangle(variable.name) == term) return dispatch.code_base + variable.address;
  }
  if (term.starts_with("arg")) return argument(parse_unsigned(term.substr(3)));
  const std::vector<uint32_t> words = Registers(term, *needed_wave().state, context).words(lane);
  if (words.size() > 2) throw InputError("{} is too wide for an address", term);
  return words[0] | (words.size() == 2 ? uint64_t{words[1]} << 32 : 0);
}

uint64_t MemoryView::evaluate(std::string_view sum) const {
  uint64_t total = 0;
  for (const std::string_view addend : split(sum, '+')) {
    const std::vector<std::string_view> terms = split(addend, '-');
    total += value_of(terms[0]);
    for (const std::string_view term : std::span(terms).subspan(1)) total -= value_of(term);
  }
  return total;
}

std::vector<std::byte> MemoryView::read(Space space, uint64_t address, uint64_t size) const {
  std::vector<std::byte> bytes(size);
  if (space == Space::global) {
    const sim::Region* region = context.memory.find(address);
    if (region == nullptr) {
      throw InputError("cannot read {:#x}: {}", address,
                       context.memory.describe_miss(address, size));
    }
    check_bounds(address - region->base, size, region->size, region->name);
    std::copy_n(region->host + (address - region->base), size, bytes.begin());
  } else if (space == Space::lds) {
    const std::span<const std::byte> lds = needed_wave().group->lds;
    check_bounds(address, size, lds.size(), "LDS");
    std::copy_n(lds.data() + address, size, bytes.begin());
  } else {
    check_bounds(address, size, needed_wave().group->scratch_bytes, "the lane's scratch");
    for (uint64_t at = address; std::byte& byte : bytes) {
      byte = wave->state->scratch[(at / 4 * wave->state->lanes() + lane) * 4 + at % 4];
      ++at;
    }
  }
  return bytes;
}

std::string MemoryView::show(Space space, std::string_view sum, std::string_view letters) const {
  const size_t digits = std::min(letters.find_first_not_of("0123456789"), letters.size());
  const uint64_t count = digits == 0 ? 1 : parse_unsigned(letters.substr(0, digits));
  if (count == 0 || count > kMostValues) throw InputError("give a count of 1 to {}", kMostValues);
  const Format format(letters.substr(digits), 4);

  uint64_t address = evaluate(sum);
  for (const auto& [aperture, meant] : {std::pair(sim::kSharedAperture, Space::lds),
                                        std::pair(sim::kPrivateAperture, Space::scratch)}) {
    if (address >> 32 != aperture || (space != Space::global && space != meant)) continue;
    space = meant;
    address = static_cast<uint32_t>(address);
  }
  const std::vector<std::string> values = format.show(read(space, address, count * format.bytes()));

  const size_t width = std::ranges::max(values, {}, &std::string::size).size();
  const size_t columns = format.bytes() < 4 ? 8 : 4;
  std::string text;
  for (size_t i = 0; i < values.size(); i += columns) {
    const uint64_t at = address + i * format.bytes();
    if (space == Space::global) {
      const sim::Region& region = *context.memory.find(at);
      text += fmt::format("{:#x} <{} + {}>:", at, region.name, at - region.base);
    } else {
      text += space == Space::lds ? fmt::format("lds {}:", at)
                                  : fmt::format("scratch {} of lane {}:", at, lane);
    }
    const auto row = std::span(values).subspan(i, std::min(columns, values.size() - i));
    text += fmt::format("\t{:>{}}\n", fmt::join(row, "  "), width);
  }
  return text;
}

}  // namespace gfxsim::cli::debug
