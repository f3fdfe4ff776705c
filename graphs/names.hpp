#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graphs/graph.hpp"

namespace tailbound::graphs {

/// The vertices that a Slurm host list names: by name, or by a label or its first word, which in an InfiniBand dump is
/// the host of an adapter. They are in the list's order. Refuses a name that no node has. `what` starts the refusal.
[[nodiscard]] std::vector<Vertex> find_nodes(const Graph& graph, const std::string& what, std::string_view host_list);

/// The same where there is no graph, and the names are the numbers below `nodes`. The result ascends.
[[nodiscard]] std::vector<std::uint64_t> find_numbers(std::uint64_t nodes, const std::string& what,
                                                      std::string_view host_list);
[[nodiscard]] double count_numbers(const std::string& what, std::string_view host_list);
[[nodiscard]] std::uint64_t find_number(std::uint64_t nodes, const std::string& what, std::string_view name);

/// A cable, by a name or alias of each of its nodes.
struct CableEnds {
  std::string a, b;

  bool operator==(const CableEnds&) const = default;
};

/// By link: whether it is one of these. Each mention takes the first cable that is left between its two nodes.
[[nodiscard]] std::vector<bool> find_cables(const Graph& graph, const std::string& what,
                                            const std::vector<CableEnds>& cables);

/// `neighbours` are some of those of `ends.a`, in words.
[[noreturn]] void refuse_no_cable(const std::string& what, const CableEnds& ends, bool had_any,
                                  const std::string& neighbours);

/// Leaves only these as endpoints. The other hosts may still forward.
void choose_endpoints(Graph& graph, const std::vector<Vertex>& chosen, const std::string& what);

}  // namespace tailbound::graphs
