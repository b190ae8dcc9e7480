#pragma once

#include "sim/semantics/vocabulary/ports.h"

/// Makes a body into a function that records it.
namespace gfxsim::sim::recorder {

struct RecordingIo {
  static Word word(unsigned i) { return primitive::leaf(Primitive::input, i); }
  static Word bit(unsigned i) { return primitive::leaf(Primitive::input_bit, i); }
  static Word uniform(unsigned i) { return primitive::leaf(Primitive::input_uniform, i); }
  static Word immediate(unsigned i) { return primitive::leaf(Primitive::input_immediate, i); }
  static Word table() { return primitive::leaf(Primitive::input_table, 0); }
  static primitive::Row row(unsigned i) { return {i}; }

  static void set_word(unsigned i, Word word) { Recording::output({i, word.value, false}); }
  static void set_bit(unsigned i, Word word) { Recording::output({i, word.value, true}); }
};

template <class Function>
void record() {
  const RecordingIo io;
  Signature<Function>::evaluate(io);
}

template <class Function, bool kScalar>
constexpr void bind(Body& body) {
  body.record = record<Function>;
}

}  // namespace gfxsim::sim::recorder
