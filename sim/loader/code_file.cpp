#include "sim/loader/code_file.h"

#include <algorithm>

#include "sim/loader/file_kind.h"
#include "sim/loader/input_file.h"

namespace gfxsim::sim {
namespace {

CodeObject read_only_object(const SharedBytes& file) {
  switch (recognise(file.bytes)) {
    case FileKind::code_object: break;
    case FileKind::bundle: throw InputError("this is an offload bundle, which is not read yet");
    case FileKind::host_binary: throw InputError("this is a host binary, which is not read yet");
    case FileKind::assembly: throw InputError("this is text, and assembly is not read yet");
  }
  return read_code_object(file);
}

/// An entry of the usual kind, not one that constructs or destroys global variables.
bool is_ordinary(const Kernel& kernel) {
  return !kernel.metadata.initializer && !kernel.metadata.finalizer;
}

template <class Predicate>
std::vector<KernelInCode> kernels_where(const CodeObjects& objects, const Predicate& wanted) {
  std::vector<KernelInCode> found;
  for (const auto& code : objects) {
    for (const Kernel& kernel : code->kernels) {
      if (wanted(kernel)) found.push_back({code, &kernel});
    }
  }
  return found;
}

std::vector<KernelInCode> kernels_named(const CodeObjects& objects, std::string_view name) {
  auto found = kernels_where(objects, [&](const Kernel& kernel) { return kernel.name == name; });
  if (!found.empty()) {
    // A template's instance can be in several of a program's code objects.
    found.resize(1);
    return found;
  }
  return kernels_where(objects, [&](const Kernel& kernel) {
    return demangle(kernel.name) == name || short_name(kernel.name) == name;
  });
}

std::string list_of(const std::vector<KernelInCode>& kernels) {
  constexpr size_t kMostListed = 40;
  std::string text;
  for (const auto& [code, kernel] :
       std::span(kernels).first(std::min(kernels.size(), kMostListed))) {
    text += "\n  " + demangle(kernel->name);
  }
  if (kernels.size() > kMostListed) {
    text += fmt::format("\n  and {} more, which `gfxsim info` lists", kernels.size() - kMostListed);
  }
  return text;
}

}  // namespace

CodeObjects read_code_file(const std::filesystem::path& path, const FileOptions& options) {
  return naming_file(path.native(), [&] {
    const auto code = std::make_shared<const CodeObject>(read_only_object(InputFile(path).map()));
    if (options.target && !code->target_id.runs_on(*options.target)) {
      throw InputError("there is no code for {}, only for {}", options.target->text(),
                       code->target_id.text());
    }
    return CodeObjects{code};
  });
}

KernelInCode choose_kernel(const CodeObjects& objects, const std::optional<std::string>& name) {
  const std::vector<KernelInCode> all = kernels_where(objects, is_ordinary);
  if (all.empty()) throw InputError("the file has no kernel");
  const std::vector<KernelInCode> found = name ? kernels_named(objects, *name) : all;
  if (found.empty()) throw InputError("no kernel is named '{}'; there are:{}", *name, list_of(all));
  if (found.size() > 1) throw InputError("choose a kernel with --kernel:{}", list_of(found));
  return found.front();
}

}  // namespace gfxsim::sim
