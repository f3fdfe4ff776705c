#include "kernels/reference.hpp"

#include "kernels/step_time.hpp"

namespace tailbound::kernels {
namespace {

class ReferenceSampler final : public Sampler {
 public:
  explicit ReferenceSampler(const StepArrays& arrays) : model_(arrays.on_host()) {}

  void sample(std::uint64_t first, std::size_t count, float* times) override {
    for (std::size_t i = 0; i < count; ++i) times[i] = step_time(model_, first + i);
  }

 private:
  StepModel model_;
};

class ReferenceSweeper final : public Sweeper {
 public:
  explicit ReferenceSweeper(const SweepGraph& graph) : graph_(graph) {}

  std::vector<std::uint64_t> sweep(Batch batch) override {
    std::vector<std::uint64_t> reached;
    for (std::uint32_t i = 0; i < batch.count; ++i) search(batch.sources[i], reached);
    return reached;
  }

 private:
  void search(std::uint32_t source, std::vector<std::uint64_t>& reached) const {
    constexpr std::uint32_t unseen = ~0U;
    std::vector<std::uint32_t> distance(graph_.vertices(), unseen);
    std::vector<std::uint32_t> queue{source};
    distance[source] = 0;
    for (std::size_t head = 0; head < queue.size(); ++head) {
      const std::uint32_t vertex = queue[head];
      for (std::uint32_t link = graph_.offsets[vertex]; link < graph_.offsets[vertex + 1]; ++link) {
        const std::uint32_t next = graph_.neighbours[link];
        if (distance[next] != unseen) continue;
        distance[next] = distance[vertex] + 1;
        queue.push_back(next);
        if (reached.size() < distance[next]) reached.push_back(0);
        reached[distance[vertex]] += graph_.weights[next];
      }
    }
  }

  const SweepGraph& graph_;
};

class ReferenceBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "reference"; }
  [[nodiscard]] std::string hardware() const override { return "scalar code"; }
  [[nodiscard]] Appetite appetite() const override { return {}; }
  [[nodiscard]] double sweeper_bytes(const SweepGraph& graph) const override { return 8.0 * graph.vertices(); }

  [[nodiscard]] std::unique_ptr<Sampler> sampler(const StepArrays& arrays) const override {
    return std::make_unique<ReferenceSampler>(arrays);
  }

  [[nodiscard]] std::unique_ptr<Sweeper> sweeper(const SweepGraph& graph) const override {
    return std::make_unique<ReferenceSweeper>(graph);
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

}  // namespace tailbound::kernels
