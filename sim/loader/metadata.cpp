#include "sim/loader/metadata.h"

#include <string_view>

#include "sim/loader/metadata_record.h"
#include "sim/loader/yaml_metadata.h"

namespace gfxsim::sim {
namespace {

Parameter read_parameter(const MetadataRecord& record) {
  const auto value_kind = record.required<std::string>(".value_kind");
  return {.kind = parameter_kind_named(value_kind),
          .value_kind = value_kind,
          .name = record.text(".name"),
          .type_name = record.text(".type_name"),
          .offset = record.required<uint32_t>(".offset"),
          .size = record.required<uint32_t>(".size"),
          .pointee_alignment = std::max(record.get(".pointee_align", 1U), 1U),
          .read_only = record.get(".is_const", false) ||
                       record.text(".actual_access") == "read_only" ||
                       record.text(".address_space") == "constant"};
}

KernelMetadata read_kernel(const MetadataRecord& record) {
  using Extent = std::array<uint32_t, 3>;
  KernelMetadata kernel{.kernarg_bytes = record.get(".kernarg_segment_size", 0U),
                        .whole_workgroups = record.get(".uniform_work_group_size", 0U) != 0,
                        .initializer = record.text(".kind") == "init",
                        .finalizer = record.text(".kind") == "fini"};
  kernel.max_block_size = record.get(".max_flat_workgroup_size", kernel.max_block_size);
  if (const auto block = record.get(".reqd_workgroup_size", Extent{}); block != Extent{}) {
    kernel.required_block = block;
  }
  if (const auto cluster = record.get(".cluster_dims", Extent{}); cluster != Extent{})
    kernel.cluster = cluster;
  for (char axis = 'x'; uint32_t& limit : kernel.max_workgroups) {
    limit = record.get(std::string(".max_num_workgroups_") + axis++, limit);
  }
  for (const msgpack::object& entry : record.list(".args")) {
    add_parameter(read_parameter(MetadataRecord(entry)), kernel);
  }
  return kernel;
}

}  // namespace

ParameterKind parameter_kind_named(std::string_view value_kind) {
  if (value_kind == "by_value") return ParameterKind::value;
  if (value_kind == "global_buffer") return ParameterKind::buffer;
  if (value_kind == "dynamic_shared_pointer") return ParameterKind::local;
  return ParameterKind::opaque;
}

void add_parameter(Parameter parameter, KernelMetadata& kernel) {
  const bool is_hidden = parameter.value_kind.starts_with("hidden_");
  (is_hidden ? kernel.hidden_parameters : kernel.parameters).push_back(std::move(parameter));
}

MetadataBySymbol read_metadata(const ElfFile& elf) {
  MetadataBySymbol kernels;
  for_each_in_metadata(elf, "amdhsa.kernels", [&](const msgpack::object& entry) {
    const MetadataRecord record(entry);
    kernels.emplace(record.required<std::string>(".symbol"), read_kernel(record));
  });
  return kernels;
}

std::vector<std::string> read_printf_formats(const ElfFile& elf) {
  std::vector<std::string> formats = read_yaml_printf_formats(elf);
  for_each_in_metadata(elf, "amdhsa.printf", [&](const msgpack::object& entry) {
    if (entry.type == msgpack::type::STR) formats.push_back(entry.as<std::string>());
  });
  return formats;
}

}  // namespace gfxsim::sim
