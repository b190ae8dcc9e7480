#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/loader/bundle.h"
#include "sim/loader/code_object.h"
#include "sim/loader/file_options.h"

namespace gfxsim::sim {

using CodeObjects = std::vector<std::shared_ptr<const CodeObject>>;

/// The code objects in a file of any kind: at least one. Errors name the file. The path "-"
/// stands for standard input.
CodeObjects read_code_file(const std::filesystem::path& path, const FileOptions& options = {});

/// The same for a file's bytes, which libelf may write to. `name` stands for it in errors.
CodeObjects read_code(const SharedBytes& file, const std::filesystem::path& name,
                      const FileOptions& options = {});

using CodeVisitor = std::function<void(const CodeObjects&)>;

/// The same, a bundle at a time, so that a file of any size takes little memory. Gives the names of
/// the entries that it passed over because their target is unknown.
std::set<std::string> visit_code_file(const std::filesystem::path& path, const FileOptions& options,
                                      const CodeVisitor& visit);
std::set<std::string> visit_code(const SharedBytes& file, const std::filesystem::path& name,
                                 const FileOptions& options, const CodeVisitor& visit);

/// The targets of a bundle's entries, as far as gfxsim knows them.
std::vector<TargetId> targets_in(const Bundle& bundle);

/// The entry that suits the device best. Throws InputError, listing the targets, if none does.
SharedBytes entry_for(const TargetId& device, const Bundle& bundle);

}  // namespace gfxsim::sim
