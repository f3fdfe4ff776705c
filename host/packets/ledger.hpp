#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "host/packets/packet.hpp"

namespace tailbound::packets {

/// What became of each packet of a sender whose packets are answered one by one, in any order.
class Ledger {
 public:
  [[nodiscard]] std::int64_t in_flight_bytes() const { return in_flight_bytes_; }
  /// All before this were accepted.
  [[nodiscard]] std::uint32_t first_open() const { return first_ + open_; }
  /// The lost packet that has waited longest, or `nowhere`.
  [[nodiscard]] std::uint32_t next_resend() const { return resent_ < resends_.size() ? resends_[resent_] : nowhere; }
  /// When it was last sent; nothing unless it is in flight.
  [[nodiscard]] std::optional<Time> sent_at(std::uint32_t sequence) const {
    return sequence >= first_ && fates_[sequence - first_] >= 0 ? std::optional(fates_[sequence - first_])
                                                                : std::nullopt;
  }

  /// `next_resend`, or else the first packet that was never sent.
  [[gnu::noinline]] void send(std::uint32_t sequence, std::uint32_t bytes, Time now) {
    (sequence - first_ < fates_.size() ? fates_[sequence - first_] : fates_.emplace_back()) = now;
    in_flight_bytes_ += bytes;
    tidy();
  }

  /// It must be in flight.
  void lose(std::uint32_t sequence, std::uint32_t bytes) {
    fates_[sequence - first_] = lost;
    in_flight_bytes_ -= bytes;
    resends_.push_back(sequence);
  }

  /// False if it had been accepted before.
  [[nodiscard]] bool accept(std::uint32_t sequence, std::uint32_t bytes) {
    if (sequence < first_ || fates_[sequence - first_] == accepted) return false;
    if (std::exchange(fates_[sequence - first_], accepted) != lost) in_flight_bytes_ -= bytes;
    while (open_ < fates_.size() && fates_[open_] == accepted) ++open_;
    first_ += drop_front(fates_, open_);
    tidy();
    return true;
  }

 private:
  static constexpr Time lost = -1;
  static constexpr Time accepted = -2;

  /// Drops the first `done` values once they are half of all, which takes constant time for each. Returns how many.
  template <class T>
  static std::uint32_t drop_front(std::vector<T>& values, std::uint32_t& done) {
    if (done == 0 || 2 * std::size_t{done} < values.size()) return 0;
    values.erase(values.begin(), values.begin() + done);
    return std::exchange(done, 0);
  }

  /// Passes over the resends that are no longer needed.
  void tidy() {
    while (next_resend() != nowhere && (next_resend() < first_ || fates_[next_resend() - first_] != lost)) ++resent_;
    drop_front(resends_, resent_);
  }

  std::vector<Time> fates_;  // from the packet `first_` on: when it was sent, or `lost` or `accepted`
  std::uint32_t first_ = 0;
  std::uint32_t open_ = 0;  // the first of them that is not accepted
  std::vector<std::uint32_t> resends_;
  std::uint32_t resent_ = 0;  // of those
  std::int64_t in_flight_bytes_ = 0;
};

}  // namespace tailbound::packets
