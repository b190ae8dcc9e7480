#include "sim/trace/recorders.h"

#include "sim/profile/document.h"

namespace gfxsim::sim {

void RecordingOptions::plan(OutputFiles& files) const {
  if (trace) files.plan(*trace);
  if (profile) files.plan(*profile);
}

void RecordingOptions::write(const profile::Profile& result, OutputFiles& files) const {
  if (!profile) return;
  const trace::Sink sink = files.open(*profile);
  sink(document_for(*profile, result));
}

Recorders::Recorders(const RecordingOptions& options, OutputFiles& files)
    : options_(options), files_(files) {
  if (options.trace) {
    const trace::Sink sink = files.open(*options.trace);
    sink(trace::file_header());
    tracer_.emplace(sink, options.trace_filter);
  }
  if (options.profile) {
    profiler_.emplace(
        [this](const profile::KernelProfile& launch) { profile_[launch.key].add(launch); },
        options.profiling);
  }
}

void Recorders::attach_to(RunOptions& options) {
  if (tracer_) options.plugins.push_back(&*tracer_);
  if (profiler_) options.plugins.push_back(&*profiler_);
}

void Recorders::finish() {
  tracer_.reset();
  options_.write(profile_, files_);
}

}  // namespace gfxsim::sim
