// Format 1 has tables of `events` and `contents`, with a JSON object in each row. A captured program's calls are not
// events, but arrays of the structs below, stored as contents.
#include "core/recording/format_1.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include "core/recording/call_completer.hpp"
#include "core/recording/members.hpp"

namespace bufscope {
namespace {

struct SavedFrame {
  Int64 offset;
  TextId function, file, module;
  Int32 line;
  FrameId caller;
  Int32 unused;
};

struct SavedObject {
  ObjectId parent;
  Int64 size_bytes, origin_bytes, width, height, pitch_bytes;
  ElementType type;
  LayoutBasis basis;
  ObjectKind kind;
  Int32 made, destroyed;
  TextId title, source, options, folder;
};

struct SavedCall {
  Int64 time_ns;
  ObjectId object, made, released;
  Action action;
  TextId function;
  FrameId stack;
  Int32 process, thread, status, row;
  TextId note;
};

struct SavedLaunch {
  Dim3 global, block, offset;
  Int64 device_ns;
  ObjectId kernel;
  Int32 step, dimensions, first_argument, arguments;
};

struct SavedArgument {
  Int64 value;
  ContentsId before, after;
  TextId name, type;
  LaunchArgument::Kind kind;
  Int32 size_bytes;
};

struct SavedTransfer {
  TransferSide from, to;
  Dim3 region;
  Int64 device_ns;
  Transfer::Kind kind;
  Int32 step;
};

class Migration {
 public:
  explicit Migration(Recording& recording) : into_(recording) {}

  void run() {
    into_.findings_are_saved = true;
    for (const Json& json : rows_of("contents")) into_.add(json.get<Contents>());
    for (const Json& json : rows_of("events")) take(json, json.at("event"));
    if (!into_.program) name_the_steps();
  }

 private:
  [[nodiscard]] std::vector<Json> rows_of(const std::string& table) const {
    std::vector<Json> rows;
    into_.file->use([&](SQLite::Database& database) {
      SQLite::Statement select(database, "SELECT json FROM " + table + " ORDER BY id");
      while (select.executeStep()) rows.push_back(Json::parse(select.getColumn(0).getString()));
    });
    return rows;
  }

  TextId text(const std::string& words) {
    into_.texts.push_back(words);
    return TextId{static_cast<Int32>(into_.texts.size())};
  }

  /// The lab's steps had no rows.
  RecordedStep& step(Int64 number) {
    constexpr Int64 most_steps = 2001;
    if (number < 1 || number > std::max<Int64>(most_steps, into_.step_count())) refuse("it has a step {}", number);
    while (into_.step_count() < number) into_.add(RecordedStep{.step = into_.step_count() + 1});
    return into_.steps[number - 1];
  }

  void take(const Json& json, const std::string& event) {
    if (json.at("step") != 0) step(json.at("step"));
    if (event == "started") return static_cast<void>(json.at("device").get_to(into_.device));
    if (event == "file") return into_.add(json.get<EmbeddedFile>());
    if (event == "snapshot") return into_.add(json.get<Snapshot>());
    if (event == "trace") return into_.add(json.get<Trace>());
    if (event == "comparison") return into_.add(json.get<Comparison>());
    if (event == "sweep") return into_.add(json.get<Sweep>());
    if (event == "created") return take_object(json);
    if (event == "layout") return take_layout(json.get<LayoutSet>());
    if (event == "count") return take_count(json.get<CountChanged>());
    if (event == "launch") return take_launch(json);
    if (event == "copy") return take_copy(json);
    if (event == "finding") return take_finding(json);
    if (event == "captured") return take_capture(json);
    refuse("it has an unknown event \"{}\"", event);
  }

  void take_object(const Json& json) {
    const std::map<std::string, ObjectKind> kinds{
        {"allocation", ObjectKind::buffer}, {"view", ObjectKind::view}, {"kernel", ObjectKind::kernel}};
    const auto kind = kinds.find(json.at("role"));
    ObjectRow object = json.get<ObjectRow>();
    if (kind == kinds.end() || json.at("object") != into_.objects.size() + 1)
      refuse("the object {} is out of order", object.name);
    object.id = json.at("object");
    object.kind = kind->second;
    object.made = json.at("step");
    step(object.made).made = object.id;
    into_.add(object);
  }

  void take_layout(LayoutSet set) {
    set.basis = into_.program ? LayoutBasis::user : LayoutBasis::stated;
    into_.add(set);
    if (set.object != set.allocation) into_.object(set.object).parent = set.allocation;
  }

  void take_count(const CountChanged& change) {
    into_.add(change);
    if (change.count == 0) into_.object(change.object).destroyed = change.step;
  }

  void take_launch(const Json& json) {
    Launch launch{.step = json.at("step"),
                  .name = text(json.at("kernel")),
                  .block = json.at("block"),
                  .dimensions = 3,
                  .first_argument = static_cast<Int32>(into_.arguments.size())};
    const Dim3 grid = json.at("grid");
    for (int axis = 0; axis < 3; ++axis) {
      if (__builtin_mul_overflow(grid[axis], launch.block[axis], &launch.global[axis])) refuse("a grid is too large");
    }
    for (const std::string& declaration : json.value("parameters", std::vector<std::string>())) {
      into_.add(LaunchArgument{.type = text(declaration), .kind = LaunchArgument::Kind::not_recorded});
      ++launch.arguments;
    }
    step(launch.step).action = Action::launch;
    into_.add(launch);
    into_.add(json.get<Tiling>());
    if (!json.at("samples_ms").empty()) into_.add(json.get<Timing>());
  }

  void take_copy(const Json& json) {
    const auto side = [&](const std::string& key) {
      const Layout bytes = json.at(key + "_bytes");
      if (bytes.pitch_bytes < 1) refuse("a copy has no pitch");
      return TransferSide{json.at(key),
                          {bytes.offset_bytes % bytes.pitch_bytes, bytes.offset_bytes / bytes.pitch_bytes, 0},
                          bytes.pitch_bytes};
    };
    const Layout bytes = json.at("source_bytes");
    step(json.at("step")).action = Action::transfer;
    into_.add(Transfer{.from = side("source"),
                       .to = side("destination"),
                       .region = {bytes.width(), bytes.height(), 1},
                       .kind = Transfer::Kind::rectangle,
                       .step = json.at("step")});
  }

  void take_finding(const Json& json) {
    Finding finding = json.get<Finding>();
    finding.marked.bits = json.at("mask");
    if (finding.marked.bits != ContentsId{}) finding.marked.runs = StridedRuns::between(0, 0);
    into_.add(finding);
  }

  /// A step's first key in the experiment is its verb. No step follows a crash or a time-out.
  void name_the_steps() {
    const auto file = std::ranges::find(into_.embedded_files, EmbeddedFile::Role::experiment, &EmbeddedFile::role);
    if (file == into_.embedded_files.end()) return;
    const bool ended_early = std::ranges::any_of(into_.findings, [](const Finding& finding) {
      return finding.kind == FindingKind::crash || finding.kind == FindingKind::timeout;
    });
    const OrderedJson experiment = OrderedJson::parse(into_.text(file->contents));
    StepNumber number = 0;
    for (const OrderedJson& one : experiment.at("steps")) {
      if (++number > into_.step_count() && ended_early) return;
      step(number).function = text(one.empty() ? "" : one.begin().key());
    }
    if (ended_early) return;
    step(number + 1).function = text("end");
    step(number + 1).action = Action::end;
  }

  /// Its contents are then no longer needed, and so are not saved again.
  template <class T>
  std::vector<T> take_table(const Json& event, const char* name) {
    static_assert(std::has_unique_object_representations_v<T>);
    const ContentsId id = event.at("tables").at(name);
    ContentsReader contents = into_.reader(id);
    if (contents.size_bytes() > Int64{4} << 30 || contents.size_bytes() % sizeof(T) != 0)
      refuse("its {} have an impossible size", name);
    std::vector<T> rows(contents.size_bytes() / sizeof(T));
    contents.read(0, std::as_writable_bytes(std::span(rows)));
    into_.add(Contents{id});
    return rows;
  }

  void take_capture(const Json& event) {
    if (!into_.steps.empty()) refuse("its capture is not its first");
    into_.add(event.get<ProgramRun>());
    const std::vector<char> characters = take_table<char>(event, "characters");
    Int64 start = 0;
    for (const Int64 end : take_table<Int64>(event, "text_ends")) {
      if (end < start || end > std::ssize(characters)) refuse("a text of it is impossible");
      into_.texts.emplace_back(characters.begin() + std::exchange(start, end), characters.begin() + end);
    }
    for (const SavedFrame& row : take_table<SavedFrame>(event, "frames"))
      into_.add(StackFrame{row.offset, row.function, row.file, row.module, row.line, row.caller});
    for (const SavedObject& row : take_table<SavedObject>(event, "objects")) take_captured_object(row);
    for (const SavedCall& row : take_table<SavedCall>(event, "calls")) {
      into_.add(RecordedStep{into_.step_count() + 1, row.action, row.function, row.stack, row.object, row.made,
                             row.time_ns, row.process, row.thread, row.status, row.note});
      if (row.released != ObjectId{}) into_.add(Misuse{into_.step_count(), row.released});
    }
    for (const SavedLaunch& row : take_table<SavedLaunch>(event, "launches"))
      into_.add(Launch{row.step,
                       {},
                       row.kernel,
                       row.global,
                       row.block,
                       row.offset,
                       row.dimensions,
                       row.first_argument,
                       row.arguments,
                       row.device_ns});
    for (const SavedArgument& row : take_table<SavedArgument>(event, "arguments"))
      into_.add(LaunchArgument{row.value, 0, row.before, row.after, {}, row.name, row.type, row.kind, row.size_bytes});
    for (const SavedTransfer& row : take_table<SavedTransfer>(event, "transfers"))
      into_.add(Transfer{row.from, row.to, row.region, row.device_ns, row.kind, row.step});
    into_.finish();
    CallCompleter completer(into_);
    for (RecordedObject& object : into_.objects) completer.complete(object);
    for (const RecordedStep& step : into_.steps) completer.complete(step);
    for (Launch& launch : into_.launches) completer.complete(launch);
    completer.add_snapshots();
  }

  void take_captured_object(const SavedObject& row) {
    const ObjectId id{std::ssize(into_.objects) + 1};
    into_.add(ObjectRow{id,
                        row.kind,
                        {},
                        {},
                        {0, row.size_bytes, 0},
                        row.parent,
                        row.origin_bytes,
                        row.made,
                        row.destroyed,
                        row.title,
                        {row.source, row.options, row.folder}});
    if (row.width == 0) return;
    if (std::ranges::count(all_scalars, row.type.scalar) == 0 || row.type.channels < 1 ||
        row.type.channels > max_channels)
      refuse("a buffer is of no known type");
    into_.add(LayoutSet{id, id, {0, Extent<2>(row.height, row.width), row.type, row.pitch_bytes}, row.basis});
  }

  Recording& into_;
};

}  // namespace

void read_format_1(Recording& recording) { Migration(recording).run(); }

}  // namespace bufscope
