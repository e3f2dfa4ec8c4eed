#include "core/programs/logs.hpp"

#include <algorithm>
#include <chrono>
#include <queue>

#include "core/programs/layouts.hpp"
#include "core/programs/log_records.hpp"
#include "core/programs/logged_facts.hpp"
#include "core/programs/logged_texts.hpp"
#include "core/recording/call_completer.hpp"
#include "core/support/text.hpp"

namespace bufscope {

/// What the readers of all logs share.
struct LogMerger {
  Recording& recording;
  ContentsWriter& contents;
  LoggedTexts texts{recording};
  CallCompleter completer{recording};
  LoggedExtras extras;
  ChangedRows changed;
  std::optional<Int64> start_ns;  ///< Of the first call.
};

struct LoggedStack {
  std::vector<logged::Place> places;
  std::vector<logged::ScriptLine> script;
  std::optional<FrameId> innermost;
};

/// One process's log. A program that writes where it should not may have damaged it, so every number is checked.
class LogReader {
 public:
  explicit LogReader(LogMerger& merger) : merger_(merger), recording_(merger.recording) {}

  /// Takes the next call and all up to the one after. Returns that one's time, or nothing at the end.
  std::optional<Int64> advance(bool take_call) {
    try {
      for (std::optional<LogRecords::Record> record; !is_damaged_ && (record = calls.next()); calls.skip(*record)) {
        tail_ = record->contents;
        if (record->kind == logged::Record::called && !std::exchange(take_call, false))
          return body<logged::Called>().time_ns;
        take(record->kind);
      }
    } catch (const std::out_of_range&) {
      is_damaged_ = true;
      recording_.program->notes.push_back(
          fmt::format("Process {} overwrote part of its log. Its later calls are missing.", process_));
    }
    return std::nullopt;
  }

  /// A time whose command has not been read waits for it, unless all are.
  void take_times(bool all_are_read) {
    for (auto record = times.next(); record && record->contents.size() == sizeof(logged::Timed);
         record = times.next()) {
      if (!take_time(load<logged::Timed>(record->contents.data())) && !all_are_read) return;
      times.skip(*record);
    }
  }

  LogRecords calls;
  LogRecords times;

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

  // These two are for changing the row.
  RecordedObject& object_row(ObjectId own) {
    RecordedObject& row = recording_.objects.at(index_of(object(own)));
    merger_.changed.objects.push_back(index_of(row.id));
    return row;
  }
  RecordedStep& call(Int32 own) {
    RecordedStep& row = recording_.steps.at(steps_.at(own) - 1);
    merger_.changed.steps.push_back(row.step - 1);
    return row;
  }

  void take(logged::Record record) {
    using enum logged::Record;
    switch (record) {
      case started: process_ = body<logged::Started>().process; return;
      case logged::Record::text:
        return texts_.push_back(merger_.texts.text({reinterpret_cast<const char*>(tail_.data()), tail_.size()}));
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
      case timed: break;
      case chunk: return chunks_.push_back({tail_.data() - calls.bytes().data(), std::ssize(tail_)});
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
    if (!stack.innermost) stack.innermost = merger_.texts.stack(stack.places, stack.script);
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
    if (!merger_.start_ns) merger_.start_ns = called.time_ns;
    // A process that was held up may show a call only after another's later one was read.
    const Int64 earliest_ns = recording_.steps.empty() ? 0 : recording_.steps.back().time_ns;
    recording_.steps.push_back({.step = recording_.step_count() + 1,
                                .action = counts ? called.action : Action::other,
                                .function = text(called.function),
                                .stack = innermost_of(called.stack),
                                .object = object(called.object),
                                .time_ns = std::max(called.time_ns - *merger_.start_ns, earliest_ns),
                                .process = process_,
                                .thread = called.thread});
    steps_.push_back(recording_.step_count());
    work_of_call_.push_back(no_work);
    const RecordedStep& row = recording_.steps.back();
    if (count_change_of(row) == 0) return;
    const RecordedObject& counted = object_row(called.object);
    // Two threads that release at once both find the object alive.
    if (counted.count_after(last_step) + count_change_of(row) < 0 || counted.destroyed != 0)
      recording_.add(Misuse{row.step, row.object});
    merger_.completer.complete(row);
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
    // The program may be built again once its kernels are gone.
    if (const ProgramCode* code = recording_.program_of(id)) recording_.objects.back().code = *code;
    merger_.completer.complete(recording_.objects.back());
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
    merger_.completer.complete(launch);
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
    work_of_call_[work.step] = rows.size();
    work.step = steps_[work.step];
    rows.push_back(work);
  }

  bool take_time(const logged::Timed& timed) {
    if (timed.call < 0 || timed.call >= std::ssize(steps_) || work_of_call_[timed.call] == no_work) return false;
    const std::size_t index = work_of_call_[timed.call];
    if (recording_.step_at(steps_[timed.call])->action == Action::launch) {
      recording_.launches[index].device_ns = timed.device_ns;
      merger_.changed.launches.push_back(index);
    } else {
      recording_.transfers[index].device_ns = timed.device_ns;
      merger_.changed.transfers.push_back(index);
    }
    return true;
  }

  void take_snapshot(const logged::SnapshotTaken& taken) {
    const std::vector<Int32> chunks = items<Int32>();
    ContentsId& contents = contents_with_[chunks];
    if (contents == ContentsId{}) {
      contents = merger_.contents.add(object_row(taken.object).footprint.size_bytes, [&](Int64 offset, ByteSpan into) {
        const auto [start, size] = chunks_.at(chunks.at(offset / chunk_bytes));
        std::copy_n(calls.bytes().begin() + start, std::min(size, std::ssize(into)), into.begin());
      });
    }
    const Launch& launch = recording_.launches.at(work_of_call_.at(taken.call));
    for (LaunchArgument& argument : std::span(recording_.arguments).subspan(launch.first_argument, launch.arguments)) {
      if (object_of(argument) != object(taken.object)) continue;
      merger_.changed.arguments.push_back(&argument - recording_.arguments.data());
      if (taken.after != 0) {
        argument.after = contents;
      } else {
        argument.before = contents;
      }
    }
  }

  static constexpr std::size_t no_work = std::numeric_limits<std::size_t>::max();

  bool is_damaged_ = false;
  ByteView tail_;
  LogMerger& merger_;
  Recording& recording_;
  LoggedFacts facts_{recording_, merger_.contents};
  Int32 process_ = 0;
  // By the log's own numbers, which count from 1.
  std::vector<TextId> texts_{1};
  std::vector<LoggedStack> stacks_{1};
  std::vector<ObjectId> objects_{1};
  std::vector<StepNumber> steps_{0};
  std::vector<std::pair<Int64, Int64>> chunks_{1};  ///< Where each starts in the file, and its size.
  std::vector<std::size_t> work_of_call_{no_work};  ///< Among the launches or the transfers.
  std::map<std::vector<Int32>, ContentsId> contents_with_;
};

struct Logs::Readers {
  LogMerger merger;
  std::map<std::string, LogReader> by_name;
};

Logs::Logs(Path folder, Recording& recording, ContentsWriter& contents)
    : folder_(std::move(folder)), readers_(new Readers{{recording, contents}}) {}

Logs::~Logs() = default;

// A call is in its log before it has any effect. So whatever led to one from before now is there too, and comes first.
Int64 Logs::follow(Int64 most_calls) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  const Int64 calls = read(now.count(), most_calls);
  for (auto& [name, log] : readers_->by_name) log.take_times(false);
  return calls;
}

void Logs::finish() {
  read(std::numeric_limits<Int64>::max(), std::numeric_limits<Int64>::max());
  for (auto& [name, log] : readers_->by_name) log.take_times(true);
  readers_->merger.completer.add_snapshots();
}

Int64 Logs::read(Int64 until_ns, Int64 most_calls) {
  // libdw would ask these servers for every library that has no debug information.
  ::unsetenv("DEBUGINFOD_URLS");
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const Path& path = entry.path();
    if (!path.stem().string().starts_with(logged::file_prefix)) continue;
    LogReader& log = readers_->by_name.try_emplace(path.stem(), readers_->merger).first->second;
    (path.extension() == logged::times_extension ? log.times : log.calls).look_again(path);
  }

  using Turn = std::pair<Int64, LogReader*>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  const auto advance = [&](LogReader& log, bool take_call) {
    if (const std::optional<Int64> time = log.advance(take_call); time && *time <= until_ns) turns.emplace(*time, &log);
  };
  for (auto& [name, log] : readers_->by_name) advance(log, false);
  Int64 calls = 0;
  for (; !turns.empty() && calls < most_calls; ++calls) {
    LogReader& next = *turns.top().second;
    turns.pop();
    advance(next, true);
  }
  return calls;
}

Int64 Logs::processes() const { return std::ssize(readers_->by_name); }

ChangedRows Logs::take_changes() { return std::exchange(readers_->merger.changed, {}); }

LoggedExtras& Logs::extras() { return readers_->merger.extras; }

}  // namespace bufscope
