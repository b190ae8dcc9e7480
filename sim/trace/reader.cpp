#include "sim/trace/reader.h"

#include "sim/trace/metadata.h"

namespace gfxsim::sim::trace {

Reader::Reader(const std::filesystem::path& path)
    : name_(path), blocks_(naming_file(name_, [&] { return BlockReader(path); })) {}

bool Reader::next_launch() {
  return naming_file(name_, [&] {
    while (in_launch_) read_block();
    records_ = {};
    const std::optional<BlockKind> kind =
        std::exchange(has_read_launch_, false) ? BlockKind::launch : blocks_.next();
    if (!kind) {
      is_cut_off_ |= blocks_.has_remainder();
      return false;
    }
    if (kind != BlockKind::launch) throw InputError("damaged: a block belongs to no launch");
    launch_ = read_launch(blocks_.content());
    names_ = {};
    memory_.clear();
    ending_.reset();
    return in_launch_ = true;
  });
}

const Record* Reader::next_record() {
  return naming_file(name_, [&]() -> const Record* {
    for (; in_launch_; read_block()) {
      if (records_.read(record_, names_)) return &record_;
    }
    return nullptr;
  });
}

void Reader::read_block() {
  records_ = {};
  const std::optional<BlockKind> kind = blocks_.next();
  if (kind == BlockKind::records) {
    records_ = {blocks_.content(), launch_.wave_size};
  } else if (kind == BlockKind::names) {
    add_names(blocks_.content(), names_, memory_);
  } else if (kind == BlockKind::ending) {
    ending_ = read_ending(blocks_.content());
    is_cut_off_ |= ending_->cancelled;
    in_launch_ = false;
  } else if (!kind || kind == BlockKind::launch) {
    // Another process may append a launch after one that died.
    has_read_launch_ = kind.has_value();
    is_cut_off_ = true;
    in_launch_ = false;
  } else {
    throw InputError("damaged: a launch has a block of an unknown kind");
  }
}

}  // namespace gfxsim::sim::trace
