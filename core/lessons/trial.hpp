// Works through a lesson's page as a student would, for the teacher who wrote it.
#pragma once

#include "core/lab/worker/client.hpp"
#include "core/lessons/lesson.hpp"

namespace bufscope {

/// The exercise's answer, or what is wrong with its program at first. `folder` has the lesson. Throws InputError for
/// a page that cannot be done or has a link to nowhere, or DeviceError.
[[nodiscard]] std::string try_page(const LessonPage& page, const Path& folder, WorkerClient& worker);

}  // namespace bufscope
