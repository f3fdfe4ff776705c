#include "tests/host/event_pipeline.hpp"

#include <deque>
#include <map>
#include <stdexcept>

namespace tailbound {
namespace {

/// Megatron's order: some forward passes to warm up, then one of each in turn, and then the backward passes that
/// remain.
std::deque<StagePass> order_of_stage(const PipelinePlan& plan, int stage) {
  const auto stages = static_cast<int>(plan.pp);
  const auto chunks = static_cast<int>(plan.virtual_stages);
  std::vector<StagePass> forwards;
  std::vector<StagePass> backwards;
  for (int group = 0; group < plan.micro_batches; group += stages) {
    for (int chunk = 0; chunk < chunks; ++chunk) {
      for (int batch = group; batch < group + stages && batch < plan.micro_batches; ++batch) {
        forwards.push_back({stage, chunk, batch, false});
        backwards.push_back({stage, chunks - 1 - chunk, batch, true});
      }
    }
  }
  std::size_t warm_up = chunks == 1 ? stages - 1 - stage : (stages - 1 - stage) * 2 + (chunks - 1) * stages;
  if (plan.schedule == PipelineSchedule::gpipe) warm_up = forwards.size();
  std::deque<StagePass> order;
  for (std::size_t i = 0; i < forwards.size() + warm_up; ++i) {
    if (i < forwards.size()) order.push_back(forwards[i]);
    if (i >= warm_up) order.push_back(backwards[i - warm_up]);
  }
  return order;
}

/// The pass that takes this one's result. Its stage is -1 after a micro-batch's last.
StagePass next_pass(const PipelinePlan& plan, const StagePass& pass) {
  const auto stages = static_cast<int>(plan.pp);
  const int layer = pass.chunk * stages + pass.stage + (pass.backward ? -1 : 1);
  if (layer < 0) return {-1, 0, 0, true};
  if (layer == stages * plan.virtual_stages) return {pass.stage, pass.chunk, pass.micro_batch, true};
  return {layer % stages, layer / stages, pass.micro_batch, pass.backward};
}

}  // namespace

double simulate_events(const PipelinePlan& plan, const std::function<double(const StagePass&)>& duration) {
  struct Event {
    StagePass pass;
    bool ends;  // and otherwise its input arrives
  };
  std::multimap<double, Event> events;
  std::vector<std::deque<StagePass>> orders(plan.pp);
  std::vector<bool> busy(plan.pp);
  std::map<StagePass, bool> arrived;
  for (int stage = 0; stage < plan.pp; ++stage) orders[stage] = order_of_stage(plan, stage);
  for (int batch = 0; batch < plan.micro_batches; ++batch) events.insert({0, {{0, 0, batch, false}, false}});
  double now = 0;
  while (!events.empty()) {
    now = events.begin()->first;
    const auto [pass, ends] = events.extract(events.begin()).mapped();
    if (ends) {
      busy[pass.stage] = false;
      const StagePass next = next_pass(plan, pass);
      if (next.stage >= 0) events.insert({now + (next.stage == pass.stage ? 0 : plan.transfer_s), {next, false}});
    } else {
      arrived[pass] = true;
    }
    std::deque<StagePass>& order = orders[pass.stage];
    if (busy[pass.stage] || order.empty() || !arrived[order.front()]) continue;
    busy[pass.stage] = true;
    events.insert({now + duration(order.front()), {order.front(), true}});
    order.pop_front();
  }
  for (const auto& order : orders) {
    if (!order.empty()) throw std::logic_error("the stages wait for each other");
  }
  return now;
}

}  // namespace tailbound
