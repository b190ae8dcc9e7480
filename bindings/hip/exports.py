"""Turns exports.txt into version scripts, aliases and stubs, in the current directory."""

from pathlib import Path

MAJORS = 5, 6, 7

STUBS = '''#include "bindings/hip/call.h"

// NOLINTBEGIN: the names are HIP's.
// They are weak, so a function of the same name replaces one.
#define STUB(name) \\
  extern "C" [[gnu::weak]] gfxsim::hip::Error name() { return gfxsim::hip::not_implemented(#name); }
#define TEXT_STUB(name) \\
  extern "C" [[gnu::weak]] const char* name() { return gfxsim::hip::not_implemented(#name), ""; }

// No function of hipRTC has more than eight parameters, and each fits in a register.
using Word = uintptr_t;
#define FORWARD(name, otherwise) \\
  extern "C" Word name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) { \\
    const auto real = reinterpret_cast<decltype(&name)>(gfxsim::hip::hiprtc_function(#name)); \\
    return real != nullptr ? real(a, b, c, d, e, f, g, h) : Word(otherwise); \\
  }
#define RTC_STUB(name) FORWARD(name, 11)  // HIPRTC_ERROR_INTERNAL_ERROR
#define RTC_TEXT_STUB(name) FORWARD(name, "hipRTC is not installed")

'''


def read_versions() -> dict[str, list[str]]:
    versions: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("exports.txt").read_text().splitlines():
        for word in line.partition("#")[0].split():
            if word.endswith(":"):
                entries = versions[word[:-1]] = []
            else:
                entries.append(word)
    return versions


def split(entry: str) -> tuple[str, str]:
    """A function's name, and that of the one which it stands for, if any."""
    name, _, original = entry.removesuffix("*").partition("=")
    return name, original or (name.removesuffix("_spt") if name.endswith("_spt") else "")


def version_script(versions: dict[str, list[str]], major: int) -> str:
    script = ""
    for version, entries in versions.items():
        names = [split(entry)[0] for entry in entries if major < 7 or "hiprtc" not in entry]
        script += f"{version} {{ global:\n" + "".join(f"  {name};\n" for name in names) + "};\n"
    return script.replace("}", "local: *; }", 1)


def main() -> None:
    versions = read_versions()
    aliases, stubs = "", STUBS
    for entry in sum(versions.values(), []):
        name, original = split(entry)
        if original:
            aliases += f"{name} = {original};\n"
        else:
            prefix = "RTC_" * name.startswith("hiprtc") + "TEXT_" * entry.endswith("*")
            stubs += f"{prefix}STUB({name})\n"
    for major in MAJORS:
        Path(f"versions{major}.map").write_text(version_script(versions, major))
    Path("aliases.ld").write_text(aliases)
    Path("stubs.cpp").write_text(stubs + "// NOLINTEND\n")


if __name__ == "__main__":
    main()
