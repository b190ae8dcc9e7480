// D = A * B + C, as one fused rank-1 update for each k in turn. Eigen's own product would sum in an
// order that depends on the host.

#include "sim/matrix/multiply.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/matrix/packing.h"

// Each back end has an Eigen of its own, so that the linker cannot mix their inline functions.
#define Eigen GFXSIM_BACKEND
#include <Eigen/Core>

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

namespace eigen = ::Eigen;
using matrix::kNarrowPanel;
using matrix::kPanelRows;
using matrix::kWidePanel;
using matrix::Product;
using matrix::Tile;

/// Eigen has no fused operation on arrays, and its `pmadd` is fused only where the host's is.
struct Fma {
  template <class T>
  T operator()(T a, T b, T c) const {
    return std::fma(a, b, c);
  }
  template <class Packet>
  Packet packetOp(Packet a, Packet b, Packet c) const {  // NOLINT(readability-identifier-naming)
    return eigen::internal::pmadd(a, b, c);
  }
};

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND

#ifdef EIGEN_VECTORIZE_FMA
template <>
struct Eigen::internal::functor_traits<gfxsim::sim::GFXSIM_BACKEND::Fma> {
  static constexpr int Cost = 1;
  static constexpr bool PacketAccess = true;
  static constexpr bool IsRepeatable = false;
};
#endif

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

/// The unpacked operands.
template <class T>
struct alignas(32) Values {
  using Array = T[Tile::kMostBytes / sizeof(T)];

  Array a, b, c, d, indices, a_scales, b_scales;
  const T* addends = c;
};

enum class Kind : uint8_t { dense, sparse, scaled };

/// The part of D where a band of A's rows meets a band of B's columns.
template <class T, int kColumns, Kind kKind>
class Panel {
 public:
  Panel(const Product& product, const Values<T>& values, unsigned a_band, unsigned b_band)
      : product_(product), values_(values), a_band_(a_band), b_band_(b_band) {}

  /// `places` has one for each row.
  void compute(const uint16_t* places, T* results) const {
    Sums sums;
    if (is_integer(product_.shape.d)) {
      for_each_row([&](int row) { sums.col(row).setZero(); });
    } else {
      for_each_row([&](int row) { sums.col(row) = row_at(values_.addends + places[row]); });
    }
    if constexpr (kKind == Kind::scaled) {
      for (unsigned span = 0; span < product_.a_scales.steps; ++span) add_scaled(sums, span);
    } else {
      accumulate(sums, 0, product_.a.steps);
    }
    for_each_row([&](int row) { Row::Map(results + places[row]) = sums.col(row); });
  }

 private:
  using Row = eigen::Array<T, kColumns, 1>;
  using Sums = eigen::Array<T, kColumns, kPanelRows>;  // transposed, so that a row is contiguous

  static auto row_at(const T* first) { return Row::Map(first); }

  static void for_each_row(auto visit) {
#pragma GCC unroll 4
    for (unsigned row = 0; row < kPanelRows; ++row) visit(row);
  }

  /// A sparse A picks rows of B, so what it leaves out cannot turn an infinity into a NaN.
  void accumulate(Sums& sums, unsigned first, unsigned end) const {
    const uint16_t* a_places = product_.a.band(a_band_);
    const uint16_t* b_places = product_.b.band(b_band_);
#pragma GCC unroll 4
    for (unsigned step = first; step < end; ++step) {
      for_each_row([&](int row) {
        const size_t place = size_t{a_places[step]} + row;
        const unsigned k =
            kKind == Kind::sparse ? step / 2 * 4 + static_cast<int>(values_.indices[place]) : step;
        const auto a = Row::Constant(values_.a[place]);
        const auto b = row_at(values_.b + b_places[k]);
        const auto c = sums.col(row);
        sums.col(row) = eigen::CwiseTernaryOp<Fma, decltype(a), decltype(b), decltype(c)>(a, b, c);
      });
    }
  }

  /// In f64, because two scales may overflow an f32 one at a time and not together.
  void add_scaled(Sums& sums, unsigned span) const {
    Sums part = Sums::Zero();
    accumulate(part, span * product_.shape.scale_span, (span + 1) * product_.shape.scale_span);
    const T* a_scales = values_.a_scales + product_.a_scales.band(a_band_)[span];
    const T* b_scales = values_.b_scales + product_.b_scales.band(b_band_)[span];
    for_each_row([&](int row) {
      const auto wide = [](const auto& narrow) { return narrow.template cast<double>(); };
      const double a_scale = a_scales[row];
      sums.col(row) = (wide(sums.col(row)) + wide(part.col(row)) * wide(row_at(b_scales)) * a_scale)
                          .template cast<T>();
    });
  }

  const Product& product_;
  const Values<T>& values_;
  unsigned a_band_;
  unsigned b_band_;
};

template <int kColumns, Kind kKind, class T>
[[gnu::flatten, gnu::noinline]] void multiply_panels(const Product& product,
                                                     const Values<T>& values, T* results) {
  const unsigned a_bands = product.shape.m / kPanelRows;
  const unsigned b_bands = product.shape.n / kColumns;
  for (unsigned block = 0; block < product.shape.blocks; ++block) {
    for (unsigned b_band = block * b_bands; b_band < (block + 1) * b_bands; ++b_band) {
      for (unsigned i = 0; i < a_bands; ++i) {
        Panel<T, kColumns, kKind>(product, values, block * a_bands + i, b_band)
            .compute(product.c.band(b_band) + i * kPanelRows, results);
      }
    }
  }
}

void multiply(const Product& product, const Values<float>& values, float* results) {
  if (product.shape.sparse) {
    multiply_panels<kWidePanel, Kind::sparse>(product, values, results);
  } else if (product.shape.scale_span != 0) {
    multiply_panels<kWidePanel, Kind::scaled>(product, values, results);
  } else if (matrix::panel_columns(product.shape) == kWidePanel) {
    multiply_panels<kWidePanel, Kind::dense>(product, values, results);
  } else {
    multiply_panels<kNarrowPanel, Kind::dense>(product, values, results);
  }
}

template <class T>
void for_each_input(const Product& product, Values<T>& values, auto visit) {
  visit(product.a, values.a);
  visit(product.b, values.b);
  visit(product.c, values.c);
  if (product.shape.scale_span == 0) return;
  visit(product.a_scales, values.a_scales);
  visit(product.b_scales, values.b_scales);
}

/// Makes the infinities that came of finite inputs finite. To find them it multiplies again, with 0
/// for each finite input and NaN for the others.
void saturate_overflows(const Product& product, Values<float>& values) {
  const unsigned count = product.d.lanes * product.d.items;
  if (std::none_of(values.d, values.d + count, [](float sum) { return std::isinf(sum); })) return;
  for_each_input(product, values, [](const Tile& tile, float* inputs) {
    for (unsigned i = 0; i < tile.lanes * tile.items; ++i) inputs[i] *= 0;
  });
  multiply(product, values, values.c);
  for (unsigned i = 0; i < count; ++i) {
    if (values.c[i] != 0 || !std::isinf(values.d[i])) continue;
    values.d[i] = std::copysign(std::numeric_limits<float>::max(), values.d[i]);
  }
}

/// Integers too: no sum of their products reaches 2^24.
[[gnu::noinline]] void run_in_f32(Wave& wave, const Product& product) {
  Values<float> values;
  for_each_input(product, values, [&](const Tile& tile, float* to) { unpack(wave, tile, to); });
  if (product.shape.sparse) unpack(wave, product.indices, values.indices);
  multiply(product, values, values.d);
  if (is_integer(product.shape.d)) {
    pack_integers(wave, product.d, values.c, values.d, product.saturates);
    return;
  }
  if (product.saturates) saturate_overflows(product, values);
  pack(wave, product.d, values.d, product.saturates);
}

[[gnu::noinline]] void run_in_place(Wave& wave, const Product& product) {
  auto* const sums = reinterpret_cast<float*>(wave.frame + product.d.first_row);
  Values<float> values;
  values.addends = sums;
  unpack(wave, product.a, values.a);
  unpack(wave, product.b, values.b);
  multiply(product, values, sums);
  settle_nans(sums, product.d.items * product.d.lanes);
}

[[gnu::noinline]] void run_in_f64(Wave& wave, const Product& product) {
  Values<double> values;
  for_each_input(product, values, [&](const Tile& tile, double* to) { unpack(wave, tile, to); });
  multiply_panels<kNarrowPanel, Kind::dense>(product, values, values.d);
  pack(wave, product.d, values.d);
}

}  // namespace

const Exit* product_handler(Wave& wave, const MicroOp* op) {
  const auto& product = *static_cast<const Product*>(op->detail);
  if (product.accumulates_in_place(wave.lanes())) {
    run_in_place(wave, product);
  } else {
    (product.shape.d == matrix::Element::f64 ? run_in_f64 : run_in_f32)(wave, product);
  }
  return run_next(wave, op);
}

}  // namespace gfxsim::sim::GFXSIM_BACKEND
