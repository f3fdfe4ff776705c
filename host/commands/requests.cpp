// The request functions, which hand their fields to the commands' tables. A new parameter needs no field here.

#include "host/commands/requests.hpp"

#include "tailbound/costs.hpp"
#include "tailbound/diagnose.hpp"
#include "tailbound/machine.hpp"

namespace tailbound {
namespace {

/// Gathers the fields of a request that are not empty.
class RequestFields {
 public:
  RequestFields& add(const char* name, const std::string& text) {
    if (!text.empty()) arguments_.push_back({name, text});
    return *this;
  }
  RequestFields& add(const char* name, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) add(name, text);
    return *this;
  }
  RequestFields& add(const char* name, bool set) {
    if (set) arguments_.push_back({name});
    return *this;
  }
  RequestFields& add_noise(const BarrierRequest& request) {
    return (*this)
        .add("noise", request.noise)
        .add("sick", request.sick)
        .add("ranks_per_node", request.ranks_per_node)
        .add("spike", request.spike)
        .add("rank_spread", request.rank_spread)
        .add("sync", request.sync)
        .add("method", request.method)
        .add("steps", request.steps);
  }
  RequestFields& add_link(const LinkCost& request) {
    return (*this)
        .add("latency", request.latency)
        .add("bandwidth", request.bandwidth)
        .add("calibration", request.calibration);
  }
  RequestFields& add_networks(const Networks& request) {
    return (*this)
        .add("topology", request.topologies)
        .add("fail_links", request.fail_links)
        .add("fail_nodes", request.fail_nodes)
        .add("trials", request.trials)
        .add("from", request.from)
        .add("remove", request.remove)
        .add("endpoints", request.endpoints);
  }

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] Report run(const char* command, const RunOptions& options = {}) const {
    return run_command(command, arguments_, options, Naming::flags);
  }

 private:
  Arguments arguments_;
};

}  // namespace

Arguments commands::arguments_of(const BarrierRequest& request) {
  return RequestFields()
      .add("ranks", request.ranks)
      .add("mean", request.mean)
      .add_noise(request)
      .add("histogram", request.histogram)
      .add("restart", request.restart)
      .add("budget", request.budget)
      .add("solve", request.solve)
      .arguments();
}

Report barrier(const BarrierRequest& request, const RunOptions& options) {
  return run_command("barrier", commands::arguments_of(request), options, Naming::flags);
}

Report diagnose(const DiagnoseRequest& request) {
  return RequestFields()
      .add("files", request.files)
      .add("skip_steps", request.skip_steps)
      .add("by_rank", request.by_rank)
      .add("by_host", request.by_host)
      .add("restart", request.restart)
      .add("rank_column", request.rank_column)
      .add("step_column", request.step_column)
      .add("time_column", request.time_column)
      .add("tp", request.tp)
      .add("pp", request.pp)
      .add("ranks_per_node", request.ranks_per_node)
      .add("ranks_per_rack", request.ranks_per_rack)
      .add("last", request.last)
      .add("by_rack", request.by_rack)
      .add("by_stage", request.by_stage)
      .run("diagnose");
}

Report topology(const TopologyRequest& request, const RunOptions& options) {
  return RequestFields()
      .add_networks(request.networks)
      .add("write", request.write)
      .add("to", request.to)
      .run("topology", options);
}

Report distances(const DistancesRequest& request, const RunOptions& options) {
  return RequestFields()
      .add_networks(request.networks)
      .add("method", request.networks.method)
      .add("histogram", request.histogram)
      .run("distances", options);
}

Report aas(const AasRequest& request, const RunOptions& options) {
  return RequestFields()
      .add_networks(request.networks)
      .add("method", request.networks.method)
      .add("size", request.size)
      .add("bandwidth", request.bandwidth)
      .add("total_size", request.total_size)
      .add("injection", request.injection)
      .add("gap", request.gap)
      .add("max_time", request.max_time)
      .add("write_cut", request.write_cut)
      .add("links_out", request.links_out)
      .run("aas", options);
}

Report flows(const FlowsRequest& request, const RunOptions& options) {
  return RequestFields()
      .add_networks(request.networks)
      .add("method", request.networks.method)
      .add("pattern", request.pattern)
      .add("size", request.size)
      .add("bandwidth", request.bandwidth)
      .add("latency", request.latency)
      .add("routing", request.routing)
      .add("placement", request.placement)
      .add("ranks", request.ranks)
      .add("links_out", request.links_out)
      .run("flows", options);
}

Report collective(const CollectiveRequest& request) {
  return RequestFields()
      .add("op", request.op)
      .add("ranks", request.ranks)
      .add("size", request.size)
      .add("total_size", request.total_size)
      .add_link(request.link)
      .add("algorithm", request.algorithm)
      .add("best", request.best)
      .add("tie", request.tie)
      .run("collective");
}

Report partition(const PartitionRequest& request) {
  return RequestFields()
      .add("elements", request.elements)
      .add("ranks", request.ranks)
      .add("layout", request.layout)
      .add("bill", request.bill)
      .add("inputs", request.inputs)
      .add("outputs", request.outputs)
      .add("element_size", request.element_size)
      .add("element_time", request.element_time)
      .add_link(request.link)
      .run("partition");
}

Report scaling(const ScalingRequest& request) {
  return RequestFields()
      .add("serial", request.serial)
      .add("comm", request.comm)
      .add("ranks", request.ranks)
      .add("target_efficiency", request.target_efficiency)
      .add("weak", request.weak)
      .add("file", request.file)
      .add("work", request.work)
      .add("predict", request.predict)
      .add("by", request.by)
      .add("rate_column", request.rate_column)
      .add("rank_column", request.rank_column)
      .add("time_column", request.time_column)
      .run("scaling");
}

Report calibrate(const CalibrateRequest& request) {
  return RequestFields()
      .add("files", request.files)
      .add("ranks", request.ranks)
      .add("collective", request.collective)
      .add("points", request.points)
      .add("predict", request.predict)
      .add("rank_column", request.rank_column)
      .add("time_column", request.time_column)
      .run("calibrate");
}

Report step(const StepRequest& request, const RunOptions& options) {
  return RequestFields()
      .add("compute", request.compute)
      .add("overlap", request.overlap)
      .add("dp", request.dp)
      .add("dp_bytes", request.dp_bytes)
      .add_link(request.link)
      .add("network_slowdown", request.network_slowdown)
      .add("tp", request.tp)
      .add("tp_bytes", request.tp_bytes)
      .add("tp_bandwidth", request.tp_bandwidth)
      .add("pp", request.pp)
      .add("pp_bytes", request.pp_bytes)
      .add("kernel_mfu", request.kernel_mfu)
      .add("match_mfu", request.match_mfu)
      .add("solve", request.solve)
      .add_noise(request.noise)
      .add_networks(request.networks)
      .add("routing", request.routing)
      .add("placement", request.placement)
      .run("step", options);
}

Report devices() { return RequestFields().run("devices"); }

Report selfcheck(const RunOptions& options) { return RequestFields().run("selfcheck", options); }

}  // namespace tailbound
