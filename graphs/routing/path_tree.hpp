#pragma once

#include <vector>

#include "graphs/routing/flow_problem.hpp"

namespace tailbound::graphs {

/// Dijkstra's search from one source after another, with its buffers kept.
class PathTree {
 public:
  explicit PathTree(const FlowProblem& problem);

  /// Returns the lengths of the paths of all the source's messages, added up. `arc_lengths` is by arc.
  double grow(Vertex source, const std::vector<double>& arc_lengths);
  /// Sends the messages down the tree that was grown last.
  void route(SourceFlow& flow);

 private:
  struct Entry {
    double distance;
    Vertex vertex;
  };

  void push_up(std::uint32_t place, Entry entry);
  Vertex pop();

  const FlowProblem& problem_;
  std::vector<double> distances_;
  std::vector<std::uint32_t> places_;  // in the heap
  std::vector<Entry> heap_;
  std::uint32_t heap_size_ = 0;
  std::vector<Vertex> order_;
  std::vector<std::pair<Vertex, std::uint32_t>> parents_;  // and the arcs from them
  std::vector<double> carried_;
};

}  // namespace tailbound::graphs
