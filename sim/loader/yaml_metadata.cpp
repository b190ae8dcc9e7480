#include "sim/loader/yaml_metadata.h"

#include <algorithm>
#include <bit>
#include <cctype>

#include <yaml-cpp/yaml.h>

#include "sim/state/align.h"

namespace gfxsim::sim {
namespace {

constexpr uint32_t kYamlNote = 10;
constexpr size_t kMaxYamlBytes = 16 << 20;

/// Turns HiddenGlobalOffsetX into hidden_global_offset_x.
std::string modern_value_kind(std::string_view name) {
  if (name == "HiddenMultiGridSyncArg") return "hidden_multigrid_sync_arg";
  std::string kind;
  for (const unsigned char letter : name) {
    if (std::isupper(letter) != 0 && !kind.empty()) kind += '_';
    kind += static_cast<char>(std::tolower(letter));
  }
  return kind;
}

/// Reads one document. An alias lets a few bytes stand for any node, so everything that is looked
/// at is counted against the size of the text.
class YamlReader {
 public:
  explicit YamlReader(std::string_view text)
      : root_(YAML::Load(std::string(text))), work_left_(kWorkPerByte * text.size()) {}

  void read_kernels(MetadataBySymbol& kernels) {
    for (const YAML::Node& kernel : list(root_, "Kernels")) {
      kernels.emplace(text(kernel, "Name"), read_kernel(kernel));
    }
  }

  void read_formats(std::vector<std::string>& formats) {
    for (const YAML::Node& format : list(root_, "Printf")) {
      spend(format.Scalar().size());
      formats.push_back(format.Scalar());
    }
  }

 private:
  static constexpr size_t kWorkPerByte = 16;

  void spend(size_t work) {
    if (work >= work_left_) throw InputError("damaged metadata: its aliases repeat too much");
    work_left_ -= work + 1;
  }

  /// A null node if the key, or the map itself, is absent.
  YAML::Node find(const YAML::Node& map, std::string_view key) {
    if (map.IsNull()) return {};
    if (!map.IsMap()) throw InputError("damaged metadata: expected a map");
    spend(map.size());
    for (const auto& entry : map) {
      if (entry.first.Scalar() != key) continue;
      spend(entry.second.Scalar().size());
      return entry.second;
    }
    return {};
  }

  YAML::Node list(const YAML::Node& map, std::string_view key) {
    const YAML::Node value = find(map, key);
    if (!value.IsNull() && !value.IsSequence()) {
      throw InputError("damaged metadata: {} is not a list", key);
    }
    spend(value.size());
    return value;
  }

  template <class T>
  T get(const YAML::Node& map, std::string_view key, const T& otherwise) {
    const YAML::Node value = find(map, key);
    try {
      return value.IsNull() ? otherwise : value.as<T>();
    } catch (const YAML::BadConversion&) {
      throw InputError("damaged metadata: {} has the wrong type or is out of range", key);
    }
  }

  std::string text(const YAML::Node& map, std::string_view key) {
    return get(map, key, std::string());
  }

  /// Version 2 gives no offsets: each argument follows the one before, which ends at `end`.
  Parameter read_parameter(const YAML::Node& argument, uint64_t end) {
    const std::string value_kind = modern_value_kind(text(argument, "ValueKind"));
    const uint32_t size = get(argument, "Size", 0U);
    const uint32_t alignment = get(argument, "Align", 0U);
    if (value_kind.empty() || !std::has_single_bit(alignment)) {
      throw InputError("damaged metadata: an argument lacks its ValueKind or a valid Align");
    }
    const uint64_t offset = align_up(end, alignment);
    if (offset + size > UINT32_MAX) throw InputError("damaged metadata: Size is out of range");
    return {.kind = parameter_kind_named(value_kind),
            .value_kind = value_kind,
            .name = text(argument, "Name"),
            .type_name = text(argument, "TypeName"),
            .offset = static_cast<uint32_t>(offset),
            .size = size,
            .pointee_alignment = std::max(get(argument, "PointeeAlign", 1U), 1U),
            .read_only = get(argument, "IsConst", false) ||
                         text(argument, "ActualAccQual") == "ReadOnly" ||
                         text(argument, "AddrSpaceQual") == "Constant"};
  }

  KernelMetadata read_kernel(const YAML::Node& node) {
    using Extent = std::array<uint32_t, 3>;
    const YAML::Node properties = find(node, "CodeProps");
    KernelMetadata kernel{.kernarg_bytes = get(properties, "KernargSegmentSize", 0U)};
    if (const uint32_t most = get(properties, "MaxFlatWorkGroupSize", 0U); most != 0) {
      kernel.max_block_size = most;
    }
    const Extent block = get(find(node, "Attrs"), "ReqdWorkGroupSize", Extent{});
    if (block != Extent{}) kernel.required_block = block;
    uint64_t end = 0;
    for (const YAML::Node& argument : list(node, "Args")) {
      Parameter parameter = read_parameter(argument, end);
      end = parameter.offset + parameter.size;
      add_parameter(std::move(parameter), kernel);
    }
    return kernel;
  }

  YAML::Node root_;
  size_t work_left_;
};

void for_each_yaml_note(const ElfFile& elf, const auto& visit) {
  size_t bytes = 0;
  for (const Bytes note : elf.notes("AMD", kYamlNote)) {
    bytes += note.size();
    if (bytes > kMaxYamlBytes) {
      throw InputError("YAML metadata may have at most {} MiB", kMaxYamlBytes >> 20);
    }
    try {
      YamlReader reader(as_text(note).substr(0, as_text(note).find('\0')));
      visit(reader);
    } catch (const YAML::Exception& error) {
      throw InputError("damaged metadata: {}", error.msg);
    }
  }
}

}  // namespace

MetadataBySymbol read_yaml_metadata(const ElfFile& elf) {
  MetadataBySymbol kernels;
  for_each_yaml_note(elf, [&](YamlReader& reader) { reader.read_kernels(kernels); });
  return kernels;
}

std::vector<std::string> read_yaml_printf_formats(const ElfFile& elf) {
  std::vector<std::string> formats;
  for_each_yaml_note(elf, [&](YamlReader& reader) { reader.read_formats(formats); });
  return formats;
}

}  // namespace gfxsim::sim
