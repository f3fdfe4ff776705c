#pragma once

#include <string>
#include <vector>

#include "graphs/graph.hpp"
#include "tailbound/run.hpp"

namespace tailbound::commands {

/// A table that a flag such as --links-out asks for beside the rows.
class SideTable {
 public:
  /// Refuses a path that cannot be written. An empty one asks for nothing.
  explicit SideTable(std::string path);

  [[nodiscard]] bool wanted() const { return !path_.empty(); }
  void attach(Report& report) const;

  Table table;

 private:
  std::string path_;
};

/// Adds a row for each cable, the most loaded first. `which` starts each row.
void list_links(const graphs::Graph& graph, const std::vector<double>& loads, const Row& which, Table& table);

}  // namespace tailbound::commands
