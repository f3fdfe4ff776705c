#include "host/logs/restarts.hpp"

#include <algorithm>

namespace tailbound::logs {

RunOrder::RunOrder(const Samples& samples, std::vector<std::size_t> step_places)
    : samples_(samples), step_places_(std::move(step_places)) {
  for (std::size_t i = 0; i < samples.files.size(); ++i) {
    const std::size_t end = i + 1 < samples.files.size() ? samples.files[i + 1].first_sample : samples.all.size();
    if (samples.files[i].first_sample < end) files_.emplace_back(samples.files[i].first_sample, end);
  }
  std::ranges::stable_sort(files_, {}, [&](const auto& file) { return step_places_[samples.all[file.first].step]; });
}

std::optional<std::size_t> RunOrder::first_abandoned() const {
  struct Course {
    std::size_t last = 0;
    const Samples::Sample* went_back = nullptr;  // the first sample of its latest run
    bool retook = false;
  };
  std::vector<Course> courses(samples_.ranks.names().size());
  std::size_t highest = 0;
  visit([&](const Samples::Sample& sample, std::size_t /*index*/) {
    Course& course = courses[sample.rank];
    if (step_places_[sample.step] < course.last) course.went_back = &sample;
    course.last = step_places_[sample.step];
    highest = std::max(highest, course.last);
  });
  if (std::ranges::none_of(courses, &Course::went_back)) return std::nullopt;
  // Rows may come in any order, so going back is a restart only if it gives a step another time.
  visit([&](const Samples::Sample& sample, std::size_t /*index*/) {
    Course& course = courses[sample.rank];
    if (course.went_back != nullptr && course.went_back->step == sample.step &&
        course.went_back->time_s != sample.time_s)
      course.retook = true;
  });
  if (2 * static_cast<std::size_t>(std::ranges::count(courses, true, &Course::retook)) <= courses.size())
    return std::nullopt;
  std::size_t reached = 0;
  for (const Course& course : courses) reached = std::max(reached, course.retook ? course.last : 0);
  return reached < highest ? std::optional(reached + 1) : std::nullopt;
}

}  // namespace tailbound::logs
