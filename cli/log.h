#pragma once

#include <string>

#include "sim/report/policy.h"
#include "sim/report/remarks.h"

/// What the program says on standard error. Every text is made safe for a terminal here.
namespace gfxsim::cli {

using sim::Severity;

/// The log is standard error. What a command was asked to find goes to standard output.
enum class Stream { log, results };

/// Information is shown only if `verbose`.
void start_log(bool verbose);

void log(const sim::Remark& remark, Stream stream = Stream::log);
inline void log(Severity severity, std::string message) { log({severity, std::move(message)}); }

/// Prints findings as a compiler prints warnings, and their summary. Omissions, the line about
/// cautions and a fault always go to the log.
void show_diagnostics(const sim::Report& report, const sim::Policy& policy, Stream findings_to);

/// Prints only the summaries of the findings and of the cautions.
void show_summaries(const sim::Report& report, const sim::Policy& policy, Stream findings_to);

bool log_is_terminal();

}  // namespace gfxsim::cli
