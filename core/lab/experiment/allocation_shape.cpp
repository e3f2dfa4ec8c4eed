#include "core/lab/experiment/allocation_shape.hpp"

#include "core/lab/experiment/fill_file.hpp"
#include "core/support/error.hpp"

namespace bufscope {

ArrayShape shape_of(const AllocateStep& step, const std::optional<Layout>& like, const Inputs& inputs) {
  std::optional<ArrayShape> given;
  if (like) {
    const Int64 depth = step.depth.value_or(like->depth());
    given = {Extent<2>(like->slice_height() * depth, like->width()), like->type, depth};
  }
  const bool from_file = step.fill.kind == Fill::Kind::file;
  if (from_file) given = in_field("fill", [&] { return open_fill_file(step, inputs, given)->shape(); });
  const auto need = [&](const char* key, bool stated) {
    if (!stated && !given)
      in_field(key,
               [] { refuse("it is missing. State it, or take it from a file with fill, or from a buffer with like"); });
  };
  need("width", step.width.has_value());
  need("height", step.height.has_value());
  need("type", step.type.has_value());

  // A file without slices of its own has them below each other.
  const bool has_slices = given && given->depth > 1;
  const Int64 depth = step.depth.value_or(has_slices ? given->depth : like ? like->depth() : 1);
  const Int64 height =
      step.height ? *step.height : std::max<Int64>(given->extent[0] / (has_slices ? given->depth : depth), 1);
  const ArrayShape shape{Extent<2>(height * depth, step.width ? *step.width : given->extent[1]),
                         step.type ? *step.type : given->type, depth};
  if (from_file && (shape.extent != given->extent || shape.type.channels != given->type.channels ||
                    (has_slices && depth != given->depth))) {
    in_field("fill", [&] {
      refuse("{} holds {}, but the buffer is {}. Leave out width, height and type to take the file's", step.fill.text,
             describe(*given), describe(shape));
    });
  }
  return shape;
}

Layout layout_at(Int64 pitch_bytes, const ArrayShape& shape, SlicePitch slice_pitch) {
  const Layout slice{0, Extent<2>(shape.slice_height(), shape.extent[1]), shape.type, pitch_bytes};
  check_layout(slice);
  const Int64 rows =
      slice_pitch.amount == 0 ? slice.height() : slice_pitch.amount / (slice_pitch.counts_rows ? 1 : pitch_bytes);
  in_field("slice_pitch", [&] {
    if (slice_pitch.amount > 0 && shape.depth == 1) refuse("it is for a volume, and the depth is 1");
    if (!slice_pitch.counts_rows && slice_pitch.amount % pitch_bytes != 0)
      refuse("{} B is no multiple of the pitch of {} B. Try {}, or rows:{} at any pitch", slice_pitch.amount,
             pitch_bytes, (rows + 1) * pitch_bytes, rows + 1);
    if (rows < slice.height())
      refuse("it has {} rows of {} B, and a slice needs {}", rows, pitch_bytes, slice.height());
  });
  in_field("depth", [&] {
    if (rows > max_side / shape.depth)
      refuse("{} slices of {} rows pass the limit of {} rows", shape.depth, rows, max_side);
  });
  return slice.stacked(shape.depth, rows);
}

}  // namespace bufscope
