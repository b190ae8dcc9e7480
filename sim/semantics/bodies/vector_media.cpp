#include "sim/semantics/define.h"
#include "sim/semantics/vocabulary/words.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

// Sums of absolute differences

U32 distance(U32 a, U32 b) { return max(a, b) - min(a, b); }

U32 half_distances(U32 a, U32 b) { return distance(U16(a), U16(b)) + distance(a >> 16, b >> 16); }

/// When masked, it skips the bytes in which the reference is zero.
template <bool kMasked>
U32 byte_distances(U32 a, U32 reference) {
  U32 sum = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const U32 wanted = byte_of(reference, i);
    const U32 apart = distance(byte_of(a, i), wanted);
    sum = sum + (kMasked ? select(wanted == 0, 0, apart) : apart);
  }
  return sum;
}

#define SAD(name, distances)                                      \
  OP(name) = [](U32 a, U32 b, U32 c) { return (distances) + c; }; \
  CLAMPED_OP(name) = [](U32 a, U32 b, U32 c) { return saturating_add(distances, c); }

SAD(v_sad_u8, byte_distances<false>(a, b));
SAD(v_sad_hi_u8, byte_distances<false>(a, b) << 16);
SAD(v_msad_u8, byte_distances<true>(a, b));
SAD(v_sad_u16, half_distances(a, b));
SAD(v_sad_u32, distance(a, b));

// Four at once, of a window that slides along the first source a byte at a time.

template <bool kMasked, bool kClamped>
constexpr auto kPackedQuadSad = [](U64 bytes, U32 reference, U64 sums) {
  const auto sum = [&](unsigned i) {
    const U32 total =
        byte_distances<kMasked>((bytes >> 8 * i).low, reference) + U16((sums >> 16 * i).low);
    return kClamped ? min(total, 0xffff) : total;
  };
  return U64(pack_halves(sum(0), sum(1)), pack_halves(sum(2), sum(3)));
};

template <bool kClamped>
constexpr auto kQuadSad = [](U64 bytes, U32 reference, Words<4> sums) {
  return make_words<4>([&](unsigned i) {
    const U32 distances = byte_distances<true>((bytes >> 8 * i).low, reference);
    return kClamped ? saturating_add(distances, sums[i]) : distances + sums[i];
  });
};

OP(v_qsad_pk_u16_u8) = kPackedQuadSad<false, false>;
OP(v_mqsad_pk_u16_u8) = kPackedQuadSad<true, false>;
OP(v_mqsad_u32_u8) = kQuadSad<false>;
CLAMPED_OP(v_qsad_pk_u16_u8) = kPackedQuadSad<false, true>;
CLAMPED_OP(v_mqsad_pk_u16_u8) = kPackedQuadSad<true, true>;
CLAMPED_OP(v_mqsad_u32_u8) = kQuadSad<true>;

/// The mean of each pair of bytes. The third source's lowest bits say which round up.
OP(v_lerp_u8) = [](U32 a, U32 b, U32 up) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f'7f7f) + ((a ^ b) & up & 0x0101'0101);
};

// Cube maps

/// One of three values, for the axis along which the point lies farthest. Z wins ties, then Y.
F32 by_major_axis(F32 x, F32 y, F32 z, F32 on_x, F32 on_y, F32 on_z) {
  return select(abs(z) >= abs(x) && abs(z) >= abs(y), on_z, select(abs(y) >= abs(x), on_y, on_x));
}

OP(v_cubeid_f32) = [](F32 x, F32 y, F32 z) {
  const auto face = [](F32 axis, double first) { return select(axis < 0, F32(first + 1), first); };
  return by_major_axis(x, y, z, face(x, 0), face(y, 2), face(z, 4));
};
OP(v_cubesc_f32) = [](F32 x, F32 y, F32 z) {
  return by_major_axis(x, y, z, select(x < 0, z, -z), x, select(z < 0, -x, x));
};
OP(v_cubetc_f32) = [](F32 x, F32 y, F32 z) {
  return by_major_axis(x, y, z, -y, select(y < 0, -z, z), -y);
};
OP(v_cubema_f32) = [](F32 x, F32 y, F32 z) { return by_major_axis(x, y, z, x, y, z) * 2; };

// Lighting and tiles

OP(v_mullit_f32) = [](F32 a, F32 b, F32 c) {
  const F32 lowest = -F32::from_bits(F32::kInfinity - 1);
  return select(b > lowest && c > 0, select(a == 0 || b == 0, F32(0), a * b), lowest);
};

/// A mask of the shader engines that own a rectangle's tiles. The source has two bits for each of
/// its left, top, right and bottom, and the screen's pattern repeats after four tiles.
OP(v_screen_partition_4se_b32) = [](U32 corners) {
  const auto spans = [&](unsigned field, unsigned tile) {
    const U32 first = corners >> (field + 4);
    return ((tile - first) & 3) <= (((corners >> field) - first) & 3);
  };
  U32 engines = 0;
  for (unsigned x = 0; x < 4; ++x) {
    for (unsigned y = 0; y < 4; ++y) {
      const unsigned engine = 2 * ((x ^ y >> 1) & 1) + ((y ^ x >> 1) & 1);
      engines = engines | U32(spans(2, x) && spans(0, y)) << engine;
    }
  }
  return engines;
};

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
