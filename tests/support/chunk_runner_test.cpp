#include "support/runtime/chunk_runner.hpp"

#include "support/numerics/exact_sums.hpp"
#include "tests/helpers.hpp"

namespace tailbound {
namespace {

TEST(ChunkRunner, RunsEachChunkOnceWhateverTheWorkers) {
  for (const int workers : {1, 3, 50}) {
    const auto sums = run_chunks<ExactSums>({.chunks = 37, .workers = workers, .chunks_at_once = 5},
                                            [](int /*worker*/, ExactSums& tally) {
                                              return [&tally](ChunkRange range) {
                                                std::vector<double> taken(range.first + range.count);
                                                std::fill_n(taken.rbegin(), range.count, 1);
                                                tally.add(taken);
                                              };
                                            });
    EXPECT_EQ(sums.totals(), std::vector<double>(37, 1));
  }
}

TEST(ChunkRunner, AWorkersFailureReachesTheCaller) {
  const auto start = [](int /*worker*/) {
    return [](ChunkRange range) {
      if (range.first == 20) throw InputError("chunk 20");
    };
  };
  EXPECT_REFUSED(distribute_chunks({.chunks = 100, .workers = 3}, start), "chunk 20");
}

}  // namespace
}  // namespace tailbound
