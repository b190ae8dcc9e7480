// Which modifiers each operation takes. The source is LLVM 22's assembler, unless a row says
// otherwise, and a test compares the two.

#include <algorithm>

#include "isa/constraints/forms.h"

namespace gfxsim::isa {
namespace {

using enum InstructionSet;
using enum Format;

// Sets of a field's values.

constexpr uint32_t only(std::initializer_list<unsigned> members) {
  uint32_t values = 0;
  for (const unsigned member : members) values |= 1U << member;
  return values;
}
constexpr uint32_t all_but(std::initializer_list<unsigned> members) { return ~only(members); }
constexpr uint32_t from(unsigned first) { return ~0U << first; }
constexpr uint32_t any_of_bits(unsigned bits) {
  uint32_t values = 0;
  for (unsigned value = 0; value < 32; ++value) values |= (value & bits) != 0 ? 1U << value : 0;
  return values;
}
constexpr uint32_t kNone = 0;
constexpr uint32_t kSet = from(1);
constexpr uint32_t kOnFactors = any_of_bits(0b011);
constexpr uint32_t kOnAddend = any_of_bits(0b100);

constexpr Formats kVop3{vop3};

constexpr std::string_view kSaturating =
    "v_add_co_* v_sub_co_* v_subrev_* v_add_nc_* v_sub_nc_* v_add_max_* v_add_min_* v_mad_*16 "
    "v_mad_*24 v_mad_*64_*32 v_mul_i32_i24 v_mul_u32_u24 v_*sad_* v_dot*c_* v_m*3_*16";
constexpr std::string_view kSmallFloats =
    "v_cvt_scale* v_cvt_*_fp8* v_cvt_*_bf8* v_cvt_sr_f16_f32 "
    "v_cvt_sr_bf16_f32 v_dot2_*16_*16";
constexpr std::string_view kBfloatFunctions =
    "v_rcp_bf16 v_rsq_bf16 v_sqrt_bf16 v_log_bf16 v_exp_bf16 v_sin_bf16 v_cos_bf16 v_tanh_bf16";
constexpr std::string_view kWideScaled =
    "v_cvt_scalef32_*pk8_* v_cvt_scalef32_*pk16_* v_cvt_scalef32_*pk32_*";
constexpr std::string_view kUnsignedPacked =
    "v_pk_add_m* v_pk_m*3_i16 v_pk_m*3_u16 v_mfma_ld_scale_b32";
constexpr std::string_view kByteProducts = "v_*mma*_fp8 v_*mma*_bf8 v_wmma_*f4 v_dot4_f32_*";
constexpr std::string_view kIntegerProducts = "v_wmma_i32_* v_swmmac_i32_*";

/// Of the rows about a field, the last that fits holds.
struct ModifierRow {
  Field field;
  Forms forms;
  uint32_t refused;
};

constexpr ModifierRow kRows[] = {
    // The manuals allow these on a move, for which the assembler has no spelling.
    {Field::neg, named("v_cndmask_* v_mov_b32 v_mov_b16 v_movrel*"), kNone},
    {Field::abs, named("v_cndmask_* v_mov_b32 v_mov_b16 v_movrel*"), kNone},
    {Field::neg, named("v_cmp*_class_f16", {gfx11}), kNone},
    {Field::abs, named("v_cmp*_class_f16", {gfx11}), kNone},
    {Field::neg, named(kWideScaled), kSet},
    {Field::abs, named(kWideScaled), kSet},
    {Field::neg, named("v_cvt_sr_pk_*"), kOnAddend},

    {Field::clamp, named(kSaturating, {gfx8}) & kVop3, kNone},
    {Field::clamp, named("v_align*", {gfx9}), kNone},
    {Field::clamp, named("v_*rev_*16 v_m*_i16 v_m*_u16", {gfx10, gfx11}), kNone},
    {Field::clamp, named("v_cmp*_class_*") & kVop3, kSet},
    {Field::clamp, named("v_nop v_mfma_ld_scale_b32"), kSet},
    {Field::clamp, named(kSmallFloats) & kVop3, kSet},
    {Field::clamp, named("v_cvt_*f32_fp8 v_cvt_*f32_bf8", {gfx942}), kNone},
    {Field::clamp, named("v_cvt_f32_fp8 v_cvt_*_fp8_f32 v_cvt_pk_*8_f16", {gfx12_5}), kNone},
    {Field::clamp, named("v_cvt_scale*"), kSet},
    {Field::clamp, named(kBfloatFunctions), kSet},
    {Field::clamp, named("v_cvt_f32_bf16", {gfx12_5}), kSet},
    {Field::clamp, named("v_wmma_* v_swmmac_* v_dot4_f32_*"), kSet},
    {Field::clamp, named(kIntegerProducts), kNone},

    {Field::omod,
     named("v_cvt_i32_f* v_cvt_u32_f* v_cvt_i16_f16 v_cvt_u16_f16 v_cvt_norm_* "
           "v_frexp_exp_i16_f16 v_frexp_exp_i32_f64") &
         kVop3,
     kNone},
    {Field::omod, named(kSmallFloats) & kVop3, kSet},
    {Field::omod, named("v_cvt_f32_*8 v_cvt_pk_f32_*8", {gfx942}), kNone},
    {Field::omod, named(kBfloatFunctions), kSet},
    {Field::omod, named("v_cvt_f32_bf16", {gfx12_5}), kSet},
    {Field::omod, named("v_interp_p2*_f16"), kSet},

    {Field::neg_lo, named(kUnsignedPacked), kSet},
    {Field::neg_hi, named(kUnsignedPacked), kSet},
    {Field::neg_lo, named(kByteProducts), kOnFactors},
    {Field::neg_hi, named(kByteProducts), kOnFactors},
    {Field::neg_lo, named("v_swmmac_*"), kOnAddend},
    {Field::neg_hi, named("v_swmmac_*"), kOnAddend},
    {Field::neg_lo, named("v_swmmac_*_fp8 v_swmmac_*_bf8"), kSet},
    {Field::neg_hi, named("v_swmmac_*_fp8 v_swmmac_*_bf8"), kSet},
    {Field::neg_lo, named(kIntegerProducts, {gfx12}), kOnAddend},
    {Field::neg_hi, named(kIntegerProducts, {gfx12}), kSet},

    {Field::op_sel, named("v_dot2_f16_f16 v_dot2_bf16_bf16"), kOnFactors},
    {Field::op_sel, named("v_dot*", {gfx9_4}), kSet},
    {Field::op_sel_hi, named("v_dot*", {gfx9_4}), all_but({0b111})},
    {Field::op_sel, named("v_wmma_f32_* v_wmma_i32_*", {gfx11, gfx12}), kSet},
    {Field::op_sel_hi, named("v_wmma_f32_* v_wmma_i32_*", {gfx11, gfx12}), all_but({0b111})},

    {Field::dst_sel, {}, only({7})},
    {Field::src0_sel, {}, only({7})},
    {Field::src1_sel, {}, only({7})},
    {Field::dst_unused, {}, only({3})},
    {Field::dst_sel, named("v_mac_*"), all_but({6})},

    {Field::index_key, on({gfx12_5}), from(2)},
    {Field::matrix_a_fmt, {}, from(5)},
    {Field::matrix_b_fmt, {}, from(5)},
    {Field::matrix_a_scale_fmt, {}, from(3)},
    {Field::matrix_b_scale_fmt, {}, from(3)},

    {Field::nv, on({gfx12, gfx12_5}), kSet},
    {Field::scale_offset, on({gfx12, gfx12_5}), kSet},
    {Field::scale_offset, named("s_buffer_* *_addtid_* global_inv global_wb* tensor_*"), kSet},
    {Field::th, {}, only({7})},
    {Field::th, named("*store* *atomic* tensor_s*"), kNone},
    {Field::th, in({smrd}), from(4)},
    {Field::th, named("image_bvh*"), kSet},
    {Field::scope, named("image_bvh*"), kSet},

    {Field::tfe, named("*_store_* *_atomic_* tbuffer_* buffer_*inv* buffer_wb*") & kBuffers, kSet},
    {Field::idxen, named("buffer_store_lds_dword buffer_gl*_inv"), kSet},
    {Field::offen, named("buffer_store_lds_dword buffer_gl*_inv"), kSet},

    {Field::dmask, named("image_atomic_*"), all_but({0b1, 0b11})},
    {Field::dmask, named("image_atomic_*cmpswap"), all_but({0b11, 0b1111})},
    {Field::dmask, named("image_gather4*"), all_but({1, 2, 4, 8})},
    {Field::dmask, named("image_msaa_load", {gfx11}), all_but({1, 2, 4, 8})},
    {Field::dim, named("image_msaa_load"), all_but({6, 7})},
    {Field::d16, named("image_*_pck* image_atomic_* image_get_*") & kImages, kSet},
    {Field::a16, named("image_bvh_dual_* image_bvh8_*"), kSet},
    {Field::r128, named("tensor_*"), kSet},
};

struct IgnoredRow {
  Field field;
  Forms forms;
};

constexpr IgnoredRow kIgnoredRows[] = {
    // The RDNA2 manual asks for zeros. LLVM 15 sets both along with FI and BOUND_CTRL, in code such
    // as HIP's __syncthreads_count.
    {Field::neg, named("v_permlane16_b32 v_permlanex16_b32")},
    {Field::abs, named("v_permlane16_b32 v_permlanex16_b32")},

    // RDNA3 manual 7.2.3.1
    {Field::clamp,
     named("v_permlane* v_perm_b32 v_dot2_*16_*16 v_swap* v_wmma_f* v_wmma_b* v_add3_u32 "
           "v_add_lshl_u32 v_align* v_and_* v_or* v_xor* v_xnor_* v_not_* v_cmp*_class_* v_cmp*_i* "
           "v_cmp*_u16 v_cmp*_u32 v_cmp*_u64 v_read*lane_b32 v_writelane_b32",
           {gfx11})},
};

struct MissingRow {
  Forms forms;
  MissingModifier missing;
};

constexpr MissingRow kMissingRows[] = {
    {named("ds_gws_*"), {}},
    {in({ds}, {gfx90a}), {"gds", {16, 1}}},
    {in({ds}, {gfx12}), {"gds", {17, 1}}},
    {in({flat}, {gfx7, gfx8}), {"offset", {0, 13}}},
    // Its float atomics return nothing.
    {named("global_atomic_*add_f*", {gfx908, gfx90a}), {"glc", {16, 1}}},
    {named("buffer_atomic_*add_f*", {gfx908, gfx90a}), {"glc", {14, 1}}},
};

/// A bit for each source that is a float, or for each that is not.
unsigned sources_where(const Operation& operation, bool floats) {
  unsigned bits = 0;
  for (const Parameter& parameter : operation.parameters()) {
    const unsigned source =
        static_cast<unsigned>(parameter.slot) - static_cast<unsigned>(Field::src0);
    if (source < 3 && is_float(parameter.type) == floats) bits |= 1U << source;
  }
  return bits;
}

bool has_float_result(const Operation& operation) {
  return operation.result_count != 0 && is_float(operation.signature[0].type);
}

/// The manuals say that any result but a float ignores OMOD.
bool ignores(const Form& form, Field field) {
  if (field == Field::omod) return !has_float_result(form.operation);
  return std::ranges::any_of(kIgnoredRows, [&](const IgnoredRow& row) {
    return row.field == field && row.forms.contain(form);
  });
}

/// What the types of the operands say, where no row does.
uint32_t refused_by_type(const Form& form, Field field) {
  const Operation& operation = form.operation;
  const bool float_result = has_float_result(operation);
  const unsigned floats = sources_where(operation, true);
  switch (field) {
    case Field::neg:
    case Field::abs: return any_of_bits(sources_where(operation, false));
    case Field::src0_sext: return (floats & 1) != 0 ? kSet : kNone;
    case Field::src1_sext: return (floats & 2) != 0 ? kSet : kNone;
    case Field::omod: return float_result ? kNone : kSet;
    case Field::clamp:
      if (form.layout.format != vop3 || float_result) return kNone;
      return floats != 0 && form.target.generation >= Generation::gfx8 ? kNone : kSet;
    default: return kNone;
  }
}

}  // namespace

std::vector<RefusedValues> refused_modifiers(const Form& form) {
  std::vector<RefusedValues> all;
  form.layout.fields.for_each(Field::neg, [&](Field field) {
    uint32_t refused = refused_by_type(form, field);
    for (const ModifierRow& row : kRows) {
      if (row.field == field && row.forms.contain(form)) refused = row.refused;
    }
    if (refused != kNone) all.push_back({field, refused, ignores(form, field)});
  });
  return all;
}

MissingModifier missing_modifier(const Form& form) {
  for (const MissingRow& row : kMissingRows) {
    if (row.forms.contain(form)) return row.missing;
  }
  return {};
}

}  // namespace gfxsim::isa
