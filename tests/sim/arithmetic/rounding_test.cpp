// What the manuals call correctly rounded must match MPFR, whatever MODE is.

#include <string>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/sim/arithmetic/samples.h"
#include "tests/support/process.h"

namespace gfxsim::test {
namespace {

constexpr size_t kSamples = 2048;

int convert(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t way) { return mpfr_set(result, a, way); }

/// It stays below 1.
int fraction(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t way) {
  Mpfr whole;
  mpfr_rint_floor(whole.get(), a, way);
  const int error = mpfr_sub(result, a, whole.get(), way);
  if (mpfr_equal_p(result, Mpfr(1).get()) != 0) mpfr_nextbelow(result);
  return error;
}

int mantissa(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t way) {
  mpfr_exp_t exponent = 0;
  return mpfr_frexp(&exponent, result, a, way);
}

struct Calculation {
  std::string program;
  Reference reference;
  NumberType result;
  std::vector<NumberType> sources;
};

/// Half of the addends nearly cancel the product, or lie far beyond its last place.
void aim_addends(const NumberType& type, std::span<Sample> samples, const Gpu& gpu) {
  const auto product = fmt::format("v_mul_f{} {}", type.bits,
                                   type.bits == 64 ? "v[0:1], -v[0:1], v[2:3]" : "v0, -v0, v2");
  const std::vector<uint64_t> negated = results_of(product, gpu, samples);
  for (size_t i = 0; i < samples.size(); i += 2) {
    const uint64_t doublings = i % 4 == 0 ? 0 : type.fraction_bits + i / 4 % 4;
    samples[i][2] = negated[i] + (doublings << type.fraction_bits) + i % 3 - 1;
  }
}

void expect_correct(const Calculation& calculation, const Gpu& gpu, std::span<const Sample> samples,
                    sim::Mode mode) {
  const NumberType& type = calculation.result;
  const std::vector<uint64_t> results = results_of(calculation.program, gpu, samples, mode.bits);
  for (size_t i = 0; i < samples.size(); ++i) {
    std::array<Number, 3> in{};
    for (size_t k = 0; k < calculation.sources.size(); ++k) {
      const NumberType& source = calculation.sources[k];
      in[k] = source.value_of(samples[i][k]);
      if (mode.flushes_inputs(source.controls())) in[k] = source.flushed(in[k]);
    }
    Number expected = correctly_rounded(type, mode.rounding(type.controls()), calculation.reference,
                                        in[0], in[1], in[2]);
    if (mode.flushes_results(type.controls())) expected = type.flushed(expected);
    const Number actual = type.value_of(results[i]);
    ASSERT_TRUE(same(actual, expected)) << fmt::format(
        "{}\non {} with MODE {:#x} and sources {:#x} gives {:a}, not {:a}", calculation.program,
        gpu.target, mode.bits, fmt::join(samples[i], " "), double(actual), double(expected));
  }
}

/// The two sets of controls always differ, so that obeying the wrong one shows.
void expect_correct_in_every_mode(const Calculation& calculation, const Gpu& gpu) {
  std::vector<Sample> samples = draw_samples(calculation.sources, kSamples);
  if (calculation.sources.size() == 3) aim_addends(calculation.result, samples, {"gfx906"});
  const auto both = [](uint32_t setting) { return setting | (setting + 1) % 4 << 2; };
  for (uint32_t rounding = 0; rounding < 4; ++rounding) {
    for (uint32_t denormals = 0; denormals < 4; ++denormals) {
      expect_correct(calculation, gpu, samples, {0x300 | both(denormals) << 4 | both(rounding)});
    }
  }
}

struct Arithmetic {
  const char* name;
  Reference reference;
  unsigned sources;
};

constexpr Arithmetic kArithmetic[] = {
    {"add", binary<mpfr_add>, 2},         {"mul", binary<mpfr_mul>, 2},
    {"floor", unary<mpfr_rint_floor>, 1}, {"ceil", unary<mpfr_rint_ceil>, 1},
    {"trunc", unary<mpfr_rint_trunc>, 1}, {"rndne", unary<mpfr_rint_roundeven>, 1}};

/// An instruction whose operands are where `results_of` has them.
Calculation instruction(const std::string& mnemonic, Reference reference, NumberType result,
                        const std::vector<NumberType>& sources) {
  const auto operand = [&](const NumberType& type, size_t first) {
    return type.bits == 64 ? fmt::format("v[{}:{}]", first, first + 1)
                           : fmt::format("{}{}", mnemonic.front(), first);
  };
  std::string text = mnemonic + " " + operand(result, 0);
  for (size_t i = 0; i < sources.size(); ++i) text += ", " + operand(sources[i], 2 * i);
  return {mnemonic.front() == 's' ? for_each_lane(text) : text, reference, result, sources};
}

TEST(Rounding, OfVectorArithmetic) {
  for (const NumberType& type : {kF16, kF32, kF64}) {
    const auto check = [&](const char* name, Reference reference,
                           const std::vector<NumberType>& sources) {
      const std::string mnemonic = fmt::format("v_{}_f{}", name, type.bits);
      expect_correct_in_every_mode(instruction(mnemonic, reference, type, sources), {"gfx906"});
    };
    for (const auto& [name, reference, sources] : kArithmetic)
      check(name, reference, {sources, type});
    if (type.bits != 64) check("sub", binary<mpfr_sub>, {type, type});
    check("fma", mpfr_fma, {type, type, type});
    check("ldexp", binary<scale>, {type, type.bits == 16 ? kI16 : kI32});
    check("fract", unary<fraction>, {type});
    check("frexp_mant", unary<mantissa>, {type});
  }
}

TEST(Rounding, OfScalarArithmetic) {
  const Gpu gpu{"gfx1201"};
  for (const NumberType& type : {kF16, kF32}) {
    for (const auto& [name, reference, sources] : kArithmetic) {
      const std::string mnemonic = fmt::format("s_{}_f{}", name, type.bits);
      expect_correct_in_every_mode(instruction(mnemonic, reference, type, {sources, type}), gpu);
    }
    const auto fma = fmt::format("s_fmac_f{} s4, s0, s2\ns_mov_b32 s0, s4", type.bits);
    expect_correct_in_every_mode({for_each_lane(fma), mpfr_fma, type, {3, type}}, gpu);
  }
}

TEST(Rounding, OfConversions) {
  const struct {
    std::string mnemonic;
    NumberType to, from;
  } conversions[] = {
      {"v_cvt_f16_f32", kF16, kF32}, {"v_cvt_f32_f16", kF32, kF16}, {"v_cvt_f32_f64", kF32, kF64},
      {"v_cvt_f64_f32", kF64, kF32}, {"v_cvt_f16_i16", kF16, kI16}, {"v_cvt_f16_u16", kF16, kU16},
      {"v_cvt_f32_i32", kF32, kI32}, {"v_cvt_f32_u32", kF32, kU32}, {"v_cvt_f64_i32", kF64, kI32},
      {"v_cvt_f64_u32", kF64, kU32}, {"s_cvt_f16_f32", kF16, kF32}, {"s_cvt_f32_f16", kF32, kF16},
      {"s_cvt_f32_i32", kF32, kI32}, {"s_cvt_f32_u32", kF32, kU32}};
  for (const auto& [mnemonic, to, from] : conversions) {
    expect_correct_in_every_mode(instruction(mnemonic, unary<convert>, to, {from}),
                                 {mnemonic.front() == 's' ? "gfx1201" : "gfx906"});
  }
}

/// It rounds twice, and flushes whatever MODE says.
TEST(Rounding, OfUnfusedMultiplyAdd) {
  const Gpu gpu{"gfx906"};
  for (const NumberType& type : {kF16, kF32}) {
    std::vector<Sample> samples = draw_samples(std::vector(3, type), kSamples);
    aim_addends(type, samples, gpu);
    const std::string program = fmt::format("v_mad_f{} v0, v0, v2, v4", type.bits);
    for (uint32_t rounding = 0; rounding < 4; ++rounding) {
      const auto results = results_of(program, gpu, samples, kDefaultMode | rounding * 5);
      const auto step = [&](Reference function, Number a, Number b) {
        return type.flushed(correctly_rounded(type, sim::Rounding(rounding), function, a, b));
      };
      for (size_t i = 0; i < samples.size(); ++i) {
        const auto in = [&](size_t k) { return type.flushed(type.value_of(samples[i][k])); };
        const Number expected = step(binary<mpfr_add>, step(binary<mpfr_mul>, in(0), in(1)), in(2));
        ASSERT_TRUE(same(type.value_of(results[i]), expected)) << fmt::format(
            "{} of {:#x}, rounding {}", program, fmt::join(samples[i], " "), rounding);
      }
    }
  }
}

// The unused parameters put the sources where `results_of` has them.
constexpr const char* kSequences = R"(
  define half @div16(half %a, i32, half %b) { %r = fdiv half %a, %b  ret half %r }
  define float @div32(float %a, i32, float %b) { %r = fdiv float %a, %b  ret float %r }
  define double @div64(double %a, double %b) { %r = fdiv double %a, %b  ret double %r }
  define float @sqrt32(float %a) { %r = call float @llvm.sqrt(float %a)  ret float %r }
  define double @sqrt64(double %a) { %r = call double @llvm.sqrt(double %a)  ret double %r }
  define float @flushing_div32(float %a, i32, float %b) #0 { %r = fdiv float %a, %b  ret float %r }
  define float @flushing_sqrt32(float %a) #0 { %r = call float @llvm.sqrt(float %a)  ret float %r }
  attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" })";

TEST(Rounding, OfTheCompilersDivisionAndSquareRoot) {
  for (const char* target : {"gfx600", "gfx803", "gfx942", "gfx1030", "gfx1201"}) {
    const Gpu gpu{target};
    const std::string assembly =
        output_of({"llc-22", "-mtriple=amdgcn", "-mcpu=" + gpu.target, "-mattr=+wavefrontsize64"},
                  kSequences);
    const auto check = [&](const std::string& function, Reference reference,
                           const std::vector<NumberType>& sources) {
      const size_t start = assembly.find("\n" + function + ":");
      const std::string code = assembly.substr(start, assembly.find("s_setpc", start) - start);
      expect_correct({code, reference, sources[0], sources}, gpu,
                     draw_samples(sources, 8 * kSamples),
                     {function.starts_with("flushing") ? 0x3c0 : kDefaultMode});
    };
    if (gpu.target != "gfx600") check("div16", binary<mpfr_div>, {kF16, kF16});  // it passes f32s
    check("div32", binary<mpfr_div>, {kF32, kF32});
    check("div64", binary<mpfr_div>, {kF64, kF64});
    check("sqrt32", unary<mpfr_sqrt>, {kF32});
    check("sqrt64", unary<mpfr_sqrt>, {kF64});
    check("flushing_div32", binary<mpfr_div>, {kF32, kF32});
    check("flushing_sqrt32", unary<mpfr_sqrt>, {kF32});
  }
}

}  // namespace
}  // namespace gfxsim::test
