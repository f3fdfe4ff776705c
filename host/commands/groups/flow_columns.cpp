#include "host/commands/groups/flow_columns.hpp"

namespace tailbound::commands {

const Columns<FlowTime>& flow_time_columns() {
  static const Columns<FlowTime> columns{
      {"job", "Its job", [](const FlowTime& flow) { return only_if(!flow.job.empty(), flow.job); }},
      {"source", "With `by_flow`: the endpoint that sends", &FlowTime::source},
      {"destination", "The endpoint that receives", &FlowTime::destination},
      {"source_label", "The sender's label, if it has one: in an InfiniBand dump, its host and adapter",
       [](const FlowTime& flow) { return only_if(!flow.source_label.empty(), flow.source_label); }},
      {"destination_label", "The receiver's label",
       [](const FlowTime& flow) { return only_if(!flow.destination_label.empty(), flow.destination_label); }},
      {"bytes", "The flow's size", &FlowTime::bytes},
      {"start_s", "When it starts", &FlowTime::start_s},
      {"time_s", "How long it takes", &FlowTime::time_s}};
  return columns;
}

Picture flow_times_picture() {
  return {"bytes",
          {.title = "The time of each flow",
           .x = {"bytes"},
           .points = {"time_s"},
           .y_label = "seconds",
           .series = {"job"}}};
}

}  // namespace tailbound::commands
