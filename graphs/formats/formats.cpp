#include "graphs/formats/formats.hpp"

#include "graphs/formats/annotations.hpp"
#include "graphs/formats/codecs.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {

const std::vector<FileFormat>& file_formats() {
  // The first that recognises a file reads it.
  static const std::vector<FileFormat> table{
      {"graphml", {".graphml", ".xml"}, is_graphml, read_graphml, write_graphml},
      {"mtx", {}, is_matrix_market, read_matrix_market, nullptr},
      {"dot", {".dot", ".gv"}, is_dot, read_dot, write_dot},
      {"slurm", {}, is_slurm, read_slurm, nullptr},
      {"ibnetdiscover", {}, is_infiniband, read_infiniband, nullptr},
      {"anynet", {".anynet"}, is_anynet, read_anynet, write_anynet},
      {"simai", {".simai"}, is_simai, read_simai, write_simai},
      {"metis", {".graph", ".mgraph", ".metis"}, is_metis, read_metis, write_metis},
      {"edges",
       {".edges", ".txt", ".el"},
       [](const TextFile& /*file*/) { return true; },
       read_edge_list,
       write_edge_list}};
  return table;
}

Graph read_graph(const TextFile& file, Warnings& warnings, const std::string& from) {
  const std::string named = from.empty() ? annotated_format(file) : from;
  const FileFormat& format =
      named.empty() ? *std::ranges::find_if(file_formats(), [&](const FileFormat& one) { return one.recognises(file); })
                    : choose_entry(from.empty() ? file.name : mention("from"), named, file_formats());
  GraphBuilder builder(file, warnings);
  format.read(builder);
  Graph graph = builder.finish();
  graph.format = format.name;
  return graph;
}

const FileFormat& format_to_write(const std::string& to, const std::string& path) {
  std::vector<std::string> names;
  for (const FileFormat& format : file_formats()) {
    if (format.write == nullptr) continue;
    names.push_back(format.name);
    const auto fits = [&](const std::string& extension) { return lower(path).ends_with(extension); };
    if (to.empty() && std::ranges::any_of(format.extensions, fits)) return format;
  }
  if (to.empty()) refuse("`write={}`: its extension names no format; add `to={}`", path, alternatives(names));
  return choose_entry(mention("to"), choose(mention("to"), to, names), file_formats());
}

}  // namespace tailbound::graphs
