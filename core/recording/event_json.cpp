#include "core/recording/event_json.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& value) { to = value ? json(*value) : json(); }
  static void from_json(const json& from, std::optional<T>& value) {
    value = from.is_null() ? std::nullopt : std::optional(from.get<T>());
  }
};

#define BUFSCOPE_WRITE(key) json[#key] = value.key;
#define BUFSCOPE_READ(key) json.at(#key).get_to(value.key);
#define BUFSCOPE_READ_IF_THERE(key) \
  if (json.contains(#key)) BUFSCOPE_READ(key)
#define BUFSCOPE_EACH(action, ...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, __VA_ARGS__))
#define BUFSCOPE_LIST(...) __VA_ARGS__
// NOLINTBEGIN(bugprone-macro-parentheses)
// The library's own macro is inline, and some of these are called from other files.
#define BUFSCOPE_JSON(Type, ...)                                                             \
  void to_json(Json& json, const Type& value) { BUFSCOPE_EACH(BUFSCOPE_WRITE, __VA_ARGS__) } \
  void from_json(const Json& json, Type& value) { BUFSCOPE_EACH(BUFSCOPE_READ, __VA_ARGS__) }
// The same, where a file may lack the keys of the list `optional`, which stands in parentheses.
#define BUFSCOPE_JSON_WITH(optional, Type, ...)                                                                      \
  void to_json(Json& json, const Type& value) { BUFSCOPE_EACH(BUFSCOPE_WRITE, __VA_ARGS__, BUFSCOPE_LIST optional) } \
  void from_json(const Json& json, Type& value) {                                                                    \
    BUFSCOPE_EACH(BUFSCOPE_READ, __VA_ARGS__)                                                                        \
    BUFSCOPE_EACH(BUFSCOPE_READ_IF_THERE, BUFSCOPE_LIST optional)                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace bufscope {

void to_json(Json& json, const Extent<2>& value) { json = {{"height", value[0]}, {"width", value[1]}}; }
void from_json(const Json& json, Extent<2>& value) {
  value = Extent<2>(json.at("height").get<Int64>(), json.at("width").get<Int64>());
}
void to_json(Json& json, const ElementType& value) { json = name_of(value); }
void from_json(const Json& json, ElementType& value) { value = parse_element_type(json.get<std::string>()); }
void to_json(Json& json, const FindingKind& value) { json = name_of(value); }
void from_json(const Json& json, FindingKind& value) { value = parse_finding_kind(json.get<std::string>()); }

NLOHMANN_JSON_SERIALIZE_ENUM(EmbeddedFile::Role, {{EmbeddedFile::Role::source, "source"},
                                                  {EmbeddedFile::Role::experiment, "experiment"},
                                                  {EmbeddedFile::Role::input, "input"},
                                                  {EmbeddedFile::Role::header, "header"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ObjectCreated::Role, {{ObjectCreated::Role::kernel, "kernel"},
                                                   {ObjectCreated::Role::allocation, "allocation"},
                                                   {ObjectCreated::Role::view, "view"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Operand::Mapping, {{Operand::Mapping::none, "none"},
                                                {Operand::Mapping::same, "same"},
                                                {Operand::Mapping::transposed, "transposed"}})

BUFSCOPE_JSON_WITH((l1_bytes, l1_ways), DeviceInfo, id, backend, name, driver, kind, compute_units, memory_bytes,
                   max_allocation_bytes, base_alignment_bytes, pitch_alignment_bytes, max_pitch_bytes, warp_size,
                   cache_line_bytes, cache_bytes, local_memory_bytes, max_block_threads, max_block, max_grid, has_f64)
BUFSCOPE_JSON(UnavailableBackend, backend, reason)
BUFSCOPE_JSON(DeviceList, devices, unavailable)
BUFSCOPE_JSON(Contents, id, size_bytes, chunks)
BUFSCOPE_JSON(RowByte, row, byte)
BUFSCOPE_JSON(Footprint, front_bytes, size_bytes, rear_bytes)
BUFSCOPE_JSON(Layout, offset_bytes, extent, type, pitch_bytes)
BUFSCOPE_JSON(Operand, object, output, mapping)
BUFSCOPE_JSON(RunStarted, step, device)
BUFSCOPE_JSON_WITH((place), EmbeddedFile, step, role, name, contents)
BUFSCOPE_JSON(ObjectCreated, step, object, role, name, type, footprint)
BUFSCOPE_JSON(LayoutSet, step, object, allocation, layout)
BUFSCOPE_JSON(CountChanged, step, object, taken, holder, count, driver_count)
BUFSCOPE_JSON(Snapshot, step, allocation, contents, uninitialised)
BUFSCOPE_JSON_WITH((parameters, per_lane, compiler, compiler_log, not_checked), Launch, step, kernel, variant, operands,
                   extent, tile, lanes, covered, block, grid, predicate, bitmap, active, moved_bytes, samples_ms,
                   bitmap_ms, compile_ms, upload_ms, download_ms)
BUFSCOPE_JSON(SourceLine, file, line)
BUFSCOPE_JSON(LaunchShape, grid, block, shared_bytes, offset, dimensions)
BUFSCOPE_JSON(Counts, requests, cost, ideal, bytes, cache_lines)
BUFSCOPE_JSON(Traffic, load, store, atomic)
BUFSCOPE_JSON(LineTraffic, at, instructions, lanes, global, shared)
BUFSCOPE_JSON(Branch, id, at, on, off, visits, divergent, lanes, lanes_on)
BUFSCOPE_JSON(TracedBuffer, allocation, address, global, reach)
BUFSCOPE_JSON(Trace, step, global, shared, buffers, lines, branches, printed, ptx, ptx_name, entry, shape, parameters,
              local_bytes, blocks_per_group, independent)
BUFSCOPE_JSON(Captured, step, command, status, signal, notes, tables)
BUFSCOPE_JSON(CitedCall, role, step)
BUFSCOPE_JSON_WITH((at, block, thread, minor, site, cited, kept, allowed), Finding, step, kind, allocation, object,
                   message, hint, bytes, first, mask, count)
BUFSCOPE_JSON(Copy, step, source, source_bytes, destination, destination_bytes)
BUFSCOPE_JSON(Comparison, step, object, reference, compared, differing, largest_error)
NLOHMANN_JSON_SERIALIZE_ENUM(Sweep::State, {{Sweep::State::cancelled, "cancelled"},
                                            {Sweep::State::settled, "settled"},
                                            {Sweep::State::out_of_time, "out of time"}})
BUFSCOPE_JSON(SweepAxis, name, values)
BUFSCOPE_JSON(SweptBuffer, name, layout)
BUFSCOPE_JSON(SweepPoint, refusal, fault, device, kernels, buffers, pitch_bytes, memory_bytes, padding_bytes, elements,
              moved_bytes, first_ms, rounds_ms, counts)
BUFSCOPE_JSON(SweptDevice, info, copied_bytes, copy_ms)
BUFSCOPE_JSON(Sweep, step, over, series, cold, least_difference, state, devices, points, warnings, buffers, launches)

namespace {

// In the order of Event's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<Event>> event_names{
    "started", "file", "created",    "layout", "count", "snapshot", "launch",
    "finding", "copy", "comparison", "trace",  "sweep", "captured"};

template <std::size_t I = 0>
Event event_named(const std::string& name, const Json& json) {
  if constexpr (I == event_names.size()) {
    refuse("it has an unknown event \"{}\"", name);
  } else {
    if (name == event_names[I]) return json.get<std::variant_alternative_t<I, Event>>();
    return event_named<I + 1>(name, json);
  }
}

}  // namespace

Json event_to_json(const Event& event) {
  Json json = std::visit([](const auto& what) { return Json(what); }, event);
  json["event"] = event_names[event.index()];
  return json;
}

Event event_from_json(const Json& json) { return event_named(json.at("event").get<std::string>(), json); }

}  // namespace bufscope
