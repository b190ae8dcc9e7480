#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "cli/argument_spec.h"
#include "cli/file_format.h"
#include "cli/npy.h"
#include "sim/loader/parameter_type.h"
#include "sim/state/memory.h"
#include "sim/support/output_files.h"

namespace gfxsim::cli {

/// Moves the buffers of a launch's arguments between their files and the device's memory.
class Buffers {
 public:
  /// Allocates and fills each buffer, and points `arguments` at the buffers and their aliases.
  /// `declared` is empty if the kernel does not list its parameters.
  Buffers(std::span<const ArgumentSpec> specs, std::span<const sim::ParameterType> declared,
          sim::Memory& memory, std::span<sim::Argument> arguments);

  /// Throws InputError if the disks could not take the outputs now.
  void require_room_to_save() const;

  /// Stages each buffer that has an output, and may leave its bytes in the file's order.
  void save(sim::OutputFiles& files) &&;

 private:
  struct Buffer {
    const sim::Region* region = nullptr;  // null for an argument that is no buffer
    ArrayFormat format;
    std::optional<std::filesystem::path> output;
    FileFormat output_format = FileFormat::raw;
  };

  Buffer create(const ArgumentSpec& spec, size_t index, const sim::ParameterType& declared,
                sim::Memory& memory);
  uint64_t address_of(const AliasSpec& alias) const;

  std::vector<Buffer> buffers_;  // one for each argument
  uint64_t total_bytes_ = 0;
};

}  // namespace gfxsim::cli
