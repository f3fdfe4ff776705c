#include "graphs/topology.hpp"

#include <unistd.h>

#include <memory>

#include "graphs/families/families.hpp"
#include "graphs/formats/formats.hpp"
#include "support/base/strings.hpp"
#include "support/text/spec.hpp"

namespace tailbound::graphs {
namespace {

bool names_a_file(const std::string& text) {
  const std::string name = lower(split_spec(text).name);
  const bool has_colon = text.find(':') != std::string::npos;
  const bool exists = access(text.c_str(), F_OK) == 0;
  if (std::ranges::find(families(), name, &Family::name) != families().end()) return exists && !has_colon;
  return exists || !has_colon || name.empty() || text.find('/') != std::string::npos;
}

}  // namespace

std::vector<Topology> read_topologies(const std::string& text, std::vector<std::string>& warnings,
                                      const std::string& from) {
  if (names_a_file(text)) {
    const TextFile file = read_text_file(text);
    const auto graph = std::make_shared<const Graph>(read_graph(file, warnings, from));
    return {{.name = file.name,
             .vertices = static_cast<double>(graph->vertices()),
             .links = static_cast<double>(graph->links.size()),
             .build = [graph](kernels::RandomStream /*stream*/) { return *graph; }}};
  }
  const auto [name, settings] = split_spec(text);
  const Family& family = choose_entry("the topology " + in_quotes(text), name, families());
  if (settings.empty()) refuse("{} needs its size, as in {}:{}", in_quotes(text), family.name, family.example);
  return family.read(family.name, settings);
}

}  // namespace tailbound::graphs
