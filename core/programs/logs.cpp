#include "core/programs/logs.hpp"

#include <algorithm>
#include <deque>
#include <queue>
#include <set>
#include <unordered_map>

#include "core/programs/layouts.hpp"
#include "core/programs/log_format.hpp"
#include "core/programs/logged_facts.hpp"
#include "core/programs/symbols.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

/// What all logs share: the recording, in which equal texts and frames stand once.
class Merger {
 public:
  Merger(Recording& into, ContentsWriter& writer) : recording(into), contents(writer) {}

  TextId text(std::string_view words) {
    if (words.empty()) return {};
    const auto [entry, is_new] = texts_.try_emplace(std::string(words), TextId{static_cast<Int32>(texts_.size()) + 1});
    if (is_new) recording.texts.emplace_back(words);
    return entry->second;
  }

  /// Without the loader's frames at its inner end, or what starts main() or a thread at its outer end.
  FrameId stack(std::span<const logged::Place> places, std::span<const logged::ScriptLine> script = {}) {
    const auto lies_in = [&](const logged::Place& place, std::string_view name) {
      return recording.text(place.module).find(name) != std::string_view::npos;
    };
    while (!places.empty() &&
           (lies_in(places.front(), "/libOpenCL.so") || lies_in(places.front(), "/lib/bufscope/sim/")))
      places = places.subspan(1);
    if (places.size() > 2 && lies_in(places[places.size() - 2], "/libc.so")) places = places.first(places.size() - 1);
    while (places.size() > 1 && lies_in(places.back(), "/libc.so")) places = places.first(places.size() - 1);
    const auto is_the_interpreter = [&](const logged::Place& place) {
      const std::string name = Path(recording.text(place.module)).filename();
      return name.starts_with("python") || name.starts_with("libpython");
    };
    if (!script.empty()) places = {places.begin(), std::ranges::find_if(places, is_the_interpreter)};

    FrameId caller{};
    for (auto line = script.rbegin(); line != script.rend(); ++line)
      caller = frame({.function = line->function, .file = line->file, .line = line->line}, caller);
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      const std::vector<StackFrame>& rows = frames_at(*place);
      for (auto row = rows.rbegin(); row != rows.rend(); ++row) caller = frame(*row, caller);
    }
    return caller;
  }

  Recording& recording;
  ContentsWriter& contents;
  LoggedExtras extras;
  std::vector<Int64> counts;  ///< Each object's references.

 private:
  FrameId frame(const StackFrame& row, FrameId caller) {
    const auto [entry, is_new] = frames_.try_emplace({row.offset, row.function, row.file, row.module, row.line, caller},
                                                     FrameId{static_cast<Int32>(frames_.size()) + 1});
    if (is_new) recording.frames.emplace_back(row).caller = caller;
    return entry->second;
  }

  const std::vector<StackFrame>& frames_at(const logged::Place& place) {
    std::vector<StackFrame>& rows = places_[{place.module, place.offset}];
    if (!rows.empty()) return rows;
    for (const Symbol& symbol : symbols_.at(std::string(recording.text(place.module)), place.offset))
      rows.push_back(
          {symbol.line > 0 ? 0 : place.offset, text(symbol.function), text(symbol.file), place.module, symbol.line});
    return rows;
  }

  Symbols symbols_;
  std::unordered_map<std::string, TextId> texts_;
  std::map<std::pair<TextId, Int64>, std::vector<StackFrame>> places_;
  std::map<std::tuple<Int64, TextId, TextId, TextId, Int32, FrameId>, FrameId> frames_;
};

struct LoggedStack {
  std::vector<logged::Place> places;
  std::vector<logged::ScriptLine> script;
  std::optional<FrameId> innermost;
};

/// One process's log. A program that writes where it should not may have damaged it, so every number is checked.
class LogReader {
 public:
  LogReader(const Path& path, Merger& merger)
      : file_(path), rest_(file_.bytes()), merger_(merger), recording_(merger.recording) {}

  /// Takes the next call and all up to the one after. Returns that one's time, or nothing at the end.
  std::optional<Int64> advance(bool take_call) {
    try {
      while (rest_.size() >= sizeof(logged::Head)) {
        const auto head = load<logged::Head>(rest_.data());
        if (head.size_bytes < Int32{sizeof head} || round_up(head.size_bytes, 8) > std::ssize(rest_)) break;
        tail_ = rest_.subspan(sizeof head, head.size_bytes - sizeof head);
        if (head.record == logged::Record::called && !std::exchange(take_call, false))
          return body<logged::Called>().time_ns;
        take(head.record);
        rest_ = rest_.subspan(round_up(head.size_bytes, 8));
      }
    } catch (const std::out_of_range&) {
      recording_.program->notes.push_back(
          fmt::format("Process {} overwrote part of its log. Its later calls are missing.", process_));
    }
    return std::nullopt;
  }

 private:
  template <class Body>
  Body body() {
    if (tail_.size() < sizeof(Body)) throw std::out_of_range("record");
    return load<Body>(std::exchange(tail_, tail_.subspan(sizeof(Body))).data());
  }

  template <class Item>
  std::vector<Item> items() {
    std::vector<Item> list;
    while (!tail_.empty()) list.push_back(body<Item>());
    return list;
  }

  [[nodiscard]] TextId text(TextId own) const { return texts_.at(static_cast<std::size_t>(own)); }
  [[nodiscard]] std::string words(TextId own) const { return std::string(recording_.text(text(own))); }
  [[nodiscard]] ObjectId object(ObjectId own) const { return objects_.at(static_cast<std::size_t>(own)); }
  [[nodiscard]] RecordedObject& object_row(ObjectId own) const {
    return recording_.objects.at(static_cast<std::size_t>(object(own)) - 1);
  }
  [[nodiscard]] RecordedStep& call(Int32 own) const { return recording_.steps.at(steps_.at(own) - 1); }

  void take(logged::Record record) {
    using enum logged::Record;
    switch (record) {
      case started: process_ = body<logged::Started>().process; return;
      case logged::Record::text:
        return texts_.push_back(merger_.text({reinterpret_cast<const char*>(tail_.data()), tail_.size()}));
      case stack: return take_stack(items<logged::Place>());
      case device: return take_device(body<logged::Device>());
      case extension: return take_extension(words(body<logged::Extension>().function));
      case called: return take_call(body<logged::Called>());
      case failed: return take_failure(body<logged::Failed>());
      case misused: return take_misuse(body<logged::Misused>());
      case made: return take_object(body<logged::Made>().row);
      case destroyed: object_row(body<logged::Destroyed>().object).destroyed = steps_.back(); return;
      case built: return take_program(body<logged::Built>());
      case launched: return take_launch(body<logged::Launched>().row);
      case moved: return take_transfer(body<logged::Moved>().row);
      case timed: return take_time(body<logged::Timed>());
      case chunk: return chunks_.push_back(tail_);
      case taken: return take_snapshot(body<logged::SnapshotTaken>());
      case noted: return take_note(body<logged::Noted>());
      case fact: return facts_.add(tail_, steps_, objects_);
      case packed: return facts_.add_chunk(tail_);
      case source: return take_source(body<logged::Source>());
      case script_stack: return take_script_stack(body<logged::ScriptStack>());
      case described: return take_layout(body<logged::Described>());
      case remark: return take_remark(words(body<logged::Remark>().text));
      case lacked: merger_.extras.lacked = words(body<logged::Lacked>().what); return;
    }
    throw std::out_of_range("record");
  }

  void take_stack(std::vector<logged::Place> places) {
    for (logged::Place& place : places) place.module = text(place.module);
    stacks_.push_back({.places = std::move(places)});
  }

  void take_script_stack(const logged::ScriptStack& head) {
    LoggedStack stack{stacks_.at(head.native).places, items<logged::ScriptLine>()};
    for (logged::ScriptLine& line : stack.script) line = {text(line.file), text(line.function), line.line};
    stacks_.push_back(std::move(stack));
  }

  /// Naming places takes time, so that waits until a call has the stack.
  FrameId innermost_of(Int32 own) {
    LoggedStack& stack = stacks_.at(own);
    if (!stack.innermost) stack.innermost = merger_.stack(stack.places, stack.script);
    return *stack.innermost;
  }

  void take_source(const logged::Source& source) {
    if (source.text == TextId{}) {
      merger_.extras.sources.insert(words(source.path));
    } else {
      merger_.extras.texts.try_emplace(words(source.path), recording_.text(text(source.text)));
    }
  }

  void take_layout(const logged::Described& described) {
    const ObjectId id = object(described.object);
    recording_.add(LayoutSet{id, id, described.layout, LayoutBasis::stated});
  }

  void take_device(const logged::Device& device) {
    if (!recording_.device.id.empty()) return;
    recording_.device = {.id = "opencl",
                         .backend = "opencl",
                         .name = std::string(trimmed(words(device.name))),
                         .driver = words(device.driver),
                         .kind = words(device.kind),
                         .base_alignment_bytes = device.alignment_bytes,
                         .cache_line_bytes = device.cache_line_bytes};
  }

  // It becomes a launch or a transfer with the record that says which, since a crash may come between the two.
  void take_call(const logged::Called& called) {
    const bool counts = called.action == Action::retain || called.action == Action::release;
    recording_.steps.push_back({.step = recording_.step_count() + 1,
                                .action = counts ? called.action : Action::other,
                                .function = text(called.function),
                                .stack = innermost_of(called.stack),
                                .object = object(called.object),
                                .time_ns = called.time_ns,
                                .process = process_,
                                .thread = called.thread});
    steps_.push_back(recording_.step_count());
    RecordedStep& row = recording_.steps.back();
    if (count_change_of(row) == 0) return;
    Int64& count = merger_.counts[static_cast<Int64>(row.object) - 1];
    // Two threads that release at once both find the object alive.
    if (count + count_change_of(row) < 0 || recording_.object(row.object).destroyed != 0)
      recording_.add(Misuse{row.step, row.object});
    count += count_change_of(row);
  }

  void take_failure(const logged::Failed& failed) { call(failed.call).status = failed.status; }
  void take_misuse(const logged::Misused& misused) {
    recording_.add(Misuse{call(misused.call).step, object_row(misused.object).id});
  }
  void take_extension(const std::string& function) {
    const bool makes_objects =
        function.starts_with("clCreate") || function.starts_with("clEnqueue") || function.starts_with("clImport");
    std::vector<std::string>& makers = recording_.program->unseen_makers;
    if (makes_objects && !std::ranges::binary_search(makers, function))
      makers.insert(std::ranges::upper_bound(makers, function), function);
  }
  void take_note(const logged::Noted& noted) { call(noted.call).note = text(noted.text); }

  void take_remark(const std::string& sentence) {
    std::vector<std::string>& notes = recording_.program->notes;
    if (std::ranges::count(notes, sentence) == 0) notes.push_back(sentence);
  }

  void take_object(const logged::Object& row) {
    if (row.kind < ObjectKind::context || row.kind > ObjectKind::graph) throw std::out_of_range("kind");
    RecordedStep& maker = call(row.made);
    const ObjectId id{std::ssize(recording_.objects) + 1};
    recording_.add(ObjectRow{.id = id,
                             .kind = row.kind,
                             .type = words(row.api_type),
                             .footprint = {row.front_bytes, row.size_bytes, row.rear_bytes},
                             .parent = object(row.parent),
                             .origin_bytes = row.origin_bytes,
                             .made = maker.step,
                             .title = text(row.title),
                             .image = row.image});
    merger_.counts.push_back(1);
    objects_.push_back(id);
    if (row.kind != ObjectKind::variable) maker.made = id;

    if (row.width > 0) {
      recording_.add(LayoutSet{id,
                               id,
                               {0, Extent<2>(row.height, row.width), row.type, row.pitch_bytes, row.slice_rows},
                               row.kind == ObjectKind::image ? LayoutBasis::image : LayoutBasis::stated});
    } else if (row.api_type != TextId{} && row.size_bytes > 0) {
      recording_.add(LayoutSet{id, id, without_rows({Scalar::u8}, row.size_bytes), LayoutBasis::none});
    }
  }

  void take_program(const logged::Built& built) {
    object_row(built.program).code = {text(built.source), text(built.options), text(built.folder)};
  }

  void take_launch(Launch launch) {
    std::vector<LaunchArgument> arguments = items<LaunchArgument>();
    for (LaunchArgument& argument : arguments) {
      argument.name = text(argument.name);
      argument.type = text(argument.type);
      argument.pointee = object(argument.pointee);
      if (argument.kind == LaunchArgument::Kind::object)
        argument.value = static_cast<Int64>(object(object_of(argument)));
      if (argument.kind == LaunchArgument::Kind::long_bytes)
        argument.value = static_cast<Int64>(texts_.at(argument.value));
    }
    launch.kernel = object(launch.kernel);
    launch.name = text(launch.name);
    launch.first_argument = static_cast<Int32>(recording_.arguments.size());
    launch.arguments = static_cast<Int32>(arguments.size());
    attach(launch, Action::launch, recording_.launches);
    recording_.arguments.insert(recording_.arguments.end(), arguments.begin(), arguments.end());
  }

  void take_transfer(Transfer transfer) {
    transfer.from.object = object(transfer.from.object);
    transfer.to.object = object(transfer.to.object);
    attach(transfer, Action::transfer, recording_.transfers);
  }

  template <class Work>
  void attach(Work work, Action action, std::vector<Work>& rows) {
    call(work.step).action = action;
    row_of_call_[work.step] = rows.size();
    work.step = steps_[work.step];
    rows.push_back(work);
  }

  void take_time(const logged::Timed& timed) {
    const Action action = call(timed.call).action;
    if (action == Action::launch) recording_.launches.at(row_of_call_.at(timed.call)).device_ns = timed.device_ns;
    if (action == Action::transfer) recording_.transfers.at(row_of_call_.at(timed.call)).device_ns = timed.device_ns;
  }

  void take_snapshot(const logged::SnapshotTaken& taken) {
    const std::vector<Int32> chunks = items<Int32>();
    ContentsId& contents = contents_with_[chunks];
    if (contents == ContentsId{}) {
      contents = merger_.contents.add(object_row(taken.object).footprint.size_bytes, [&](Int64 offset, ByteSpan into) {
        const ByteView chunk = chunks_.at(chunks.at(offset / chunk_bytes));
        std::copy_n(chunk.begin(), std::min(chunk.size(), into.size()), into.begin());
      });
    }
    const Launch& launch = recording_.launches.at(row_of_call_.at(taken.call));
    for (LaunchArgument& argument : std::span(recording_.arguments).subspan(launch.first_argument, launch.arguments)) {
      if (object_of(argument) != object(taken.object)) continue;
      if (taken.after != 0) {
        argument.after = contents;
      } else {
        argument.before = contents;
      }
    }
  }

  MappedFile file_;
  ByteView rest_;
  ByteView tail_;
  Merger& merger_;
  Recording& recording_;
  LoggedFacts facts_{recording_, merger_.contents};
  Int32 process_ = 0;
  // By the log's own numbers, which count from 1.
  std::vector<TextId> texts_{1};
  std::vector<LoggedStack> stacks_{1};
  std::vector<ObjectId> objects_{1};
  std::vector<StepNumber> steps_{0};
  std::vector<ByteView> chunks_{1};
  std::unordered_map<Int32, std::size_t> row_of_call_;  ///< Among the launches or the transfers.
  std::map<std::vector<Int32>, ContentsId> contents_with_;
};

}  // namespace

Int64 read_logs(const Path& folder, Recording& recording, ContentsWriter& contents, LoggedExtras* extras) {
  // libdw would ask these servers for every library that has no debug information.
  ::unsetenv("DEBUGINFOD_URLS");
  Merger merger(recording, contents);
  std::deque<LogReader> logs;
  using Turn = std::pair<Int64, LogReader*>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  const auto advance = [&](LogReader& log, bool take_call) {
    if (const std::optional<Int64> time = log.advance(take_call)) turns.emplace(*time, &log);
  };
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(logged::file_prefix))
      advance(logs.emplace_back(entry.path(), merger), false);
  }
  const Int64 start = turns.empty() ? 0 : turns.top().first;
  while (!turns.empty()) {
    LogReader& next = *turns.top().second;
    turns.pop();
    advance(next, true);
  }

  for (RecordedStep& call : recording.steps) call.time_ns = std::max<Int64>(call.time_ns - start, 0);
  complete_calls(recording);
  if (extras != nullptr) *extras = std::move(merger.extras);
  return std::ssize(logs);
}

}  // namespace bufscope
