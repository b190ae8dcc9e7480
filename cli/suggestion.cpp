#include "cli/suggestion.h"

#include <algorithm>
#include <cctype>

#include "cli/scalar_type.h"
#include "cli/text.h"
#include "sim/loader/parameter_type.h"

namespace gfxsim::cli {
namespace {

constexpr uint32_t kUsualBlockSize = 256;

std::string value_spec(const sim::Parameter& parameter, const sim::ParameterType& declared) {
  const ScalarType* type = scalar_type_for(declared.element);
  if (type == nullptr && parameter.type_name.empty()) {
    type = scalar_type_named(fmt::format("u{}", 8 * uint64_t{parameter.size}));
  }
  constexpr uint32_t kLongestSpelledOut = 4096;
  const size_t size = std::min(parameter.size, kLongestSpelledOut);
  if (type == nullptr) return "bytes:" + std::string(2 * size, '0');
  return fmt::format("{}:{}", type->name, fmt::join(std::vector<int>(size / type->bytes), ","));
}

std::string buffer_spec(const sim::Parameter& parameter, const sim::ParameterType& declared,
                        size_t index, uint32_t work_items) {
  const bool plain_name =
      !parameter.name.empty() && std::ranges::all_of(parameter.name, [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_';
      });
  const std::string path = (plain_name ? parameter.name : fmt::format("arg{}", index)) + ".npy";
  if (parameter.read_only) return "in:" + path;
  const ScalarType* type = scalar_type_for(declared.element);
  if (type == nullptr) return fmt::format("out:{}:u32:{}", path, work_items);
  const uint64_t width = declared.count == 3 ? 4 : declared.count;
  return fmt::format("out:{}:{}:{}", path, type->name, work_items * width);
}

std::string spec_for(const sim::Parameter& parameter, const sim::ParameterType& declared,
                     size_t index, uint32_t work_items) {
  switch (parameter.kind) {
    case sim::ParameterKind::value: return value_spec(parameter, declared);
    case sim::ParameterKind::buffer: return buffer_spec(parameter, declared, index, work_items);
    case sim::ParameterKind::local:
      return fmt::format("local:{}", uint64_t{work_items} * parameter.pointee_alignment);
    case sim::ParameterKind::opaque: break;
  }
  return "null";
}

}  // namespace

Suggester::Suggester(const FileRequest& file, const sim::CodeObjects& objects)
    : start_("gfxsim run " + shell_quoted(file.path)) {
  if (file.options.raw) start_ += " --raw";
  if (file.options.wave64) start_ += " --wave64";
  for (const std::string& definition : file.options.definitions) {
    start_ += " --defsym " + shell_quoted(definition);
  }
  for (const std::filesystem::path& folder : file.options.include_folders) {
    start_ += " -I " + shell_quoted(folder.native());
  }
  for (const auto& code : objects) kernel_counts_[code->target_id.text()] += code->kernels.size();
  needs_target_ = file.options.target || kernel_counts_.size() > 1;
}

std::string Suggester::command_for(const sim::CodeObject& code, const sim::Kernel& kernel) const {
  const sim::KernelMetadata& metadata = kernel.metadata;
  const std::array<uint32_t, 3> block = metadata.required_block.value_or(
      std::array<uint32_t, 3>{std::min(metadata.max_block_size, kUsualBlockSize), 1, 1});
  const size_t dimensions = block[2] > 1 ? 3 : block[1] > 1 ? 2 : 1;

  std::string command = start_;
  const std::string target = code.target_id.text();
  if (needs_target_) command += " --target " + target;
  if (kernel_counts_.at(target) > 1) command += " --kernel " + shell_quoted(kernel.name);
  command += fmt::format(" --grid {} --block {}", fmt::join(std::vector<int>(dimensions, 1), ","),
                         fmt::join(std::span(block).first(dimensions), ","));
  const std::vector<sim::ParameterType> types = sim::parameter_types(kernel);
  for (size_t i = 0; i < types.size(); ++i) {
    command +=
        " --arg " + spec_for(metadata.parameters[i], types[i], i, block[0] * block[1] * block[2]);
  }
  return command;
}

}  // namespace gfxsim::cli
