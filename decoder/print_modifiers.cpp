// The syntax of the modifiers that follow an instruction's operands.

#include <array>
#include <bit>

#include "decoder/text.h"
#include "isa/buffer_formats.h"
#include "isa/dpp_controls.h"

namespace gfxsim::decoder {
namespace {

using isa::Generation;

/// A modifier that is about to be printed.
struct Modifier {
  Text& text;
  const Instruction& instruction;
  Field field;
  std::string_view name;
  int64_t value;

  Text& begin() const { return text << ' ' << name << ':'; }
  unsigned width() const { return instruction.layout().fields[field].width; }
};

// ---- Plain styles

void flag(const Modifier& m) { m.text << ' ' << m.name; }
void decimal(const Modifier& m) { m.begin() << m.value; }
void hex(const Modifier& m) { m.begin() << Hex{static_cast<uint64_t>(m.value)}; }
void small_or_hex(const Modifier& m) { m.value <= 10 ? decimal(m) : hex(m); }

/// `[1,0,1]`: `count` groups of `bits` bits, the lowest first.
void print_list(Text& text, int64_t value, unsigned count, unsigned bits = 1) {
  Separator comma(",", "[");
  for (unsigned i = 0; i < count; ++i) text << comma() << (value >> i * bits & ((1 << bits) - 1));
  text << ']';
}

void bit_list(const Modifier& m) { print_list(m.begin(), m.value, m.width()); }

template <const auto& Names>
void named(const Modifier& m) {
  const auto index = static_cast<size_t>(m.value);
  index < std::size(Names) ? m.begin() << Names[index] : m.begin() << index;
}

constexpr std::string_view kScopes[] = {"SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"};
constexpr std::string_view kSelects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                         "WORD_0", "WORD_1", "DWORD"};
constexpr std::string_view kUnused[] = {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE",
                                        "UNUSED_PAD"};
constexpr std::string_view kMatrixFormats[] = {"MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6",
                                               "MATRIX_FMT_BF6", "MATRIX_FMT_FP4"};
constexpr std::string_view kScaleRows[] = {"MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1"};
constexpr std::string_view kScaleFormats[] = {"MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3",
                                              "MATRIX_SCALE_FMT_E4M3"};

// ---- Vector ALU

void output_modifier(const Modifier& m) {
  m.text << (m.value == 1 ? " mul:2" : m.value == 2 ? " mul:4" : " div:2");
}

/// With a scale or a byte select, a list has a third member that no bit stands for.
unsigned listed_sources(const Modifier& m) {
  return m.instruction.has(Field::src4) || (m.instruction.has(Field::byte_sel) && m.width() == 2)
             ? 3
             : m.width();
}

void op_sel(const Modifier& m) {
  if (selects_by_mask(m.instruction) && names_halves(m.instruction)) return;
  const int64_t all = m.value | m.instruction.field(Field::dst_op_sel) << m.width();
  if (all != 0)
    print_list(m.begin(), all, listed_sources(m) + m.instruction.has(Field::dst_op_sel));
}

void op_sel_hi(const Modifier& m) {
  const unsigned count = listed_sources(m);
  const bool is_mixed = m.instruction.operation().is(isa::OperationFlag::mixed);
  if (m.value != (is_mixed ? 0 : (1 << count) - 1)) print_list(m.begin(), m.value, count);
}

void dpp_control(const Modifier& m) {
  if (m.instruction.has(Field::dpp8)) return print_list(m.text << " dpp8:", m.value, 8, 3);
  if (m.value < isa::kFirstNamedDppControl) {
    print_list(m.text << " quad_perm:", m.value, 4, 2);
  } else if (const auto* control = isa::named_dpp_control(m.instruction.target(), m.value)) {
    m.text << ' ' << control->text;
    if (control->text.ends_with(':')) m.text << (m.value & 15);
  } else {
    m.text << " /* Invalid dpp_ctrl value */";
  }
}

// ---- Memory

void offset(const Modifier& m) {
  // A scalar offset is among the operands, and a swizzle is no offset.
  if (m.instruction.descriptor().format != Format::smrd && !m.instruction.has(Field::swizzle)) {
    decimal(m);
  }
}

/// Lane i reads lane ((i & and_mask) | or_mask) ^ xor_mask.
void print_bitmask_swizzle(Text& text, unsigned and_mask, unsigned or_mask, unsigned xor_mask) {
  const bool only_flips = and_mask == 31 && or_mask == 0;
  const unsigned group = 32 - and_mask;
  if (only_flips && std::has_single_bit(xor_mask)) {
    text << "SWAP," << xor_mask;
  } else if (only_flips && xor_mask != 0 && std::has_single_bit(xor_mask + 1)) {
    text << "REVERSE," << xor_mask + 1;
  } else if (group > 1 && std::has_single_bit(group) && or_mask < group && xor_mask == 0) {
    text << "BROADCAST," << group << ',' << or_mask;
  } else {
    const unsigned from_zeros = or_mask ^ xor_mask;
    const unsigned from_ones = (and_mask | or_mask) ^ xor_mask;
    text << "BITMASK_PERM,\"";
    for (int i = 4; i >= 0; --i) text << "0pi1"[(from_zeros >> i & 1) * 2 + (from_ones >> i & 1)];
    text << '"';
  }
}

void swizzle(const Modifier& m) {
  const int64_t value = m.value;
  if (value >= 0xc000 && m.instruction.target().generation >= Generation::gfx9) {
    if (value >= 0xe000) {
      m.begin() << "swizzle(FFT," << (value & 31) << ')';
    } else {
      m.begin() << "swizzle(ROTATE," << (value >> 10 & 1) << ',' << (value >> 5 & 31) << ')';
    }
  } else if (value >> 8 == 0x80) {
    m.begin() << "swizzle(QUAD_PERM";
    for (int i = 0; i < 4; ++i) m.text << ',' << (value >> 2 * i & 3);
    m.text << ')';
  } else if (value < 0x8000) {
    print_bitmask_swizzle(m.begin() << "swizzle(", value & 31, value >> 5 & 31, value >> 10 & 31);
    m.text << ')';
  } else {
    decimal(m);
  }
}

void buffer_format(const Modifier& m) {
  constexpr int64_t kDefault = 1;  // 8 bits, unorm
  if (m.value == kDefault) return;
  const Generation generation = m.instruction.target().generation;
  const auto format = isa::buffer_format(m.instruction.target(), m.value);
  if (!format) return decimal(m);
  if (generation >= Generation::gfx10) {
    m.begin() << "[BUF_FMT_" << name_of(format->data);
    if (m.value != 0) m.text << '_' << name_of(format->number);
  } else {
    Separator comma(",");
    m.begin() << '[';
    if (format->data != isa::DataFormat::d8) {
      m.text << comma() << "BUF_DATA_FORMAT_" << name_of(format->data);
    }
    const bool is_gone =
        format->number == isa::NumberFormat::snorm_ogl && generation >= Generation::gfx8;
    if (format->number != isa::NumberFormat::unorm) {
      m.text << comma() << "BUF_NUM_FORMAT_" << (is_gone ? "RESERVED_6" : name_of(format->number));
    }
  }
  m.text << ']';
}

void dimension(const Modifier& m) {
  static constexpr std::string_view kNames[] = {"1D",       "2D",       "3D",      "CUBE",
                                                "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
  m.begin() << "SQ_RSRC_IMG_" << kNames[m.value];
}

void temporal_hint(const Modifier& m) {
  static constexpr std::string_view kLoads[] = {"RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"};
  static constexpr std::string_view kStores[] = {"RT",    "NT",    "HT",    "WB",
                                                 "NT_RT", "RT_NT", "NT_HT", "NT_WB"};
  static constexpr std::string_view kAtomics[] = {"RT", "RETURN", "NT", "NT_RETURN"};
  const isa::Operation& operation = m.instruction.operation();
  const int64_t scope = m.instruction.field(Field::scope);
  if (operation.direction == isa::AccessKind::atomic) {
    m.begin() << "TH_ATOMIC_";
    if (m.value < 4) {
      m.text << kAtomics[m.value];
    } else if (scope >= 2) {
      m.text << ((m.value & 2) != 0 ? "CASCADE_NT" : "CASCADE_RT");
    } else {
      m.text << Hex{static_cast<uint64_t>(m.value)};
    }
    return;
  }
  const bool stores = operation.direction == isa::AccessKind::store;
  if (!stores && m.value == 7) return hex(m);
  m.begin() << (stores ? "TH_STORE_" : "TH_LOAD_");
  m.text << (m.value == 3 && scope == 3 ? "BYPASS" : stores ? kStores[m.value] : kLoads[m.value]);
}

// ---- Which style each modifier has

enum class When : uint8_t { set, always };

struct Syntax {
  Field field{};
  std::string_view name;
  void (*print)(const Modifier&) = flag;
  When when = When::set;
};

constexpr Syntax kSyntaxRows[] = {
    {Field::buffer_format, "format", buffer_format, When::always},
    {Field::idxen, "idxen"},
    {Field::offen, "offen"},
    {Field::addr64, "addr64"},
    {Field::swizzle, "offset", swizzle},
    {Field::offset, "offset", offset},
    {Field::offset0, "offset0", decimal},
    {Field::offset1, "offset1", decimal},
    {Field::gds, "gds"},
    {Field::from_lds, "lds"},
    {Field::dmask, "dmask", hex},
    {Field::dim, "dim", dimension, When::always},
    {Field::unorm, "unorm"},
    {Field::glc, "glc"},
    {Field::slc, "slc"},
    {Field::dlc, "dlc"},
    {Field::scc, "scc"},
    {Field::sc0, "sc0"},
    {Field::nt, "nt"},
    {Field::sc1, "sc1"},
    {Field::scale_offset, "scale_offset"},
    {Field::th, "th", temporal_hint},
    {Field::scope, "scope", named<kScopes>},
    {Field::nv, "nv"},
    {Field::lds, "lds"},
    {Field::r128, "r128"},
    {Field::a16, "a16"},
    {Field::tfe, "tfe"},
    {Field::lwe, "lwe"},
    {Field::da, "da"},
    {Field::d16, "d16"},
    {Field::done, "done"},
    {Field::compr, "compr"},
    {Field::vm, "vm"},
    {Field::row_en, "row_en"},
    {Field::high, "high"},
    {Field::bitop3, "bitop3", small_or_hex},
    {Field::index_key, "index_key", decimal},
    {Field::matrix_a_fmt, "matrix_a_fmt", named<kMatrixFormats>},
    {Field::matrix_b_fmt, "matrix_b_fmt", named<kMatrixFormats>},
    {Field::matrix_a_scale, "matrix_a_scale", named<kScaleRows>},
    {Field::matrix_b_scale, "matrix_b_scale", named<kScaleRows>},
    {Field::matrix_a_scale_fmt, "matrix_a_scale_fmt", named<kScaleFormats>},
    {Field::matrix_b_scale_fmt, "matrix_b_scale_fmt", named<kScaleFormats>},
    {Field::matrix_a_reuse, "matrix_a_reuse"},
    {Field::matrix_b_reuse, "matrix_b_reuse"},
    {Field::interp_clamp, "clamp"},
    {Field::op_sel, "op_sel", op_sel, When::always},
    {Field::op_sel_hi, "op_sel_hi", op_sel_hi, When::always},
    {Field::neg_lo, "neg_lo", bit_list},
    {Field::neg_hi, "neg_hi", bit_list},
    {Field::byte_sel, "byte_sel", decimal},
    {Field::scale_sel, "scale_sel", decimal},
    {Field::cbsz, "cbsz", decimal},
    {Field::abid, "abid", decimal},
    {Field::blgp, "blgp", decimal},
    {Field::matrix_neg, "neg", bit_list},
    {Field::clamp, "clamp"},
    {Field::omod, "", output_modifier},
    {Field::wait_exp, "wait_exp", decimal, When::always},
    {Field::wait_vdst, "wait_vdst", decimal, When::always},
    {Field::wait_va_vdst, "wait_va_vdst", decimal, When::always},
    {Field::wait_vm_vsrc, "wait_vm_vsrc", decimal, When::always},
    {Field::dpp_control, "", dpp_control, When::always},
    {Field::row_mask, "row_mask", hex, When::always},
    {Field::bank_mask, "bank_mask", hex, When::always},
    {Field::bound_ctrl, "bound_ctrl", decimal},
    {Field::fetch_inactive, "fi", decimal},
    {Field::dst_sel, "dst_sel", named<kSelects>, When::always},
    {Field::dst_unused, "dst_unused", named<kUnused>, When::always},
    {Field::src0_sel, "src0_sel", named<kSelects>, When::always},
    {Field::src1_sel, "src1_sel", named<kSelects>, When::always},
};

constexpr auto kSyntax = [] {
  std::array<Syntax, isa::kFieldCount> by_field;
  for (const Syntax& row : kSyntaxRows) by_field[static_cast<unsigned>(row.field)] = row;
  return by_field;
}();

}  // namespace

void print_modifiers(Text& text, const Instruction& instruction) {
  instruction.layout().fields.for_each(isa::kFirstModifier, [&](Field field) {
    const Syntax& syntax = kSyntax[static_cast<unsigned>(field)];
    const int64_t value = instruction.field(field);
    if (value != 0 || syntax.when == When::always) {
      syntax.print({text, instruction, field, syntax.name, value});
    }
  });
}

}  // namespace gfxsim::decoder
