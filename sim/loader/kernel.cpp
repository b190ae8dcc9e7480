#include "sim/loader/kernel.h"

#include <cstdlib>
#include <memory>

#include <cxxabi.h>
#include <fmt/format.h>

namespace gfxsim::sim {
namespace {

/// The last `wanted` that is outside all brackets. An opening bracket counts as outside itself.
size_t last_unbracketed(std::string_view text, char wanted) {
  int depth = 0;
  for (size_t i = text.size(); i-- > 0;) {
    const char c = text[i];
    if (c == ')' || c == '>') ++depth;
    if (c == '(' || c == '<') --depth;
    if (c == wanted && depth == 0) return i;
  }
  return std::string_view::npos;
}

std::string describe(const Parameter& parameter) {
  switch (parameter.kind) {
    case ParameterKind::value: return fmt::format("a value of {} bytes", parameter.size);
    case ParameterKind::buffer: return parameter.read_only ? "a read-only buffer" : "a buffer";
    case ParameterKind::local: return "local memory";
    case ParameterKind::opaque: break;
  }
  return "an OpenCL " + parameter.value_kind;
}

}  // namespace

std::string demangle(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;  // or a kernel `f` would be the type `float`
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string short_name(std::string_view symbol) {
  std::string name = demangle(symbol);
  if (name == symbol) return name;
  name = name.substr(0, last_unbracketed(name, '('));
  return name.substr(last_unbracketed(name, ' ') + 1);
}

std::string signature(const Kernel& kernel) {
  std::string text = demangle(kernel.name);
  if (!kernel.metadata.lists_parameters()) return text + " does not list its arguments";
  text += kernel.metadata.parameters.empty() ? " takes no arguments" : " takes";
  for (size_t index = 0; const Parameter& parameter : kernel.metadata.parameters) {
    text += fmt::format("\n  argument {}: {}", index++, describe(parameter));
    const bool has_both = !parameter.type_name.empty() && !parameter.name.empty();
    const std::string declaration = parameter.type_name + (has_both ? " " : "") + parameter.name;
    if (!declaration.empty()) text += fmt::format(" ({})", declaration);
  }
  return text;
}

}  // namespace gfxsim::sim
