#include "cli/disasm_command.h"

#include "cli/listing.h"

namespace gfxsim::cli {

ExitStatus execute(const DisasmRequest& request) {
  const sim::CodeObjects objects = request.file.read_one_target();
  const ListingOptions options{.implicit = request.implicit, .wave64 = request.file.options.wave64};
  if (request.file.kernel) {
    const auto [code, kernel] = sim::choose_kernel(objects, request.file.kernel);
    print_listing(*code, *kernel, options);
  } else {
    for (const auto& code : objects) print_listing(request.file.path, *code, options);
  }
  return ExitStatus::ok;
}

}  // namespace gfxsim::cli
