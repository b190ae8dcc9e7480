#include "sim/loader/inlined_calls.h"

#include <iterator>

#include "sim/loader/dwarf_path.h"

namespace gfxsim::sim {
namespace {

/// 0 if the entry lacks it.
unsigned number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return static_cast<unsigned>(value);
}

std::optional<Expansion> read_call(Dwarf_Die& call) {
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(dwarf_diecu(&call, &unit, nullptr, nullptr), &files, nullptr) != 0) {
    return std::nullopt;
  }
  const char* file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr);
  const unsigned line = number_of(call, DW_AT_call_line);
  if (file == nullptr || line == 0) return std::nullopt;
  const char* name = dwarf_diename(&call);
  return Expansion{Expansion::Kind::inlined,
                   name != nullptr ? name : "",
                   {path_in_unit(unit, file), line, number_of(call, DW_AT_call_column)}};
}

}  // namespace

InlinedCalls::InlinedCalls(Dwarf* dwarf) : dwarf_(dwarf) {
  Dwarf_CU* cursor = nullptr;
  Dwarf_Die unit;
  while (dwarf_get_units(dwarf, cursor, &cursor, nullptr, nullptr, &unit, nullptr) == 0) {
    add_children(dwarf_dieoffset(&unit), std::nullopt, 0);
  }
}

void InlinedCalls::add_children(uint64_t die, Index caller, unsigned depth) {
  constexpr unsigned kMaxDepth = 256;
  Dwarf_Die child;
  if (depth == kMaxDepth || dwarf_offdie(dwarf_, die, &child) == nullptr) return;
  for (int status = dwarf_child(&child, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    Index innermost = caller;
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
      innermost = calls_.size();
      calls_.push_back({dwarf_dieoffset(&child), caller});
      Dwarf_Addr base = 0;
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      for (ptrdiff_t next = 0; (next = dwarf_ranges(&child, next, &base, &start, &end)) > 0;) {
        if (start < end) assign(start, end, *innermost);
      }
    }
    add_children(dwarf_dieoffset(&child), innermost, depth + 1);
  }
}

/// A call comes after its caller, and so takes its part of the caller's addresses.
void InlinedCalls::assign(uint64_t start, uint64_t end, size_t call) {
  const auto after = innermost_.try_emplace(end, innermost_at(end)).first;
  innermost_.erase(innermost_.lower_bound(start), after);
  innermost_.emplace(start, call);
}

InlinedCalls::Index InlinedCalls::innermost_at(uint64_t address) const {
  return std::prev(innermost_.upper_bound(address))->second;
}

std::vector<Expansion> InlinedCalls::at(uint64_t address) const {
  std::vector<Expansion> chain;
  for (Index call = innermost_at(address); call; call = calls_[*call].caller) {
    Dwarf_Die die;
    if (dwarf_offdie(dwarf_, calls_[*call].die, &die) == nullptr) continue;
    if (auto expansion = read_call(die)) chain.push_back(std::move(*expansion));
  }
  return chain;
}

}  // namespace gfxsim::sim
