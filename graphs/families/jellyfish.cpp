// A random regular graph: a regular ring lattice, shuffled by swapping the ends of pairs of links. Unlike pairing ports
// at random, that cannot get stuck at any degree.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "graphs/families/families.hpp"
#include "graphs/weighted_graph.hpp"
#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

/// Each swap moves two links, so a link is left where it began with a probability of about e^-12.
constexpr std::uint32_t swaps_per_link = 6;
constexpr std::uint32_t most_attempts = 50;
constexpr std::uint32_t swaps_ahead = 16;

Graph random_regular(Vertex count, Vertex degree, kernels::RandomStream stream, std::uint32_t attempt) {
  std::vector<Vertex> peers;
  peers.reserve(std::size_t{count} * degree);
  for (Vertex vertex = 0; vertex < count; ++vertex) {
    for (Vertex step = 1; step <= degree / 2; ++step)
      peers.insert(peers.end(), {(vertex + step) % count, (vertex + count - step) % count});
    if (degree % 2 == 1) peers.push_back((vertex + count / 2) % count);
  }
  const auto port = [&](Vertex from, Vertex to) {
    Vertex* first = &peers[std::size_t{from} * degree];
    Vertex* found = std::find(first, first + degree, to);
    return found == first + degree ? nullptr : found;
  };
  const auto fetch_row = [&](std::size_t vertex) {
    for (const Vertex place : {0U, degree / 2, degree - 1}) __builtin_prefetch(&peers[vertex * degree + place]);
  };
  for (std::uint32_t round = 0; round < swaps_per_link / 2 && !peers.empty(); ++round) {
    const auto draw_ports = [&](std::uint32_t i) {
      const kernels::Words words = draw(stream, kernels::Purpose::wiring, i, attempt * swaps_per_link + round);
      return std::array<std::size_t, 2>{words.wide(0) % peers.size(), words.wide(1) % peers.size()};
    };
    // A swap reads four rows from anywhere in memory. Two are fetched when it is drawn, and the two that they name
    // halfway to its turn.
    std::array<std::array<std::size_t, 2>, swaps_ahead> coming{};
    for (std::uint32_t i = 0; i < swaps_ahead; ++i) coming[i] = draw_ports(i);
    for (std::uint32_t i = 0; i < peers.size(); ++i) {
      check_cancelled_at(i);
      const auto [first, second] = std::exchange(coming[i % swaps_ahead], draw_ports(i + swaps_ahead));
      for (const std::size_t drawn : coming[i % swaps_ahead]) fetch_row(static_cast<Vertex>(drawn) / degree);
      for (const std::size_t drawn : coming[(i + swaps_ahead / 2) % swaps_ahead]) fetch_row(peers[drawn]);
      const auto a = static_cast<Vertex>(first / degree);
      const auto c = static_cast<Vertex>(second / degree);
      const Vertex b = peers[first];
      const Vertex d = peers[second];
      if (a == d || c == b || port(a, d) != nullptr || port(c, b) != nullptr) continue;
      std::swap(peers[first], peers[second]);
      *port(b, a) = c;
      *port(d, c) = a;
    }
  }
  Graph graph = unlinked_graph(count);
  for (std::size_t i = 0; i < peers.size(); ++i) {
    if (i / degree < peers[i]) graph.links.push_back({static_cast<Vertex>(i / degree), peers[i]});
  }
  return graph;
}

}  // namespace

Topology jellyfish(const std::string& name, const Settings& settings) {
  const double count = settings["n"];
  const double degree = settings["degree"];
  if (degree >= count || std::fmod(count * degree, 2) != 0)
    refuse("{}: the degree must be below n, and one of the two even", name);
  return of_routers(name, count, degree, settings, [=](kernels::RandomStream stream) {
    for (std::uint32_t attempt = 0;; ++attempt) {
      Graph graph = random_regular(static_cast<Vertex>(count), static_cast<Vertex>(degree), stream, attempt);
      if (degree < 2 || attempt == most_attempts || count_components(to_csr(graph)) == 1) return graph;
    }
  });
}

}  // namespace tailbound::graphs
