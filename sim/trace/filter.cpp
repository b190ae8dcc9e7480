#include "sim/trace/filter.h"

#include <algorithm>

#include "sim/loader/kernel_choice.h"
#include "sim/support/places.h"

namespace gfxsim::sim::trace {
namespace {

bool none_or_any(const auto& terms, auto matches) {
  return terms.empty() || std::ranges::any_of(terms, matches);
}

}  // namespace

void Filter::add(std::string_view term) {
  const size_t equals = term.find('=');
  const std::string_view key = term.substr(0, equals == term.npos ? 0 : equals);
  const std::string_view value = term.substr(equals + 1);
  if (key == "kernel") {
    kernels_.emplace_back(value);
  } else if (key == "workgroup") {
    workgroups_.push_back(parse_workgroup(value));
  } else if (key == "wave") {
    waves_.push_back(parse_wave(value));
  } else if (key == "offset") {
    offsets_.push_back(parse_range(value));
  } else {
    throw InputError("give kernel=NAME, workgroup=X[,Y[,Z]], wave=N or offset=FIRST[..LAST]");
  }
  terms_.emplace_back(term);
}

bool Filter::passes(const Kernel& kernel) const {
  return none_or_any(kernels_, [&](const std::string& name) { return is_named(kernel, name); });
}

bool Filter::passes(const WaveId& wave) const {
  return none_or_any(workgroups_, [&](const Extent& id) { return id == wave.workgroup; }) &&
         none_or_any(waves_, [&](unsigned index) { return index == wave.wave; });
}

bool Filter::passes(int64_t offset) const {
  return none_or_any(
      offsets_, [&](const auto& range) { return range.first <= offset && offset <= range.second; });
}

}  // namespace gfxsim::sim::trace
