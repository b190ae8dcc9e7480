#include "cli/info_command.h"

#include "cli/json.h"
#include "cli/suggestion.h"
#include "cli/text.h"

namespace gfxsim::cli {
namespace {

std::string resources_of(const sim::KernelDescriptor& descriptor) {
  return fmt::format("wave{}, {} VGPRs, {} SGPRs, {} bytes of LDS, {} bytes of scratch{}",
                     descriptor.wave_size, descriptor.vgpr_count, descriptor.sgpr_count,
                     descriptor.lds_bytes, descriptor.scratch_bytes,
                     descriptor.dynamic_stack ? " and a dynamic stack" : "");
}

std::string block_of(const sim::KernelMetadata& metadata) {
  if (metadata.required_block) {
    return fmt::format("exactly {}", fmt::join(*metadata.required_block, ","));
  }
  return fmt::format("at most {} work-items", metadata.max_block_size);
}

std::string info_text(const sim::CodeObject& code, const Suggester& suggester) {
  const std::string kind =
      code.version == 0 ? "raw instructions" : fmt::format("code object version {}", code.version);
  std::string text = fmt::format("{}: {}, {} kernel{}\n", code.target_id.text(), kind,
                                 code.kernels.size(), code.kernels.size() == 1 ? "" : "s");
  for (const sim::Kernel& kernel : code.kernels) {
    text += fmt::format("\n{}\n  resources: {}\n  block: {}\n  {}\n", sim::signature(kernel),
                        resources_of(kernel.descriptor), block_of(kernel.metadata),
                        suggester.command_for(code, kernel));
  }
  return text;
}

}  // namespace

ExitStatus execute(const InfoRequest& request) {
  const sim::CodeObjects objects = request.file.read();
  const Suggester suggester(request.file, objects);
  if (request.json) {
    print_result(info_json(objects, suggester));
    return ExitStatus::ok;
  }
  for (const auto& code : objects) {
    if (code != objects.front()) print_result("\n");
    print_result(printable(info_text(*code, suggester)));
  }
  return ExitStatus::ok;
}

}  // namespace gfxsim::cli
