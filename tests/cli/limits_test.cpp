// Each limit in docs/cli.md, and files that ask for far more work than their size, tried with 2 GB
// of memory and 10 seconds.

#include <cstdint>

#include <elf.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <zstd.h>

#include "tests/cli/program.h"

namespace gfxsim::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kGiB = 1 << 30;
const Gpu kLimitsGpu{"gfx900", 64};

/// A shell's command, in which "$0" is the program and "$1" and so on are `words`.
ProcessResult capped_shell(const std::string& script, const std::vector<std::string>& words = {},
                           int seconds = 10) {
  std::vector<std::string> command{"timeout", std::to_string(seconds)};
#ifndef GFXSIM_SANITIZED  // a sanitizer reserves terabytes of addresses
  command.insert(command.end(), {"prlimit", "--as=2000000000"});
#endif
  command.insert(command.end(), {"sh", "-c", script, kProgram});
  command.insert(command.end(), words.begin(), words.end());
  return run_process(command);
}

ProcessResult capped(std::string_view options, const std::vector<std::string>& words = {},
                     int seconds = 10) {
  return capped_shell(fmt::format(R"(exec "$0" {} "$@")", options), words, seconds);
}

ProcessResult capped_run(std::string_view options, const fs::path& file = compiled("basic.cl")) {
  return capped(fmt::format("run --threads 2 {}", options), {file});
}

ProcessResult capped_info(std::string_view bytes) {
  return capped("info --target gfx900", {temporary_file(bytes)});
}

template <class... Fields>
std::string packed(const Fields&... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return bytes;
}

std::string times(size_t count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

fs::path sparse_file(std::string_view start, uint64_t size) {
  fs::path path = temporary_file(start);
  fs::resize_file(path, size);
  return path;
}

TEST(Limits, OnTheSizeOfFiles) {
  EXPECT_THAT(capped("info", {sparse_file("\177ELF", 64 * kGiB + 1)}),
              is_refused("at most 64 GiB"));
  const fs::path text = sparse_file(times(20000, "s_nop 0\n"), 256 * kMiB + 1);
  EXPECT_THAT(capped("info --target gfx900", {text}), is_refused("at most 256 MiB"));
  EXPECT_THAT(capped("check --baseline", {text, compiled("basic.cl")}),
              is_refused("at most 256 MiB"));
}

TEST(Limits, OnInputThatNeverEnds) {
  EXPECT_THAT(capped("info /dev/zero"), is_refused("is a device"));
  EXPECT_THAT(capped_run("--kernel untouched --grid 1 --block 1 --arg in:/dev/zero"),
              is_refused("is a device"));
  EXPECT_THAT(capped("decode --target gfx900 < /dev/zero"), is_refused("at most 256 MiB"));
  EXPECT_THAT(capped_shell(R"(cat /dev/zero | "$0" info /dev/stdin)", {}, 60),
              is_refused("at most 1 GiB"));
}

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";

std::string zstd_bundle(uint64_t size, const std::string& stream) {
  return "CCOB" + packed(uint16_t{3}, uint16_t{1}, 32 + stream.size(), size, uint64_t{0}) + stream;
}

std::string zstd_of(std::string_view plain) {
  std::string stream(ZSTD_compressBound(plain.size()), '\0');
  stream.resize(ZSTD_compress(stream.data(), stream.size(), plain.data(), plain.size(), 1));
  return stream;
}

TEST(Limits, OnDecompression) {
  EXPECT_THAT(capped_info(zstd_bundle(4 * kGiB + 1, "")), is_refused("at most 4 GiB"));
  EXPECT_THAT(capped_info(zstd_bundle(kGiB, "")), is_refused("1000 times its size"));
  std::string empty_bundle(kBundleMagic);
  empty_bundle.resize(16 * kMiB);
  const std::string bomb = zstd_bundle(empty_bundle.size(), zstd_of(empty_bundle));
  EXPECT_THAT(capped_info(bomb), is_refused("holds no AMD GPU code"));
  EXPECT_THAT(capped_info(times(50, bomb)), is_refused("1000 times its size"));
}

TEST(Limits, OnABundlesEntries) {
  const std::string code = read_file(assemble_kernel("", kLimitsGpu));
  const auto sharing_code = [&](uint64_t count) {
    const std::string id = "hipv4-amdgcn-amd-amdhsa--gfx900";
    const uint64_t offset = kBundleMagic.size() + 8 + count * (24 + id.size());
    return std::string(kBundleMagic) + packed(count) +
           times(count, packed(offset, code.size(), id.size()) + id) + code;
  };
  EXPECT_THAT(capped_info(sharing_code(1)), succeeds());
  EXPECT_THAT(capped_info(sharing_code(1024)), is_refused("entries overlap"));
  EXPECT_THAT(capped_info(sharing_code(1025)), is_refused("at most 1024 entries"));
  EXPECT_THAT(capped_info(std::string(kBundleMagic) + packed(UINT64_MAX)),
              is_refused("at most 1024 entries"));
}

/// An ELF file, for a test to add sections to.
struct EditedElf {
  explicit EditedElf(const fs::path& path) : bytes(read_file(path)) {
    std::memcpy(&header, bytes.data(), sizeof header);
    sections.resize(header.e_shnum);
    std::memcpy(sections.data(), &bytes[header.e_shoff], sections.size() * sizeof(Elf64_Shdr));
  }

  Elf64_Shdr& first(uint32_t type) {
    return *std::ranges::find(sections, type, &Elf64_Shdr::sh_type);
  }

  void fill(Elf64_Shdr& section, const std::string& content) {
    section.sh_offset = append(content);
    section.sh_size = content.size();
  }

  uint64_t append(const std::string& content) {
    const uint64_t offset = (bytes.size() + 7) / 8 * 8;
    bytes.resize(offset);
    bytes += content;
    return offset;
  }

  std::string finish() {
    header.e_shnum = sections.size();
    header.e_shoff = append("");
    for (const Elf64_Shdr& section : sections) bytes += packed(section);
    return bytes.replace(0, sizeof header, packed(header));
  }

  std::string bytes;
  Elf64_Ehdr header{};
  std::vector<Elf64_Shdr> sections;
};

TEST(Limits, PartsOfACodeObjectMayNotBeUsedOverAndOver) {
  const EditedElf good(assemble_kernel(".fill 250000, 4, 0xbf800000", kLimitsGpu));

  EditedElf elf = good;
  elf.sections.resize(60000, *std::ranges::max_element(good.sections, {}, &Elf64_Shdr::sh_size));
  EXPECT_THAT(capped("disasm", {temporary_file(elf.finish())}), is_refused("sections overlap"));

  elf = good;
  elf.header.e_phnum = 60000;
  elf.header.e_phoff = elf.append("");
  for (uint64_t i = 0; i < elf.header.e_phnum; ++i) {
    elf.bytes += packed(
        Elf64_Phdr{.p_type = PT_LOAD, .p_vaddr = i * kMiB, .p_filesz = kMiB, .p_memsz = kMiB});
  }
  EXPECT_THAT(capped_run("--grid 1 --block 1", temporary_file(elf.finish())),
              is_refused("segments share bytes"));

  elf = good;
  elf.fill(elf.first(SHT_SYMTAB), times(100000, packed(Elf64_Sym{})));
  elf.fill(elf.sections.at(elf.first(SHT_SYMTAB).sh_link), std::string(4 * kMiB, 'n') + '\0');
  EXPECT_THAT(capped_info(elf.finish()), is_refused("names overlap"));
}

TEST(Limits, OnACompressedSection) {
  EditedElf elf(assemble("s_endpgm", kLimitsGpu));
  elf.sections.push_back({.sh_type = SHT_PROGBITS, .sh_flags = SHF_COMPRESSED});
  elf.fill(elf.sections.back(), packed(Elf64_Chdr{.ch_type = ELFCOMPRESS_ZLIB, .ch_size = kGiB}));
  EXPECT_THAT(capped_info(elf.finish()), is_refused("1000 times its size"));
}

ProcessResult info_with_metadata(const std::string& document) {
  constexpr uint32_t kAmdgpuMetadata = 32;
  EditedElf elf(assemble_kernel("", kLimitsGpu));
  elf.sections.push_back({.sh_type = SHT_NOTE, .sh_addralign = 4});
  const auto size = static_cast<uint32_t>(document.size());
  elf.fill(elf.sections.back(), packed(Elf64_Nhdr{7, size, kAmdgpuMetadata}, "AMDGPU\0") +
                                    document + std::string(-size % 4, '\0'));
  return capped_info(elf.finish());
}

ProcessResult pass_array(const std::string& header) {
  const fs::path path = temporary_file(
      "\x93NUMPY" + packed(uint16_t{2}, static_cast<uint32_t>(header.size())) + header, ".npy");
  return capped_run("--kernel untouched --grid 1 --block 1 --arg in:" + path.string());
}

TEST(Limits, OnNesting) {
  const auto too_deep = is_refused("nest at most 32 deep");
  EXPECT_THAT(info_with_metadata("\x81\xa1k" + std::string(30, '\x91') + '\0'), succeeds());
  EXPECT_THAT(info_with_metadata("\x81\xa1k" + std::string(kMiB, '\x91') + '\0'), too_deep);
  EXPECT_THAT(pass_array(std::string(kMiB, '[')), too_deep);

  const std::string brackets(40 * kMiB, '[');
  EXPECT_THAT(capped("check --baseline", {temporary_file(brackets), compiled("basic.cl")}),
              too_deep);
  const fs::path trace = temporary_path();
  ASSERT_THAT(capped_run("--kernel nothing --grid 1 --block 1 --trace " + trace.string()),
              succeeds());
  const std::string block = zstd_of(brackets);
  constexpr size_t kHeaderAndKindBytes = 13;
  write_file(trace, read_file(trace).substr(0, kHeaderAndKindBytes) +
                        packed(static_cast<uint32_t>(block.size())) + block);
  EXPECT_THAT(capped("trace show", {trace}), too_deep);
}

TEST(Limits, CountsInHeadersAreNotBelieved) {
  EXPECT_THAT(info_with_metadata("\xdd\xff\xff\xff\xff"), is_refused("damaged metadata"));
  EXPECT_THAT(pass_array(std::string(kMiB + 1, ' ')), is_refused("longer than 1 MiB"));
  EXPECT_THAT(pass_array("{'descr': '<f4', 'fortran_order': True, 'shape': (1000000, 1000000)}"),
              is_refused("cut short"));
  EXPECT_THAT(pass_array("{'descr': [('a', [('b', '>u2')], (1000000000000,))], "
                         "'fortran_order': False, 'shape': (0,)}"),
              succeeds());
}

TEST(Limits, OnALaunch) {
  const std::pair<const char*, const char*> refusals[] = {
      {"--grid 1 --block 1025", "too large"},
      {"--global 0x100000000 --block 1", "4294967295 work-items"},
      {"--grid 0x1000001,0x1000000 --block 1", "281474976710656 workgroups"},
      {"--grid 1 --block 1 --dynamic-lds 65537", "gfx900 has 65536"},
      {"--grid 1 --block 1 --stack 131060", "the 131056 bytes"},
      {"--grid 1 --block 1 --arg out:/dev/null:u8:0x100000000000", "the buffers take"}};
  const fs::path code = assemble_kernel("", kLimitsGpu);
  for (const auto& [options, cause] : refusals) {
    EXPECT_THAT(capped_run(options, code), is_refused(cause));
  }
  EXPECT_THAT(capped_run("--grid 100 --block 1024 --dynamic-lds 65536 --stack 131056", code),
              succeeds());
  EXPECT_THAT(capped_run("--grid 1 --block 1",
                         assemble_kernel("", kLimitsGpu, ".amdhsa_kernarg_size 1048577")),
              is_refused("the limit is 1048576"));
}

TEST(Limits, ZeroedVariablesCostNothingUntilTheyAreUsed) {
  const auto with_zeros = [](uint64_t size) {
    EditedElf elf(assemble("s_endpgm\n.bss\n.zero 4", kLimitsGpu));
    elf.first(SHT_NOBITS).sh_size = size;
    return elf.finish();
  };
  EXPECT_THAT(capped_info(with_zeros(63 * kGiB)), succeeds());
  EXPECT_THAT(capped_info(with_zeros(64 * kGiB)), is_refused("more than 64 GiB"));
  const ProcessResult result = capped_run("--target gfx900 --grid 1 --block 1 --check all",
                                          temporary_file("s_endpgm\n.bss\n.zero 0x40000000\n"));
  EXPECT_THAT(result, succeeds());
  EXPECT_LT(result.peak_kib, 512 * 1024);
}

TEST(Limits, ANameThatDemanglesToTerabytesStaysMangled) {
  // Each parameter is a pair of the one before.
  std::string name = "_Z1f1PIiiE";
  for (const char last : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    name += fmt::format("S_IS{0}_S{0}_E", last);
  }
  const ProcessResult result = capped_info(name + ": s_endpgm");
  EXPECT_THAT(result, succeeds());
  EXPECT_THAT(result.out, HasSubstr(name + " does not list"));
  EXPECT_THAT(capped_info("_Z1f1PIiiES_IS0_S0_E: s_endpgm").out,
              HasSubstr("f(P<int, int>, P<P<int, int>, P<int, int> >)"));
}

TEST(Limits, ASourceThatIsNoOrdinaryFileIsNotQuoted) {
  const fs::path fifo = temporary_path();
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  const auto fault_in = [](const fs::path& source) {
    const std::string body = fmt::format(".file 1 \"{}\"\n.loc 1 1\ns_trap 2", source.string());
    return capped_run("--target gfx900 --grid 1 --block 1",
                      temporary_file(fmt::format("k:\n{}\n{}", body, R"(
      .section .debug_abbrev
      .byte 1, 0x11, 0, 0x10, 0x17, 0, 0, 0  ; a unit that has nothing but a line table
      .section .debug_info
      .long 12
      .short 4
      .long 0
      .byte 8, 1
      .long 0)")));
  };
  EXPECT_THAT(fault_in(temporary_file("quoted")), ends_with_status(3, "1 | quoted"));
  for (const fs::path& source : {fifo, fs::path("/dev/zero"), sparse_file("quoted\n", 8 * kGiB)}) {
    EXPECT_THAT(fault_in(source), ends_with_status(3, "[trap]\n  instruction:"));
  }
}

// These are given a minute, since the assembler's own limit counts only its share of the processor.
TEST(Limits, OnTheAssembler) {
  for (const char* source : {".include \"/dev/zero\"", ".fill 1 << 40, 8, 1",
                             ".rept 1 << 20\n.rept 1 << 20\n.set x, 1\n.endr\n.endr"}) {
    EXPECT_THAT(capped("info --target gfx900", {temporary_file(source)}, 60),
                is_refused("llvm-mc was stopped"))
        << source;
  }
}

TEST(Limits, TheAssemblerDoesNotWaitForAPipe) {
  const fs::path pipe = temporary_path();
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const auto info = [&](std::string_view start, std::string_view end) {
    const std::string source = fmt::format("{} \"{}\"\n{}", start, pipe.string(), end);
    return capped("info --target gfx900", {temporary_file(source)}, 60);
  };
  EXPECT_THAT(info(".include", ""), is_refused("waited to read '" + pipe.string()));
  EXPECT_THAT(info(".macro m f\n.incbin \"\\f\"\n.endm\nm", ""), is_refused("waited to read"));
  EXPECT_THAT(info(".if 0\n.include", ".endif\ns_endpgm"), succeeds());
}

TEST(Limits, TheAssemblerEndsWithGfxsim) {
  const fs::path pipe = temporary_path();
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  // The pipe opens once the assembler reads it, and has an error once no one does.
  const std::string said =
      python(R"(
import select, subprocess
program = subprocess.Popen([arg[0], "info", "--target=gfx900", arg[1]])
pipe = open(arg[2], "wb")
program.kill()
watch = select.poll()
watch.register(pipe, select.POLLERR)
print(len(watch.poll(60000))))",
             {kProgram, temporary_file(".include \"" + pipe.string() + "\"\n"), pipe});
  EXPECT_EQ(said, "1\n");
}

}  // namespace
}  // namespace gfxsim::test
