#pragma once

// Networks: the families, files and lists of links, and what can be done to them.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tailbound/context.hpp"
#include "tailbound/integer.hpp"
#include "tailbound/network_picture.hpp"
#include "tailbound/values.hpp"

namespace tailbound::graphs {
struct NetworkDefinition;
}

#pragma GCC visibility push(default)
namespace tailbound {

/// One full-duplex cable, between nodes that are numbered from 0.
struct Cable {
  std::int64_t a = 0;
  std::int64_t b = 0;
  double capacity = 1;
};

/// A network in memory.
struct CableList {
  std::string name = "the network";
  std::vector<Cable> cables{};
  std::int64_t nodes = 0;  ///< at least this many, for nodes that no cable reaches
  std::vector<std::int64_t> switches{};
  std::vector<std::int64_t> idle{};  ///< hosts that neither send nor receive; all the other nodes are endpoints
  std::vector<std::string> names{};  ///< of all the nodes; without them, a node's number is its name
  std::optional<double> unit_Bps{};  ///< the speed of a cable of capacity 1
};

/// A number of links or nodes. A plain number converts to a share of those that can fail.
struct FailureAmount {
  double value = 0;
  bool is_share = true;

  FailureAmount(double share = 0) : value(share) {}
  /// An integer could mean either, so write `FailureAmount::count(3)`.
  FailureAmount(int) = delete;
  [[nodiscard]] static FailureAmount count(std::int64_t count) {
    FailureAmount amount(static_cast<double>(count));
    amount.is_share = false;
    return amount;
  }
  bool operator==(const FailureAmount&) const = default;
};

/// An immutable value that is cheap to copy. It is built only when a question needs that, so a formula can answer for
/// a billion nodes. Its functions throw `InputError`.
class Network {
 public:
  /// No network; every question about it is refused.
  Network();
  /// For the library's own use.
  explicit Network(graphs::NetworkDefinition definition);
  // It has no moves, so that it is never left empty.
  Network(const Network&) = default;
  Network& operator=(const Network&) = default;

  [[nodiscard]] static Network hypercube(int dimensions);
  [[nodiscard]] static Network torus(const std::vector<std::int64_t>& sides);
  /// A family that has named settings, as in `Network::family("fattree", {{"k", 16}})`.
  [[nodiscard]] static Network family(const std::string& name, const std::vector<Setting>& settings);
  /// Any family, as the command line spells it: "mesh:8x8".
  [[nodiscard]] static Network from_spec(const std::string& spec);
  [[nodiscard]] static Network from_cables(const CableList& list, Context& context);
  /// Without a `format`, that is told from the content.
  [[nodiscard]] static Network read(const InputFile& file, Context& context, const std::string& format = "");

  // Each of these but `without_cable` replaces any earlier one of its kind. They apply in this order, whatever the
  // order of the calls.

  /// Only the hosts of a Slurm host list send and receive, and ranks fill them in its order. The others may still
  /// forward.
  [[nodiscard]] Network with_endpoints(const std::string& host_list) const;
  /// Takes out one more cable between two nodes. Of parallel cables, that is the first that is left.
  [[nodiscard]] Network without_cable(const std::string& a, const std::string& b) const;
  [[nodiscard]] Network without_nodes(const std::string& host_list) const;
  /// Random failures. Where there are switches, only switches without hosts and links between switches fail.
  [[nodiscard]] Network with_failed_nodes(FailureAmount amount) const;
  [[nodiscard]] Network with_failed_links(FailureAmount amount) const;
  /// Without it, traffic passes through switches alone. That is the default for a file of InfiniBand, Slurm, SimAI or
  /// htsim.
  [[nodiscard]] Network with_host_forwarding(bool allowed) const;
  /// Another draw of everything that is random about it, counted from 1.
  [[nodiscard]] Network trial(std::int64_t number) const;

  [[nodiscard]] std::string name() const;
  /// For the library's own use.
  [[nodiscard]] const graphs::NetworkDefinition& definition() const { return *definition_; }

 private:
  std::shared_ptr<const graphs::NetworkDefinition> definition_;
};

struct Census {
  Integer vertices{};
  Integer endpoints{};
  Integer switches{};
  Integer links{};
  Integer components = 1;
};

/// A network after its failures.
struct NetworkSummary {
  std::string name{};
  std::string format{};  ///< of the file that it came from
  Census census = Census();
  std::uint64_t failed_links = 0;  ///< not counting those of failed nodes
  std::uint64_t failed_nodes = 0;
  std::optional<double> radix{};  ///< the most cables on a switch, other than an NVSwitch
  Integer fabric_links{};         ///< between two such switches
  double total_capacity = 0;
  double endpoint_capacity = 0;      ///< the most that any endpoint's links have, before damage
  double injection_capacity = 0;     ///< `endpoint_capacity` without NVLink
  std::optional<double> unit_Bps{};  ///< the speed that its source gives a link of capacity 1
};

[[nodiscard]] NetworkSummary summarise(const Network& network, Context& context);

/// The text of a file in the format "edges", "metis", "graphml", "dot", "simai" or "anynet".
[[nodiscard]] std::string write_network(const Network& network, const std::string& format, Context& context);

/// Of a network with up to 2,000 switches, or 2,000 nodes if it has none, and a million cables. Refuses a larger one.
[[nodiscard]] NetworkPicture picture_of(const Network& network, Context& context);

/// A cable, with the load of its busier direction.
struct CableLoad {
  std::string a{}, a_port{}, b{}, b_port{};
  double capacity = 1;
  double load = 0;
  std::optional<std::string> a_label{}, b_label{};  ///< empty unless the network's file has labels
};

}  // namespace tailbound
#pragma GCC visibility pop
