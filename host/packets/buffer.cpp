#include "host/packets/buffer.hpp"

#include "support/base/format.hpp"
#include "support/base/memory.hpp"

namespace tailbound::packets {

Buffer::Buffer(const Wiring& wiring, std::uint32_t node, const Rules& rules) : free_bytes_(rules.buffer_bytes) {
  const std::uint32_t first = wiring.nodes[node].first_port;
  const std::uint32_t ports = wiring.nodes[node].end_port - first;
  const double largest = std::max(rules.packet_bytes(), rules.ack_bytes);
  const bool is_lossless = rules.flow_control == FlowControl::pfc || rules.flow_control == FlowControl::credit;
  const std::int64_t channels = is_lossless ? rules.channels() : 1;
  const auto require = [&](double bytes, const char* purpose) {
    if (bytes <= static_cast<double>(rules.buffer_bytes)) return;
    refuse("{}: `buffer={}` is too small for node {}, whose {} ports need {} bytes {}{}", wiring.fabric.name,
           rules.buffer_bytes, wiring.name(node), ports, number_text(std::ceil(bytes)), purpose,
           channels == 1 ? ""
                         : text_of(", with {} channels on each: `virtual_channels={}` times the flows' {} {}", channels,
                                   rules.virtual_channels, rules.classes, rules.classes == 1 ? "class" : "classes"));
  };
  if (rules.flow_control == FlowControl::none) {
    require(largest, "for one packet");
  } else if (rules.flow_control != FlowControl::pfc) {
    if (rules.buffer_bytes > 0)
      require(largest * static_cast<double>(ports * channels),
              is_lossless ? "for the credits of one packet each" : "for one packet each");
    free_bytes_ /= ports * channels;
  } else {
    double kept = 0;
    for (const Wiring::Port& port : std::span(wiring.ports).subspan(first, ports)) {
      const double in_flight = static_cast<double>(port.latency) / port.picoseconds_per_byte();
      kept += static_cast<double>(channels * reserve_bytes) +
              std::round(std::max(3 * in_flight, 2 * in_flight + 2 * largest));
    }
    require(kept, "for their reserves and PFC headroom");
    free_bytes_ -= static_cast<std::int64_t>(kept);
  }
}

}  // namespace tailbound::packets
