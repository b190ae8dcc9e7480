#include "cli/json.h"

#include <nlohmann/json.hpp>

#include "cli/names.h"

namespace gfxsim::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;
constexpr int kInfoVersion = 1;

std::string document(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

void add_place(Json& json, const sim::Place& place, const Locator& locator) {
  json["offset"] = place.offset;
  json["workgroup"] = place.workgroup;
  json["wave"] = place.wave;
  json["lane"] = or_null(place.lane);
  if (const auto callee = locator.callee(place.offset)) json["function"] = *callee;
  if (const auto source = locator.source_line(place.offset)) {
    json["file"] = source->file;
    json["line"] = source->line;
  }
}

Json to_json(const sim::Finding& finding, const Locator& locator) {
  Json json{
      {"check", name_of(finding.check)}, {"rule", finding.rule}, {"kernel", locator.kernel().name}};
  add_place(json, finding.place, locator);
  json["instruction"] = finding.instruction;
  json["message"] = finding.message;
  json["fix"] = finding.fix;
  json["count"] = finding.count;
  return json;
}

Json to_json(const sim::Fault& fault, const Locator& locator) {
  Json json{{"kind", name_of(fault.kind)}};
  add_place(json, fault.place, locator);
  json["instruction"] = fault.instruction;
  json["message"] = fault.message;
  return json;
}

Json to_json(const std::vector<sim::Parameter>& parameters) {
  Json list = Json::array();
  for (const sim::Parameter& parameter : parameters) {
    Json json{
        {"kind", parameter.value_kind}, {"offset", parameter.offset}, {"size", parameter.size}};
    if (!parameter.name.empty()) json["name"] = parameter.name;
    if (!parameter.type_name.empty()) json["type"] = parameter.type_name;
    list.push_back(std::move(json));
  }
  return list;
}

Json to_json(const sim::Kernel& kernel, std::string command) {
  const sim::KernelDescriptor& descriptor = kernel.descriptor;
  return {{"name", kernel.name},
          {"demangled", sim::demangle(kernel.name)},
          {"arguments", to_json(kernel.metadata.parameters)},
          {"hidden_arguments", to_json(kernel.metadata.hidden_parameters)},
          {"wave_size", descriptor.wave_size},
          {"vgprs", descriptor.vgpr_count},
          {"sgprs", descriptor.sgpr_count},
          {"lds_bytes", descriptor.lds_bytes},
          {"scratch_bytes", descriptor.scratch_bytes},
          {"dynamic_stack", descriptor.dynamic_stack},
          {"max_block_size", kernel.metadata.max_block_size},
          {"required_block", or_null(kernel.metadata.required_block)},
          {"run", std::move(command)}};
}

}  // namespace

std::string report_json(const sim::LaunchResult& result, const Locator& locator) {
  Json report{{"version", kReportVersion},
              {"status", result.fault              ? "fault"
                         : result.findings.empty() ? "ok"
                                                   : "findings"},
              {"target", locator.code().target().name},
              {"kernel", locator.kernel().name},
              {"wave_instructions", result.wave_instructions},
              {"nop_wait_states", result.nop_wait_states},
              {"issue_cycles", result.issue_cycles},
              {"seconds", result.seconds},
              {"approximate", result.approximate},
              {"findings", Json::array()}};
  for (const sim::Finding& finding : result.findings) {
    report["findings"].push_back(to_json(finding, locator));
  }
  if (result.fault) report["fault"] = to_json(*result.fault, locator);
  return document(report);
}

std::string info_json(const sim::CodeObjects& objects, const Suggester& suggester) {
  Json list = Json::array();
  for (const auto& code : objects) {
    Json kernels = Json::array();
    for (const sim::Kernel& kernel : code->kernels) {
      kernels.push_back(to_json(kernel, suggester.command_for(*code, kernel)));
    }
    list.push_back({{"target", code->target_id.text()},
                    {"code_object_version", code->version},
                    {"kernels", std::move(kernels)}});
  }
  return document({{"version", kInfoVersion}, {"code_objects", std::move(list)}});
}

}  // namespace gfxsim::cli
