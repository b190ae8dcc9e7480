#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// What launches cost, as plain values that outlive their code. A cycle is a wait state.
namespace gfxsim::sim::profile {

/// Every cycle is charged to exactly one cause.
enum class Cause : uint8_t {
  issue,
  slow_rate,
  matrix,
  nop,
  sleep,
  memory_wait,
  lds_wait,
  scalar_wait,
  bank_conflict,
  scattered_access,
};
inline constexpr std::array<std::string_view, 10> kCauseNames{
    "issue",       "slow_rate", "matrix",      "nop",           "sleep",
    "memory_wait", "lds_wait",  "scalar_wait", "bank_conflict", "scattered_access"};

constexpr bool is_stall(Cause cause) { return cause >= Cause::nop; }

/// Compares the LDS passes or cache lines that were used with the fewest that could have served.
struct Usage {
  uint64_t actual = 0;
  uint64_t least = 0;

  uint64_t excess() const { return actual - least; }
  Usage& operator+=(const Usage& more) {
    actual += more.actual;
    least += more.least;
    return *this;
  }
};

/// These are summed over every time that a wave ran an instruction.
struct Counts {
  uint64_t executions = 0;
  uint64_t active_lanes = 0;
  uint64_t awaited = 0;  // Later instructions waited this many cycles for this one.
  std::array<uint64_t, kCauseNames.size()> cycles{};
  Usage lds_passes;
  Usage cache_lines;

  uint64_t& operator[](Cause cause) { return cycles[static_cast<size_t>(cause)]; }
  uint64_t total_cycles() const;
  Counts& operator+=(const Counts& more);
};

struct Row {
  std::string text;
  std::string kind;  // This is its category in the instruction mix.
  bool uses_lanes = false;
  std::string function;  // empty in the kernel itself
  std::string file;      // empty if unknown
  unsigned line = 0;
  Counts counts;
};

/// A finding or a fault.
struct Note {
  int64_t offset = 0;
  std::string check;  // empty for a fault
  std::string rule;   // or the fault's kind
  std::string message;
  uint64_t count = 0;
};

/// Divides one wave's run into columns of equal duration. The duration doubles whenever there would
/// be too many columns.
struct Timeline {
  static constexpr size_t kMaxColumns = 1024;

  struct Column {
    int64_t offset = 0;  // of the instruction at its start
    uint64_t ever_active = 0;
    uint64_t always_active = ~uint64_t{0};
    uint64_t stalled = 0;  // cycles

    void add(const Column& later);
  };

  std::array<uint32_t, 3> workgroup{};
  unsigned wave = 0;
  uint64_t cycles = 0;
  uint64_t column_cycles = 1;
  std::vector<Column> columns;

  void extend(uint64_t more_cycles, int64_t offset, uint64_t exec, bool stalled);
};

/// What a launch asks of a multiprocessor, and how much of it fits.
struct Residency {
  unsigned block_size = 0;
  unsigned vgprs = 0;
  unsigned sgprs = 0;
  unsigned lds_bytes = 0;
  unsigned workgroups = 0;
  unsigned waves = 0;
  unsigned wave_slots = 0;
  std::string limit;
};

struct KernelProfile {
  std::string key;  // a digest of the name, the target and the code
  std::string name;
  std::string target;
  unsigned wave_size = 0;
  uint64_t memory_latency = 0;
  uint64_t launches = 0;
  uint64_t waves = 0;
  Residency residency;          // of the first launch
  Timeline timeline;            // of the first launch with the chosen wave
  std::map<int64_t, Row> rows;  // by offset
  std::vector<Note> notes;

  /// Merges later launches of the same kernel. An empty profile accepts any kernel's.
  void add(KernelProfile later);
};

/// Maps KernelProfile::key to each kernel's profile.
using Profile = std::map<std::string, KernelProfile>;

/// These pass a profile between the processes of one gfxsim. The format is private.
std::string pack(const KernelProfile& kernel);
KernelProfile unpack(std::string_view bytes);

}  // namespace gfxsim::sim::profile
