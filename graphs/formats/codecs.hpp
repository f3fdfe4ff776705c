#pragma once

// The members of each `FileFormat`.

#include "graphs/formats/graph_builder.hpp"
#include "support/base/warnings.hpp"

namespace tailbound::graphs {

void read_edge_list(GraphBuilder& builder);
[[nodiscard]] std::string write_edge_list(const Graph& graph, Warnings& warnings);

[[nodiscard]] bool is_metis(const TextFile& file);
void read_metis(GraphBuilder& builder);
[[nodiscard]] std::string write_metis(const Graph& graph, Warnings& warnings);

[[nodiscard]] bool is_matrix_market(const TextFile& file);
void read_matrix_market(GraphBuilder& builder);

[[nodiscard]] bool is_graphml(const TextFile& file);
void read_graphml(GraphBuilder& builder);
[[nodiscard]] std::string write_graphml(const Graph& graph, Warnings& warnings);

[[nodiscard]] bool is_dot(const TextFile& file);
void read_dot(GraphBuilder& builder);
[[nodiscard]] std::string write_dot(const Graph& graph, Warnings& warnings);

[[nodiscard]] bool is_infiniband(const TextFile& file);
void read_infiniband(GraphBuilder& builder);

[[nodiscard]] bool is_slurm(const TextFile& file);
void read_slurm(GraphBuilder& builder);

[[nodiscard]] bool is_simai(const TextFile& file);
void read_simai(GraphBuilder& builder);
[[nodiscard]] std::string write_simai(const Graph& graph, Warnings& warnings);

[[nodiscard]] bool is_anynet(const TextFile& file);
void read_anynet(GraphBuilder& builder);
[[nodiscard]] std::string write_anynet(const Graph& graph, Warnings& warnings);

}  // namespace tailbound::graphs
