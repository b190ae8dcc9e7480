#include "bindings/c/results.h"

#include <algorithm>
#include <cstdio>

#include "sim/report/json_report.h"
#include "sim/report/remarks.h"

namespace gfxsim::capi {
namespace {

std::string text_of(const std::vector<sim::Remark>& remarks) {
  std::string text;
  for (const sim::Remark& remark : remarks) text += sim::to_text(remark);
  return text;
}

class ReportWriter {
 public:
  explicit ReportWriter(Arena& arena) : arena_(arena) {}

  gfxsim_report* write(const sim::Report& report) {
    const bool executed = report.run.has_value();
    gfxsim_report view{
        .finding_count = report.diagnostics.size(),
        .findings =
            arena_.list(report.diagnostics, [&](const auto& it) { return finding(it, executed); }),
        .incomplete_count = report.omissions.size(),
        .incomplete = arena_.list(report.omissions, [&](const auto& it) { return omission(it); }),
        .fault = report.faulted() ? fault(*report.run) : nullptr,
        .approximate =
            arena_.list(executed ? report.run->result.approximate : std::vector<std::string>(),
                        [&](const std::string& name) { return arena_.text(name); })};
    if (executed) {
      view.wave_instructions = report.run->result.wave_instructions;
      view.nop_wait_states = report.run->result.nop_wait_states;
      view.issue_cycles = report.run->result.issue_cycles;
      view.seconds = report.run->result.seconds;
    }
    view.text = arena_.text(all_text_);
    view.json = arena_.text(sim::to_json(report));
    return arena_.keep(view);
  }

 private:
  const gfxsim_expansion* expansion(const sim::Expansion& from) {
    return arena_.keep(gfxsim_expansion{.kind = arena_.text(sim::name_of(from.kind)),
                                        .name = arena_.text(from.name),
                                        .file = arena_.text(from.source.file),
                                        .line = from.source.line,
                                        .column = from.source.column});
  }

  const gfxsim_place* place(std::string_view instruction, const sim::Place& at,
                            const sim::Location& location, bool has_wave) {
    const sim::SourceLine source = location.source.value_or(sim::SourceLine{});
    return arena_.keep(gfxsim_place{
        .instruction = arena_.text(instruction),
        .offset = at.offset,
        .address = location.address,
        .function = arena_.text(location.callee.value_or("")),
        .file = arena_.text(source.file),
        .line = source.line,
        .column = source.column,
        .workgroup = {at.workgroup[0], at.workgroup[1], at.workgroup[2]},
        .wave = has_wave ? static_cast<int32_t>(at.wave) : -1,
        .lane = has_wave && at.lane ? static_cast<int32_t>(*at.lane) : -1,
        .expanded_from =
            arena_.list(location.expansions, [&](const auto& it) { return expansion(it); })});
  }

  gfxsim_diagnostic* diagnostic(std::string_view kind, std::string_view message,
                                const sim::Origin& origin, const std::string& text) {
    all_text_ += text;
    return arena_.keep(gfxsim_diagnostic{.kind = arena_.text(kind),
                                         .rule = "",
                                         .message = arena_.text(message),
                                         .fix = "",
                                         .text = arena_.text(text),
                                         .target = arena_.text(origin.target),
                                         .kernel = arena_.text(origin.kernel),
                                         .count = 1});
  }

  const gfxsim_diagnostic* finding(const sim::Diagnostic& source, bool executed) {
    const sim::Finding& found = source.finding;
    gfxsim_diagnostic* view = diagnostic(found.check, found.message, source.origin,
                                         text_of(sim::remarks_on(source, executed)));
    view->rule = arena_.text(found.rule);
    view->fix = arena_.text(found.fix);
    view->count = found.count;
    view->place = place(found.instruction, found.place, source.consumer, executed);
    if (found.producer) {
      view->producer = place(found.producer->instruction, found.producer->place, *source.producer,
                             found.producer->is_in_other_wave);
    }
    return view;
  }

  const gfxsim_diagnostic* omission(const sim::Omission& source) {
    gfxsim_diagnostic* view = diagnostic("incomplete", source.reason, source.origin,
                                         sim::to_text(sim::remark_on(source)));
    view->place = place(source.instruction, {source.offset.value_or(0)}, source.location, false);
    return view;
  }

  const gfxsim_diagnostic* fault(const sim::Report::Run& run) {
    const sim::Fault& source = *run.result.fault;
    gfxsim_diagnostic* view = diagnostic(sim::name_of(source.kind), source.message, run.origin,
                                         sim::to_text(sim::remark_on_fault(run)));
    view->place = place(source.instruction, source.place, run.fault_location, true);
    return view;
  }

  Arena& arena_;
  std::string all_text_;
};

}  // namespace

gfxsim_status deliver(const sim::Report& report, const gfxsim_report** out) {
  if (report.diagnostics.empty() && report.left_code_unchecked()) {
    const auto omission = std::ranges::find_if(report.omissions, &sim::Omission::is_error);
    return fail(GFXSIM_INVALID, sim::to_text(sim::remark_on(*omission)));
  }
  const gfxsim_status status =
      report.faulted() ? fail(GFXSIM_FAULT, sim::to_text(sim::remark_on_fault(*report.run)))
                       : GFXSIM_OK;
  if (out == nullptr) {
    for (const sim::Diagnostic& diagnostic : report.diagnostics)
      std::fputs(text_of(sim::remarks_on(diagnostic, report.run.has_value())).c_str(), stderr);
  } else {
    const auto arena = std::make_shared<Arena>();
    *out =
        static_cast<gfxsim_report*>(publish(arena, "report", ReportWriter(*arena).write(report)));
  }
  return status;
}

}  // namespace gfxsim::capi
