#include "tests/helpers.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include "graphs/topology.hpp"

namespace tailbound {

Sandbox::Sandbox() {
  std::string pattern = std::filesystem::temp_directory_path() / "tailbound-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw RunError("no temporary folder");
  folder_ = pattern;
}

Sandbox::~Sandbox() {
  std::error_code error;
  std::filesystem::remove_all(folder_, error);
}

std::string Sandbox::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string Sandbox::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> Sandbox::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) names.push_back(entry.path().filename());
  return names;
}

Sandbox::Result Sandbox::shell(const std::string& command) const {
  const Sandbox streams;
  const std::string script =
      streams.write("script", "PATH='" PROGRAM_FOLDER "':$PATH; cd '" + folder_.string() + "'\n" + command);
  const std::string line =
      "bash '" + script + "' </dev/null >'" + streams.path("out") + "' 2>'" + streams.path("err") + "'";
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

graphs::Graph graph_of(const std::string& spec) {
  std::vector<std::string> warnings;
  return graphs::read_topologies(spec, warnings).front().build({1, 0});
}

graphs::Graph random_graph(unsigned seed, unsigned endpoints, unsigned switches, unsigned links,
                           unsigned most_capacity) {
  std::mt19937 random(seed);
  graphs::Graph graph = graphs::unlinked_graph(endpoints, switches);
  while (graph.links.size() < links) {
    const graphs::Link link{static_cast<unsigned>(random() % graph.vertices()),
                            static_cast<unsigned>(random() % graph.vertices()),
                            static_cast<double>(1 + random() % most_capacity)};
    if (link.a != link.b) graph.links.push_back(link);
  }
  return graph;
}

}  // namespace tailbound
