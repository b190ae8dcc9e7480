#include "sim/loader/code_object.h"

#include <algorithm>
#include <tuple>

#include "sim/loader/descriptor.h"
#include "sim/loader/elf_file.h"
#include "sim/loader/metadata.h"

namespace gfxsim::sim {
namespace {

constexpr uint8_t kOsAbiHsa = 64;
constexpr uint8_t kOsAbiPal = 65;
constexpr uint8_t kOsAbiMesa = 66;
constexpr uint32_t kMetadataNote = 32;
constexpr std::string_view kDescriptorSuffix = ".kd";
constexpr uint64_t kMaxImageBytes = uint64_t{1} << 36;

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

std::vector<Segment> read_segments(const ElfFile& elf, Bytes image) {
  std::vector<Segment> segments;
  uint64_t end = 0;
  for (const Elf64_Phdr& header : elf.program_headers()) {
    if (header.p_type != PT_LOAD || header.p_memsz == 0) continue;
    if (header.p_vaddr > kMaxImageBytes || header.p_memsz > kMaxImageBytes - header.p_vaddr) {
      throw InputError("the segments span more than {} GiB", kMaxImageBytes >> 30);
    }
    if (header.p_vaddr < end || header.p_filesz > header.p_memsz) {
      throw InputError("damaged: the segment at {:#x} overlaps another", header.p_vaddr);
    }
    end = header.p_vaddr + header.p_memsz;
    segments.push_back({.address = header.p_vaddr,
                        .size = header.p_memsz,
                        .contents = slice(image, header.p_offset, header.p_filesz, "a segment"),
                        .writable = (header.p_flags & PF_W) != 0,
                        .executable = (header.p_flags & PF_X) != 0});
  }
  return segments;
}

void read_relocations(const ElfFile& elf, const ElfSection& table, CodeObject& code) {
  const std::vector<ElfSymbol> symbols = elf.symbols(elf.section(table.header.sh_link));
  for (const Elf64_Rela& entry : elf.relocations(table)) {
    const size_t index = ELF64_R_SYM(entry.r_info);
    if (index >= symbols.size()) throw InputError("damaged: a relocation has no symbol");
    const auto& [name, symbol] = symbols[index];
    const auto type = static_cast<RelocationType>(ELF64_R_TYPE(entry.r_info));
    const bool undefined = symbol.st_shndx == SHN_UNDEF;
    if (undefined && index != STN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_WEAK) {
      code.undefined_symbols.push_back(name);
    }
    code.relocations.push_back({.type = type,
                                .address = entry.r_offset,
                                .value = symbol.st_value + static_cast<uint64_t>(entry.r_addend),
                                .absolute = type != RelocationType::relative64 &&
                                            (undefined || symbol.st_shndx == SHN_ABS)});
  }
}

std::vector<ElfSymbol> read_symbols(const ElfFile& elf) {
  const ElfSection* table = elf.section_of_type(SHT_SYMTAB);
  if (table == nullptr) table = elf.section_of_type(SHT_DYNSYM);  // all that `strip` leaves
  if (table == nullptr) throw InputError("this code object has no symbol table");
  std::vector<ElfSymbol> symbols = elf.symbols(*table);
  std::erase_if(symbols, [](const ElfSymbol& symbol) {
    const unsigned section = symbol.entry.st_shndx;
    return symbol.name.empty() || section == SHN_UNDEF || section >= SHN_LORESERVE;
  });
  return symbols;
}

Kernel read_kernel(const CodeObject& code, const ElfSymbol& symbol) {
  const uint64_t address = symbol.entry.st_value;
  const Segment* home = code.segment_at(address);
  if (home == nullptr) throw InputError("damaged: {} lies in no segment", symbol.name);
  Kernel kernel =
      read_descriptor(slice(home->contents, address - home->address, kDescriptorBytes, symbol.name),
                      address, code.target());
  kernel.name = symbol.name.substr(0, symbol.name.size() - kDescriptorSuffix.size());
  const Segment* text = code.segment_at(kernel.entry);
  if (text == nullptr || !text->executable || kernel.entry % 4 != 0) {
    throw InputError("damaged: the descriptor of {} does not point at code", kernel.name);
  }
  return kernel;
}

void read_kernels_and_labels(const ElfFile& elf, CodeObject& code) {
  MetadataBySymbol metadata;
  for (const Bytes note : elf.notes("AMDGPU", kMetadataNote)) metadata.merge(read_metadata(note));

  for (const ElfSymbol& symbol : read_symbols(elf)) {
    const unsigned type = ELF64_ST_TYPE(symbol.entry.st_info);
    if (symbol.name.ends_with(kDescriptorSuffix)) {
      Kernel& kernel = code.kernels.emplace_back(read_kernel(code, symbol));
      const auto found = metadata.find(symbol.name);
      if (found != metadata.end()) kernel.metadata = std::move(found->second);
    } else if (elf.section(symbol.entry.st_shndx).has(SHF_EXECINSTR) && type != STT_SECTION) {
      code.symbols.push_back({.name = symbol.name,
                              .address = symbol.entry.st_value,
                              .size = symbol.entry.st_size,
                              .function = type == STT_FUNC});
    }
  }
  std::ranges::stable_sort(code.kernels, {}, &Kernel::entry);
  std::ranges::sort(code.symbols, {}, [](const CodeSymbol& symbol) {
    return std::tie(symbol.address, symbol.function, symbol.name);
  });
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
    if (!(--symbol)->function) continue;
    // Assembly without a `.size` leaves a function open-ended.
    return symbol->size == 0 || address - symbol->address < symbol->size ? &*symbol : nullptr;
  }
  return nullptr;
}

CodeObject read_code_object(const SharedBytes& image) {
  const ElfFile elf(image.bytes);
  const Elf64_Ehdr& header = elf.header();
  if (header.e_machine != EM_AMDGPU) throw InputError("this is not AMD GPU code");
  CodeObject code{.image = image, .version = read_version(header)};
  code.target_id = TargetId::from_elf_flags(header.e_flags);
  if (header.e_type != ET_DYN) {
    throw InputError("this code object is not linked; link it with `ld.lld -shared`");
  }
  code.segments = read_segments(elf, image.bytes);
  for (const ElfSection& section : elf.sections()) {
    if (section.header.sh_type == SHT_RELA && section.has(SHF_ALLOC)) {
      read_relocations(elf, section, code);
    }
  }
  read_kernels_and_labels(elf, code);
  return code;
}

}  // namespace gfxsim::sim
