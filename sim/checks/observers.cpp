#include "sim/checks/observers.h"

#include "sim/checks/encoding_rules.h"
#include "sim/checks/implicit/observers.h"
#include "sim/checks/path_checks.h"
#include "sim/checks/paths/executed_path.h"
#include "sim/checks/races/observer.h"
#include "sim/checks/tally.h"
#include "sim/checks/uninit/observer.h"
#include "sim/passes/probes.h"

namespace gfxsim::sim {
namespace {

/// An instruction that breaks no rule costs nothing when it runs.
class EncodingObserver : public Observer {
 public:
  explicit EncodingObserver(CheckSet checks) : checks_(checks) {}

  void subscribe(Probes& probes) override {
    std::vector<Finding> findings;
    check_encoding(Site(probes.offset(), probes.instruction()), probes.context().kernel, findings);
    for (Finding& finding : findings) {
      // Stray writes must not leak into the next wave that uses this frame.
      if (overruns_vgprs(finding)) probes.before([](Wave& wave) { wave.overran = true; });
      if (!checks_.contains(finding.check)) continue;
      finding.place.offset = probes.offset();
      probes.before(
          [finding = std::move(finding)](Wave& wave) { wave.group->tally->count(finding, wave); });
    }
  }

 private:
  CheckSet checks_;
};

}  // namespace

void add_check_observers(CheckSet checks, const LoweringContext& context, Observers& observers) {
  observers.add(std::make_unique<EncodingObserver>(checks));
  for_each_path_check(checks, context.target, context.kernel, [&]<PathCheck Rules>(Rules rules) {
    observers.add(std::make_unique<ExecutedPath<Rules>>(std::move(rules)));
  });
  if (checks.contains(Check::races)) observers.add(new_race_observer(context));
  if (checks.contains(Check::implicit)) {
    observers.add(new_unwritten_state_observer());
    observers.add(new_undeclared_state_observer());
  }
  if (checks.contains(Check::uninit))
    observers.add(std::make_unique<uninit::ShadowObserver>(context));
}

}  // namespace gfxsim::sim
