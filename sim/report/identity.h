#pragma once

#include <cstdint>
#include <string>

#include "sim/report/diagnostic.h"

namespace gfxsim::sim {

/// What a finding is recognised by in another build of its code. A field is empty if unknown.
struct Identity {
  std::string check;
  std::string rule;
  std::string input;
  std::string target;
  std::string kernel;
  std::string callee;
  int64_t offset = 0;
  std::string instruction;
  std::string producer;
  std::string context;
  std::string file;
  uint64_t line = 0;

  /// Joins the rule, the target and the function.
  std::string scope() const;

  /// Joins the scope and both instructions, without the numbers that change when code moves.
  std::string shape() const;

  /// Joins the scope, both mnemonics and the source line, which survive a new register allocation.
  /// It is empty if there is no line.
  std::string statement() const;

  void move_to(const SourceLine& source);
};

Identity identity_of(const Diagnostic& diagnostic);

}  // namespace gfxsim::sim
