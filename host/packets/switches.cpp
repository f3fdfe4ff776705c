#include "host/packets/switches.hpp"

#include "host/packets/admission.hpp"
#include "host/packets/next_port.hpp"

namespace tailbound::packets {
namespace {

/// It is compiled for each flow control, with one channel and with several, so that a run pays only for its own.
template <FlowControl control, bool has_channels>
class Forwarder {
 public:
  Forwarder(State& state, Links& links, Nics& nics)
      : state_(state), links_(links), nics_(nics), admission_(state, links) {}

  std::int64_t run() {
    std::int64_t events = 0;
    for (; links_.has_event(); ++events) {
      const auto [kind, port] = links_.next_event();
      if (kind == EventKind::arrival) {
        arrive(port);
      } else if (kind == EventKind::wake) {
        links_.set_wake(port, serve(port));
      } else if (kind == EventKind::credit) {
        admission_.hear_credit(port);
      } else {
        nics_.ring_alarm(links_.take_alarm());
      }
    }
    return events;
  }

 private:
  void arrive(std::uint32_t input) {
    Packet packet = links_.take_arrival(input);
    if (packet.kind() >= PacketKind::pause) return admission_.hear_frame(input, packet);
    const Inlet inlet{input, packet.channel()};
    const std::uint32_t node = links_.port(input).node;
    std::uint32_t output = next_port(state_, node, packet, links_.now());
    if (output == nowhere) {
      if (control == FlowControl::credit && state_.wiring.nodes[node].forwards) links_.send_credit(inlet, packet.bytes);
      if (packet.kind() >= PacketKind::ack) return nics_.receive_ack(packet);
      packet = nics_.receive_data(packet);
      output = next_port(state_, node, packet, links_.now());
    } else {
      if (!admission_.admit(inlet, output, packet.bytes)) return;
      packet.stamp = inlet.stamp();
      if (has_channels) packet.tag = tag_of(packet.kind(), next_channel(inlet, output), packet.is_marked());
    }
    send_or_queue(output, packet);
  }

  [[nodiscard]] std::uint16_t next_channel(Inlet inlet, std::uint32_t output) const {
    const Rules& rules = state_.rules;
    if (!links_.port(output).is_inner) return inlet.channel % rules.classes;
    const bool rises = links_.port(inlet.port).is_inner && inlet.channel + rules.classes < rules.channels();
    return inlet.channel + (rises ? rules.classes : 0);
  }

  void send_or_queue(std::uint32_t output, Packet packet) {
    PortState& port = links_.port(output);
    Channel& channel = links_.channel<has_channels>(output, packet.channel());
    // Wakes come before arrivals, so a port that is free now has nothing in another channel that it could send.
    const bool is_free = port.free_at <= links_.now() && !port.has_express;
    if (is_free && channel.queue.empty() && !channel.is_paused &&
        packet.bytes <= admission_.room_bytes(output, channel)) {
      send(output, channel, packet);
      if (control == FlowControl::credit) links_.wake(output);
      return;
    }
    if (control == FlowControl::trim) {
      if (packet.kind() == PacketKind::data) admission_.trim_if_full(output, packet);
      if (packet.kind() != PacketKind::data) return links_.send_express(output, packet);
    }
    channel.queue.push(packet, links_.pool());
    port.queued_bytes += packet.stamp == nowhere ? 0 : packet.bytes;
    port.peak_queue_bytes = std::max(port.peak_queue_bytes, port.queued_bytes);
    links_.wake<has_channels>(output, packet.channel());
  }

  /// Sends a packet that is out of its queue.
  void send(std::uint32_t output, Channel& channel, Packet packet) {
    PortState& port = links_.port(output);
    if (packet.stamp != nowhere) {
      admission_.release(Inlet::of(packet), output, packet.bytes);
      if (port.queued_bytes > port.unmarked_bytes) mark(output, packet);
      channel.flows_turn = true;
    }
    count_sent(port, channel, packet.channel(), packet.bytes);
    links_.transmit(output, packet);
  }

  static void count_sent(PortState& port, Channel& channel, std::uint32_t number, std::uint32_t bytes) {
    if (control == FlowControl::credit) channel.uncredited_bytes += bytes;
    if (has_channels) port.last_channel = number;
    ++port.packet_hops;
  }

  void mark(std::uint32_t output, Packet& packet) {
    if (packet.is_marked() || packet.kind() != PacketKind::data) return;
    PortRecord& record = state_.records[output];
    const EcnThresholds& ecn = record.ecn;
    const PortState& port = links_.port(output);
    const auto queued = static_cast<double>(port.queued_bytes);
    if (queued <= ecn.max_bytes) {
      const kernels::RandomStream stream = state_.wiring.fabric.stream;
      const auto count = static_cast<std::uint64_t>(port.packet_hops);
      const std::uint32_t word =
          draw({stream.seed, stream.step + (count << 32)}, kernels::Purpose::marking, state_.wiring.ports[output].link)
              .w0;
      if (word * 0x1p-32 * (ecn.max_bytes - ecn.min_bytes) >= ecn.probability * (queued - ecn.min_bytes)) return;
    }
    packet.tag = tag_of(PacketKind::data, packet.channel(), true);
    ++record.marks;
  }

  /// Sends whatever is next at a port, and returns when it should look again, as the other `serve` functions do.
  [[nodiscard]] Time serve(std::uint32_t output) {
    const PortState& port = links_.port(output);
    if (port.free_at > links_.now()) return port.free_at;
    if (control == FlowControl::credit) admission_.return_credit(output);
    if (port.has_express && (control != FlowControl::trim || !is_starved(output))) return serve_express(output);
    const Time again = has_channels ? serve_in_turn(output) : serve_channel(output, 0);
    if (port.has_express) return std::max(port.free_at, links_.now());
    return control == FlowControl::credit && port.free_at > links_.now() ? port.free_at : again;
  }

  // The headers of a large enough incast fill a link by themselves, and would keep its data waiting for ever.
  [[nodiscard]] bool is_starved(std::uint32_t output) {
    constexpr std::int64_t express_per_data = 10;
    PortRecord& record = state_.records[output];
    return ++record.express_run > record.most_bytes / trimmed_bytes && record.express_run % (express_per_data + 1) == 0;
  }

  [[nodiscard]] Time serve_express(std::uint32_t output) {
    PortState& port = links_.port(output);
    PortRecord& record = state_.records[output];
    const Packet packet = record.express.pop(links_.pool());
    port.has_express = !record.express.empty();
    if (!port.has_express) record.express_run = 0;
    record.pauses += packet.kind() == PacketKind::pause ? 1 : 0;
    port.packet_hops += packet.kind() < PacketKind::pause ? 1 : 0;
    links_.transmit(output, packet);
    return port.free_at;
  }

  [[nodiscard]] Time serve_in_turn(std::uint32_t output) {
    const PortState& port = links_.port(output);
    Time again = never;
    std::uint32_t number = port.last_channel;
    for (int left = state_.waiting.count(output); left > 0; --left) {
      number = state_.waiting.after(output, number);
      const Time own = serve_channel(output, number);
      if (own == never) state_.waiting.remove(output, number);
      again = std::min(again, own);
      if (port.free_at > links_.now()) return left > 1 || again != never ? port.free_at : never;
    }
    return again;
  }

  [[nodiscard]] Time serve_channel(std::uint32_t output, std::uint32_t number) {
    PortState& port = links_.port(output);
    Channel& channel = links_.channel<has_channels>(output, number);
    if (channel.is_paused) return never;
    const std::int64_t room_bytes = admission_.room_bytes(output, channel);
    Time paced = never;
    // A NIC's own acknowledgement goes before its flows.
    if (channel.has_flows &&
        (channel.queue.empty() || (channel.flows_turn && channel.queue.front().stamp != nowhere))) {
      if (const std::uint32_t bytes = nics_.send_data(output, number, room_bytes); bytes > 0) {
        count_sent(port, channel, number, bytes);
        channel.flows_turn = false;
        return port.free_at;
      }
      paced = state_.turns[state_.place_of(output, number)].next_paced();
    }
    if (channel.queue.empty() || channel.queue.front().bytes > room_bytes) return paced;
    const Packet packet = channel.queue.pop(links_.pool());
    port.queued_bytes -= packet.stamp == nowhere ? 0 : packet.bytes;
    send(output, channel, packet);
    return channel.has_flows || !channel.queue.empty() ? port.free_at : never;
  }

  State& state_;
  Links& links_;
  Nics& nics_;
  Admission<control, has_channels> admission_;
};

// Flattening lets a packet stay in registers from one link to the next. Under a sanitizer it takes minutes to compile.
template <FlowControl control, bool has_channels>
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
[[gnu::flatten, gnu::noinline]]
#endif
std::int64_t
forward(State& state, Links& links, Nics& nics) {
  return Forwarder<control, has_channels>(state, links, nics).run();
}

template <FlowControl control>
auto* forwarding_of(const Rules& rules) {
  return rules.channels() > 1 ? forward<control, true> : forward<control, false>;
}

}  // namespace

Switches::Switches(State& state) : state_(state), links_(state), nics_(state, links_) {
  const Rules& rules = state.rules;
  forward_ = std::array{forwarding_of<FlowControl::pfc>(rules), forwarding_of<FlowControl::credit>(rules),
                        forwarding_of<FlowControl::none>(rules), forwarding_of<FlowControl::trim>(rules)}
                 .at(static_cast<std::size_t>(rules.flow_control));
}

}  // namespace tailbound::packets
