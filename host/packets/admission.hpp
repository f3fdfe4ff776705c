#pragma once

#include "host/packets/links.hpp"

namespace tailbound::packets {

/// The flow control of the partition that one thread is running: what may enter a buffer, and what may be sent to one.
template <FlowControl control, bool has_channels>
class Admission {
 public:
  Admission(State& state, Links& links) : state_(state), links_(links) {}

  /// Takes a packet from a neighbour into the buffer; false if it is dropped.
  [[nodiscard]] bool admit(Inlet inlet, std::uint32_t output, std::uint16_t bytes) {
    Buffer& buffer = state_.buffers[links_.port(inlet.port).node];
    if (control == FlowControl::pfc) {
      Channel& channel = links_.channel<has_channels>(inlet.port, inlet.channel);
      if (buffer.charge(channel.input, bytes) && !channel.is_pausing) set_pausing(inlet, true);
    } else if (control == FlowControl::none && !buffer.admit(bytes)) {
      ++state_.records[output].drops;
      return false;
    }
    return true;
  }

  /// Cuts a data packet that has to wait down to its header, unless the queue has room.
  void trim_if_full(std::uint32_t output, Packet& packet) {
    PortRecord& record = state_.records[output];
    if (links_.port(output).queued_bytes + packet.bytes <= record.most_bytes) return;
    packet.tag = tag_of(PacketKind::trimmed, packet.channel());
    packet.bytes = std::min<std::uint16_t>(packet.bytes, trimmed_bytes);
    ++record.trims;
  }

  /// For a packet that starts to leave by that output.
  void release(Inlet inlet, std::uint32_t output, std::uint16_t bytes) {
    Buffer& buffer = state_.buffers[links_.port(inlet.port).node];
    if (control == FlowControl::pfc) {
      Channel& channel = links_.channel<has_channels>(inlet.port, inlet.channel);
      buffer.discharge(channel.input, bytes);
      if (channel.is_pausing && buffer.may_resume(channel.input)) set_pausing(inlet, false);
    } else if (control == FlowControl::none) {
      buffer.release(bytes);
    } else if (control == FlowControl::credit) {
      state_.credits[output].owed = inlet;
      state_.credits[output].owed_bytes = bytes;
    }
  }

  /// For an output whose last packet has left.
  void return_credit(std::uint32_t output) {
    CreditState& credit = state_.credits[output];
    if (credit.owed.port != nowhere) links_.send_credit(std::exchange(credit.owed, {}), credit.owed_bytes);
  }

  /// What the far end can take from a channel of that output.
  [[nodiscard]] std::int64_t room_bytes(std::uint32_t output, const Channel& channel) const {
    return control == FlowControl::credit ? state_.credits[output].share_bytes - channel.uncredited_bytes : never;
  }

  void hear_credit(std::uint32_t port) {
    const Packet credit = links_.take_credit(port);
    Channel& channel = links_.channel<has_channels>(port, credit.channel());
    channel.uncredited_bytes -= credit.bytes;
    if (channel.has_flows || !channel.queue.empty()) links_.wake<has_channels>(port, credit.channel());
  }

  /// A pause or a resume.
  void hear_frame(std::uint32_t port, const Packet& frame) {
    PortRecord& record = state_.records[port];
    links_.channel<has_channels>(port, frame.channel()).is_paused = frame.kind() == PacketKind::pause;
    if (frame.kind() == PacketKind::pause) {
      if (record.paused_channels++ == 0) record.paused_at = links_.now();
    } else {
      if (--record.paused_channels == 0) record.paused_for += links_.now() - record.paused_at;
      links_.wake<has_channels>(port, frame.channel());
    }
  }

 private:
  [[gnu::noinline]] void set_pausing(Inlet inlet, bool pausing) {
    links_.channel<has_channels>(inlet.port, inlet.channel).is_pausing = pausing;
    links_.send_express(inlet.port, {.bytes = pause_frame_bytes,
                                     .tag = tag_of(pausing ? PacketKind::pause : PacketKind::resume, inlet.channel)});
  }

  State& state_;
  Links& links_;
};

}  // namespace tailbound::packets
