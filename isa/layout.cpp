#include "isa/layout.h"

#include "isa/tables.h"

namespace gfxsim::isa {

std::string_view name_of(Format format) {
  static constexpr std::array<std::string_view, 24> kNames{
      "SOP1", "SOP2", "SOPC",  "SOPK",  "SOPP",  "SMRD",   "VOP1",    "VOP2",
      "VOPC", "VOP3", "VOP3P", "VOPD",  "VOPD3", "VINTRP", "VINTERP", "LDSDIR",
      "DS",   "FLAT", "MUBUF", "MTBUF", "MIMG",  "VIMAGE", "VSAMPLE", "EXP"};
  return kNames[static_cast<unsigned>(format)];
}

std::string_view name_of(FormatModifier modifier) {
  static constexpr std::array<std::string_view, 3> kNames{"none", "dpp", "sdwa"};
  return kNames[static_cast<unsigned>(modifier)];
}

std::string_view name_of(Field field) {
  const auto found = std::ranges::find(tables::kFieldNames, field, &tables::FieldName::field);
  return found != tables::kFieldNames.end() ? found->name : "";
}

std::string_view name_of(Suffix suffix) {
  static constexpr std::array<std::string_view, 6> kNames{"",     "_e32",     "_e64",
                                                          "_dpp", "_e64_dpp", "_sdwa"};
  return kNames[static_cast<unsigned>(suffix)];
}

}  // namespace gfxsim::isa
