#include "sim/loader/source_text.h"

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "sim/loader/input_file.h"
#include "sim/loader/text_file.h"

namespace gfxsim::sim {
namespace {

class SourceFile {
 public:
  explicit SourceFile(const std::function<SharedBytes()>& read) {
    try {
      text_ = read_text(read().bytes);
    } catch (const InputError&) {
      return;  // A report is still of use without the quotation.
    }
    for (size_t at = 0; at < text_.size(); at = std::min(text_.find('\n', at), text_.size()) + 1) {
      starts_.push_back(at);
    }
  }

  std::string_view line(unsigned number) const {
    if (number == 0 || number > starts_.size()) return {};
    const std::string_view rest = std::string_view(text_).substr(starts_[number - 1]);
    return rest.substr(0, rest.find('\n'));
  }

 private:
  std::string text_;
  std::vector<uint32_t> starts_;
};

/// Debug information may name any path, so only regular files are opened, and only so much is read.
class SourceFiles {
 public:
  std::string line(const SourceLine& source) {
    constexpr size_t kMaxLineLength = 400;
    const std::filesystem::path path = source.file;
    const bool is_piped = path.filename() == kStandardInputName;
    std::error_code error;
    const uintmax_t size =
        is_piped ? standard_input_so_far().bytes.size() : std::filesystem::file_size(path, error);
    if (error || size > kMaxFileBytes) return "";
    const Version version{source.file, std::filesystem::last_write_time(path, error)};

    const std::scoped_lock lock(mutex_);
    if (!files_.contains(version)) {
      if (size > bytes_left_) return "";
      bytes_left_ -= size;
    }
    const auto read = [&] { return is_piped ? standard_input_so_far() : InputFile(path).map(); };
    const auto text = files_.try_emplace(version, read).first->second.line(source.line);
    return text.size() > kMaxLineLength ? "" : std::string(text);
  }

 private:
  static constexpr uintmax_t kMaxFileBytes = 64 << 20;

  /// A library's user may edit a file between two launches.
  using Version = std::pair<std::string, std::filesystem::file_time_type>;

  std::mutex mutex_;
  std::map<Version, SourceFile> files_;
  uintmax_t bytes_left_ = 2 * kMaxFileBytes;
};

}  // namespace

std::string source_text(const SourceLine& source) {
  static SourceFiles files;
  return files.line(source);
}

}  // namespace gfxsim::sim
