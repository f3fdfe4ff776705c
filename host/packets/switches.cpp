#include "host/packets/switches.hpp"

#include "host/packets/next_port.hpp"

namespace tailbound::packets {

// Flattening lets a packet stay in registers from one link to the next.
[[gnu::flatten]] std::int64_t Switches::run() {
  std::int64_t events = 0;
  for (; links_.has_event(); ++events) {
    const auto [kind, port] = links_.next_event();
    if (kind == EventKind::arrival) {
      arrive(port);
    } else if (kind == EventKind::wake) {
      links_.set_wake(port, serve(port));
    } else if (kind == EventKind::credit) {
      state_.credits[port].room_bytes += links_.take_credit(port).bytes;
      if (links_.port(port).has_flows || !links_.port(port).queue.empty()) links_.wake(port);
    } else {
      nics_.ring_alarm(links_.take_alarm());
    }
  }
  return events;
}

void Switches::arrive(std::uint32_t input) {
  Packet packet = links_.take_arrival(input);
  if (packet.kind >= PacketKind::pause) return hear_frame(input, packet.kind);
  const std::uint32_t node = links_.port(input).node;
  std::uint32_t output = next_port(state_, node, packet, links_.now());
  if (output == nowhere) {
    if (flow_control_ == FlowControl::credit && state_.wiring.nodes[node].forwards)
      links_.send_credit(input, packet.bytes);
    if (packet.kind != PacketKind::data) return nics_.receive_ack(packet);
    packet = nics_.receive_data(packet);
    output = next_port(state_, node, packet, links_.now());
  } else {
    if (!admit(input, output, packet)) return;
    packet.stamp = input;
  }
  PortState& port = links_.port(output);
  if (can_send_now(output, packet)) {
    send(output, packet);
    if (flow_control_ == FlowControl::credit) links_.wake(output);
    return;
  }
  port.queue.push(packet, links_.pool());
  port.queued_bytes += packet.stamp == nowhere ? 0 : packet.bytes;
  port.peak_queue_bytes = std::max(port.peak_queue_bytes, port.queued_bytes);
  links_.wake(output);
}

void Switches::hear_frame(std::uint32_t port, PacketKind kind) {
  PortRecord& record = state_.records[port];
  links_.port(port).is_paused = kind == PacketKind::pause;
  if (kind == PacketKind::pause) {
    record.paused_at = links_.now();
  } else {
    record.paused_for += links_.now() - record.paused_at;
    links_.wake(port);
  }
}

bool Switches::admit(std::uint32_t input, std::uint32_t output, const Packet& packet) {
  PortState& port = links_.port(input);
  Buffer& buffer = state_.buffers[port.node];
  if (flow_control_ == FlowControl::pfc) {
    if (buffer.charge(port.input, packet.bytes) && !port.is_pausing) set_pausing(input, true);
  } else if (flow_control_ == FlowControl::none && !buffer.admit(packet.bytes)) {
    ++state_.records[output].drops;
    return false;
  }
  return true;
}

void Switches::release(std::uint32_t input, std::uint32_t output, std::uint16_t bytes) {
  PortState& port = links_.port(input);
  Buffer& buffer = state_.buffers[port.node];
  if (flow_control_ == FlowControl::pfc) {
    buffer.discharge(port.input, bytes);
    if (port.is_pausing && buffer.may_resume(port.input)) set_pausing(input, false);
  } else if (flow_control_ == FlowControl::none) {
    buffer.release(bytes);
  } else {
    state_.credits[output].owed_port = input;
    state_.credits[output].owed_bytes = bytes;
  }
}

void Switches::set_pausing(std::uint32_t input, bool pausing) {
  PortState& port = links_.port(input);
  port.is_pausing = pausing;
  ++port.frames_waiting;
  links_.wake(input);
}

bool Switches::can_send_now(std::uint32_t output, const Packet& packet) const {
  const PortState& port = links_.port(output);
  return port.free_at <= links_.now() && port.queue.empty() && !port.is_paused && port.frames_waiting == 0 &&
         packet.bytes <= room_bytes(output);
}

void Switches::send(std::uint32_t output, Packet packet) {
  PortState& port = links_.port(output);
  if (packet.stamp != nowhere) {
    release(packet.stamp, output, packet.bytes);
    if (port.queued_bytes > port.unmarked_bytes) mark(output, packet);
    port.flows_turn = true;
  }
  if (flow_control_ == FlowControl::credit) state_.credits[output].room_bytes -= packet.bytes;
  ++port.packet_hops;
  links_.transmit(output, packet);
}

void Switches::mark(std::uint32_t output, Packet& packet) {
  if (packet.marked || packet.kind != PacketKind::data) return;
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
  packet.marked = true;
  ++record.marks;
}

Time Switches::serve(std::uint32_t output) {
  PortState& port = links_.port(output);
  if (port.free_at > links_.now()) return port.free_at;
  if (flow_control_ == FlowControl::credit) {
    CreditState& credit = state_.credits[output];
    if (credit.owed_port != nowhere) links_.send_credit(std::exchange(credit.owed_port, nowhere), credit.owed_bytes);
  }
  if (port.frames_waiting > 0) {
    const bool pauses = port.is_pausing == (port.frames_waiting-- % 2 == 1);
    state_.records[output].pauses += pauses ? 1 : 0;
    links_.transmit(output, {.bytes = pause_frame_bytes, .kind = pauses ? PacketKind::pause : PacketKind::resume});
    return port.free_at;
  }
  if (port.is_paused) return never;
  if (port.has_flows) return serve_with_flows(output);
  if (!send_from_queue(output)) return never;
  return port.queue.empty() && port.frames_waiting == 0 && flow_control_ != FlowControl::credit ? never : port.free_at;
}

Time Switches::serve_with_flows(std::uint32_t output) {
  PortState& port = links_.port(output);
  const bool is_queues_turn = !port.queue.empty() && (port.queue.front().stamp == nowhere || !port.flows_turn);
  if (is_queues_turn) return send_from_queue(output) ? port.free_at : never;
  const std::uint32_t bytes = nics_.send_data(output, room_bytes(output));
  if (bytes == 0) return send_from_queue(output) ? port.free_at : state_.records[output].turns.next_paced();
  if (flow_control_ == FlowControl::credit) state_.credits[output].room_bytes -= bytes;
  ++port.packet_hops;
  port.flows_turn = false;
  return port.free_at;
}

bool Switches::send_from_queue(std::uint32_t output) {
  PortState& port = links_.port(output);
  if (port.queue.empty() || port.queue.front().bytes > room_bytes(output)) return false;
  const Packet packet = port.queue.pop(links_.pool());
  port.queued_bytes -= packet.stamp == nowhere ? 0 : packet.bytes;
  send(output, packet);
  return true;
}

}  // namespace tailbound::packets
