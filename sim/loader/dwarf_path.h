#pragma once

#include <filesystem>
#include <string>

#include <dwarf.h>
#include <elfutils/libdw.h>

namespace gfxsim::sim {

/// The whole path of a file that a compilation unit names.
inline std::string path_in_unit(Dwarf_Die& unit, const char* file) {
  Dwarf_Attribute attribute;
  const char* directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  return (std::filesystem::path(directory != nullptr ? directory : "") / file).lexically_normal();
}

}  // namespace gfxsim::sim
