// The members of each stored struct by name, which gives both its JSON and its table's columns. Renaming a member
// changes the file format. The header is heavy: include it from this folder's source files only.
#pragma once

#include <concepts>

#include "core/recording/rows.hpp"
#include "core/support/json.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& value) { to = value ? json(*value) : json(); }
  static void from_json(const json& from, std::optional<T>& value) {
    value = from.is_null() ? std::nullopt : std::optional(from.get<T>());
  }
};

namespace bufscope {

template <class T>
struct Members;

template <class T>
concept HasMembers = requires {
  sizeof(Members<T>);
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BUFSCOPE_VISIT(member) visit(#member, value.member);
#define BUFSCOPE_TABLE(Type, table_name, ...)                                \
  template <>                                                                \
  struct Members<Type> {                                                     \
    static constexpr const char* table = table_name;                         \
    static void for_each(auto& value, const auto& visit) {                   \
      NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(BUFSCOPE_VISIT, __VA_ARGS__)) \
    }                                                                        \
  };
// For a struct that is stored inside others.
#define BUFSCOPE_PART(Type, ...) BUFSCOPE_TABLE(Type, "", __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

BUFSCOPE_PART(DeviceInfo, id, backend, name, driver, kind, compute_units, memory_bytes, max_allocation_bytes,
              base_alignment_bytes, pitch_alignment_bytes, max_pitch_bytes, warp_size, cache_line_bytes, cache_bytes,
              local_memory_bytes, max_block_threads, max_block, max_grid, has_f64, l1_bytes, l1_ways)
BUFSCOPE_PART(UnavailableBackend, backend, reason)
BUFSCOPE_PART(DeviceList, devices, unavailable)
BUFSCOPE_PART(RowByte, row, byte)
BUFSCOPE_PART(Footprint, front_bytes, size_bytes, rear_bytes)
BUFSCOPE_PART(Layout, offset_bytes, extent, type, pitch_bytes, slice_rows, spare_rows)
BUFSCOPE_PART(Sampling, address, is_linear, has_unit_coordinates, is_seamless, border_bits)
BUFSCOPE_PART(Texture, handle, address, shape, type, size, pitch_bytes, slice_pitch_bytes, order, is_normalized,
              is_srgb, is_array, is_writable, sampling)
BUFSCOPE_PART(ImageCodes, type, channel_order, channel_type, sampler)
BUFSCOPE_PART(ProgramCode, source, options, folder)
BUFSCOPE_PART(TransferSide, object, origin, row_pitch, slice_pitch)
BUFSCOPE_PART(Operand, object, output, mapping)
BUFSCOPE_PART(SourceLine, file, line)
BUFSCOPE_PART(ThreadId, block, thread)
BUFSCOPE_PART(LaunchShape, grid, block, shared_bytes, offset, dimensions, is_cooperative)
BUFSCOPE_PART(ChildLaunch, kernel, shape)
BUFSCOPE_PART(Counts, requests, cost, ideal, bytes, cache_lines)
BUFSCOPE_PART(Traffic, load, store, atomic)
BUFSCOPE_PART(LineTraffic, at, instructions, lanes, global, shared, texture)
BUFSCOPE_PART(Branch, id, at, on, off, visits, divergent, lanes, lanes_on, guards)
BUFSCOPE_PART(LanePattern, size_bytes, stride_bytes, offset_bytes, run, lanes)
BUFSCOPE_PART(WorstRequest, at, pattern)
BUFSCOPE_PART(OtherAccess, kind, access, at, by)
BUFSCOPE_PART(UseOfValue, how, at)
BUFSCOPE_PART(TracedBuffer, allocation, address, host_address, row_step_bytes, global, reach, worst_load, worst_store,
              texture, heap, reading_lines, writing_lines)
BUFSCOPE_PART(StridedRuns, first, run_bytes, stride_bytes, count, group, left_out)
BUFSCOPE_PART(StoredBytes, runs, bits, first_word)
BUFSCOPE_PART(CitedCall, role, step)
BUFSCOPE_PART(SweepAxis, name, values)
BUFSCOPE_PART(SweptBuffer, name, layout)
BUFSCOPE_PART(SweptDevice, info, copied_bytes, copy_ms)
BUFSCOPE_PART(SweepPoint, refusal, fault, device, kernels, buffers, pitch_bytes, memory_bytes, padding_bytes, elements,
              moved_bytes, first_ms, rounds_ms, counts)

BUFSCOPE_TABLE(RunInfo, "run", device, findings_are_saved)
BUFSCOPE_TABLE(ProgramRun, "program", command, status, signal, finished, notes, unseen_makers)
BUFSCOPE_TABLE(Text, "texts", text)
BUFSCOPE_TABLE(Contents, "contents", id, size_bytes, chunks)
BUFSCOPE_TABLE(EmbeddedFile, "files", role, name, contents, place)
BUFSCOPE_TABLE(StackFrame, "frames", offset, function, file, module, line, caller)
BUFSCOPE_TABLE(RecordedStep, "steps", step, action, function, stack, object, made, time_ns, process, thread, status,
               note)
BUFSCOPE_TABLE(ObjectRow, "objects", id, kind, name, type, footprint, parent, origin_bytes, made, destroyed, title,
               code, label, image)
BUFSCOPE_TABLE(LayoutSet, "layouts", object, allocation, layout, basis)
BUFSCOPE_TABLE(CountChanged, "counts", step, object, taken, holder, count, driver_count)
BUFSCOPE_TABLE(Snapshot, "snapshots", step, allocation, contents, uninitialised, before_launch)
BUFSCOPE_TABLE(Misuse, "misuses", step, object)
BUFSCOPE_TABLE(Launch, "launches", step, name, kernel, global, block, offset, dimensions, first_argument, arguments,
               device_ns)
BUFSCOPE_TABLE(LaunchArgument, "arguments", value, offset_bytes, before, after, pointee, name, type, kind, size_bytes)
BUFSCOPE_TABLE(Transfer, "transfers", step, kind, from, to, region, device_ns, rules)
BUFSCOPE_TABLE(Tiling, "tilings", step, variant, operands, extent, tile, lanes, covered, per_lane, predicate, bitmap,
               active, moved_bytes)
BUFSCOPE_TABLE(Timing, "timings", step, samples_ms, bitmap_ms, compile_ms, upload_ms, download_ms)
BUFSCOPE_TABLE(Compilation, "compilations", step, compiler, log)
BUFSCOPE_TABLE(Trace, "traces", step, global, shared, texture, worst_shared, buffers, lines, branches, printed,
               textures, ptx, ptx_name, entry, shape, parameters, local_bytes, variables, blocks_per_group, independent)
BUFSCOPE_TABLE(Effects, "effects", step, allocation, given, outputs, parts, written, poisoned, read, undefined, dropped,
               raced, raced_harmlessly, misaligned, unwatched_from)
BUFSCOPE_TABLE(Incident, "incidents", step, kind, allocation, offset, far_bytes, far_bytes_cut_short, text, at, by,
               access, other, use, child)
BUFSCOPE_TABLE(Trespass, "trespasses", step, allocation, offset, bytes, writes, pending, pending_writes, rule)
BUFSCOPE_TABLE(Comparison, "comparisons", step, object, reference, compared, differing, largest_error, detail, bytes,
               some_unwritten)
BUFSCOPE_TABLE(Allowance, "allowances", step, kind, kernel)
BUFSCOPE_TABLE(Guess, "guesses", step, topic, buffer, question)
BUFSCOPE_TABLE(NotChecked, "not_checked", step, what)
BUFSCOPE_TABLE(Sweep, "sweep", over, series, cold, least_difference, state, devices, points, warnings, buffers,
               launches)
BUFSCOPE_TABLE(Finding, "saved_findings", step, kind, allocation, object, message, hint, bytes, first, marked, count,
               at, block, thread, minor, site, cited, kept)

/// These are stored by their names.
template <class T>
concept IsNamed = std::same_as<T, FindingKind> || std::same_as<T, FaultKind> || std::same_as<T, AccessKind> ||
    std::same_as<T, ElementType> || std::same_as<T, EmbeddedFile::Role> || std::same_as<T, Sweep::State>;

NLOHMANN_JSON_SERIALIZE_ENUM(EmbeddedFile::Role, {{EmbeddedFile::Role::source, "source"},
                                                  {EmbeddedFile::Role::experiment, "experiment"},
                                                  {EmbeddedFile::Role::input, "input"},
                                                  {EmbeddedFile::Role::header, "header"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Operand::Mapping, {{Operand::Mapping::none, "none"},
                                                {Operand::Mapping::same, "same"},
                                                {Operand::Mapping::transposed, "transposed"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Sweep::State, {{Sweep::State::cancelled, "cancelled"},
                                            {Sweep::State::settled, "settled"},
                                            {Sweep::State::out_of_time, "out of time"}})
NLOHMANN_JSON_SERIALIZE_ENUM(FaultKind, {{FaultKind::crash, "crash"},
                                         {FaultKind::timeout, "timeout"},
                                         {FaultKind::read, "read"},
                                         {FaultKind::write, "write"},
                                         {FaultKind::used_read, "used read"},
                                         {FaultKind::undefined_read, "undefined read"},
                                         {FaultKind::host_pointer, "host pointer"},
                                         {FaultKind::misaligned, "misaligned"},
                                         {FaultKind::race, "race"},
                                         {FaultKind::harmless_race, "harmless race"},
                                         {FaultKind::freed_memory, "freed memory"},
                                         {FaultKind::bad_free, "bad free"},
                                         {FaultKind::barrier_divergence, "barrier divergence"}})
NLOHMANN_JSON_SERIALIZE_ENUM(AccessKind,
                             {{AccessKind::load, "load"}, {AccessKind::store, "store"}, {AccessKind::atomic, "atomic"}})
NLOHMANN_JSON_SERIALIZE_ENUM(RaceKind, {{RaceKind::conflict, "conflict"},
                                        {RaceKind::lost_update, "lost update"},
                                        {RaceKind::narrow_scope, "narrow scope"},
                                        {RaceKind::volatile_data, "volatile data"},
                                        {RaceKind::equal_values, "equal values"},
                                        {RaceKind::first_read, "first read"},
                                        {RaceKind::volatile_exchange, "volatile exchange"},
                                        {RaceKind::copy_in_flight, "copy in flight"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ValueUse, {{ValueUse::branch, "branch"},
                                        {ValueUse::address, "address"},
                                        {ValueUse::global_memory, "global memory"},
                                        {ValueUse::printed, "printed"}})

inline void to_json(Json& json, const Extent<2>& value) { json = {{"height", value[0]}, {"width", value[1]}}; }
inline void from_json(const Json& json, Extent<2>& value) {
  value = Extent<2>(json.at("height").get<Int64>(), json.at("width").get<Int64>());
}

inline void to_json(Json& json, const ElementType& value) { json = name_of(value); }
inline void from_json(const Json& json, ElementType& value) { value = parse_element_type(json.get<std::string>()); }

inline void to_json(Json& json, const FindingKind& value) { json = name_of(value); }
inline void from_json(const Json& json, FindingKind& value) { value = parse_finding_kind(json.get<std::string>()); }

template <HasMembers T>
void to_json(Json& json, const T& value) {
  Members<T>::for_each(value, [&](const char* name, const auto& member) { json[name] = member; });
}

/// A member whose key is missing keeps its default.
template <HasMembers T>
void from_json(const Json& json, T& value) {
  Members<T>::for_each(value, [&](const char* name, auto& member) {
    if (json.contains(name)) json.at(name).get_to(member);
  });
}

/// Calls `visit` with an empty row of each table, in their order.
template <class Visit>
void for_each_table(const Visit& visit) {
  [&]<class... Rows>(std::variant<Rows...>*) { (visit(Rows{}), ...); }(static_cast<Row*>(nullptr));
}

}  // namespace bufscope
