#include "host/collectives/link_flags.hpp"
#include "host/collectives/partitions.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"

namespace tailbound {
namespace {

constexpr double most_listed_ranks = 2e6;

std::vector<NumberFlag> bill_flags(const PartitionRequest& request, std::vector<std::string>& warnings) {
  std::vector<NumberFlag> flags{{"inputs", "--inputs", request.inputs, domains::count, true, 2},
                                {"outputs", "--outputs", request.outputs, domains::count, true, 1},
                                {"element_bytes", "--element-size", request.element_size, domains::size, true, 8},
                                {"element_time_s", "--element-time", request.element_time, domains::duration, true, 0}};
  for (const NumberFlag& flag : collectives::link_flags(request.link, warnings)) flags.push_back(flag);
  for (const NumberFlag& flag : flags) {
    if (!request.bill && !flag.text.empty()) refuse("{} {} needs --bill", flag.flag, printable(flag.text));
  }
  return request.bill ? flags : std::vector<NumberFlag>();
}

/// The root has the largest share, and keeps it.
Row bill_columns(const collectives::Partition& shares, const Settings& point) {
  const double moved_bytes = static_cast<double>(shares.elements - shares.count(0)) * point["element_bytes"];
  const double arrays = point["inputs"] + point["outputs"];
  const double messages = arrays * static_cast<double>(std::max<std::uint64_t>(shares.ranks_with_work(), 1) - 1);
  const double compute_s = static_cast<double>(shares.count(0)) * point["element_time_s"];
  return {{"out_bytes", moved_bytes * point["inputs"]},
          {"back_bytes", moved_bytes * point["outputs"]},
          {"messages", messages},
          {"compute_s", compute_s},
          {"time_s",
           compute_s + collectives::AlphaBetaCost{messages, arrays}.time_s(collectives::link_of(point), moved_bytes)}};
}

}  // namespace

Report partition(const PartitionRequest& request) {
  const auto [given, block_text] = split_spec(request.layout);
  const std::string layout = choose("--layout", given, {"block", "cyclic", "block-cyclic"});
  if ((layout == "block-cyclic") == block_text.empty())
    refuse("--layout {}: use block, cyclic or block-cyclic:B", in_quotes(request.layout));
  Report report;
  std::vector<NumberFlag> flags{{"block", "--layout block-cyclic", std::string(block_text), domains::positive_count},
                                {"elements", "--elements", request.elements, domains::count, true},
                                {"ranks", "--ranks", request.ranks, domains::positive_count, true}};
  for (const NumberFlag& flag : bill_flags(request, report.warnings)) flags.push_back(flag);
  const std::vector<Settings> points = read_number_flags(flags);
  double rows = 0;
  for (const Settings& point : points) rows += point["ranks"];
  if (!request.bill && rows > most_listed_ranks) {
    refuse("--ranks {}: that lists {} ranks, and the limit is {}; --bill has none", request.ranks, number_text(rows),
           number_text(most_listed_ranks));
  }
  for (const Settings& point : points) {
    const auto whole = [](double value) { return static_cast<std::uint64_t>(value); };
    const collectives::Partition shares{whole(point["elements"]), whole(point["ranks"]),
                                        whole(point.find("block").value_or(1))};
    const Row inputs = Row{{"layout", layout}} + point.columns();
    if (request.bill) report.table.add(inputs + bill_columns(shares, point) + Row{{"evidence", "computed"}});
    for (std::uint64_t rank = 0; !request.bill && rank < shares.ranks; ++rank) {
      report.table.add(
          inputs +
          Row{{"rank", rank}, {"count", shares.count(rank)}, {"displ", shares.displ(rank)}, {"evidence", "computed"}});
    }
  }
  return report;
}

}  // namespace tailbound
