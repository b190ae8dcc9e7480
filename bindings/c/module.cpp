#include "bindings/c/module.h"

#include <cstdio>

#include "bindings/c/reporting.h"
#include "bindings/c/results.h"
#include "sim/checks/file_check.h"
#include "sim/loader/input_file.h"
#include "sim/loader/parameter_type.h"
#include "sim/report/remarks.h"

namespace gfxsim::capi {
namespace {

const std::initializer_list<std::string_view> kLoadOptions{"target", "raw",    "wave-size",
                                                           "name",   "defsym", "include"};

sim::SharedBytes share(std::vector<std::byte> bytes) {
  const auto owner = std::make_shared<std::vector<std::byte>>(std::move(bytes));
  return {owner, *owner};
}

/// A copy, unless it is huge, since the caller may compile into the same file again.
sim::SharedBytes contents_of(const char* path) {
  constexpr uint64_t kMostCopied = 64 << 20;
  return sim::naming_file(path, [&] {
    const sim::InputFile file(path);
    if (file.size() > kMostCopied) return file.map();
    std::vector<std::byte> bytes(file.size());
    file.read(0, bytes);
    return share(std::move(bytes));
  });
}

sim::FileOptions file_options(const Options& options) {
  const uint64_t wave_size = options.number("wave-size").value_or(32);
  if (wave_size != 32 && wave_size != 64) throw InputError("no target has wave{}", wave_size);
  sim::FileOptions file{.raw = options.flag("raw"),
                        .wave64 = wave_size == 64,
                        .definitions = options.texts("defsym")};
  for (const std::string& folder : options.texts("include"))
    file.include_folders.emplace_back(folder);
  if (const auto target = options.text("target")) {
    file.target = sim::TargetId::parse(*target);
    options.wave_size(*file.target->target);
  }
  return file;
}

const gfxsim_kernel* describe(const sim::CodeObject& code, const sim::Kernel& kernel,
                              Arena& arena) {
  const std::vector<sim::ParameterType> types = sim::parameter_types(kernel);
  const auto describe_parameter = [&](const sim::Parameter& parameter) {
    const sim::ParameterType& type = types[&parameter - kernel.metadata.parameters.data()];
    return arena.keep(gfxsim_parameter{.name = parameter.name.c_str(),
                                       .type = arena.text(type.name),
                                       .kind = parameter.value_kind.c_str(),
                                       .offset = parameter.offset,
                                       .size = parameter.size,
                                       .element = arena.text(type.required_element()),
                                       .element_count = type.count});
  };
  return arena.keep(
      gfxsim_kernel{.name = kernel.name.c_str(),
                    .demangled = arena.text(sim::demangle(kernel.name)),
                    .target = arena.text(code.target_id.text()),
                    .parameter_count = kernel.metadata.parameters.size(),
                    .parameters = arena.list(kernel.metadata.parameters, describe_parameter),
                    .wave_size = kernel.descriptor.wave_size,
                    .vgprs = kernel.descriptor.vgpr_count,
                    .sgprs = kernel.descriptor.sgpr_count,
                    .lds_bytes = kernel.descriptor.lds_bytes,
                    .scratch_bytes = kernel.descriptor.scratch_bytes,
                    .max_block_size = kernel.metadata.max_block_size});
}

}  // namespace

Module::Module(std::shared_ptr<Device> device, sim::SharedBytes file, const std::string& name,
               const Options& options)
    : device_(std::move(device)),
      file_(std::move(file)),
      name_(options.text("name").value_or(name)),
      options_(file_options(options)),
      objects_(sim::read_code(file_, name_, options_)) {
  std::vector<const gfxsim_kernel*> all;
  for (const auto& code : objects_) {
    for (const sim::Kernel& kernel : code->kernels)
      all.push_back(views_[&kernel] = describe(*code, kernel, arena_));
  }
  kernels_ = arena_.list(all, [](const gfxsim_kernel* kernel) { return kernel; });
}

Module::~Module() {
  if (placed_.empty()) return;
  const std::scoped_lock lock(device_->mutex);
  for (const auto& [code, placed] : placed_) {
    try {
      device_->core.finalize(placed.module, {.max_instructions = placed.max_instructions});
    } catch (const std::exception& error) {
      // Any call may drop the last reference, and few programs look at a release's status.
      const std::string message = name_ + ": " + error.what();
      std::fputs(to_text(sim::Remark{sim::Severity::warning, message}).c_str(), stderr);
      fail_release(message);
    }
    device_->core.unload(placed.module);
  }
}

void Module::require_one_target() const {
  if (options_.target) return;
  std::set<std::string> targets;
  for (const auto& code : objects_) targets.insert(code->target_id.text());
  if (targets.size() > 1) {
    throw InputError("{}: load it with one of its targets: {}", name_, fmt::join(targets, ", "));
  }
}

sim::KernelInCode Module::choose(const std::optional<std::string>& kernel) const {
  require_one_target();
  return sim::naming_file(name_, [&] { return sim::choose_kernel(objects_, kernel); });
}

sim::Report Module::check(const Options& options) const {
  return sim::check_code(file_, name_,
                         {.file = options_,
                          .kernel = options.text("kernel"),
                          .checks = sim::parse_static_checks(options.text("check").value_or("all")),
                          .threads = options.threads()});
}

Module::Placed& Module::place(const std::shared_ptr<const sim::CodeObject>& code,
                              const sim::RunOptions& options) {
  if (!placed_.contains(code.get())) {
    const sim::Module module =
        sim::naming_file(name_, [&] { return device_->core.load(code, options); });
    placed_.emplace(code.get(),
                    Placed{module, sim::Locator(name_, *code, file_), options.max_instructions});
  }
  return placed_.at(code.get());
}

sim::Variable Module::variable(std::string_view name) {
  require_one_target();
  for (const auto& code : objects_) {
    for (const sim::Variable& found : code->variables) {
      if (found.name == name || sim::demangle(found.name) == name)
        return {found.name, place(code).module.base + found.address, found.size};
    }
  }
  throw InputError("{}: no variable is named '{}'", name_, name);
}

}  // namespace gfxsim::capi

using namespace gfxsim;
using namespace gfxsim::capi;

gfxsim_status gfxsim_load_file(gfxsim_device* device, const char* path, const char* const* options,
                               gfxsim_module** module) {
  return guarded([&] {
    auto& result = output(module, "module");
    result = handle_for(std::make_shared<Module>(object_of<Device>(device),
                                                 contents_of(required(path, "path")), path,
                                                 Options(options, kLoadOptions)));
  });
}

gfxsim_status gfxsim_load_bytes(gfxsim_device* device, const void* bytes, size_t size,
                                const char* const* options, gfxsim_module** module) {
  return guarded([&] {
    auto& result = output(module, "module");
    const sim::Bytes file = host_bytes(bytes, size);
    result = handle_for(std::make_shared<Module>(object_of<Device>(device),
                                                 share({file.begin(), file.end()}), "<bytes>",
                                                 Options(options, kLoadOptions)));
  });
}

gfxsim_status gfxsim_list_kernels(gfxsim_module* module, const gfxsim_kernel* const** kernels) {
  return guarded([&] {
    auto& result = output(kernels, "kernels");
    result = object_of<Module>(module)->kernels();
  });
}

gfxsim_status gfxsim_find_kernel(gfxsim_module* module, const char* name,
                                 const gfxsim_kernel** kernel) {
  return guarded([&] {
    auto& result = output(kernel, "kernel");
    const auto self = object_of<Module>(module);
    result = self->view_of(*self->choose(optional_text(name)).kernel);
  });
}

gfxsim_status gfxsim_match_numbers(const char* declared, const char* given) {
  return guarded([&] {
    if (!sim::numbers_match(required(declared, "declared"), required(given, "given")))
      throw InputError("it holds {}, and the kernel declares {}", given, declared);
  });
}

gfxsim_status gfxsim_find_variable(gfxsim_module* module, const char* name, uint64_t* address,
                                   size_t* size) {
  clear_outputs(address, size);
  return guarded([&] {
    required(address, "address");
    required(size, "size");
    const auto self = object_of<Module>(module);
    const std::scoped_lock lock(self->device().mutex);
    const sim::Variable variable = self->variable(required(name, "name"));
    *address = variable.address;
    *size = variable.size;
  });
}

gfxsim_status gfxsim_check(gfxsim_module* module, const char* const* options,
                           const gfxsim_report** report) {
  return guarded([&] {
    output(report, "report");
    const Options given(options, Reporting::and_options({"check", "kernel", "threads"}));
    const auto self = object_of<Module>(module);
    const Reporting reporting(given, self->name());
    sim::Report found = self->check(given);
    reporting.conclude(found);
    return deliver(found, reporting.policy(), report);
  });
}
