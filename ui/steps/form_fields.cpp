#include "ui/steps/form_fields.hpp"

#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

using Hint = std::function<std::string(Session&)>;

Hint fixed(const char* text) {
  return [text](Session&) { return text; };
}

std::function<QStringList(Session&)> among(const QStringList& choices) {
  return [choices](Session&) { return choices; };
}

/// From the layout that the selected step makes.
Hint made(std::string (*text)(const Layout&)) {
  return [text](Session& session) {
    const PlannedBuffer* buffer = session.planned(*name_made_by(*session.selected_step()));
    return buffer == nullptr ? "" : text(buffer->layout);
  };
}

const PlannedLaunch* planned_launch(Session& session) {
  const auto found = session.plan().launches.find(session.selection().step());
  return found == session.plan().launches.end() ? nullptr : &found->second;
}

Hint launched(std::string (*text)(const PlannedLaunch&)) {
  return [text](Session& session) { return planned_launch(session) == nullptr ? "" : text(*planned_launch(session)); };
}

QStringList earlier_buffers(Session& session) {
  QStringList names;
  for (const auto& [name, buffer] : session.plan().buffers) {
    if (buffer.step < session.selection().step()) names << qstr(name);
  }
  return names;
}

QStringList kernels(Session& /*session*/) {
  QStringList names;
  for (const Builtin& builtin : builtins()) names << qstr(builtin.name);
  return names;
}

QStringList variants(Session& session) {
  QStringList names{"tuned"};
  if (const PlannedLaunch* launch = planned_launch(session)) {
    for (const Variant& variant : launch->builtin->variants) names << qstr(variant.name);
  }
  return names;
}

QStringList output(Session& session) {
  return planned_launch(session) == nullptr ? QStringList{""}
                                            : QStringList{"", qstr(planned_launch(session)->buffers.back())};
}

QString kernel_tip() {
  QStringList lines;
  for (const Builtin& builtin : builtins()) lines << qstr(builtin.signature() + ": " + builtin.summary);
  return lines.join('\n');
}

FormField width_field() {
  return {{"width", "Width", "Elements in a row: a number, or another buffer's size, such as src.height."},
          made([](const Layout& layout) { return std::to_string(layout.width()); })};
}

FormField height_field() {
  return {{"height", "Height", "Rows."},
          made([](const Layout& layout) { return std::to_string(layout.slice_height()); }),
          {},
          true};
}

std::vector<FormField> allocate_fields() {
  return {
      {{"allocate", "Name", "Renaming it renames its uses."}},
      {{"fill", "Fill",
        "A number, ramp (y × width + x), random, or file: PATH. Without a fill the elements hold poison.", true, true},
       fixed("uninitialised"),
       among({"0", "ramp", "random", ""})},
      width_field(),
      height_field(),
      {{"type", "Type", "u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f32 f64, with channels as in u8x3.", true},
       made([](const Layout& layout) { return name_of(layout.type); }),
       among({"u8", "u8x3", "u8x4", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "bf16", "f32", "f32x4",
              "f64"})},
      {{"pitch", "Pitch",
        "Bytes from one row to the next: a number, tight, align:N, pad:N, or native for the device's choice.", true},
       {},
       among({"native", "tight", "align:64", "align:128", "align:512", "pad:1"})},
      {{"depth", "Depth", "Slices, for a volume."},
       made([](const Layout& layout) { return std::to_string(layout.depth()); })},
      {{"slice_pitch", "Slice pitch",
        "From one slice to the next: bytes, which are a multiple of the pitch, or rows:N."},
       fixed("tight"),
       {},
       true},
      {{"like", "Like", "An earlier buffer that supplies the width, height and type left empty above.", true},
       fixed("none"),
       earlier_buffers},
  };
}

std::vector<FormField> view_fields() {
  return {
      {{"view", "Name", "Renaming it renames its uses."}},
      {{"of", "Of", "The buffer or view that this is a part of. The view keeps its memory alive.", true},
       {},
       earlier_buffers},
      {{"x", "x", "The view's first column."}},
      {{"y", "y", "The view's first row."}, {}, {}, true},
      width_field(),
      height_field(),
      {{"z", "z", "The slice of a volume that the view lies in."}, fixed("0")},
  };
}

std::vector<FormField> launch_fields() {
  return {
      {{"launch", "Kernel", kernel_tip(), true}, {}, kernels},
      {{"variant", "",
        "Variant: simple takes one element a thread; tuned is the fastest that the kernel has for this device.", true},
       fixed("tuned"),
       variants,
       true},
      {{"args", "Arguments", "Buffers, views and numbers, with commas between them.\n" + kernel_tip()}},
      {{"predicate", "Predicate", predicate_field().tip}, fixed("every element"), {}, false, true},
      {{"block", "Block", "Threads in a block (work-group), x first, such as 32 × 8."},
       launched([](const PlannedLaunch& launch) {
         return fmt::format("{} × {}", launch.coverage.shape.block[0], launch.coverage.shape.block[1]);
       })},
      {{"grid", "Grid", "Blocks in the launch, x first. Left empty, it covers the first buffer."},
       launched([](const PlannedLaunch& launch) {
         return fmt::format("{} × {}", launch.coverage.shape.grid[0], launch.coverage.shape.grid[1]);
       }),
       {},
       true},
      {{"must_write", "Must write", "An output that this launch should write in full. What it leaves out is a finding.",
        true},
       fixed("nothing"),
       output},
      {{"allow", "Ignore findings", "Kinds of finding that are intended in this launch.", true},
       fixed("none"),
       among({"", "unwritten", "poison-reaches-output"})},
  };
}

Hint own_sizes(Dim3 LaunchShape::*sizes) {
  return [sizes](Session& session) {
    const auto found = session.plan().own_launches.find(session.selection().step());
    if (found == session.plan().own_launches.end() || found->second.shape.driver_chooses_block) return std::string();
    return fmt::format("{} × {}", (found->second.shape.*sizes)[0], (found->second.shape.*sizes)[1]);
  };
}

std::vector<FormField> own_launch_fields(bool opencl) {
  std::vector<FormField> fields{
      {{"launch", "Kernel", "Its name in the file, such as scale or ns::scale<float>.", true},
       {},
       [](Session& session) {
         QStringList names;
         for (const std::string& name : session.known_kernels()) names << qstr(name);
         return names;
       }},
      {{"source", "Source", "A .cl, .cu or .ptx file. Saving it in any editor runs it again."}},
      {{"block", "Block", "Threads in a block (work-group), x first."}, own_sizes(&LaunchShape::block)},
      {{"grid", "Grid", "Blocks in the launch, x first. Left empty, it covers the first buffer."},
       own_sizes(&LaunchShape::grid),
       {},
       true},
      {{"must_write", "Must write", "Outputs that this launch should write in full. What it leaves out is a finding.",
        true},
       fixed("nothing"),
       earlier_buffers},
      {{"args", "Arguments",
        "With commas between them: a buffer or view; a number; NAME.pitch (bytes), .stride (elements), .width, "
        ".height, .base or .offset; "
        "NAME.ptr_step, .ptr_step_sz, .glob_ptr or .glob_ptr_sz; local: BYTES; bytes: HEX; null; or arithmetic.\n"
        "A struct of your own stands in braces: {data = src, pitch = src.pitch}.\n"
        "A texture or an image is a buffer's name, or NAME.texture(filter = linear); a sampler is sampler(address = "
        "border)."}},
      {{"set", "Set",
        "CUDA: values for __constant__ and __device__ variables before this launch. They persist.\n"
        "gain = 2, taps = {1, 2, 1}, table = file: table.npy"},
       fixed("no variable")},
      {{"options", "Options", "For the compiler, such as -DELEM=float -Iinclude."}, fixed("none")},
      {{"global", "Global", "OpenCL: the launch in work-items, in place of a grid."}, fixed("none")},
      {{"offset", "Offset", "OpenCL: the first work-item's id."}, fixed("0"), {}, true},
      {{"shared", "Shared", "CUDA: bytes of dynamic shared memory."}, fixed("0 B")},
      {{"allow", "Ignore findings", "Kinds of finding that are intended in this launch."}, fixed("none")},
      {{"cooperative", "Cooperative", "CUDA: all blocks run at once, as a barrier for the whole grid needs.", true},
       fixed("false"),
       among({"", "true"})},
  };
  std::erase_if(fields,
                [&](const FormField& field) { return field.options.tip.startsWith(opencl ? "CUDA:" : "OpenCL:"); });
  return fields;
}

Hint copied(CopySide PlannedCopy::*side, Int64 (*figure)(const Layout&)) {
  return [side, figure](Session& session) {
    const auto found = session.plan().copies.find(session.selection().step());
    return found == session.plan().copies.end() ? "" : std::to_string(figure((found->second.*side).bytes));
  };
}

std::vector<FormField> copy_fields() {
  const auto pitch = [](const Layout& bytes) { return bytes.pitch_bytes; };
  const QString pitch_tip = "Bytes from one row of the copy to the next. Left empty, it is the buffer's own pitch.";
  const QString origin_tip = "Where the rectangle starts: x in bytes, y in rows of the copy's pitch, and z in slices.";
  return {
      {{"from", "From", "The source: a buffer or view.", true}, {}, earlier_buffers},
      {{"copy2d", "To", "The destination: a buffer or view.", true}, {}, earlier_buffers, true},
      {{"width_bytes", "Width (B)", "Bytes in each row of the copy, not elements."},
       copied(&PlannedCopy::from, [](const Layout& bytes) { return bytes.width(); })},
      {{"height", "Rows", "Rows of the copy."},
       copied(&PlannedCopy::from, [](const Layout& bytes) { return bytes.height(); }),
       {},
       true},
      {{"src_pitch", "From pitch", pitch_tip}, copied(&PlannedCopy::from, pitch)},
      {{"src_origin", "at", origin_tip}, fixed("0, 0"), {}, true},
      {{"dst_pitch", "To pitch", pitch_tip}, copied(&PlannedCopy::to, pitch)},
      {{"dst_origin", "at", origin_tip}, fixed("0, 0"), {}, true},
      {{"must_write", "Must write", "What this copy should write in full.", true}, fixed("nothing"), earlier_buffers},
      {{"depth", "Slices", "Slices of the copy. Left empty, it takes all that the source has."},
       fixed("all"),
       {},
       true},
  };
}

std::vector<FormField> compare_fields() {
  return {
      {{"compare", "Buffer", "The buffer or view to check.", true}, {}, earlier_buffers},
      {{"with", "With", "Another buffer, run: previous, or file: PATH.", true, true},
       {},
       [](Session& session) { return QStringList("run: previous") + earlier_buffers(session); }},
      {{"tolerance", "Tolerance", "A value passes within tolerance + relative × |reference|."}, fixed("0")},
      {{"relative", "Relative", "The part of the tolerance that grows with the reference, such as 1e-6."},
       fixed("0"),
       {},
       true},
  };
}

}  // namespace

FieldEditor::Options predicate_field() {
  return {"predicate", "Predicate",
          "Which elements the kernel works on: a C expression in x, y, width, height and v (the first channel of the "
          "first buffer), "
          "such as x % 3 == 0 && v > 10.\nOr rows of bits that repeat: bits: 1100 0011\nOr a mask: file: PATH",
          false, true};
}

std::string_view form_kind(const Step& step) {
  const auto* launch = std::get_if<LaunchStep>(&step);
  if (launch == nullptr || launch->source.empty()) return verb_of(step);
  return lower_case(launch->source).ends_with(".cl") ? "OpenCL launch" : "CUDA launch";
}

std::vector<FormField> form_fields(std::string_view kind) {
  if (kind == "allocate") return allocate_fields();
  if (kind == "view") return view_fields();
  if (kind.ends_with(" launch")) return own_launch_fields(kind == "OpenCL launch");
  if (kind == "copy2d") return copy_fields();
  if (kind == "compare") return compare_fields();
  if (kind == "launch") return launch_fields();
  return {
      {{std::string(kind), "Buffer", "The buffer or view whose reference count changes.", true}, {}, earlier_buffers}};
}

}  // namespace bufscope::ui
