#include "cli/debug/memory_view.h"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "cli/debug/format.h"
#include "cli/text.h"
#include "isa/error.h"
#include "sim/debug/registers.h"

namespace gfxsim::cli::debug {
namespace {

constexpr uint64_t kMaxValues = 1 << 20;

}  // namespace

uint64_t MemoryView::argument(uint64_t number) const {
  if (number >= arguments.size()) {
    throw InputError("there is no arg{}: the launch has {}, counted from 0", number,
                     counted(arguments.size(), "argument"));
  }
  if (const auto* pointer = std::get_if<sim::PointerArgument>(&arguments[number]))
    return pointer->address;
  const auto& parameters = debugger.kernel().metadata.parameters;
  if (std::holds_alternative<sim::LocalArgument>(arguments[number]) && number < parameters.size()) {
    uint32_t offset = 0;
    const uint64_t place = debugger.dispatch().kernarg + parameters[number].offset;
    std::memcpy(&offset, memory.read({Space::global, place}, sizeof offset).data(), sizeof offset);
    return uint64_t{sim::kSharedAperture} << 32 | offset;
  }
  throw InputError("arg{} is not a pointer", number);
}

uint64_t MemoryView::value_of(std::string_view term) const {
  while (term.starts_with(' ')) term.remove_prefix(1);
  while (term.ends_with(' ')) term.remove_suffix(1);
  if (term.empty()) throw InputError("the address lacks a term");
  if (std::isdigit(static_cast<unsigned char>(term[0])) != 0) return parse_unsigned(term);
  const sim::Dispatch& dispatch = debugger.dispatch();
  for (const sim::Variable& variable : dispatch.code->variables) {
    if (sim::demangle(variable.name) == term) return dispatch.code_base + variable.address;
  }
  if (term.starts_with("arg")) return argument(parse_unsigned(term.substr(3)));
  const sim::Wave& wave = *memory.required_wave().state;
  const std::vector<uint32_t> words = sim::debug::read_registers(
      sim::debug::find_registers(term, memory.context), wave, memory.context.layout, memory.lane);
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

std::string MemoryView::show(Space named_space, std::string_view sum,
                             std::string_view letters) const {
  const size_t digits = std::min(letters.find_first_not_of("0123456789"), letters.size());
  const uint64_t count = digits == 0 ? 1 : parse_unsigned(letters.substr(0, digits));
  if (count == 0 || count > kMaxValues) throw InputError("give a count of 1 to {}", kMaxValues);
  const Format format(letters.substr(digits), 4);

  const Address start = sim::debug::resolve_flat({named_space, evaluate(sum)});
  const std::vector<std::string> values = format.show(memory.read(start, count * format.bytes()));

  const size_t width = std::ranges::max(values, {}, &std::string::size).size();
  const size_t columns = format.bytes() < 4 ? 8 : 4;
  std::string text;
  for (size_t i = 0; i < values.size(); i += columns) {
    const uint64_t at = start.offset + i * format.bytes();
    if (start.space == Space::global) {
      const sim::Region& region = *memory.context.memory.find(at);
      text += fmt::format("{:#x} <{} + {}>:", at, region.name, at - region.base);
    } else {
      text += start.space == Space::lds ? fmt::format("lds {}:", at)
                                        : fmt::format("scratch {} of lane {}:", at, memory.lane);
    }
    const auto row = std::span(values).subspan(i, std::min(columns, values.size() - i));
    text += fmt::format("\t{:>{}}\n", fmt::join(row, "  "), width);
  }
  return text;
}

}  // namespace gfxsim::cli::debug
