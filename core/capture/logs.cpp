#include "core/capture/logs.hpp"

#include <algorithm>
#include <deque>
#include <queue>
#include <set>
#include <unordered_map>

#include "core/capture/log_format.hpp"
#include "core/capture/symbols.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

/// What all logs share: the capture, in which equal texts and frames stand once.
class Merger {
 public:
  Merger(ReadLogs& result, ContentsWriter& writer) : all(result), capture(result.capture), contents(writer) {}

  TextId text(std::string_view words) {
    if (words.empty()) return {};
    const auto [entry, is_new] = texts_.try_emplace(std::string(words), TextId{static_cast<Int32>(texts_.size()) + 1});
    if (is_new) {
      capture.characters.insert(capture.characters.end(), words.begin(), words.end());
      capture.text_ends.push_back(std::ssize(capture.characters));
    }
    return entry->second;
  }

  /// Without the loader's frames at its inner end, or what starts main() or a thread at its outer end.
  FrameId stack(std::span<const logged::Place> places) {
    const auto lies_in = [&](const logged::Place& place, std::string_view name) {
      return capture.text(place.module).find(name) != std::string_view::npos;
    };
    while (!places.empty() && lies_in(places.front(), "/libOpenCL.so")) places = places.subspan(1);
    if (places.size() > 2 && lies_in(places[places.size() - 2], "/libc.so")) places = places.first(places.size() - 1);
    while (places.size() > 1 && lies_in(places.back(), "/libc.so")) places = places.first(places.size() - 1);
    FrameId caller{};
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      const std::vector<FrameRow>& rows = frames_at(*place);
      for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
        const auto [entry, is_new] =
            frames_.try_emplace({row->offset, row->function, row->file, row->module, row->line, caller},
                                FrameId{static_cast<Int32>(frames_.size()) + 1});
        if (is_new) capture.frames.emplace_back(*row).caller = caller;
        caller = entry->second;
      }
    }
    return caller;
  }

  ReadLogs& all;
  Capture& capture;
  ContentsWriter& contents;
  std::vector<Int64> counts;  ///< Each object's references.

 private:
  const std::vector<FrameRow>& frames_at(const logged::Place& place) {
    std::vector<FrameRow>& rows = places_[{place.module, place.offset}];
    if (!rows.empty()) return rows;
    for (const Symbol& symbol : symbols_.at(std::string(capture.text(place.module)), place.offset))
      rows.push_back(
          {symbol.line > 0 ? 0 : place.offset, text(symbol.function), text(symbol.file), place.module, symbol.line});
    return rows;
  }

  Symbols symbols_;
  std::unordered_map<std::string, TextId> texts_;
  std::map<std::pair<TextId, Int64>, std::vector<FrameRow>> places_;
  std::map<std::tuple<Int64, TextId, TextId, TextId, Int32, FrameId>, FrameId> frames_;
};

/// One process's log. A program that writes where it should not may have damaged it, so every number is checked.
class LogReader {
 public:
  LogReader(const Path& path, Merger& merger)
      : file_(path), rest_(file_.bytes()), merger_(merger), capture_(merger.capture) {}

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
      capture_.notes.push_back(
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
  [[nodiscard]] std::string words(TextId own) const { return std::string(capture_.text(text(own))); }
  [[nodiscard]] ObjectId object(ObjectId own) const { return objects_.at(static_cast<std::size_t>(own)); }
  [[nodiscard]] ObjectRow& object_row(ObjectId own) const {
    return capture_.objects.at(static_cast<std::size_t>(object(own)) - 1);
  }
  [[nodiscard]] CallRow& call(Int32 own) const { return capture_.calls.at(steps_.at(own) - 1); }

  void take(logged::Record record) {
    using enum logged::Record;
    switch (record) {
      case started: process_ = body<logged::Started>().process; return;
      case logged::Record::text:
        return texts_.push_back(merger_.text({reinterpret_cast<const char*>(tail_.data()), tail_.size()}));
      case stack: return take_stack(items<logged::Place>());
      case device: return take_device(body<logged::Device>());
      case extension: return merger_.all.extensions.push_back(words(body<logged::Extension>().function));
      case called: return take_call(body<logged::Called>());
      case failed: return take_failure(body<logged::Failed>());
      case misused: return take_misuse(body<logged::Misused>());
      case made: return take_object(body<logged::Made>().row);
      case destroyed: object_row(body<logged::Destroyed>().object).destroyed = steps_.back(); return;
      case built: return take_program(body<logged::Built>());
      case launched: return take_launch(body<logged::Launched>().row);
      case moved: return take_transfer(body<logged::Moved>().row);
      case timed: return take_time(body<logged::Timed>());
      case piece: return pieces_.push_back(tail_);
      case shot: return take_snapshot(body<logged::Shot>());
      case noted: return take_note(body<logged::Noted>());
    }
    throw std::out_of_range("record");
  }

  void take_stack(std::vector<logged::Place> places) {
    for (logged::Place& place : places) place.module = text(place.module);
    stacks_.push_back(merger_.stack(places));
  }

  void take_device(const logged::Device& device) {
    if (!merger_.all.device.id.empty()) return;
    merger_.all.device = {.id = "opencl",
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
    capture_.calls.push_back({.time_ns = called.time_ns,
                              .object = object(called.object),
                              .action = counts ? called.action : Action::other,
                              .function = text(called.function),
                              .stack = stacks_.at(called.stack),
                              .process = process_,
                              .thread = called.thread});
    steps_.push_back(capture_.step_count());
    CallRow& row = capture_.calls.back();
    if (count_change_of(row) == 0) return;
    Int64& count = merger_.counts[static_cast<Int64>(row.object) - 1];
    // Two threads that release at once both find the object alive.
    if (count + count_change_of(row) < 0 || capture_.object(row.object).destroyed != 0) row.released = row.object;
    count += count_change_of(row);
  }

  void take_failure(const logged::Failed& failed) { call(failed.call).status = failed.status; }
  void take_misuse(const logged::Misused& misused) { call(misused.call).released = object(misused.object); }
  void take_note(const logged::Noted& noted) { call(noted.call).note = text(noted.text); }

  void take_object(ObjectRow row) {
    if (row.kind < ObjectKind::context || row.kind > ObjectKind::event) throw std::out_of_range("kind");
    CallRow& maker = call(row.made);
    row.made = steps_[row.made];
    row.parent = object(row.parent);
    row.title = text(row.title);
    capture_.objects.push_back(row);
    merger_.counts.push_back(1);
    maker.made = objects_.emplace_back(ObjectId{std::ssize(capture_.objects)});
  }

  void take_program(const logged::Built& built) {
    ObjectRow& program = object_row(built.program);
    program.source = text(built.source);
    program.options = text(built.options);
    program.folder = text(built.folder);
  }

  void take_launch(LaunchRow launch) {
    std::vector<ArgumentRow> arguments = items<ArgumentRow>();
    for (ArgumentRow& argument : arguments) {
      argument.name = text(argument.name);
      argument.type = text(argument.type);
      if (argument.kind == ArgumentRow::Kind::object) argument.value = static_cast<Int64>(object(object_of(argument)));
      if (argument.kind == ArgumentRow::Kind::long_bytes)
        argument.value = static_cast<Int64>(texts_.at(argument.value));
    }
    launch.kernel = object(launch.kernel);
    launch.first_argument = static_cast<Int32>(capture_.arguments.size());
    launch.arguments = static_cast<Int32>(arguments.size());
    attach(launch, Action::launch, capture_.launches);
    capture_.arguments.insert(capture_.arguments.end(), arguments.begin(), arguments.end());
  }

  void take_transfer(TransferRow transfer) {
    transfer.from.object = object(transfer.from.object);
    transfer.to.object = object(transfer.to.object);
    attach(transfer, Action::transfer, capture_.transfers);
  }

  template <class Row>
  void attach(Row row, Action action, std::vector<Row>& rows) {
    CallRow& owner = call(row.step);
    owner.action = action;
    owner.row = static_cast<Int32>(rows.size());
    row.step = steps_[row.step];
    rows.push_back(row);
  }

  void take_time(const logged::Timed& timed) {
    const CallRow& owner = call(timed.call);
    if (owner.action == Action::launch) capture_.launches[owner.row].device_ns = timed.device_ns;
    if (owner.action == Action::transfer) capture_.transfers[owner.row].device_ns = timed.device_ns;
  }

  void take_snapshot(const logged::Shot& shot) {
    static_assert(logged::piece_bytes == chunk_bytes);
    const std::vector<Int32> pieces = items<Int32>();
    ContentsId& contents = contents_with_[pieces];
    if (contents == ContentsId{}) {
      contents = merger_.contents.add(object_row(shot.object).size_bytes, [&](Int64 offset, ByteSpan into) {
        const ByteView piece = pieces_.at(pieces.at(offset / chunk_bytes));
        std::copy_n(piece.begin(), std::min(piece.size(), into.size()), into.begin());
      });
    }
    const LaunchRow& launch = capture_.launches.at(call(shot.call).row);
    for (ArgumentRow& argument : std::span(capture_.arguments).subspan(launch.first_argument, launch.arguments)) {
      if (object_of(argument) == object(shot.object)) (shot.after != 0 ? argument.after : argument.before) = contents;
    }
  }

  MappedFile file_;
  ByteView rest_;
  ByteView tail_;
  Merger& merger_;
  Capture& capture_;
  Int32 process_ = 0;
  // By the log's own numbers, which count from 1.
  std::vector<TextId> texts_{1};
  std::vector<FrameId> stacks_{1};
  std::vector<ObjectId> objects_{1};
  std::vector<StepNumber> steps_{0};
  std::vector<ByteView> pieces_{1};
  std::map<std::vector<Int32>, ContentsId> contents_with_;
};

/// Threads may log their launches in another order than their calls.
template <class Row>
void sort_by_step(std::vector<Row>& rows, std::vector<CallRow>& calls) {
  std::ranges::sort(rows, {}, &Row::step);
  for (std::size_t i = 0; i < rows.size(); ++i) calls[rows[i].step - 1].row = static_cast<Int32>(i);
}

}  // namespace

ReadLogs read_logs(const Path& folder, ContentsWriter& contents) {
  ReadLogs all;
  Merger merger(all, contents);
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
  Capture& capture = all.capture;
  for (CallRow& call : capture.calls) call.time_ns = std::max<Int64>(call.time_ns - start, 0);
  sort_by_step(capture.launches, capture.calls);
  sort_by_step(capture.transfers, capture.calls);
  capture.number_objects();
  all.processes = std::ssize(logs);
  return all;
}

}  // namespace bufscope
