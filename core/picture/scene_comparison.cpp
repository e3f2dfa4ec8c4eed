#include "core/picture/scene_comparison.hpp"

#include "core/analysis/export.hpp"

namespace bufscope {

SceneComparison::SceneComparison(const Recording& recording, StepNumber step, SceneReference reference,
                                 const std::stop_token& stop)
    : reference_(std::move(reference)), step_(step) {
  try {
    ElementReader actual(recording, reference_.subject, step);
    const std::unique_ptr<ArrayFile> wanted = open();
    check_comparable(reference_.subject, actual.shape(), "the reference", wanted->shape());
    differing_ = PredicateBitmap(actual.shape().extent, false);
    const Differences found = compare_arrays(
        actual, *wanted, reference_.tolerance, [&](Index<2> at) { differing_.set(at, true); }, stop);
    region_ =
        recording.object(recording.find_buffer(reference_.subject)->allocation).layout->region_of(actual.layout());
    if (found.first) first_ = *found.first + region_.origin;
    summary_ = describe(found);
  } catch (const InputError& error) {
    summary_ = error.what();
  }
}

std::unique_ptr<ArrayFile> SceneComparison::open() const {
  if (!reference_.file.empty()) return open_array(reference_.file);
  if (!reference_.recording) refuse("there is no run before yet. Change something, or press F5");
  return std::make_unique<ElementReader>(*reference_.recording, reference_.buffer, step_);
}

std::optional<std::pair<ElementType, Bytes>> SceneComparison::expected(Index<2> cell) const {
  if (!region_.contains(cell)) return std::nullopt;
  const std::unique_ptr<ArrayFile> file = open();
  const Index<2> at = cell - region_.origin;
  Bytes element(file->shape().type.size_bytes());
  file->read(at[0] * region_.extent[1] + at[1], element);
  return std::pair(file->shape().type, element);
}

}  // namespace bufscope
