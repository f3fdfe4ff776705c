// A random regular graph: a regular ring lattice, shuffled by swapping the ends of pairs of links. Unlike pairing ports
// at random, that cannot get stuck at any degree.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "graphs/families/families.hpp"
#include "kernels/backends/cpu/huge_array.hpp"
#include "kernels/portable/divisor.hpp"
#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

/// Each swap moves two links, so a link is left where it began with a probability of about e^-12.
constexpr std::uint32_t swaps_per_link = 6;
constexpr std::uint32_t most_attempts = 50;
constexpr std::uint32_t swaps_ahead = 32;

/// The neighbours of each vertex, in a row of their own.
class Wires {
 public:
  /// A ring lattice.
  Wires(Vertex count, Vertex degree)
      : count_(count), degree_(degree), ends_(count * degree), memory_(ends_), peers_(memory_.data()) {
    Vertex* next = peers_;
    for (Vertex vertex = 0; vertex < count; ++vertex) {
      for (Vertex step = 1; step <= degree / 2; ++step) {
        *next++ = (vertex + step) % count;
        *next++ = (vertex + count - step) % count;
      }
      if (degree % 2 == 1) *next++ = (vertex + count / 2) % count;
    }
  }

  /// Tries a swap for each end of a link. Each reads four rows from anywhere in memory: two are fetched when it is
  /// drawn, and the two that they name halfway to its turn.
  void shuffle(kernels::RandomStream stream, std::uint32_t round) {
    const kernels::Divisor rows(degree_);
    const auto draw_end = [&](std::uint64_t word) {
      const auto place = static_cast<std::uint32_t>(word % ends_);
      const End end{place, rows.divide(place).quotient};
      fetch_row(end.vertex);
      return end;
    };
    std::array<std::array<End, 2>, swaps_ahead> coming{};
    for (std::uint32_t i = 0; i < ends_ + swaps_ahead; ++i) {
      check_cancelled_at(i);
      auto& [first, second] = coming[i % swaps_ahead];
      if (i >= swaps_ahead) swap_peers(first, second);
      const kernels::Words words = draw(stream, kernels::Purpose::wiring, i, round);
      coming[i % swaps_ahead] = {draw_end(words.wide(0)), draw_end(words.wide(1))};
      for (const End end : coming[(i + swaps_ahead / 2) % swaps_ahead]) fetch_row(peers_[end.place]);
    }
  }

  [[nodiscard]] bool is_connected() const {
    std::vector<bool> seen(count_);
    seen[0] = true;
    std::vector<Vertex> order{0};
    for (std::size_t i = 0; i < order.size() && order.size() < count_; ++i) {
      for (const Vertex peer : row(order[i])) {
        if (!seen[peer]) order.push_back(peer);
        seen[peer] = true;
      }
    }
    return order.size() == count_;
  }

  [[nodiscard]] Graph graph() const {
    Graph graph = unlinked_graph(count_);
    graph.links.reserve(ends_ / 2);
    for (Vertex vertex = 0; vertex < count_; ++vertex) {
      for (const Vertex peer : row(vertex)) {
        if (vertex < peer) graph.links.push_back({vertex, peer});
      }
    }
    return graph;
  }

 private:
  struct End {
    std::uint32_t place;
    Vertex vertex;
  };

  [[nodiscard]] std::span<Vertex> row(Vertex vertex) const { return {peers_ + std::size_t{vertex} * degree_, degree_}; }

  void fetch_row(Vertex vertex) const {
    for (const Vertex place : {0U, degree_ / 2, degree_ - 1}) __builtin_prefetch(&row(vertex)[place]);
  }

  // These two read the whole row, so that they compile to vector instructions without a branch to mispredict.

  [[nodiscard]] bool are_linked(Vertex a, Vertex b) const {
    Vertex found = 0;
    for (const Vertex peer : row(a)) found |= peer == b ? 1 : 0;
    return found != 0;
  }
  void replace_peer(Vertex vertex, Vertex old_peer, Vertex new_peer) {
    for (Vertex& peer : row(vertex)) peer = peer == old_peer ? new_peer : peer;
  }

  /// The links a-b and c-d become a-d and c-b, unless that makes a loop or a second link.
  void swap_peers(End first, End second) {
    const Vertex a = first.vertex;
    const Vertex b = peers_[first.place];
    const Vertex c = second.vertex;
    const Vertex d = peers_[second.place];
    if (a == d || c == b || are_linked(a, d) || are_linked(c, b)) return;
    std::swap(peers_[first.place], peers_[second.place]);
    replace_peer(b, a, c);
    replace_peer(d, c, a);
  }

  Vertex count_, degree_;
  std::uint32_t ends_;
  kernels::cpu::HugeArray<Vertex> memory_;
  Vertex* peers_;
};

}  // namespace

Topology jellyfish(const std::string& name, const Settings& settings) {
  const double count = settings["n"];
  const double degree = settings["degree"];
  if (degree >= count || std::fmod(count * degree, 2) != 0)
    refuse("{}: the degree must be below n, and one of the two even", name);
  return of_routers(name, count, degree, settings, [=](kernels::RandomStream stream) {
    for (std::uint32_t attempt = 0;; ++attempt) {
      Wires wires(static_cast<Vertex>(count), static_cast<Vertex>(degree));
      for (std::uint32_t round = 0; round < swaps_per_link / 2; ++round)
        wires.shuffle(stream, attempt * swaps_per_link + round);
      if (degree < 2 || attempt == most_attempts || wires.is_connected()) return wires.graph();
    }
  });
}

}  // namespace tailbound::graphs
