#pragma once

#include <functional>

#include "bindings/hip/ledger.h"
#include "bindings/hip/session.h"

namespace gfxsim::hip {

/// A runtime's side of a session, safe from many threads. It also prints what it is told, once.
/// Outside a session it only prints, and the settings are the defaults.
class Journal {
 public:
  /// Ends the process if its session is out of reach, since nobody would hear of a fault.
  Journal();

  const Settings& settings() const { return settings_; }

  /// Calls `launch` with the session's options, and notes what it did. One thread at a time.
  sim::LaunchResult record(const std::function<sim::LaunchResult(const sim::RunOptions&)>& launch);

  /// Each launch counts from its submission to its end. One that never ends is an error.
  std::atomic<uint64_t>& unfinished_launches() { return ledger_.totals.unfinished_launches; }

  void add_target(const std::string& name);
  void add_finding(const sim::Diagnostic& diagnostic);
  void add_fault(const sim::Report::Run& run);
  void add_error(const std::string& message);
  void add_unimplemented(const std::string& what);

  /// Copies with the same `identity` are one finding, which keeps the first message.
  void add_bad_copy(const std::string& identity, const std::string& message);

  /// A signal handler may call this.
  void add_host_access(std::string_view message);

  /// An error that is not printed yet, and that the caller may take back by lowering its count.
  Ledger::Entry& add_provisional_error(const std::string& message);

  /// Why a call failed. The program is told too, so this changes no status.
  void warn(const std::string& message);

 private:
  void count(const sim::LaunchResult& result);

  Ledger& ledger_;
  Settings settings_;
};

}  // namespace gfxsim::hip
