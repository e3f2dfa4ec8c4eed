#include "core/picture/scene_comparison.hpp"

#include "core/arrays/export.hpp"
#include "core/dumps/dump.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/recording/recorded_elements.hpp"

namespace bufscope {
namespace {

class ReplacedElements : public ArrayFile {
 public:
  ReplacedElements(std::unique_ptr<ArrayFile> elements, SceneComparison::Replacer replace)
      : ArrayFile(elements->shape()), elements_(std::move(elements)), replace_(std::move(replace)) {}

  void read(Int64 first, ByteSpan into) override {
    elements_->read(first, into);
    const Int64 width = shape().extent[1];
    while (!into.empty()) {
      const Int64 rest_of_row = width - first % width;
      const ByteSpan part = into.first(std::min<std::size_t>(into.size(), rest_of_row * shape().type.size_bytes()));
      replace_(Index<2>(first / width, first % width), shape().type, part);
      first += rest_of_row;
      into = into.subspan(part.size());
    }
  }

 private:
  std::unique_ptr<ArrayFile> elements_;
  SceneComparison::Replacer replace_;
};

}  // namespace

SceneComparison::SceneComparison(const Recording& recording, StepNumber step, SceneReference reference,
                                 const std::stop_token& stop)
    : reference_(std::move(reference)), step_(step) {
  try {
    RecordedElements actual(recording, reference_.subject, step);
    const bool pitch_is_given = reference_.raw && reference_.raw->pitch_bytes;
    if (!reference_.file.empty())
      reference_.raw = settle_input(reference_.file, reference_.raw.value_or(request_for(actual.shape())));
    const std::unique_ptr<ArrayFile> wanted = open();
    check_comparable(reference_.subject, actual.shape(), "the reference", wanted->shape());
    differing_ = PredicateBitmap(actual.shape().extent, false);
    const Differences found = compare_arrays(
        actual, *wanted, reference_.tolerance, [&](Index<2> at) { differing_.set(at, true); }, stop);
    allocation_ = *recording.object(recording.find_buffer(reference_.subject)->allocation).layout;
    subject_ = actual.layout();
    region_ = allocation_.region_of(subject_);
    if (found.first) first_ = subject_.cell_of(*found.first) + region_.origin;
    summary_ = describe(found);
    if (!pitch_is_given && reference_.raw && reference_.raw->pitch_bytes)
      summary_ += fmt::format("; the file is read at pitch {} B", *reference_.raw->pitch_bytes);
  } catch (const InputError& error) {
    summary_ = error.what();
  }
}

std::unique_ptr<ArrayFile> SceneComparison::open() const {
  if (!reference_.file.empty()) return open_input(reference_.file, *reference_.raw, reference_.plane);
  if (!reference_.recording) refuse("there is no run before yet. Change something, or press F5");
  return std::make_unique<RecordedElements>(*reference_.recording, reference_.buffer, step_);
}

SceneComparison::Replacer SceneComparison::replacer() const {
  return [this, file = std::shared_ptr<ArrayFile>(region_.empty() ? nullptr : open())](Index<2> first, ElementType type,
                                                                                       ByteSpan elements) {
    const Region part = region_.intersected({first, Extent<2>(1, std::ssize(elements) / type.size_bytes())});
    if (part.empty() || !is_compared(part.origin)) return;
    const ElementType stored = file->shape().type;
    Bytes wanted(part.extent[1] * stored.size_bytes());
    const Index<2> at = element_at(part.origin);
    file->read(at[0] * region_.extent[1] + at[1], wanted);
    std::byte* to = &elements[(part.left() - first[1]) * type.size_bytes()];
    if (stored == type) return static_cast<void>(std::ranges::copy(wanted, to));
    for (Int64 i = 0; i < part.extent[1] * type.channels; ++i)
      write_nearest(type.scalar, read_scalar(stored.scalar, &wanted[i * stored.scalar_bytes()]),
                    to + i * type.scalar_bytes());
  };
}

std::unique_ptr<ArrayFile> SceneComparison::flipped(std::unique_ptr<ArrayFile> elements) const {
  return std::make_unique<ReplacedElements>(
      std::move(elements), [this, replace = replacer()](Index<2> first, ElementType type, ByteSpan row) {
        replace(allocation_.cell_of(first), type, row);
      });
}

std::optional<std::pair<ElementType, Bytes>> SceneComparison::expected(Index<2> cell) const {
  if (!is_compared(cell)) return std::nullopt;
  const std::unique_ptr<ArrayFile> file = open();
  const Index<2> at = element_at(cell);
  Bytes element(file->shape().type.size_bytes());
  file->read(at[0] * region_.extent[1] + at[1], element);
  return std::pair(file->shape().type, element);
}

}  // namespace bufscope
