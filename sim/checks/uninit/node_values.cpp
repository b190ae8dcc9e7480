#include "sim/checks/uninit/node_values.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "sim/semantics/backend/portable.h"

namespace gfxsim::sim::uninit {

namespace primitive = portable::primitive;
using primitive::Wide;
using primitive::Word;

void NodeValues::reset(const PureOp& pure, const Wave& wave, unsigned lanes) {
  pure_ = &pure;
  frame_ = wave.frame;
  lanes_ = lanes;
  const size_t count = pure.recording->nodes.size();
  if (nodes_.size() < count) nodes_.resize(count);
  for (size_t i = 0; i < count; ++i) nodes_[i].is_ready = false;
}

const NodeValues::Values& NodeValues::evaluated(Recording::Value index) {
  Values& values = nodes_[index];
  if (!std::exchange(values.is_ready, true)) {
    values.is_wide = false;
    evaluate(pure_->node(index), values);
  }
  return values;
}

void NodeValues::read_input(const Recording::Node& input, Lanes& result) {
  const auto fill = [&result, lanes = lanes_](auto of_lane) {
    for (unsigned lane = 0; lane < lanes; ++lane) result[lane] = of_lane(lane);
  };
  const auto spread = [&](Word word) { std::fill_n(result.begin(), lanes_, word); };
  const ir::Pure& op = pure_->op;
  if (input.primitive == Primitive::splat) return spread(input.immediate);

  const uint32_t* const words = frame_ + pure_->slot_of(input);
  switch (input.primitive) {
    case Primitive::input_uniform: return spread(*words);
    case Primitive::input_immediate: return spread(op.slots.immediate(input.immediate));
    case Primitive::input_table: return fill([&](unsigned lane) { return (*op.table)[lane]; });
    case Primitive::input_bit:
      return fill(
          [&](unsigned lane) { return primitive::expand_mask(words[lane / 32], lane % 32); });
    case Primitive::read_lanes:
      return fill([&, &from = (*this)[input.sources[0]]](unsigned i) { return words[from[i]]; });
    default: std::copy_n(words, lanes_, result.begin());
  }
}

template <class Source, size_t kSources>
void NodeValues::map(const Recording::Node& operation, Values& result, auto function) {
  const auto in_lane = [](const Values& source, unsigned lane) {
    if constexpr (std::is_same_v<Source, Word>) return source.low[lane];
    if constexpr (std::is_same_v<Source, Wide>) {
      return primitive::join(source.low[lane], source.high[lane]);
    }
  };
  const auto apply = [&, lanes = lanes_](const auto&... sources) {
    constexpr bool kIsWide = std::is_same_v<decltype(function(in_lane(sources, 0)...)), Wide>;
    result.is_wide = kIsWide;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const auto value = function(in_lane(sources, lane)...);
      result.low[lane] = static_cast<Word>(value);
      if constexpr (kIsWide) result.high[lane] = primitive::high_word(value);
    }
  };
  [&]<size_t... kIndex>(std::index_sequence<kIndex...> /*indices*/) {
    apply(evaluated(operation.sources[kIndex])...);
  }(std::make_index_sequence<kSources>());
}

#define CALL(name) [](auto... sources) { return primitive::name(sources...); }
#define ON(Source, count, name) \
  case Primitive::name: return map<Source, count>(operation, result, CALL(name))
#define ON_FLOATS(count, name)                                   \
  case Primitive::name:                                          \
    return evaluated(operation.sources[0]).is_wide               \
               ? map<Wide, count>(operation, result, CALL(name)) \
               : map<Word, count>(operation, result, CALL(name))

void NodeValues::evaluate(const Recording::Node& operation, Values& result) {
  switch (operation.primitive) {
    case Primitive::input:
    case Primitive::input_bit:
    case Primitive::input_uniform:
    case Primitive::input_immediate:
    case Primitive::input_table:
    case Primitive::splat:
    case Primitive::read_lanes:
      return read_input(operation, result.low);

      ON(Word, 3, blend);
      ON(Word, 2, add);
      ON(Word, 2, subtract);
      ON(Word, 2, multiply);
      ON(Word, 2, multiply_high);
      ON(Word, 2, bit_and);
      ON(Word, 2, bit_or);
      ON(Word, 2, bit_xor);
      ON(Word, 2, shift_left);
      ON(Word, 2, shift_right);
      ON(Word, 2, shift_right_signed);
      ON(Word, 2, equal);
      ON(Word, 2, less_signed);
      ON(Word, 2, min_signed);
      ON(Word, 2, max_signed);
      ON(Word, 2, min_unsigned);
      ON(Word, 2, max_unsigned);

      ON_FLOATS(2, float_add);
      ON_FLOATS(2, float_multiply);
      ON_FLOATS(2, float_divide);
      ON_FLOATS(3, float_fma);
      ON_FLOATS(1, float_sqrt);
      ON_FLOATS(2, float_less);
      ON_FLOATS(2, float_less_equal);
      ON_FLOATS(2, float_equal);
      ON_FLOATS(1, round_nearest);
      ON_FLOATS(1, round_down);
      ON_FLOATS(1, round_up);
      ON_FLOATS(1, round_toward_zero);

      ON(Word, 2, join);
      ON(Wide, 1, low_word);
      ON(Wide, 1, high_word);
      ON(Word, 1, i32_to_f32);
      ON(Word, 1, f32_to_i32);
      ON(Word, 1, f16_to_f32);
      ON(Word, 1, f32_to_f16);
      ON(Word, 1, f32_to_f64);
      ON(Wide, 1, f64_to_f32);
      ON(Word, 1, i32_to_f64);
      ON(Wide, 1, f64_to_i32);
  }
}

}  // namespace gfxsim::sim::uninit
