#include "core/recording/capture.hpp"

#include <algorithm>

#include "core/recording/contents.hpp"

namespace bufscope {

namespace {

constexpr Int64 max_table_bytes = Int64{4} << 30;

// In the order of ObjectKind.
constexpr auto kind_names = std::to_array<std::array<std::string_view, 3>>({{"context", "context", "cl_context"},
                                                                            {"queue", "queue", "cl_command_queue"},
                                                                            {"buffer", "buffer", "cl_mem"},
                                                                            {"sub-buffer", "subbuffer", "cl_mem"},
                                                                            {"image", "image", "cl_mem"},
                                                                            {"pipe", "pipe", "cl_mem"},
                                                                            {"sampler", "sampler", "cl_sampler"},
                                                                            {"program", "program", "cl_program"},
                                                                            {"kernel", "kernel", "cl_kernel"},
                                                                            {"event", "event", "cl_event"}});

template <class AnyCapture, class Visit>
void for_each_table(AnyCapture& capture, Visit visit) {
  visit("characters", capture.characters);
  visit("text_ends", capture.text_ends);
  visit("frames", capture.frames);
  visit("objects", capture.objects);
  visit("calls", capture.calls);
  visit("launches", capture.launches);
  visit("arguments", capture.arguments);
  visit("transfers", capture.transfers);
}

template <class... Values>
bool up_to(Int64 most, Values... values) {
  return ((static_cast<Int64>(values) >= 0 && static_cast<Int64>(values) <= most) && ...);
}

template <class Row, class Test>
void check_rows(const char* table, const std::vector<Row>& rows, Test is_possible) {
  for (Int64 i = 0; i < std::ssize(rows); ++i) {
    if (!is_possible(rows[i], i)) refuse("row {} of its {} is impossible", i + 1, table);
  }
}

void check_tables(const Capture& all) {
  const Int64 texts = std::ssize(all.text_ends);
  const Int64 objects = std::ssize(all.objects);
  const auto last = [](auto value) { return static_cast<Int64>(value); };
  check_rows("texts", all.text_ends, [&](Int64 end, Int64 i) {
    return end >= (i == 0 ? 0 : all.text_ends[i - 1]) && end <= std::ssize(all.characters);
  });
  check_rows("frames", all.frames, [&](const FrameRow& row, Int64 i) {
    return up_to(texts, row.function, row.file, row.module) && up_to(i, row.caller);
  });
  check_rows("objects", all.objects, [&](const ObjectRow& row, Int64 i) {
    return up_to(i, row.parent) && up_to(last(ObjectKind::event), row.kind) &&
           up_to(last(LayoutBasis::user), row.basis) && up_to(last(Scalar::f64), row.type.scalar) &&
           row.type.channels >= 1 && row.type.channels <= max_channels &&
           up_to(max_allocation_bytes, row.size_bytes, row.origin_bytes) && row.made >= 1 &&
           up_to(all.step_count(), row.made, row.destroyed) &&
           up_to(texts, row.title, row.source, row.options, row.folder);
  });
  check_rows("calls", all.calls, [&](const CallRow& row, Int64 /*i*/) {
    const Int64 rows = row.action == Action::launch     ? std::ssize(all.launches)
                       : row.action == Action::transfer ? std::ssize(all.transfers)
                                                        : 1;
    return up_to(objects, row.object, row.made, row.released) && up_to(last(Action::transfer), row.action) &&
           up_to(texts, row.function, row.note) && up_to(std::ssize(all.frames), row.stack) &&
           up_to(rows - 1, row.row) && row.time_ns >= 0;
  });
  check_rows("launches", all.launches, [&](const LaunchRow& row, Int64 /*i*/) {
    return all.launch_at(row.step) == &row && up_to(objects, row.kernel) && row.dimensions >= 1 &&
           row.dimensions <= 3 &&
           up_to(std::ssize(all.arguments), row.first_argument, row.arguments,
                 Int64{row.first_argument} + row.arguments);
  });
  check_rows("arguments", all.arguments, [&](const ArgumentRow& row, Int64 /*i*/) {
    using Kind = ArgumentRow::Kind;
    return up_to(texts, row.name, row.type) && up_to(last(Kind::shared_pointer), row.kind) &&
           (row.kind != Kind::object || (row.value >= 1 && row.value <= objects)) &&
           (row.kind != Kind::long_bytes || up_to(texts, row.value)) &&
           (row.kind != Kind::bytes || up_to(8, row.size_bytes));
  });
  check_rows("transfers", all.transfers, [&](const TransferRow& row, Int64 /*i*/) {
    return all.transfer_at(row.step) == &row && up_to(objects, row.from.object, row.to.object) &&
           up_to(last(TransferRow::Kind::map_to_read), row.kind);
  });
}

}  // namespace

Capture Capture::load(const Captured& event, const RecordingFile& file) {
  Capture capture{event};
  for_each_table(capture, [&]<class Row>(const char* name, std::vector<Row>& rows) {
    static_assert(std::has_unique_object_representations_v<Row>);
    if (!event.tables.contains(name)) refuse("it lacks its {}", name);
    ContentsReader contents(file, event.tables.at(name));
    if (!up_to(max_table_bytes, contents.size_bytes()) || contents.size_bytes() % sizeof(Row) != 0)
      refuse("its {} have an impossible size", name);
    rows.resize(contents.size_bytes() / sizeof(Row));
    contents.read(0, std::as_writable_bytes(std::span(rows)));
  });
  check_tables(capture);
  capture.number_objects();
  return capture;
}

Captured Capture::store(ContentsWriter& contents) const {
  Captured event = static_cast<const Captured&>(*this);
  for_each_table(*this, [&](const char* name, const auto& rows) {
    event.tables[name] = contents.add(std::as_bytes(std::span(rows)));
  });
  return event;
}

std::string_view Capture::text(TextId id) const {
  const auto number = static_cast<int>(id);
  if (number == 0) return {};
  return {characters.data() + (number == 1 ? 0 : text_ends[number - 2]), characters.data() + text_ends[number - 1]};
}

const CallRow* Capture::call_at(StepNumber number) const {
  return number >= 1 && number <= step_count() ? &calls[number - 1] : nullptr;
}

const LaunchRow* Capture::launch_at(StepNumber number) const {
  const CallRow* call = call_at(number);
  return call != nullptr && call->action == Action::launch ? &launches[call->row] : nullptr;
}

const TransferRow* Capture::transfer_at(StepNumber number) const {
  const CallRow* call = call_at(number);
  return call != nullptr && call->action == Action::transfer ? &transfers[call->row] : nullptr;
}

std::string_view Capture::kernel_of(const LaunchRow& launch) const {
  return launch.kernel == ObjectId{} ? "an unknown kernel" : text(object(launch.kernel).title);
}

const ObjectRow* Capture::program_of(ObjectId id) const {
  if (id != ObjectId{} && object(id).kind == ObjectKind::kernel) id = object(id).parent;
  return id != ObjectId{} && object(id).kind == ObjectKind::program ? &object(id) : nullptr;
}

std::vector<ObjectId> Capture::objects_in(StepNumber number) const {
  std::vector<ObjectId> found;
  const auto add = [&](ObjectId id) {
    if (id != ObjectId{} && std::ranges::count(found, id) == 0) found.push_back(id);
  };
  if (const LaunchRow* launch = launch_at(number)) {
    add(launch->kernel);
    for (const ArgumentRow& argument : arguments_of(*launch)) add(object_of(argument));
  }
  if (const TransferRow* transfer = transfer_at(number)) {
    add(transfer->to.object);
    add(transfer->from.object);
  }
  if (const CallRow* call = call_at(number)) {
    for (const ObjectId id : {call->made, call->released, call->object}) add(id);
  }
  return found;
}

std::string Capture::name(ObjectId id) const {
  return std::string(kind_names[static_cast<int>(object(id).kind)][1]) +
         std::to_string(numbers_in_kind[static_cast<Int64>(id) - 1]);
}

void Capture::number_objects() {
  std::array<Int32, kind_names.size()> counts{};
  numbers_in_kind.clear();
  for (const ObjectRow& row : objects) numbers_in_kind.push_back(++counts[static_cast<int>(row.kind)]);
}

std::string_view name_of(ObjectKind kind) { return kind_names[static_cast<int>(kind)][0]; }

std::string_view handle_type_of(ObjectKind kind) { return kind_names[static_cast<int>(kind)][2]; }

std::optional<Layout> layout_of(const ObjectRow& object) {
  if (object.width == 0) return std::nullopt;
  return Layout{0, Extent<2>(object.height, object.width), object.type, object.pitch_bytes};
}

}  // namespace bufscope
