#include <cstdio>
#include <tailbound/tailbound.hpp>

int main() {
  using namespace tailbound;
  Context context;

  const BarrierModel job{.ranks = 100'000, .noise = Pareto{.alpha = 3, .cv = 0.02}};
  std::printf("loss %.4f\n", evaluate(job, context).loss);

  const Network torus = Network::torus({8, 8, 8});
  const AllToAllBounds bounds = all_to_all(torus, context);
  const AllToAllTime time = in_seconds(bounds, {.size_bytes = 1e6, .bandwidth_Bps = 50e9});
  std::printf("all-to-all takes at least %.5f s\n", time.lower_bound_s.value());

  try {
    static_cast<void>(hop_distances(torus.with_failed_links(1.5), context));
  } catch (const InputError& error) {
    std::printf("bad %s\n", error.parameter().c_str());
  }
  for (const Warning& warning : context.warnings()) std::puts(warning.message.text().c_str());
}
