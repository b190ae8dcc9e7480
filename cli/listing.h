#pragma once

#include <string_view>

#include "sim/loader/code_object.h"

/// Prints a disassembly on standard output, laid out as llvm-objdump's.
namespace gfxsim::cli {

struct ListingOptions {
  bool implicit = false;  // adds each instruction's implicit operands
  bool wave64 = false;    // This applies to code that has no kernel descriptor.
};

/// Lists every section of code, under a heading that names the file.
void print_listing(std::string_view path, const sim::CodeObject& code, ListingOptions options);

void print_listing(const sim::CodeObject& code, const sim::Kernel& kernel, ListingOptions options);

}  // namespace gfxsim::cli
