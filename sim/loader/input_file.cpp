#include "sim/loader/input_file.h"

#include <array>
#include <cerrno>
#include <optional>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gfxsim::sim {
namespace {

constexpr uint64_t kMaxPipeBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxMappedBytes = uint64_t{64} << 30;

std::optional<SharedBytes> standard_input;

}  // namespace

void throw_system_error(std::string_view what_failed) {
  throw InputError("{}: {}", what_failed, std::generic_category().message(errno));
}

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

bool FileDescriptor::write(Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

InputFile::InputFile(const std::filesystem::path& path)
    : InputFile(FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))) {}

InputFile::InputFile(FileDescriptor file) : file_(std::move(file)) {
  struct stat status{};
  if (file_.get() < 0 || fstat(file_.get(), &status) != 0) throw_system_error("cannot read");
  if (S_ISREG(status.st_mode)) {
    size_ = status.st_size;
  } else if (S_ISFIFO(status.st_mode)) {
    drain_pipe();
  } else {
    throw InputError("is a {}, not a file", S_ISDIR(status.st_mode) ? "directory" : "device");
  }
}

void InputFile::drain_pipe() {
  FileDescriptor copy(memfd_create("pipe", MFD_CLOEXEC));
  std::array<std::byte, 1 << 16> chunk;
  while (const ssize_t count = ::read(file_.get(), chunk.data(), chunk.size())) {
    if (count < 0 || !copy.write(Bytes(chunk).first(count))) throw_system_error("cannot read");
    size_ += count;
    if (size_ > kMaxPipeBytes) throw InputError("a pipe may bring at most 1 GiB; use a file");
  }
  file_ = std::move(copy);
}

void InputFile::read(uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(file_.get(), into.data(), into.size(), offset);
    if (count < 0) throw_system_error("cannot read");
    if (count == 0) throw InputError("the file is cut short");
    into = into.subspan(count);
    offset += count;
  }
}

SharedBytes InputFile::map() const {
  if (size_ == 0) return {};
  if (size_ > kMaxMappedBytes) {
    throw InputError("a file may have at most {} GiB", kMaxMappedBytes >> 30);
  }
  // Writable but private, because libelf edits the header of a section that it decompresses.
  void* pages =
      mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file_.get(), 0);
  if (pages == MAP_FAILED) throw_system_error("cannot read");
  return {.owner = std::shared_ptr<void>(pages, [size = size_](void* p) { munmap(p, size); }),
          .bytes = {static_cast<const std::byte*>(pages), size_}};
}

SharedBytes read_standard_input() {
  if (!standard_input) {
    // It may be a terminal, a socket or the rest of a file, so it is always read as a pipe is.
    InputFile file;
    file.file_ = FileDescriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    file.drain_pipe();
    standard_input = file.map();
  }
  return *standard_input;
}

SharedBytes standard_input_so_far() { return standard_input.value_or(SharedBytes{}); }

void InputFile::release_pages(const SharedBytes& mapped) {
  madvise(const_cast<std::byte*>(mapped.bytes.data()), mapped.bytes.size(), MADV_DONTNEED);
}

}  // namespace gfxsim::sim
