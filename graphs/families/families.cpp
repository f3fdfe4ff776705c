#include "graphs/families/families.hpp"

#include <cmath>

#include "graphs/families/product.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/lists.hpp"

namespace tailbound::graphs {
namespace {

/// A family whose spec lists sides, as in 4x4x8.
Family with_sides(
    const std::string& family, const std::string& example,
    const std::function<Topology(const std::string& name, const std::vector<std::uint64_t>& sides)>& make) {
  return {family, example, [make](const std::string& name, std::string_view text) {
            const std::string what = printable(text_of("{}:{}", name, text));
            std::vector<Topology> all;
            const auto add = [&](const std::vector<std::uint64_t>& sides) {
              std::vector<std::string> numbers(sides.size());
              std::ranges::transform(sides, numbers.begin(), [](std::uint64_t side) { return std::to_string(side); });
              all.push_back(make(name + ":" + join(numbers, "x"), sides));
            };
            for (const std::string_view item : list_items(what, text)) {
              if (item.find(':') != std::string_view::npos) {
                for (const double side : read_list(what, item, domains::positive_count))
                  add({static_cast<std::uint64_t>(side)});
                continue;
              }
              std::string spelled(item);
              std::ranges::replace(spelled, 'X', 'x');
              std::vector<std::uint64_t> sides;
              for (const std::string_view side : split(spelled, 'x')) {
                sides.push_back(static_cast<std::uint64_t>(read_quantity(what, side, domains::positive_count)));
              }
              add(sides);
            }
            return all;
          }};
}

Family products_of(const std::string& family, const std::string& example, Factor factor) {
  const bool one_side = example.find('x') == std::string::npos;
  return with_sides(family, example, [=](const std::string& name, const std::vector<std::uint64_t>& sides) {
    if (one_side && sides.size() > 1) refuse("{}: it takes one size, as in {}:{}", name, family, example);
    return product_topology(name, product_of(factor, sides));
  });
}

/// As in ring24xpath23xcomplete4.
std::vector<Topology> mixed_products(const std::string& name, std::string_view text) {
  const std::string what = printable(text_of("{}:{}", name, text));
  const std::vector<std::string> factors{"path", "ring", "complete"};  // by the order of `Factor`
  std::vector<Topology> all;
  for (const std::string_view item : list_items(what, text)) {
    Product product;
    std::vector<std::string> spelled;
    const std::string sides = lower(item);
    for (const std::string_view side : split(sides, 'x')) {
      const std::size_t digits = std::min(side.find_first_of("0123456789"), side.size());
      const auto factor = std::ranges::find(factors, side.substr(0, digits));
      if (factor == factors.end() || digits == side.size())
        refuse("{}: {} is not path, ring or complete with its size, as in ring24", what, in_quotes(side));
      product.sides.push_back(
          {static_cast<Factor>(factor - factors.begin()),
           static_cast<std::uint64_t>(read_quantity(what, side.substr(digits), domains::positive_count))});
      spelled.push_back(text_of("{}{}", *factor, product.sides.back().length));
    }
    all.push_back(product_topology(name + ":" + join(spelled, "x"), product));
  }
  return all;
}

/// The family, whose spec may also end in ",p=N": each node is then a switch with that many endpoints.
Family taking_hosts(Family family) {
  family.read = [read = family.read](const std::string& name, std::string_view text) {
    const std::size_t comma = text.rfind(',', text.find('='));
    if (!contains(text, "=") || comma == std::string_view::npos) return read(name, text);
    std::vector<Topology> all;
    for (const Topology& routers : read(name, text.substr(0, comma))) {
      for (const Settings& settings : read_settings(name, text.substr(comma + 1), {{"p", domains::count, true}})) {
        all.push_back(settings["p"] == 0 ? routers : with_hosts(routers, static_cast<std::uint64_t>(settings["p"])));
        all.back().settings = settings;
      }
    }
    return all;
  };
  return family;
}

/// A family whose spec is key=value,key=value.
Family with_keys(const std::string& family, const std::string& example, const std::vector<Key>& keys,
                 Topology (*make)(const std::string& name, const Settings& settings)) {
  return {family, example, [keys, make](const std::string& name, std::string_view text) {
            std::vector<Topology> all;
            for (const Settings& settings : read_settings(name, text, keys)) {
              all.push_back(make(settings.spec(name), settings));
              all.back().settings = settings;
            }
            return all;
          }};
}

std::vector<Topology> hypercubes(const std::string& name, std::string_view text) {
  std::vector<Topology> all;
  for (const double dimensions :
       read_list(printable(text_of("{}:{}", name, text)), text, {.unit = Unit::count, .high = 256})) {
    all.push_back(product_topology(
        text_of("{}:{}", name, number_text(dimensions)),
        product_of(Factor::path, std::vector<std::uint64_t>(static_cast<std::size_t>(dimensions), 2))));
  }
  return all;
}

/// For a tree or a Clos, whose paths go up and then down.
Family with_one_channel(Family family) {
  family.has_channels = false;
  return family;
}

Key size_key(const std::string& name) { return {name, domains::positive_count, true}; }

}  // namespace

void check_formula_size(const std::string& name, double vertices) {
  if (vertices > most_formula_vertices) refuse("{}: that is more nodes than the limit of 2^256", name);
}

void label_switches(Graph& graph, const std::string& stem, Vertex count) {
  if (graph.labels.empty()) graph.labels.resize(graph.count(Role::endpoint));
  for (Vertex i = 0; i < count; ++i) graph.labels.push_back(stem + std::to_string(i));
}

void link_all(Graph& graph, Vertex first_a, Vertex count_a, Vertex first_b, Vertex count_b) {
  for (Vertex a = first_a; a < first_a + count_a; ++a) {
    for (Vertex b = first_b; b < first_b + count_b; ++b) graph.links.push_back({a, b});
  }
}

Graph with_hosts(const Graph& routers, Vertex leaves, Vertex each) {
  const Vertex hosts = leaves * each;
  Graph graph = unlinked_graph(hosts, routers.vertices());
  graph.grid = routers.grid;
  graph.grid_hosts = each;
  graph.tiers = routers.tiers;
  graph.labels.resize(hosts);
  graph.labels.insert(graph.labels.end(), routers.labels.begin(), routers.labels.end());
  if (routers.labels.empty()) label_switches(graph, "router", routers.vertices());
  graph.links.reserve(hosts + routers.links.size());
  for (Vertex host = 0; host < hosts; ++host) graph.links.push_back({host, hosts + host / each});
  for (const Link& link : routers.links) graph.links.push_back({hosts + link.a, hosts + link.b});
  return graph;
}

Topology of_routers(const std::string& name, double routers, double degree, const Settings& settings,
                    const std::function<Graph(kernels::RandomStream)>& build) {
  const double each = settings.find("p").value_or(0);
  return {.name = name,
          .vertices = routers * (each + 1),
          .links = std::round(routers * (each + degree / 2)),
          .build = [=](kernels::RandomStream stream) {
            return each == 0 ? build(stream)
                             : with_hosts(build(stream), static_cast<Vertex>(routers), static_cast<Vertex>(each));
          }};
}

const std::vector<Family>& families() {
  static const std::vector<Family> table{
      taking_hosts({"hypercube", "20", hypercubes}),
      taking_hosts(products_of("torus", "32x32x32", Factor::ring)),
      taking_hosts(products_of("mesh", "8x8", Factor::path)),
      taking_hosts(products_of("ring", "16", Factor::ring)),
      taking_hosts(products_of("complete", "16", Factor::complete)),
      taking_hosts(products_of("hyperx", "8x8x8", Factor::complete)),
      taking_hosts({"product", "ring24xpath23xcomplete4", mixed_products}),
      with_one_channel(with_keys("tree", "arity=2,levels=4", {size_key("arity"), size_key("levels")}, complete_tree)),
      taking_hosts(with_sides("twisted-torus", "4x4x8", twisted_torus)),
      with_one_channel(with_keys("fattree", "k=16", {size_key("k")}, fat_tree)),
      with_one_channel(with_keys("leafspine", "leaves=32,spines=16,hosts=32",
                                 {size_key("leaves"), {"spines", domains::count, true}, size_key("hosts")},
                                 leaf_spine)),
      with_one_channel(with_keys("clos", "pods=32,leaves=48,hosts=64,aggs=64,uplinks=16",
                                 {size_key("pods"),
                                  size_key("leaves"),
                                  size_key("hosts"),
                                  {"aggs", domains::count, true},
                                  {"uplinks", domains::count, true},
                                  {"planes", domains::positive_count},
                                  {"rails", domains::positive_count},
                                  {"nvlink", {.high = 1e9}}},
                                 pod_clos)),
      with_keys("dragonfly", "p=4,a=8,h=4",
                {size_key("p"),
                 size_key("a"),
                 {"h", domains::positive_count},
                 {"groups", domains::positive_count},
                 {"global", domains::positive_count}},
                dragonfly),
      with_keys("dragonfly-plus", "p=16,leaves=16,spines=16,groups=33,global=8",
                {size_key("p"), size_key("leaves"), size_key("spines"), size_key("groups"), size_key("global")},
                dragonfly_plus),
      with_keys("polarfly", "q=31,p=16", {{"q", {Unit::count, 2, 10'000}, true}, {"p", domains::count}}, polar_fly),
      with_keys("slimfly", "q=19,p=15", {{"q", {Unit::count, 3, 10'000}, true}, {"p", domains::count}}, slim_fly),
      with_keys("jellyfish", "n=1000,degree=8,p=4", {size_key("n"), size_key("degree"), {"p", domains::count}},
                jellyfish),
      with_one_channel(with_keys("rail", "nodes=64,gpus=8,leaf=32,spines=16,nvlink=9",
                                 {size_key("nodes"),
                                  {"gpus", domains::positive_count},
                                  size_key("leaf"),
                                  {"spines", domains::count, true},
                                  {"nvlink", {.high = 1e9}, true}},
                                 rail_fabric)),
  };
  return table;
}

}  // namespace tailbound::graphs
