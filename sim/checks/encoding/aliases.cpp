#include "sim/checks/encoding/aliases.h"

#include <array>
#include <bitset>
#include <functional>

#include "sim/analysis/register_file.h"
#include "sim/checks/encoding/report.h"
#include "sim/checks/paths/every_path.h"

namespace gfxsim::sim::encoding {
namespace {

/// The PathRules for the registers that have two names.
class AliasRules {
 public:
  using Vgprs = std::bitset<256>;

  /// Each array has a set for the name of a VGPR, and then one for the name of an AGPR.
  struct State {
    std::array<Vgprs, 2> unread;  // since it was written by that name
    std::array<Vgprs, 2> lost;    // it was then overwritten by the other name

    bool join(const State& other, int64_t /*offset*/) {
      const State before = *this;
      for (const size_t name : {0, 1}) {
        unread[name] |= other.unread[name];
        lost[name] |= other.lost[name];
      }
      return *this != before;
    }
    size_t hash() const { return std::hash<Vgprs>()(unread[0] ^ unread[1] ^ lost[0] ^ lost[1]); }
    friend bool operator==(const State&, const State&) = default;
  };

  AliasRules(const isa::Target& target, const KernelDescriptor& kernel)
      : file_(target, kernel), accum_offset_(kernel.accum_offset) {}

  void advance(State& state, const Site& site, std::vector<Finding>& findings) const {
    Report report(findings);
    for (const RegisterUse& use : site.footprint.reads()) {
      const Vgprs read = shared_among(use);
      Vgprs& lost = state.lost[use.is_agpr()];
      if ((lost & read).any()) {
        report.add(
            Level::finding, "vgpr-past-accum-offset",
            "what was written to {} has been overwritten through {}, since the kernel's AGPRs "
            "start after {} VGPRs",
            name_of(use), use.is_agpr() ? "a VGPR" : "an AGPR", accum_offset_);
      }
      lost &= ~read;
      for (Vgprs& unread : state.unread) unread &= ~read;
    }
    for (const RegisterUse& use : site.footprint.writes()) {
      const Vgprs written = shared_among(use);
      const bool own = use.is_agpr();
      state.lost[!own] |= state.unread[!own] & written;
      state.unread[!own] &= ~written;
      state.lost[own] &= ~written;
      state.unread[own] |= written;
    }
  }

 private:
  Vgprs shared_among(const RegisterUse& use) const {
    if (!use.is_vector()) return {};
    const Vgprs tuple = ~(~Vgprs() << use.count) << (file_.physical(use).first - kFirstVgpr);
    return tuple & ~Vgprs() << accum_offset_;
  }

  RegisterFile file_;
  unsigned accum_offset_;
};

}  // namespace

void find_values_lost_to_aliases(const StaticCode& code, std::vector<Finding>& findings) {
  check_every_path(AliasRules(code.target, code.kernel), code.graph, findings);
}

}  // namespace gfxsim::sim::encoding
