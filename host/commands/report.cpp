#include <algorithm>

#include "support/base/strings.hpp"
#include "tailbound/run.hpp"

namespace tailbound {

void Report::append(const Report& other) {
  table.append(other.table);
  for (const std::string& warning : other.warnings) add_once(warnings, warning);
  for (const std::string& note : other.notes) add_once(notes, note);
  files.insert(files.end(), other.files.begin(), other.files.end());
  if (other.work.backend.empty()) return;
  const Work before = work;
  work = other.work;
  work.threads = std::max(work.threads, before.threads);
  work.kernel_s += before.kernel_s;
  work.amount += before.amount;
}

std::string version() { return TAILBOUND_VERSION; }

}  // namespace tailbound
