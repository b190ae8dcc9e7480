#include "sim/capture/capture_file.h"

#include <algorithm>

#include "sim/loader/bare_kernel.h"
#include "sim/loader/wave_size.h"
#include "sim/runtime/argument_segment.h"
#include "sim/runtime/module.h"
#include "sim/runtime/option_names.h"
#include "sim/state/host_heap.h"
#include "sim/support/json.h"

namespace gfxsim::sim::capture {
namespace {

enum BlockKind : char {
  launch_block = 'L',
  code_block = 'C',
  arguments_block = 'A',
  memory_block = 'M',
  unwritten_block = 'U',
  end_block = 'E',
  results_block = 'R',
};

constexpr uint64_t kMostCodeBytes = uint64_t{1} << 30;

std::string_view text_of(const uint64_t& number) {
  return as_text(std::as_bytes(std::span(&number, 1)));
}

Json json_of(const SavedRegion& saved) {
  const Region& region = saved.region;
  Json json{{"name", region.name},
            {"address", region.base},
            {"size", region.size},
            {"writable", region.writable},
            {"executable", region.executable},
            {"device_only", region.traits.is_device_only},
            {"may_be_copied_blank", region.traits.may_be_copied_blank},
            {"knows_strides", saved.knows_strides},
            {"widens_atomics", saved.widens_atomics},
            {"views", Json::array()}};
  for (const views::View& view : saved.views) {
    Json& out = json["views"].emplace_back(Json{{"address", view.start()},
                                                {"item_size", view.run_bytes()},
                                                {"shape", Json::array()},
                                                {"strides", Json::array()}});
    for (const auto& [stride, length] : view.axes()) {
      out["shape"].push_back(length);
      out["strides"].push_back(stride);
    }
  }
  return json;
}

Json json_of(const Capture& capture) {
  const auto& [code, kernel] = capture.chosen;
  const Launch& launch = capture.launch;
  const RunOptions& options = capture.options;
  Json regions = Json::array();
  for (const SavedRegion& saved : capture.regions) regions.push_back(json_of(saved));
  return {{"number", capture.number},
          {"kernel", kernel->name},
          {"target", code->target_id.text()},
          {"wave_size", kernel->descriptor.wave_size},
          {"raw", code->kind == CodeKind::raw},
          {"code_address", capture.code_base},
          {"sgprs", kernel->descriptor.preset_sgprs},
          {"dimensions", launch.dimensions},
          {"work_items", launch.work_items},
          {"block", launch.block},
          {"global_offset", launch.global_offset},
          {"dynamic_lds", launch.dynamic_lds_bytes},
          {"stack", or_null(launch.stack_bytes)},
          {"cluster", or_null(launch.cluster)},
          {"cooperative", launch.is_cooperative},
          {"grid_sync", launch.grid_sync},
          {"checks", options.checks.names()},
          {"max_instructions", options.max_instructions},
          {"keep_going", options.keeps_going},
          {"exact_loads", options.exact_loads},
          {"matrix", options.matrix == MatrixRounding::fast ? "fast" : "hardware"},
          {"defers_findings", capture.defers_findings},
          {"strict", capture.policy.is_strict},
          {"ignored", capture.policy.ignored},
          {"regions", regions}};
}

SavedRegion read_region(const ParsedJson& in) {
  SavedRegion saved{.region = {.base = in.at("address"),
                               .size = in.at("size"),
                               .writable = in.at("writable"),
                               .executable = in.at("executable"),
                               .name = in.at("name"),
                               .traits = {.is_device_only = in.at("device_only"),
                                          .may_be_copied_blank = in.at("may_be_copied_blank")}},
                    .knows_strides = in.at("knows_strides"),
                    .widens_atomics = in.at("widens_atomics")};
  const Region& region = saved.region;
  for (const ParsedJson& json : in.at("views")) {
    const std::vector<uint64_t> shape = json.at("shape");
    const std::vector<uint64_t> strides = json.at("strides");
    const views::View& view = saved.views.emplace_back(
        json.at("address").get<uint64_t>(), json.at("item_size").get<uint64_t>(), shape, strides);
    const uint64_t offset = view.start() - region.base;
    if (offset > region.size || view.end() - view.start() > region.size - offset)
      throw InputError("damaged: a view lies outside {}", region.name);
  }
  return saved;
}

class CaptureReader {
 public:
  explicit CaptureReader(InputFile file) : blocks_(std::move(file), kFormat) {}

  Capture read() && try {
    if (blocks_.next() != launch_block) throw InputError("damaged or cut short: it has no launch");
    const ParsedJson json = parse_json(blocks_.content());
    read_launch(json);
    for (std::optional<char> kind; (kind = blocks_.next()) != end_block;) {
      if (!kind) throw InputError("the capture is cut short");
      read_block(*kind, std::as_bytes(std::span(blocks_.content())));
    }
    read_code(json);
    require_whole_segments();
    if (blocks_.next() == results_block) {
      for (const ParsedJson& result : parse_json(blocks_.content()))
        capture_.results[result.at("address").get<uint64_t>()] =
            result.at("digest").get<std::string>();
    }
    if (blocks_.has_remainder()) throw InputError("the capture is cut short");
    return std::move(capture_);
  } catch (const Json::exception& error) {
    throw InputError("damaged: {}", error.what());
  }

 private:
  void read_launch(const ParsedJson& in) {
    capture_.number = in.at("number");
    capture_.code_base = in.at("code_address");
    if (capture_.code_base % 4 != 0) throw InputError("damaged: its code is not aligned");
    Launch& launch = capture_.launch = {.dimensions = in.at("dimensions"),
                                        .work_items = in.at("work_items"),
                                        .block = in.at("block"),
                                        .global_offset = in.at("global_offset"),
                                        .dynamic_lds_bytes = in.at("dynamic_lds"),
                                        .argument_block = std::vector<std::byte>(),
                                        .is_cooperative = in.at("cooperative"),
                                        .grid_sync = in.at("grid_sync")};
    if (!in.at("stack").is_null()) launch.stack_bytes = in.at("stack").get<uint64_t>();
    if (!in.at("cluster").is_null()) launch.cluster = in.at("cluster").get<Launch::Extent>();
    capture_.options = {.max_instructions = in.at("max_instructions"),
                        .checks = {},
                        .keeps_going = in.at("keep_going"),
                        .exact_loads = in.at("exact_loads"),
                        .matrix = parse_matrix_rounding(in.at("matrix").get<std::string>())};
    for (const ParsedJson& check : in.at("checks"))
      capture_.options.checks = capture_.options.checks | CheckSet{check.get<std::string>()};
    capture_.defers_findings = in.at("defers_findings");
    capture_.policy = {.is_strict = in.at("strict"), .ignored = in.at("ignored")};

    uint64_t end = 0;
    uint64_t total = 0;
    for (const ParsedJson& json : in.at("regions")) {
      const Region& region = capture_.regions.emplace_back(read_region(json)).region;
      if (region.base < end || __builtin_add_overflow(region.base, region.size, &end))
        throw InputError("damaged: its regions overlap");
      require_host_memory(total += region.size);
    }
  }

  /// The region that holds all of a range.
  SavedRegion& region_of(uint64_t address, uint64_t size) {
    const auto base_of = [](const SavedRegion& saved) { return saved.region.base; };
    const auto above = std::ranges::upper_bound(capture_.regions, address, {}, base_of);
    if (above != capture_.regions.begin()) {
      const uint64_t offset = address - above[-1].region.base;
      if (offset <= above[-1].region.size && size <= above[-1].region.size - offset)
        return above[-1];
    }
    throw InputError("damaged: no region holds the bytes at {:#x}", address);
  }

  void read_block(char kind, Bytes content) {
    if (kind == code_block) {
      if (code_.size() + content.size() > kMostCodeBytes)
        throw InputError("a capture's code may have at most {} MiB", kMostCodeBytes >> 20);
      code_ += as_text(content);
    } else if (kind == arguments_block) {
      validate_argument_bytes(content.size());
      capture_.launch.argument_block.emplace(content.begin(), content.end());
    } else if (kind == memory_block) {
      const auto address = read_at<uint64_t>(content, 0, "an address");
      const Bytes piece = content.subspan(sizeof address);
      advance(memory_end_, address, piece.size());
      SavedRegion& saved = region_of(address, piece.size());
      saved.pieces.emplace(address - saved.region.base, as_text(piece));
    } else if (kind == unwritten_block) {
      for (size_t at = 0; at < content.size(); at += 2 * sizeof(uint64_t)) {
        const auto [address, size] = read_at<std::array<uint64_t, 2>>(content, at, "a run");
        advance(unwritten_end_, address, size);
        region_of(address, size).unwritten.push_back({address, size});
      }
    } else {
      throw InputError("damaged: it has a block of an unknown kind");
    }
  }

  /// Ranges come in order, so the work of reading them is bounded by the size of the regions.
  static void advance(uint64_t& end, uint64_t address, uint64_t size) {
    if (address < end || size == 0) throw InputError("damaged: its memory is out of order");
    end = address + size;
  }

  void read_code(const ParsedJson& in) {
    const auto owner = std::make_shared<std::string>(std::move(code_));
    const SharedBytes file{owner, std::as_bytes(std::span(*owner))};
    const TargetId target = TargetId::parse(in.at("target").get<std::string>());
    const bool is_wave64 = in.at("wave_size") == 64;
    CodeObject code = in.at("raw").get<bool>() ? read_raw_code(file, target, is_wave64)
                                               : read_code_object(file, is_wave64);
    if (code.kernels.empty()) add_bare_kernel(code, choose_wave_size(code.target(), is_wave64));
    capture_.chosen = choose_kernel({std::make_shared<const CodeObject>(std::move(code))},
                                    in.at("kernel").get<std::string>());
    capture_.chosen = with_preset_sgprs(capture_.chosen, in.at("sgprs"));
  }

  /// A region within the code holds the variables of one segment, and a replay compares them all.
  void require_whole_segments() const {
    const CodeObject& code = *capture_.chosen.code;
    for (const SavedRegion& saved : capture_.regions) {
      const uint64_t address = saved.region.base - capture_.code_base;
      if (address >= extent_of(code)) continue;
      const Segment* segment = code.segment_at(address);
      if (segment == nullptr || segment->address != address || segment->size != saved.region.size)
        throw InputError("damaged: its variables do not fit its code");
    }
  }

  BlockReader blocks_;
  Capture capture_;
  std::string code_;
  uint64_t memory_end_ = 0;
  uint64_t unwritten_end_ = 0;
};

}  // namespace

void write_start(const Capture& capture, const Sink& sink) {
  BlockPacker packer;
  const auto write_in_pieces = [&](char kind, std::string_view content) {
    for (size_t at = 0; at < content.size(); at += kPieceBytes)
      sink(packer.pack(kind, content.substr(at, kPieceBytes)));
  };
  sink(kFormat.header());
  sink(packer.pack(launch_block, document(json_of(capture))));
  write_in_pieces(code_block, as_text(capture.chosen.code->file.bytes));
  sink(packer.pack(arguments_block, as_text(*capture.launch.argument_block)));
  for (const SavedRegion& saved : capture.regions) {
    for (const auto& [offset, piece] : saved.pieces)
      sink(packer.pack(memory_block, std::string(text_of(saved.region.base + offset)) + piece));
    std::string runs;
    for (const HostMark& run : saved.unwritten)
      runs.append(text_of(run.address)).append(text_of(run.size));
    write_in_pieces(unwritten_block, runs);
  }
  sink(packer.pack(end_block, ""));
}

void write_results(const Results& results, const Sink& sink) {
  Json list = Json::array();
  for (const auto& [address, digest] : results)
    list.push_back({{"address", address}, {"digest", digest}});
  sink(BlockPacker().pack(results_block, document(list)));
}

bool is_capture(Bytes file) { return as_text(file).starts_with(kFormat.magic); }

Capture read_capture(InputFile file) { return CaptureReader(std::move(file)).read(); }

}  // namespace gfxsim::sim::capture
