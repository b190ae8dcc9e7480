#pragma once

#include <filesystem>
#include <optional>

#include "sim/profile/profiler.h"
#include "sim/runtime/options.h"
#include "sim/support/output_files.h"
#include "sim/trace/tracer.h"

namespace gfxsim::sim {

/// What a user wants recorded, and where.
struct RecordingOptions {
  std::optional<std::filesystem::path> trace;
  trace::Filter trace_filter;
  std::optional<std::filesystem::path> profile;
  profile::Options profiling;

  void plan(OutputFiles& files) const;

  /// Stages the file, if one is wanted.
  void write(const profile::Profile& result, OutputFiles& files) const;
};

/// Owns the tracer and the profiler that the options ask for. They serve any number of launches.
class Recorders {
 public:
  /// The outputs must have been planned in `files`, which must outlive this object.
  Recorders(const RecordingOptions& options, OutputFiles& files);

  void attach_to(RunOptions& options);

  /// Completes the trace and the profile, after which the files can be committed.
  void finish();

 private:
  RecordingOptions options_;
  OutputFiles& files_;
  std::optional<trace::Tracer> tracer_;
  profile::Profile profile_;
  std::optional<profile::Profiler> profiler_;
};

}  // namespace gfxsim::sim
