#include "host/logs/trace.hpp"

#include "kernels/engine.hpp"
#include "support/base/format.hpp"

namespace tailbound {

noise::Trace logs::make_trace(const std::string& name, LogModel model, bool fit_tail, Warnings& warnings) {
  const std::size_t samples = model.residuals.size();
  noise::Trace trace{.name = name,
                     .mean_s = model.mean_s,
                     .factors = model.factors(),
                     .suspects = model.suspects(),
                     .samples = samples,
                     .residuals = noise::Sample(std::move(model.residuals), fit_tail)};
  if (const auto& tail = trace.residuals.tail(); tail && tail->shape == noise::heaviest_shape) {
    warnings.add(
        "tail-held",
        text_of("{}: the fitted tail is so heavy that it has almost no mean, and is held at a tail index of {:.3g}; "
                "compare with tail=none",
                name, 1 / noise::heaviest_shape));
  }
  return trace;
}

Noise Noise::from_log(const StepLog& log, Context& context, const TraceOptions& options) {
  const auto call = context.engine().enter();
  Warnings& warnings = context.engine().warnings();
  logs::check_log(log);
  const auto trace = std::make_shared<const noise::Trace>(
      make_trace(log.name, logs::model_log(log, options.keep_suspects, warnings), options.fit_tail, warnings));
  return Noise(
      {.family = "trace",
       .settings = Settings().with({.name = "file"}, log.name),
       .work = [work = trace->residuals.distribution()](double /*mean_s*/) { return work; },
       .trace = trace,
       .fingerprint = {
           .of_content = checksum_of(std::vector{checksum_of(log.times_s), static_cast<std::uint32_t>(log.steps)}),
           .of_first_release = checksum_of(trace->factors) ^ checksum_of(std::vector{trace->mean_s})}});
}

}  // namespace tailbound
