// Progressive filling (Bertsekas and Gallager, Data Networks, 6.5.2), redone only where it comes out differently.
//
// A water level rises from 0, all flows with it, and a flow freezes when one of its links is full. After a flow starts
// or ends, only its links are touched, which means filled afresh. The other flows on them are watched: each freezes at
// its old rate as before if its bottleneck is untouched. Only a flow that freezes sooner, or rises past its old rate,
// touches its other links in turn. So the work follows the rates that change, and not the size of the network.

#include "host/traffic/fair_share.hpp"

#include <algorithm>
#include <cmath>

#include "support/base/cancellation.hpp"

namespace tailbound::traffic {
namespace {

/// Rates closer than this share differ by rounding alone.
constexpr double same_rate = 1e-12;

}  // namespace

FairShare::FairShare(const std::vector<double>& capacities, const std::vector<Route>& routes)
    : routes_(routes), flows_(routes.size()), links_(capacities.size()) {
  for (std::size_t link = 0; link < capacities.size(); ++link) links_[link].capacity = capacities[link];
}

void FairShare::start(std::uint32_t flow) {
  flows_.resize(routes_.size());
  flows_[flow] = {.round = round_, .stage = Stage::rising};
  for (const auto& [link, share] : routes_[flow]) links_[link].members.push_back({flow, share});
  disturbed_.push_back(flow);
}

void FairShare::end(std::uint32_t flow) {
  flows_[flow].round = ~0U;
  disturbed_.push_back(flow);
}

void FairShare::touch(std::uint32_t link) {
  LinkState& state = links_[link];
  if (state.round == round_) return;
  state.round = round_;
  state.unfrozen = 0;
  state.spare = state.capacity;
  state.weight = 0;
  std::erase_if(state.members, [&](const Member& member) { return flows_[member.flow].round == ~0U; });
  for (const auto& [number, share] : state.members) {
    FlowState& flow = flows_[number];
    if (flow.round != round_ && flow.rate >= level_ * (1 - 4 * same_rate)) {
      flow.round = round_;
      flow.stage = Stage::watched;
      events_.push({flow.rate * (1 + same_rate), number, false});
    }
    if (flow.round != round_ || flow.stage == Stage::frozen) {
      state.spare -= share * flow.rate;
    } else {
      ++state.unfrozen;
      state.weight += share;
    }
  }
  if (state.unfrozen > 0) events_.push({state.spare / state.weight, link, true});
}

void FairShare::freeze(std::uint32_t flow, double rate, std::uint32_t bottleneck) {
  FlowState& state = flows_[flow];
  const bool changes = std::abs(rate - state.rate) > same_rate * rate;
  if (changes) {
    state.rate = rate;
    changed_.push_back(flow);
  }
  state.stage = Stage::frozen;
  state.bottleneck = bottleneck;
  for (const auto& [link, share] : routes_[flow]) {
    LinkState& crossed = links_[link];
    if (crossed.round == round_) {
      --crossed.unfrozen;
      crossed.spare -= share * state.rate;
      crossed.weight -= share;
    } else if (changes) {
      touch(link);
    }
  }
}

void FairShare::reach_old_rate(std::uint32_t flow) {
  FlowState& state = flows_[flow];
  if (state.stage != Stage::watched) return;
  if (links_[state.bottleneck].round != round_) return freeze(flow, state.rate, state.bottleneck);
  state.stage = Stage::rising;
  for (const Use& use : routes_[flow]) touch(use.link);
}

void FairShare::fill(std::uint32_t link, double queued_level) {
  const LinkState& state = links_[link];
  if (state.unfrozen == 0) return;
  // Freezing a flow only ever raises the level at which its other links fill, so a queued level may be too low.
  const double full = state.weight > 0 ? state.spare / state.weight : level_;
  if (full > std::max(queued_level, level_)) return events_.push({full, link, true});
  const double rate = std::max(full, level_ * (1 - 2 * same_rate));
  for (const Member& member : state.members) {
    if (flows_[member.flow].round == round_ && flows_[member.flow].stage != Stage::frozen)
      freeze(member.flow, rate, link);
  }
}

const std::vector<std::uint32_t>& FairShare::settle() {
  changed_.clear();
  // No flow slower than one that ended is affected.
  level_ = INFINITY;
  for (const std::uint32_t flow : disturbed_) level_ = std::min(level_, flows_[flow].rate);
  for (const std::uint32_t flow : disturbed_) {
    for (const Use& use : routes_[flow]) touch(use.link);
  }
  disturbed_.clear();
  for (std::uint64_t handled = 0; !events_.empty(); ++handled) {
    check_cancelled_at(handled);
    const Event event = events_.top();
    events_.pop();
    level_ = std::max(level_, event.level);
    event.is_link ? fill(event.subject, event.level) : reach_old_rate(event.subject);
  }
  ++round_;
  return changed_;
}

}  // namespace tailbound::traffic
