#include "sim/loader/shaders.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "sim/loader/descriptor.h"
#include "sim/loader/metadata_record.h"
#include "sim/loader/wave_size.h"

namespace gfxsim::sim {
namespace {

/// The values that a driver is to write to the GPU's registers, by their address in words.
using RegisterValues = std::map<uint32_t, uint32_t>;

struct ShaderStage {
  std::string_view name;
  uint32_t rsrc1;  // its PGM_RSRC1 register, which PGM_RSRC2 follows
  uint32_t wave32_register = 0;
  unsigned wave32_bit = 0;

  bool is_compute() const { return name == "cs"; }
};

constexpr uint32_t kDispatchInitiator = 0x2e00;
constexpr uint32_t kComputeTmpringSize = 0x2e18;
constexpr uint32_t kPsInControl = 0xa1b6;
constexpr uint32_t kSpiTmpringSize = 0xa1ba;
constexpr uint32_t kShaderStagesEn = 0xa2d5;

constexpr std::array kShaderStages{ShaderStage{"cs", 0x2e12, kDispatchInitiator, 15},
                                   ShaderStage{"ps", 0x2c0a, kPsInControl, 15},
                                   ShaderStage{"vs", 0x2c4a, kShaderStagesEn, 23},
                                   ShaderStage{"gs", 0x2c8a, kShaderStagesEn, 22},
                                   ShaderStage{"hs", 0x2d0a, kShaderStagesEn, 21},
                                   ShaderStage{"es", 0x2cca},
                                   ShaderStage{"ls", 0x2d4a}};

uint32_t value_in(const RegisterValues& registers, uint32_t address) {
  const auto found = registers.find(address);
  return found != registers.end() ? found->second : 0;
}

/// Calls `visit` with each register and its value.
void for_each_pair(Bytes pairs, const auto& visit) {
  for (uint64_t at = 0; at < pairs.size(); at += 8) {
    const auto [address, value] = read_at<std::array<uint32_t, 2>>(pairs, at, "a register's value");
    visit(address, value);
  }
}

ShaderConfig config_in(const RegisterValues& registers, const ShaderStage& stage) {
  return {.rsrc1 = value_in(registers, stage.rsrc1),
          .compute_rsrc2 = stage.is_compute() ? value_in(registers, stage.rsrc1 + 1) : 0};
}

class ShaderReader {
 public:
  ShaderReader(bool wave64, CodeObject& code) : wave64_(wave64), code_(code) {
    for (const CodeSymbol& symbol : code.symbols) symbols_.emplace(symbol.name, &symbol);
    for (const Kernel& kernel : code.kernels) entries_.insert(kernel.entry);
  }

  void read_pal_pipeline(const MetadataRecord& pipeline) {
    const auto registers = pipeline.get(".registers", RegisterValues());
    const MetadataRecord stages = pipeline.map(".hardware_stages");
    for (const ShaderStage& stage : kShaderStages) {
      const MetadataRecord record = stages.map(fmt::format(".{}", stage.name));
      ShaderConfig config = pal_config(registers, stage);
      config.vgprs = record.get(".vgpr_count", 0U);
      config.sgprs = record.get(".sgpr_count", 0U);
      if (!registers.contains(stage.rsrc1) && config.vgprs + config.sgprs == 0) continue;
      config.wave_size = record.get(".wavefront_size", config.wave_size);
      config.lds_bytes = record.get(".lds_size", 0U);
      config.scratch_bytes = record.get(".scratch_memory_size", 0U);
      config.dynamic_vgprs =
          stage.is_compute() && pipeline.map(".compute_registers").get(".dynamic_vgpr_en", false);
      add_named(record.get(".entry_point_symbol", record.text(".entry_point")), stage, config);
    }
  }

  /// The first form of PAL's metadata is nothing but registers.
  void read_pal_registers(Bytes note) {
    RegisterValues registers;
    for_each_pair(note, [&](uint32_t address, uint32_t value) { registers[address] |= value; });
    for (const ShaderStage& stage : kShaderStages) {
      if (registers.contains(stage.rsrc1)) add_named("", stage, pal_config(registers, stage));
    }
  }

  /// The section has a list for each function, in order, which starts with a PGM_RSRC1 register. It
  /// gives addresses in bytes.
  void read_config(Bytes section) {
    std::vector<std::pair<const ShaderStage*, RegisterValues>> lists;
    for_each_pair(section, [&](uint32_t address, uint32_t value) {
      const auto* stage = std::ranges::find(kShaderStages, address / 4, &ShaderStage::rsrc1);
      if (stage != kShaderStages.end()) lists.emplace_back(stage, RegisterValues());
      if (!lists.empty()) lists.back().second[address / 4] = value;
    });
    std::vector<const CodeSymbol*> functions;
    for (const CodeSymbol& symbol : code_.symbols) {
      const bool is_alias = !functions.empty() && functions.back()->address == symbol.address;
      if (symbol.function && !is_alias) functions.push_back(&symbol);
    }
    if (functions.size() != lists.size()) return;  // so each is checked with every register
    for (size_t i = 0; const auto& [stage, registers] : lists) {
      const CodeSymbol& function = *functions[i++];
      // A function that shaders call has the registers of a compute shader, but blank or too few.
      if (stage->is_compute() &&
          (value_in(registers, stage->rsrc1) == 0 || !registers.contains(stage->rsrc1 + 1))) {
        continue;
      }
      ShaderConfig config = config_in(registers, *stage);
      config.tmpring_size =
          value_in(registers, stage->is_compute() ? kComputeTmpringSize : kSpiTmpringSize);
      add(function, *stage, config);
    }
  }

 private:
  static ShaderConfig pal_config(const RegisterValues& registers, const ShaderStage& stage) {
    ShaderConfig config = config_in(registers, stage);
    if (registers.contains(stage.rsrc1) && stage.wave32_register != 0) {
      const uint32_t value = value_in(registers, stage.wave32_register);
      config.wave_size = (value >> stage.wave32_bit & 1) != 0 ? 32 : 64;
    }
    return config;
  }

  void add_named(const std::string& name, const ShaderStage& stage, const ShaderConfig& config) {
    const auto found =
        symbols_.find(name.empty() ? fmt::format("_amdgpu_{}_main", stage.name) : name);
    if (found != symbols_.end()) add(*found->second, stage, config);
  }

  void add(const CodeSymbol& symbol, const ShaderStage& stage, ShaderConfig config) {
    if (!entries_.insert(symbol.address).second) return;
    if (!code_.target().has_wave_size(config.wave_size)) {
      config.wave_size = infer_wave_size(code_.target(), wave64_, instructions_of(symbol));
    }
    code_.add_kernel({.name = std::string(symbol.name),
                      .entry = symbol.address,
                      .descriptor = shader_descriptor(config, code_.target())});
    // A driver puts a shader together from parts, each of which runs on into the next.
    code_.is_partial |= !stage.is_compute();
  }

  /// From the symbol up to the next function.
  Bytes instructions_of(const CodeSymbol& symbol) const {
    const Segment* segment = code_.segment_at(symbol.address);
    if (segment == nullptr || symbol.address - segment->address > segment->contents.size())
      return {};
    const Bytes rest = segment->contents.subspan(symbol.address - segment->address);
    const auto end = code_.symbols.cend();
    const auto next = std::find_if(
        code_.symbols.cbegin() + (&symbol - code_.symbols.data()), end,
        [&](const CodeSymbol& it) { return it.function && it.address > symbol.address; });
    return next == end ? rest : rest.first(std::min(rest.size(), next->address - symbol.address));
  }

  bool wave64_;
  CodeObject& code_;
  std::map<std::string_view, const CodeSymbol*, std::less<>> symbols_;
  std::set<uint64_t> entries_;
};

}  // namespace

void add_shaders(const ElfFile& elf, bool wave64, CodeObject& code) {
  constexpr uint32_t kPalRegistersNote = 12;
  ShaderReader reader(wave64, code);
  for_each_in_metadata(elf, "amdpal.pipelines", [&](const msgpack::object& pipeline) {
    reader.read_pal_pipeline(MetadataRecord(pipeline));
  });
  for (const Bytes note : elf.notes("AMD", kPalRegistersNote)) reader.read_pal_registers(note);
  const auto config = std::ranges::find(elf.sections(), ".AMDGPU.config", &ElfSection::name);
  if (config != elf.sections().end()) reader.read_config(config->bytes);
}

}  // namespace gfxsim::sim
