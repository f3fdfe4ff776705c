// The files of other simulators, other than their topologies.

#include "host/traffic/switch_tables.hpp"
#include "support/base/format.hpp"
#include "tailbound/packets.hpp"
#include "tailbound/replay.hpp"
#include "tests/readers/chakra_writer.hpp"
#include "tests/readers/readers.hpp"

namespace tailbound::readers {
namespace {

Sample write_counted_flows(Dice& dice) {
  const int count = dice.between(1, 5);
  Sample sample{text_of("{}\n", count)};
  for (int flow = 0; flow < count; ++flow) {
    const int source = dice.between(0, 3);
    const int destination = dice.between(4, 7);
    const int bytes = dice.between(1, 1'000'000);
    sample.text += text_of("{} {} 3{}100 {} 0.{}\n", source, destination, dice.pick({" ", "\t"}), bytes, flow);
    sample.meaning += text_of("{}>{}:{}@{} ", source, destination, bytes, flow);
  }
  return sample;
}

Sample write_connection_matrix(Dice& dice) {
  const int count = dice.between(1, 5);
  const char* tenths = dice.pick({"00000000000", "00ms", "00000000000ps"});
  Sample sample{text_of("Nodes 8\nConnections {}\n{}", count, dice.pick({"", "Triggers 0\nFailures 0\n"}))};
  for (int flow = 0; flow < count; ++flow) {
    const int source = dice.between(0, 3);
    const int destination = dice.between(4, 7);
    const int bytes = dice.between(1, 1'000'000);
    sample.text +=
        text_of("{}->{}{} start {}{} size {}\n", source, destination, dice.pick({"", " id 3"}), flow, tenths, bytes);
    sample.meaning += text_of("{}>{}:{}@{} ", source, destination, bytes, flow);
  }
  return sample;
}

std::string read_flow_file_back(const InputFile& file) {
  Context context;
  std::string meaning;
  for (const Transfer& flow : read_transfers(file, Network::from_spec("ring:8"), context).transfers)
    meaning += text_of("{}>{}:{:.9g}@{:.6g} ", flow.source, flow.destination, flow.bytes, 10 * flow.start_s);
  return meaning;
}

Sample write_packet_config(Dice& dice) {
  const int payload = dice.between(1, 9000);
  const int megabits = dice.between(1, 999);
  const int kilobytes = dice.between(1, 999);
  return {text_of("CC_MODE 1\n{} {}\nFLOW_FILE mix/flow.txt\nMIN_RATE {}Mb/s\nEWMA_GAIN {}\nHAS_WIN 1\n"
                  "KMAX_MAP 1 100000000000 1600\nKMIN_MAP 1 100000000000 {}\nPMAX_MAP 1 100000000000 0.2\n",
                  dice.pick({"PACKET_PAYLOAD_SIZE", "packet_payload_size"}), payload, megabits,
                  dice.pick({"0.0625", "0,0625"}), kilobytes),
          text_of("{} {} 0.0625 {}000", payload, 125'000 * megabits, kilobytes)};
}

std::string read_packet_config_back(const InputFile& file) {
  Context context;
  const PacketSettings settings = read_packet_config(file, context);
  return text_of("{} {:.12g} {} {:.12g}", settings.mtu_bytes.value_or(0), settings.dcqcn.least_rate_Bps.value_or(0),
                 settings.dcqcn.gain.value_or(0), settings.ecn.empty() ? 0 : settings.ecn.front().min_bytes);
}

// On two ranks, at a byte per microsecond, an all-reduce takes its size.

Sample write_text_workload(Dice& dice) {
  const int rows = dice.between(1, 5);
  std::string text = text_of(
      "HYBRID_TRANSFORMER model_parallel_NPU_group: 1 ep: 2 pp: 1 checkpoints: 1 0 "
      "checkpoint_initiates: 0\n{}\n",
      rows);
  int compute_us = 0;
  int bytes = 0;
  for (int row = 0; row < rows; ++row) {
    const int time_us = dice.between(0, 999);
    const int size = dice.between(0, 999);
    text += text_of("layer{0}-1{0}{1}000{0}ALLREDUCE_EP{0}{2}{0}0{0}NONE{0}5{0}0{0}{3}{0}{2}{0}1\n",
                    dice.pick({"\t", "  ", ",", ";"}), time_us, size, dice.pick({"ALLREDUCE", "allreduce"}));
    compute_us += time_us;
    bytes += 2 * size;
  }
  return {text, text_of("{} {}", compute_us, bytes)};
}

Sample write_trace(Dice& dice) {
  std::vector<WrittenNode> nodes;
  int compute_us = 0;
  int bytes = 0;
  for (int left = dice.between(1, 6); left > 0; --left) {
    const int time_us = dice.between(0, 999);
    const int size = dice.between(0, 999);
    const std::uint64_t first = nodes.size() + 1;
    nodes.insert(nodes.end(), {{metadata_node(R"(['[{"pg_name": "1", "ranks": [0, 1]}]'])")},
                               {on_cpu(gpu_node(3))},
                               {gpu_node(time_us), {first}},
                               {collective_node(0, size, dice.pick({"", "1"})), {first + 1}},
                               {send_node(1, 7), {first, first + 1}},
                               {receive_node(1), {first + 2}}});
    compute_us += time_us;
    bytes += size + 7;
  }
  const std::string trace = trace_of(nodes);
  return {dice.flip() ? trace : gzipped(trace), text_of("{} {}", compute_us, bytes)};
}

Sample write_group_file(Dice& dice) {
  const int size = 1 << dice.between(0, 3);
  const int stride = size < 8 && dice.flip() ? 2 : 1;
  std::string ranks = "0";
  for (int place = 1; place < size; ++place) ranks += text_of(",{}{}", dice.pick({"", " ", "\n  "}), place * stride);
  return {text_of("{{\n\"2\": [0, 4],\n\"1\": [{}]\n}}\n", ranks), text_of("{}", 100 * (size - 1) + 7)};
}

std::string replay_with_group_file(const InputFile& file) {
  const std::string trace = trace_of({{collective_node(2, 100, "1")}, {collective_node(2, 7, "2")}});
  Context context;
  const ReplayModel model{
      .workload = read_workloads({file_with(trace), file}, context).front(), .ranks = 8, .bandwidth_Bps = 1e6};
  return text_of("{:.0f}", 1e6 * evaluate(model, context).comm_s);
}

/// It replays what it reads, so that a fuzzer reaches the event loop too.
std::string replay_workload(const InputFile& file) {
  Context context;
  const ReplayResult result = evaluate(
      ReplayModel{.workload = read_workloads({file}, context).front(), .ranks = 2, .bandwidth_Bps = 1e6}, context);
  return text_of("{:.0f} {:.0f}", 1e6 * result.compute_s, 1e6 * result.comm_s);
}

/// As dump_fts, `dump_fts -n` or OpenSM prints them.
Sample write_forwarding_tables(Dice& dice) {
  const int tool = dice.between(0, 2);
  Sample sample{dice.pick({"", "ibwarn: [7] dump_fts: 0x1 2\n", "$ dump_fts\n"})};
  for (int guid = 0x2c90300, end = guid + dice.between(1, 4); guid < end; ++guid) {
    sample.text += text_of("Unicast lids [0x0-0x28] of switch {} guid 0x{:016x} (leaf guid 0x1):\n{}",
                           dice.pick({"Lid 2", "DR path slid 0; dlid 0; 0,1"}), guid,
                           tool == 2 ? "" : "  Lid  Out   Destination\n       Port     Info \n");
    sample.meaning += text_of("{}:", guid);
    for (int lid = dice.between(1, 9); lid < 0xc000; lid *= dice.between(2, 9)) {
      const int port = dice.flip() ? dice.between(0, 80) : 255;
      sample.text += text_of(
          "0x{:04x} {:03} {}\n", lid, port,
          std::array{": (Channel Adapter portguid 0x11: 'cn01 mlx5_0')", "", "# Switch portguid 0x12: 'leaf1'"}[tool]);
      sample.meaning += port == 255 ? "" : text_of(" {}>{}", lid, port);
    }
    sample.text += dice.pick(
        {"40 valid lids dumped \n", "", "Multicast mlids [0xc000-0xc3ff] of switch Lid 2 guid 0x5\n0xc000 1\n"});
  }
  return sample;
}

std::string read_forwarding_tables_back(const InputFile& file) {
  Context context;
  const ForwardingTables routes = ForwardingTables::read(file, context);
  std::string meaning;
  for (const auto& [guid, ports] : routes.switches().tables) {
    meaning += text_of("{}:", guid);
    for (std::size_t lid = 0; lid < ports.size(); ++lid) {
      if (ports[lid] != traffic::SwitchTable::no_entry) meaning += text_of(" {}>{}", lid, ports[lid]);
    }
  }
  return meaning;
}

}  // namespace

std::vector<Reader> simulator_readers() {
  return {{"counted_flows", write_counted_flows, read_flow_file_back},
          {"connection_matrix", write_connection_matrix, read_flow_file_back},
          {"forwarding_tables", write_forwarding_tables, read_forwarding_tables_back},
          {"packet_config", write_packet_config, read_packet_config_back},
          {"text_workload", write_text_workload, replay_workload},
          {"group_file", write_group_file, replay_with_group_file},
          {"chakra", write_trace, replay_workload, false}};
}

}  // namespace tailbound::readers
