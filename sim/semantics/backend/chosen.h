#pragma once

// A file of bodies is compiled once for each back end, into a namespace of that name, so that
// inline code built for different instruction sets never shares a symbol.
#if defined(GFXSIM_FOR_AVX2)
#define GFXSIM_BACKEND avx2
#define GFXSIM_BODY_SECTION "gfxsim_avx2_bodies"
#include "sim/semantics/backend/avx2.h"
#elif defined(GFXSIM_FOR_RECORDER)
#define GFXSIM_BACKEND recorder
#define GFXSIM_BODY_SECTION "gfxsim_recorder_bodies"
#include "sim/semantics/backend/recorder.h"
#else
#define GFXSIM_BACKEND portable
#define GFXSIM_BODY_SECTION "gfxsim_portable_bodies"
#include "sim/semantics/backend/portable.h"
#endif
