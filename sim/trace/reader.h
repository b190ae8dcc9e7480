#pragma once

#include <filesystem>
#include <optional>

#include "sim/trace/blocks.h"
#include "sim/trace/records.h"

namespace gfxsim::sim::trace {

/// Goes through a trace once, a block at a time. Every error is an InputError that names the file.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);

  /// Skips what is left of the current one. False if there is no other.
  bool next_launch();

  /// Null after the launch's last record. Waves come whole, in the order of their ranks.
  const Record* next_record();

  const std::string& name() const { return name_; }
  const Launch& launch() const { return launch_; }
  const Site& site(const Record& record) const { return names_.sites[record.site]; }
  const std::string& register_name(const Write& write) const {
    return names_.registers[write.name];
  }

  /// After the launch's last record. None if the file is cut off before that.
  const std::optional<Ending>& ending() const { return ending_; }

  /// Likewise. It is empty unless the ending lists variables.
  const MemoryImage& memory() const { return memory_; }

  /// Whether the file has turned out to stop inside a launch or a block, or a launch was cancelled.
  bool is_cut_off() const { return is_cut_off_; }

 private:
  void read_block();

  std::string name_;
  BlockReader blocks_;
  RecordReader records_;
  Launch launch_;
  Names names_;
  MemoryImage memory_;
  Record record_;
  std::optional<Ending> ending_;
  bool in_launch_ = false;
  bool has_read_launch_ = false;  // the first block of the next one
  bool is_cut_off_ = false;
};

}  // namespace gfxsim::sim::trace
