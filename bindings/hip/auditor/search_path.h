#pragma once

#include <climits>
#include <cstdio>
#include <cstdlib>

#include <dlfcn.h>
#include <unistd.h>

namespace gfxsim::hip {

/// Looks for a library in the folders that the dynamic linker would search for `object`, which is a
/// handle or a link map. True if it has put one in `path`.
inline bool find_library(void* object, const char* name, char (&path)[PATH_MAX]) {
  Dl_serinfo sizes;
  if (dlinfo(object, RTLD_DI_SERINFOSIZE, &sizes) != 0) return false;
  auto* folders = static_cast<Dl_serinfo*>(std::calloc(1, sizes.dls_size + sizeof sizes));
  if (folders == nullptr) return false;
  folders->dls_size = sizes.dls_size;
  folders->dls_cnt = sizes.dls_cnt;
  dlinfo(object, RTLD_DI_SERINFO, folders);

  bool found = false;
  const Dl_serpath* folder = folders->dls_serpath;
  for (unsigned left = sizes.dls_cnt; left > 0 && !found; --left, ++folder) {
    std::snprintf(path, sizeof path, "%s/%s", folder->dls_name, name);
    found = access(path, R_OK) == 0;
  }
  std::free(folders);
  return found;
}

}  // namespace gfxsim::hip
