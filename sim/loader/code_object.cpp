#include "sim/loader/code_object.h"

#include <algorithm>
#include <tuple>

#include "sim/loader/compression.h"
#include "sim/loader/descriptor.h"
#include "sim/loader/elf_file.h"
#include "sim/loader/linker.h"
#include "sim/loader/metadata.h"

namespace gfxsim::sim {
namespace {

constexpr uint8_t kOsAbiHsa = 64;
constexpr uint8_t kOsAbiPal = 65;
constexpr uint8_t kOsAbiMesa = 66;
constexpr std::string_view kDescriptorSuffix = ".kd";

unsigned read_version(const Elf64_Ehdr& header) {
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw InputError("this is not 64-bit little-endian amdgcn code; R600 is not simulated");
  }
  if (const uint8_t abi = header.e_ident[EI_OSABI]; abi != kOsAbiHsa) {
    throw InputError("this code is for {}; compile it for amdgcn-amd-amdhsa",
                     abi == kOsAbiPal    ? "AMD's PAL"
                     : abi == kOsAbiMesa ? "Mesa"
                                         : "an unknown runtime");
  }
  const unsigned version = header.e_ident[EI_ABIVERSION] + 2;
  if (version < 4 || version > 6) {
    throw InputError("this code object has version {}, and gfxsim reads versions 4 to 6", version);
  }
  return version;
}

std::vector<ElfSymbol> read_symbols(const ElfFile& elf, const SectionBases& bases) {
  const ElfSection* table = elf.section_of_type(SHT_SYMTAB);
  if (table == nullptr) table = elf.section_of_type(SHT_DYNSYM);  // all that `strip` leaves
  if (table == nullptr) throw InputError("this code object has no symbol table");
  std::vector<ElfSymbol> symbols = elf.symbols(*table);
  std::erase_if(symbols, [](const ElfSymbol& symbol) {
    const unsigned section = symbol.entry.st_shndx;
    return symbol.name.empty() || section == SHN_UNDEF || section >= SHN_LORESERVE;
  });
  for (ElfSymbol& symbol : symbols) {
    symbol.entry.st_value += bases[elf.section(symbol.entry.st_shndx).index];
  }
  return symbols;
}

Kernel read_kernel(const CodeObject& code, const ElfSymbol& symbol) {
  const uint64_t address = symbol.entry.st_value;
  const Segment* home = code.segment_at(address);
  if (home == nullptr) throw InputError("damaged: {} lies in no segment", symbol.name);
  Kernel kernel =
      read_descriptor(slice(home->contents, address - home->address, kDescriptorBytes, symbol.name),
                      address, code.target());
  kernel.descriptor.sramecc_off = code.target_id.sramecc == Setting::off;
  kernel.descriptor.xnack_on = code.target_id.xnack == Setting::on;
  kernel.name = symbol.name.substr(0, symbol.name.size() - kDescriptorSuffix.size());
  const Segment* text = code.segment_at(kernel.entry);
  if (text == nullptr || !text->executable || kernel.entry % 4 != 0) {
    throw InputError("damaged: the descriptor of {} does not point at code", kernel.name);
  }
  return kernel;
}

void read_kernels_and_names(const ElfFile& elf, const SectionBases& bases, CodeObject& code) {
  MetadataBySymbol metadata = read_metadata(elf);
  for (const ElfSymbol& symbol : read_symbols(elf, bases)) {
    const unsigned type = ELF64_ST_TYPE(symbol.entry.st_info);
    if (symbol.name.ends_with(kDescriptorSuffix)) {
      Kernel& kernel = code.kernels.emplace_back(read_kernel(code, symbol));
      const auto found = metadata.find(symbol.name);
      if (found != metadata.end()) kernel.metadata = std::move(found->second);
    } else if (elf.section(symbol.entry.st_shndx).has(SHF_EXECINSTR) && type != STT_SECTION) {
      code.symbols.push_back({.name = symbol.name,
                              .address = symbol.entry.st_value,
                              .size = symbol.entry.st_size,
                              .function = type == STT_FUNC,
                              .data = type == STT_OBJECT,
                              .global = ELF64_ST_BIND(symbol.entry.st_info) != STB_LOCAL});
    } else if (type == STT_OBJECT) {
      code.variables.push_back({symbol.name, symbol.entry.st_value, symbol.entry.st_size});
    }
  }
  std::ranges::stable_sort(code.kernels, {}, &Kernel::entry);
  std::ranges::sort(code.symbols, {}, [](const CodeSymbol& symbol) {
    return std::tie(symbol.address, symbol.function, symbol.name);
  });
  for (uint32_t labels = 0; CodeSymbol& symbol : code.symbols) {
    symbol.labels_before = labels;
    labels = symbol.function ? 0 : labels + 1;
  }
}

/// Instructions are read in place, and a bundle may put its entries at any offset. An unlinked
/// file's debug information must be decompressed before it can be relocated.
SharedBytes ready_to_read(const SharedBytes& file) {
  if (reinterpret_cast<uintptr_t>(file.bytes.data()) % alignof(uint64_t) != 0) {
    const auto copy =
        std::make_shared<std::vector<std::byte>>(file.bytes.begin(), file.bytes.end());
    return ready_to_read({copy, *copy});
  }
  const bool is_unlinked = read_at<Elf64_Ehdr>(file.bytes, 0, "the ELF header").e_type == ET_REL;
  return is_unlinked ? with_plain_sections(file) : file;
}

}  // namespace

const Segment* CodeObject::segment_at(uint64_t address) const {
  const auto above = std::ranges::upper_bound(segments, address, {}, &Segment::address);
  if (above == segments.begin()) return nullptr;
  const Segment& segment = *(above - 1);
  return address - segment.address < segment.size ? &segment : nullptr;
}

const CodeSymbol* CodeObject::function_at(uint64_t address) const {
  auto symbol = std::ranges::upper_bound(symbols, address, {}, &CodeSymbol::address);
  while (symbol != symbols.begin()) {
    if (!(--symbol)->function) {
      symbol -= symbol->labels_before;
      continue;
    }
    // Assembly without a `.size` leaves a function open-ended.
    return symbol->size == 0 || address - symbol->address < symbol->size ? &*symbol : nullptr;
  }
  return nullptr;
}

CodeObject read_code_object(const SharedBytes& given) {
  const SharedBytes file = ready_to_read(given);
  const ElfFile elf(file.bytes);
  const Elf64_Ehdr& header = elf.header();
  if (header.e_machine != EM_AMDGPU) throw InputError("this is not AMD GPU code");
  CodeObject code{.file = file, .image = file, .version = read_version(header)};
  code.target_id = TargetId::from_elf_flags(header.e_flags);
  const SectionBases bases = link(elf, code);
  for (const ElfSection& section : elf.sections()) {
    if (section.name == ".comment") {
      code.compiled = as_text(section.bytes).find("clang version") != std::string_view::npos;
    }
    if (!section.has(SHF_EXECINSTR) || section.bytes.empty()) continue;
    const uint64_t address = bases[section.index] + section.header.sh_addr;
    if (address + section.bytes.size() < address) {
      throw InputError("damaged: {} runs past the last address", section.name);
    }
    code.sections.push_back({.name = section.name,
                             .address = address,
                             .file_address = section.header.sh_addr,
                             .bytes = section.bytes});
  }
  read_kernels_and_names(elf, bases, code);
  return code;
}

}  // namespace gfxsim::sim
