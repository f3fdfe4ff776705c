#include "graphs/routing/detours.hpp"

#include <algorithm>
#include <queue>

#include "support/base/cancellation.hpp"

namespace tailbound::graphs {
namespace {

/// Sends traffic both ways along the path that is shortest when a link's length grows steeply with its load.
class DetourFinder {
 public:
  /// `usual` is the load at which a link has length 2.
  DetourFinder(const WeightedGraph& graph, std::vector<double>& messages, double usual)
      : graph_(graph), messages_(messages), usual_(usual), ways_(graph.vertices()) {}

  [[nodiscard]] std::uint64_t arcs_searched() const { return arcs_searched_; }

  void send(Vertex from, Vertex to, double amount) {
    ++search_;
    std::priority_queue<std::pair<double, Vertex>> nearest;  // by their negated distances
    ways_[from] = {search_, from, 0};
    for (nearest.emplace(0, from); nearest.top().second != to;) {
      const auto [negated, vertex] = nearest.top();
      nearest.pop();
      if (-negated > ways_[vertex].distance) continue;
      for (std::uint32_t arc = graph_.offsets[vertex]; arc < graph_.offsets[vertex + 1]; ++arc, ++arcs_searched_) {
        double weight = (messages_[arc] + amount) / graph_.capacities[arc] / usual_;
        for (int i = 0; i < 3; ++i) weight *= weight;
        const Way way{search_, vertex, 1 + weight - negated};
        Way& known = ways_[graph_.heads[arc]];
        if (known.search == search_ && known.distance <= way.distance) continue;
        known = way;
        nearest.emplace(-way.distance, graph_.heads[arc]);
      }
    }
    for (Vertex vertex = to; vertex != from; vertex = ways_[vertex].last) {
      messages_[graph_.arc(vertex, ways_[vertex].last)] += amount;
      messages_[graph_.arc(ways_[vertex].last, vertex)] += amount;
    }
  }

 private:
  struct Way {
    std::uint64_t search = 0;  ///< that found it
    Vertex last = 0;
    double distance = 0;
  };

  const WeightedGraph& graph_;
  std::vector<double>& messages_;
  double usual_;
  std::vector<Way> ways_;
  std::uint64_t search_ = 0;
  std::uint64_t arcs_searched_ = 0;
};

}  // namespace

std::vector<double> route_by_detours(const BuiltNetwork& network, const Topology& undamaged) {
  constexpr int parts = 12;  // of a lost link's traffic, which take their detours one after another
  constexpr std::uint64_t most_searched_arcs = 400'000'000;
  const auto& [graph, vertex_of] = network.collapsed;
  const Formulas& formulas = undamaged.formulas.value();
  std::vector<double> messages(graph.arcs());
  std::vector<Link> lost;
  auto kept = network.cables.links.begin();
  for (const Link& link : undamaged.build({}).links) {
    if (kept != network.cables.links.end() && *kept == link) {
      messages[graph.arc(vertex_of[link.a], vertex_of[link.b])] += formulas.load(link);
      messages[graph.arc(vertex_of[link.b], vertex_of[link.a])] += formulas.load(link);
      ++kept;
    } else {
      lost.push_back(link);
    }
  }
  DetourFinder finder(graph, messages, formulas.cuts.achievable.value());
  for (int part = 0; part < parts; ++part) {
    for (const Link& link : lost) {
      check_cancelled();
      if (vertex_of[link.a] == vertex_of[link.b] || finder.arcs_searched() > most_searched_arcs) return {};
      finder.send(vertex_of[link.a], vertex_of[link.b], formulas.load(link) / parts);
    }
  }
  return messages;
}

}  // namespace tailbound::graphs
