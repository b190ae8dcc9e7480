// Targets, and the decoder.
#include "bindings/c/calls.h"
#include "decoder/word_stream.h"
#include "sim/loader/bare_kernel.h"

namespace gfxsim::capi {
namespace {

const gfxsim_instruction* view_of(const decoder::InstructionFacts& facts, uint64_t offset,
                                  Arena& arena) {
  const auto text = [&](std::string_view name) { return arena.text(name); };
  return arena.keep(gfxsim_instruction{.text = text(facts.text),
                                       .error = text(facts.error),
                                       .offset = offset,
                                       .size = facts.size,
                                       .opcode = facts.opcode,
                                       .operation = text(facts.operation),
                                       .format = text(facts.format),
                                       .modifier = text(facts.modifier),
                                       .implicit_uses = arena.list(facts.implicit_uses, text),
                                       .implicit_defs = arena.list(facts.implicit_defs, text),
                                       .constant_bus_used = facts.constant_bus.used,
                                       .constant_bus_limit = facts.constant_bus.limit,
                                       .json = text(decoder::to_json(facts))});
}

/// In the order of isa::targets().
const gfxsim_target* const* all_targets() {
  static Arena& arena = *new Arena;
  static const gfxsim_target* const* const all =
      arena.list(isa::targets(), [](const isa::Target& target) {
        return arena.keep(gfxsim_target{.name = arena.text(target.name),
                                        .wave_size = sim::choose_wave_size(target, false),
                                        .lds_bytes = target.lds_bytes});
      });
  return all;
}

}  // namespace
}  // namespace gfxsim::capi

using namespace gfxsim;
using namespace gfxsim::capi;

gfxsim_status gfxsim_list_targets(const gfxsim_target* const** targets) {
  return guarded([&] { output(targets, "targets") = all_targets(); });
}

gfxsim_status gfxsim_find_target(const char* name, const gfxsim_target** target) {
  return guarded([&] {
    auto& found = output(target, "target");
    found = all_targets()[sim::TargetId::parse(required(name, "name")).target - &isa::targets()[0]];
  });
}

gfxsim_status gfxsim_decode(const char* target, const uint32_t* words, size_t count,
                            const char* const* options, const gfxsim_listing** listing) {
  return guarded([&] {
    auto& result = output(listing, "listing");
    const Options given(options, {"wave-size", "shrink"});
    const isa::Target& machine = *sim::TargetId::parse(required(target, "target")).target;
    host_bytes(words, count, sizeof *words);

    const auto arena = std::make_shared<Arena>();
    auto& views = *arena->keep(std::vector<const gfxsim_instruction*>());
    decoder::decode_all({machine, given.wave_size(machine)}, {words, count}, given.flag("shrink"),
                        [&](const decoder::Decoded& decoded) {
                          const uint64_t offset = sizeof *words * (decoded.words.data() - words);
                          views.push_back(view_of(decoder::facts_of(decoded), offset, *arena));
                        });
    views.push_back(nullptr);
    gfxsim_listing* view = arena->keep(gfxsim_listing{views.size() - 1, views.data()});
    result = static_cast<gfxsim_listing*>(publish(arena, "listing", view));
  });
}
