// The files of other simulators, other than their topologies.

#include "support/base/format.hpp"
#include "tailbound/packets.hpp"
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
    sample.text += text_of("{} {} 3{}100 {} 2.{}\n", source, destination, dice.pick({" ", "\t"}), bytes, flow);
    sample.meaning += text_of("{}>{}:{}@{} ", source, destination, bytes, flow);
  }
  return sample;
}

std::string read_counted_flows_back(const InputFile& file) {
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

}  // namespace

std::vector<Reader> simulator_readers() {
  return {{"counted_flows", write_counted_flows, read_counted_flows_back},
          {"packet_config", write_packet_config, read_packet_config_back}};
}

}  // namespace tailbound::readers
