// Instruction words, decoded and executed. An input's first word chooses the GPU and seeds the
// wave's state, and the rest are its code.

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

#include "decoder/encoder.h"
#include "decoder/word_stream.h"
#include "sim/checks/file_check.h"
#include "tests/decoder/sampler.h"
#include "tests/fuzz/target.h"
#include "tests/sim/execution/case_file.h"
#include "tests/sim/execution/random_words.h"

namespace gfxsim::test {
namespace {

struct Program {
  explicit Program(std::string_view input) : code(input.size() / 4) {
    if (code.empty()) throw InputError("there is no first word");
    std::memcpy(code.data(), input.data(), code.size() * 4);
    seed = code.front();
    code.erase(code.begin());
  }

  const Gpu& gpu() const {
    return representative_gpus()[seed % 256 % representative_gpus().size()];
  }
  decoder::Decoder decoder() const { return {isa::target_named(gpu().target), gpu().wave_size}; }

  uint32_t seed = 0;
  std::vector<uint32_t> code;
};

std::string_view bytes_of(std::span<const uint32_t> words) {
  return sim::as_text(std::as_bytes(words));
}

/// Puts in an instruction of any form, in place of some words or between them.
void add_instruction(std::string& input, uint32_t seed) {
  input.resize(std::max<size_t>(input.size() / 4, 1) * 4);
  const decoder::Decoder decoder = Program(input).decoder();
  Sampler sampler(seed);
  const decoder::Descriptor& form =
      decoder.descriptors()[sampler.below(decoder.descriptors().size())];
  decoder::Instruction instruction;
  const decoder::Words words =
      sampler.below(2) == 0 ? sampler.plausible(form) : sampler.arbitrary(form);
  if (decoder.decode(words, instruction) != decoder::DecodeStatus::ok) return;
  const size_t at = size_t{4} * (1 + sampler.below(input.size() / 4));
  input.replace(at, size_t{4} * sampler.below(3), bytes_of(instruction.words()));
}

std::vector<std::string> some_programs() {
  std::vector<std::string> programs;
  for (uint32_t seed = 0; seed < 4 * representative_gpus().size(); ++seed) {
    const uint32_t first_word = seed * 0x101;
    std::string& program = programs.emplace_back(bytes_of({&first_word, 1}));
    for (unsigned i = 0; i < 3; ++i) add_instruction(program, seed * 3 + i);
  }
  return programs;
}

void decode_and_encode(std::string_view input) {
  const Program program(input);
  for (const bool shrink : {false, true}) {
    decoder::decode_all(
        program.decoder(), program.code, shrink, [](const decoder::Decoded& decoded) {
          decoder::to_json(decoder::facts_of(decoded));
          if (!decoded.error.empty()) return;
          const decoder::Instruction& instruction = decoded.instruction;
          const auto again =
              encode(instruction.descriptor(), parts_of(instruction), stray_bits(instruction));
          require(again && std::ranges::equal(again->words(), instruction.words()),
                  "an instruction is encoded as it was");
        });
  }
}

/// Registers hold edge cases or, so that accesses succeed, offsets and addresses around the buffer.
WaveState make_state(unsigned lanes, uint32_t seed) {
  RandomWords random(seed);
  WaveState state(lanes);
  const uint32_t style = seed % 4;
  const auto value_for = [&](unsigned number) -> uint32_t {
    const uint32_t offset = random.below(random.below(8) == 0 ? WaveState::kMemoryBytes + 8 : 200);
    if (style == 0) return random();
    return number % 2 == 0 ? offset : style == 1 ? 0 : TestWave::buffer_address() >> 32;
  };
  for (unsigned i = 0; i < sim::slot::kVcc; ++i) state.scalars[i] = value_for(i);
  for (unsigned i = 0; i < state.vectors.size(); ++i) state.vectors[i] = value_for(i / state.lanes);
  state.scalars[sim::slot::kExec] = random.mask();
  if (style == 3) state.mode = random() & 0x80'03ff;
  return state;
}

const WaveState& starting_state(const Program& program) {
  static std::map<std::pair<unsigned, uint32_t>, WaveState> made;
  const std::pair key{program.gpu().wave_size, program.seed >> 8 & 63};
  if (!made.contains(key)) made.emplace(key, std::apply(make_state, key));
  return made.at(key);
}

/// TestWave's buffer lies between pages that no one may touch, which holds compiled code to it too.
void execute_on_every_engine(std::string_view input) {
  Program program(input.substr(0, 256));
  static const std::vector<uint32_t> ends = [] {
    std::vector<uint32_t> words;
    for (const Gpu& gpu : representative_gpus())
      words.push_back(assemble_program("", gpu)->front());
    return words;
  }();
  const Gpu& gpu = program.gpu();
  program.code.insert(program.code.end(), decoder::kMaxWords,
                      ends[&gpu - representative_gpus().data()]);

  const WaveState& before = starting_state(program);
  const auto run = [&](sim::Engine engine, sim::CheckSet checks) {
    WaveState state = before;
    const auto fault = TestWave(gpu, program.code, engine, checks).run(state);
    if (fault) {  // compiled code does not store registers that are overwritten after the fault
      state.scalars = before.scalars;
      state.vectors = before.vectors;
    }
    return std::pair(std::move(state), fault ? fault->message : "");
  };
  const auto [expected, expected_fault] = run(sim::Engine::portable, {});
  const auto require_same = [&](const auto& outcome, std::string_view who) {
    if (outcome.first == expected && outcome.second == expected_fault) return;
    require(false,
            fmt::format("{} agrees on {}: '{}' for '{}'\n{}", who, gpu.target, outcome.second,
                        expected_fault, differences(outcome.first, expected)));
  };
  for (const sim::Engine engine : std::span(engines()).subspan(1))
    require_same(run(engine, {}), name_of(engine));
  require_same(run(engines().back(), sim::CheckSet::all()), "a run with the checks");

  sim::check_code(exact_copy(bytes_of(program.code)), "input",
                  {.file = {.target = sim::TargetId::parse(gpu.target),
                            .raw = true,
                            .wave64 = gpu.wave_size == 64},
                   .threads = 1});
}

}  // namespace

const FuzzTarget kDecoderTarget{"decoder", decode_and_encode, some_programs, add_instruction};
const FuzzTarget kExecutionTarget{"execution", execute_on_every_engine, some_programs,
                                  add_instruction};

}  // namespace gfxsim::test
