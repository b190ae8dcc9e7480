#include "sim/jit/pieces.h"

#include <ranges>
#include <stdexcept>

namespace gfxsim::sim::jit {
namespace {

bool can_compile(const ir::Access& access) {
  if (access.is_simple_scalar_load()) return true;
  const auto* address = access.address_if<ir::LaneAddress>();
  return address != nullptr && !address->in_gds && access.mask == slot::kExec && !access.atomic &&
         !access.is_line_atomic();
}

/// Of an operation that is in a segment.
bool is_scalar(const ir::Op& op) {
  const auto* pure = std::get_if<ir::Pure>(&op);
  return pure != nullptr ? pure->body->scalar : std::get<ir::Access>(op).is_simple_scalar_load();
}

class Cutter {
 public:
  Cutter(const ir::Block& block, const FrameLayout& layout, Recordings& recordings,
         const Declined& declined)
      : block_(block), layout_(layout), recordings_(recordings), declined_(declined) {}

  std::vector<Piece> cut(const Liveness& liveness) {
    auto step = block_.steps.begin();
    for (size_t i = 0; i < block_.ops.size(); ++i) {
      for (; step != block_.steps.end() && step->first_op == i; ++step) {
        if (open_segment() != nullptr) open_segment()->drop_temporaries();
      }
      place(i);
    }

    Liveness::Cursor live(liveness, block_);
    for (const Piece& piece : pieces_ | std::views::reverse) {
      if (piece.builder == nullptr) continue;
      piece.builder->write_scalars(live.before(piece.end));
      size_t end_of_vectors = piece.end;
      while (end_of_vectors != piece.first && is_scalar(block_.ops[end_of_vectors - 1]))
        --end_of_vectors;
      piece.builder->write_rows(live.before(end_of_vectors));
    }
    return std::move(pieces_);
  }

 private:
  SegmentBuilder* open_segment() const {
    return pieces_.empty() ? nullptr : pieces_.back().builder.get();
  }

  void place(size_t i) {
    if (std::holds_alternative<ir::Exit>(block_.ops[i])) {
      pieces_.push_back({i, i + 1, nullptr, true});
      return;
    }
    const bool compiles = fits_a_segment(block_.ops[i]);
    if (compiles && (open_segment() == nullptr || !add(*open_segment(), block_.ops[i]))) {
      pieces_.push_back({i, i, std::make_unique<SegmentBuilder>(layout_)});
      if (!add(*open_segment(), block_.ops[i]))
        throw std::logic_error("an operation fits in no segment");
    } else if (!compiles &&
               (pieces_.empty() || open_segment() != nullptr || pieces_.back().is_exit)) {
      pieces_.push_back({i, i});
    }
    ++pieces_.back().end;
  }

  /// Compiled code always rounds to nearest.
  bool fits_a_segment(const ir::Op& op) const {
    if (const auto* pure = std::get_if<ir::Pure>(&op))
      return pure->rounding == Rounding::nearest_even;
    const auto* access = std::get_if<ir::Access>(&op);
    return access != nullptr && can_compile(*access) && !declined_.contains(access);
  }

  bool add(SegmentBuilder& builder, const ir::Op& op) {
    if (const auto* pure = std::get_if<ir::Pure>(&op))
      return builder.add_pure(*pure, recordings_.of(*pure->body));
    const auto& access = std::get<ir::Access>(op);
    return is_scalar(op) ? builder.add_scalar_load(access) : builder.add_access(access);
  }

  const ir::Block& block_;
  const FrameLayout& layout_;
  Recordings& recordings_;
  const Declined& declined_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> cut_into_pieces(const ir::Block& block, const FrameLayout& layout,
                                   const Liveness& liveness, Recordings& recordings,
                                   const Declined& declined) {
  return Cutter(block, layout, recordings, declined).cut(liveness);
}

}  // namespace gfxsim::sim::jit
