#include "sim/loader/code_object.h"

#include <algorithm>
#include <tuple>

#include "sim/loader/compression.h"
#include "sim/loader/descriptor.h"
#include "sim/loader/elf_abi.h"
#include "sim/loader/elf_file.h"
#include "sim/loader/linker.h"
#include "sim/loader/metadata.h"
#include "sim/loader/shaders.h"
#include "sim/loader/yaml_metadata.h"

namespace gfxsim::sim {
namespace {

constexpr std::string_view kDescriptorSuffix = ".kd";
constexpr unsigned kKernelCodeSymbol =
    10;  // STT_AMDGPU_HSA_KERNEL, which names an amd_kernel_code_t

std::vector<ElfSymbol> read_symbols(const ElfFile& elf, const SectionBases& bases) {
  const ElfSection* table = elf.section_of_type(SHT_SYMTAB);
  if (table == nullptr) table = elf.section_of_type(SHT_DYNSYM);     // all that `strip` leaves
  if (table == nullptr && elf.header().e_type == ET_REL) return {};  // assembly without a label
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

bool names_kernel_code(const ElfSymbol& symbol) {
  return ELF64_ST_TYPE(symbol.entry.st_info) == kKernelCodeSymbol;
}

Kernel read_kernel(const CodeObject& code, const ElfSymbol& symbol) {
  const uint64_t address = symbol.entry.st_value;
  const Segment* home = code.segment_at(address);
  if (home == nullptr) throw InputError("damaged: {} lies in no segment", symbol.name);
  const bool is_old = names_kernel_code(symbol);
  const Bytes bytes = slice(home->contents, address - home->address,
                            is_old ? kKernelCodeBytes : kDescriptorBytes, symbol.name);
  Kernel kernel = (is_old ? read_kernel_code : read_descriptor)(bytes, address, code.target());
  kernel.name = symbol.name.substr(0, symbol.name.size() - (is_old ? 0 : kDescriptorSuffix.size()));
  const Segment* text = code.segment_at(kernel.entry);
  if (text == nullptr || !text->executable || kernel.entry % 4 != 0) {
    throw InputError("damaged: the descriptor of {} does not point at code", kernel.name);
  }
  return kernel;
}

/// An amd_kernel_code_t lies right before its kernel, among the instructions, and is none of them.
void cut_out_of_sections(std::vector<uint64_t> headers, CodeObject& code) {
  std::ranges::sort(headers);
  std::vector<CodeSection> pieces;
  for (const CodeSection& section : code.sections) {
    const uint64_t size = section.bytes.size();
    const auto add_piece = [&](uint64_t start, uint64_t end) {
      if (start >= end) return;
      pieces.push_back({section.name, section.address + start, section.file_address + start,
                        section.bytes.subspan(start, end - start)});
    };
    uint64_t start = 0;
    auto header = std::ranges::lower_bound(headers, section.address);
    while (header != headers.end() && *header - section.address < size) {
      add_piece(start, *header - section.address);
      start = *header++ - section.address + kKernelCodeBytes;
    }
    add_piece(start, size);
  }
  code.sections = std::move(pieces);
}

void read_kernels_and_names(const ElfFile& elf, const SectionBases& bases, CodeObject& code) {
  MetadataBySymbol metadata = read_metadata(elf);
  metadata.merge(read_yaml_metadata(elf));
  std::vector<uint64_t> headers;
  for (const ElfSymbol& symbol : read_symbols(elf, bases)) {
    const unsigned type = ELF64_ST_TYPE(symbol.entry.st_info);
    if (symbol.name.ends_with(kDescriptorSuffix) || names_kernel_code(symbol)) {
      Kernel kernel = read_kernel(code, symbol);
      const auto found = metadata.find(symbol.name);
      if (found != metadata.end()) kernel.metadata = std::move(found->second);
      if (names_kernel_code(symbol)) {
        const uint64_t skipped = kernel.entry - symbol.entry.st_value;
        headers.push_back(symbol.entry.st_value);
        code.symbols.push_back({.name = symbol.name,
                                .address = kernel.entry,
                                .size = std::max(symbol.entry.st_size, skipped) - skipped,
                                .function = true,
                                .global = true});
      }
      code.add_kernel(std::move(kernel));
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
  cut_out_of_sections(std::move(headers), code);
  code.sort_symbols();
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

std::string CodeObject::description() const {
  switch (kind) {
    case CodeKind::hsa: return fmt::format("code object version {}", version);
    case CodeKind::pal: return "code for PAL";
    case CodeKind::mesa: return "code for Mesa";
    case CodeKind::no_runtime: return "code for no runtime";
    case CodeKind::raw: return "raw instructions";
    case CodeKind::listing: break;
  }
  return "a listing";
}

std::string CodeObject::why_it_cannot_run() const {
  if (needs_driver()) {
    return fmt::format(
        "this is {}, which can be checked and disassembled but not run, since only its driver "
        "knows how to start it; to run it, compile it for amdgcn-amd-amdhsa",
        description());
  }
  if (undefined_symbols.empty()) return "";
  if (kind == CodeKind::listing) {
    return fmt::format(
        "{} depends on an address that the listing does not tell, so it can be checked but not run",
        undefined_symbols.front());
  }
  return fmt::format("the code uses '{}', which it does not define; was a library left out?",
                     demangle(undefined_symbols.front()));
}

void CodeObject::add_kernel(Kernel kernel) {
  kernel.descriptor.sramecc_off = target_id.sramecc == Setting::off;
  kernel.descriptor.xnack_on = target_id.xnack == Setting::on;
  kernels.push_back(std::move(kernel));
}

void CodeObject::sort_symbols() {
  std::ranges::stable_sort(kernels, {}, &Kernel::entry);
  std::ranges::sort(symbols, {}, [](const CodeSymbol& symbol) {
    return std::tie(symbol.address, symbol.function, symbol.name);
  });
  for (uint32_t labels = 0; CodeSymbol& symbol : symbols) {
    symbol.labels_before = labels;
    labels = symbol.function ? 0 : labels + 1;
  }
}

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

CodeObject read_code_object(const SharedBytes& given, bool wave64) {
  const SharedBytes file = ready_to_read(given);
  const ElfFile elf(file.bytes);
  CodeObject code{.file = file, .image = file};
  read_abi(elf, code);
  const SectionBases bases = link(elf, code);
  std::ranges::stable_sort(code.relocations, {}, &Relocation::address);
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
  if (code.needs_driver()) {
    add_shaders(elf, wave64, code);
    code.sort_symbols();
  }
  return code;
}

}  // namespace gfxsim::sim
