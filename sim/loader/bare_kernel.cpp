#include "sim/loader/bare_kernel.h"

#include "sim/loader/descriptor.h"

namespace gfxsim::sim {

void add_bare_kernel(CodeObject& code, unsigned wave_size) {
  if (code.sections.empty()) return;
  code.bare = true;
  const uint64_t entry = code.sections.front().address;
  if (code.symbols.empty() || code.symbols.front().address != entry) {
    code.symbols.insert(code.symbols.begin(),
                        {.name = kUnnamedKernel, .address = entry, .function = true});
  }
  code.add_kernel({.name = std::string(code.symbols.front().name),
                   .entry = entry,
                   .descriptor = bare_descriptor(code.target(), wave_size)});
}

CodeObject read_raw_code(const SharedBytes& bytes, const TargetId& target, bool wave64) {
  if (bytes.bytes.empty()) throw InputError("the file is empty");
  CodeObject code{.file = bytes, .image = bytes, .target_id = target, .kind = CodeKind::raw};
  code.segments.push_back(
      {.size = bytes.bytes.size(), .contents = bytes.bytes, .executable = true});
  code.sections.push_back({.name = ".text", .bytes = bytes.bytes});
  add_bare_kernel(code, choose_wave_size(code.target(), wave64));
  return code;
}

}  // namespace gfxsim::sim
