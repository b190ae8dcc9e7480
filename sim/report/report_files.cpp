#include "sim/report/report_files.h"

#include "sim/report/json_report.h"
#include "sim/report/sarif.h"

namespace gfxsim::sim {

void ReportFiles::plan(OutputFiles& files, const Policy& policy) const {
  if (policy.baseline != nullptr) files.protect(policy.baseline->path());
  if (json) files.plan(*json);
  if (sarif) files.plan(*sarif);
}

void ReportFiles::write(const Report& report, OutputFiles& files) const {
  const auto write_text = [&](const std::filesystem::path& path, const std::string& text) {
    files.write(path, {std::as_bytes(std::span(text))});
  };
  if (json) write_text(*json, to_json(report));
  if (sarif) write_text(*sarif, to_sarif(report, std::filesystem::current_path()));
}

}  // namespace gfxsim::sim
