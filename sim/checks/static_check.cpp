#include "sim/checks/static_check.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "decoder/printer.h"
#include "sim/checks/check.h"
#include "sim/checks/encoding/defects.h"

namespace gfxsim::sim {
namespace {

/// One of the copies of each block.
std::vector<const FlowGraph::Block*> distinct_blocks(const FlowGraph& graph) {
  std::vector<const FlowGraph::Block*> blocks;
  std::unordered_set<const Site*> seen;
  for (const FlowGraph::Block& block : graph.blocks()) {
    if (block.sites.empty() || seen.insert(block.sites.data()).second) blocks.push_back(&block);
  }
  return blocks;
}

unsigned shortfall(const Finding& finding) {
  const Waits waits = finding.waits.value_or(Waits{});
  return std::max(waits.needed, waits.present) - std::min(waits.needed, waits.present);
}

/// Keeps the worst case of each rule at each instruction, so that its fix serves every caller.
void merge_repeats(std::vector<Finding>& findings) {
  const auto key = [](const Finding& finding) {
    return std::pair{finding.place.offset, finding.rule};
  };
  std::ranges::stable_sort(findings, std::greater(), shortfall);
  std::ranges::stable_sort(findings, {}, key);
  findings.erase(std::ranges::unique(findings, {}, key).begin(), findings.end());
  for (Finding& finding : findings) finding.count = 1;
}

void add_texts(std::vector<Finding>& findings, std::span<const FlowGraph::Block* const> blocks) {
  std::multimap<int64_t, std::string*> wanted;
  for (Finding& finding : findings) {
    wanted.emplace(finding.place.offset, &finding.instruction);
    if (auto& producer = finding.producer) {
      wanted.emplace(producer->place.offset, &producer->instruction);
    }
  }
  if (wanted.empty()) return;
  for (const FlowGraph::Block* block : blocks) {
    for (const Site& site : block->sites) {
      const auto [first, end] = wanted.equal_range(site.offset);
      for (auto text = first; text != end; ++text)
        *text->second = decoder::to_text(site.instruction);
      wanted.erase(first, end);  // other functions may hold the same instruction
    }
  }
}

Gap gap_after(const FlowGraph::Block& block) {
  const bool is_error = block.gap == FlowGraph::kTooMuchOverlap;
  if (block.sites.empty()) return {.reason = std::string(block.gap), .is_error = is_error};
  const Site& last = block.sites.back();
  return {last.offset, decoder::to_text(last.instruction), std::string(block.gap), is_error};
}

/// Only some copies of a block may have a gap, so all are looked at.
void add_gaps(const FlowGraph& graph, std::vector<Gap>& gaps) {
  std::set<std::pair<const Site*, std::string_view>> seen;
  for (const FlowGraph::Block& block : graph.blocks()) {
    if (!block.gap.empty() && seen.emplace(block.sites.data(), block.gap).second) {
      gaps.push_back(gap_after(block));
    }
  }
}

StaticResult check_graph(const FlowGraph& graph, const CodeObject& code, const Kernel& kernel,
                         CheckSet checks) {
  const std::vector<const FlowGraph::Block*> blocks = distinct_blocks(graph);
  StaticResult result{.computes_targets = graph.computes_targets()};
  std::vector<Finding>& findings = result.findings;

  for (const FlowGraph::Block* block : blocks) {
    result.instructions += block->sites.size();
    if (!block->sites.empty()) {
      result.reached.push_back(
          {kernel.entry + block->offset(), kernel.entry + block->sites.back().next_offset()});
    }
    if (block->defect == nullptr) continue;
    const Finding finding = encoding::finding_of(*block->defect, code.target());
    if (checks.contains(finding.check)) {
      findings.push_back(finding);
    } else {
      result.incomplete.push_back({finding.place.offset, finding.instruction, finding.message});
    }
  }
  for (const Check* check : checks.checks()) {
    if (check->examine != nullptr)
      check->examine({code.target(), kernel.descriptor, graph, blocks}, findings);
  }
  merge_repeats(findings);
  add_texts(findings, blocks);
  add_gaps(graph, result.incomplete);
  std::ranges::stable_sort(result.incomplete, {}, &Gap::offset);
  return result;
}

}  // namespace

StaticResult check_kernel(const CodeObject& code, const Kernel& kernel, CheckSet checks) {
  // Code without a descriptor may as well be meant as a function.
  if (code.bare) return check_function(code, kernel, kernel.entry, checks);
  return check_graph(FlowGraph(code, kernel), code, kernel, checks);
}

StaticResult check_function(const CodeObject& code, const Kernel& kernel, uint64_t start,
                            CheckSet checks) {
  return check_graph(FlowGraph(code, kernel, start, kUsualLink), code, kernel, checks);
}

}  // namespace gfxsim::sim
