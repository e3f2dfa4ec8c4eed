#include "core/recording/recording_writer.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include <deque>
#include <set>

#include "core/recording/columns.hpp"
#include "core/recording/open_database.hpp"

namespace bufscope {
namespace {

template <class T>
void bind_value(SQLite::Statement& insert, int column, const T& value) {
  if constexpr (std::same_as<T, double> || std::same_as<T, std::string>) {
    insert.bind(column, value);
  } else if (const Json json = value; json.is_null()) {
    insert.bind(column);
  } else {
    insert.bind(column, IsNamed<T> ? json.get<std::string>() : json_text(json));
  }
}

void write_chunks(SQLite::Database& database, const Recording& recording) {
  std::set<ChunkId> used;
  for (const Contents& contents : recording.contents) used.insert(contents.chunks.begin(), contents.chunks.end());
  SQLite::Statement insert(database, "INSERT INTO chunks VALUES (?, ?)");
  for (const ChunkId id : used) {
    const Bytes packed = recording.file->packed_chunk(id);
    insert.bind(1, static_cast<Int64>(id));
    insert.bindNoCopy(2, packed.data(), static_cast<int>(packed.size()));
    insert.exec();
    insert.reset();
  }
}

/// A copy that holds the bytes which `recording` reads from another file.
Recording with_stored_contents(const Recording& recording) {
  Recording copy = recording;
  copy.file = std::make_shared<RecordingFile>();
  copy.contents.clear();
  copy.live_contents.clear();
  ContentsWriter writer(copy);
  for (const LiveContents& live : recording.live_contents) writer.add(live.size_bytes, live.open());
  return copy;
}

/// Each once, and only those below `end`.
std::vector<std::size_t> distinct_below(std::vector<std::size_t> indices, std::size_t end) {
  std::erase_if(indices, [&](std::size_t index) { return index >= end; });
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

}  // namespace

/// An INSERT of a fixed number of rows.
class Insertion {
 public:
  Insertion(SQLite::Database& database, const std::string& start, std::size_t columns, std::size_t rows)
      : statement_(database, start + join(std::vector(rows, '(' + join(std::vector<std::string>(columns, "?")) + ')'))),
        bound_(rows * columns + 1) {}

  /// The next columns. A statement keeps its values, and most numbers are those that it has already.
  template <class T>
  void add(const T& values) {
    for_each_column(values, [&]<class Value>(const Value& value, auto...) {
      ++column_;
      if constexpr (IsWhole<Value>) {
        const auto number = static_cast<Int64>(value);
        if (std::exchange(bound_[column_], number) != number) statement_.bind(column_, number);
      } else {
        bind_value(statement_, column_, value);
      }
    });
    if (column_ + 1 < std::ssize(bound_)) return;
    statement_.exec();
    statement_.reset();
    column_ = 0;
  }

 private:
  SQLite::Statement statement_;
  std::vector<std::optional<Int64>> bound_;
  int column_ = 0;
};

/// Makes a table and fills it.
class TableWriter {
 public:
  TableWriter(SQLite::Database& database, std::string_view table, const std::vector<std::string>& columns)
      : database_(database), table_(table), names_(join(columns)), columns_(columns.size()) {
    database.exec(fmt::format("CREATE TABLE {} ({})", table, names_));
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }

  /// The statement for a row that has `left` - 1 more after it. Running one costs more than a row does, so a long table
  /// gets many rows at once.
  Insertion& next(std::size_t left) {
    ++rows_;
    if (left_in_batch_ == 0 && left >= batch_rows) left_in_batch_ = batch_rows;
    const bool is_batched = left_in_batch_ > 0;
    if (is_batched) --left_in_batch_;
    std::optional<Insertion>& insertion = is_batched ? batch_ : single_;
    if (!insertion)
      insertion.emplace(database_, fmt::format("INSERT INTO {} VALUES ", table_), columns_,
                        is_batched ? batch_rows : 1);
    return *insertion;
  }

  /// The statement for the row that replaces the one at `index`.
  Insertion& replacing(std::size_t index) {
    if (!replacement_)
      replacement_.emplace(database_, fmt::format("REPLACE INTO {} (rowid, {}) VALUES ", table_, names_), columns_ + 1,
                           1);
    replacement_->add(index + 1);
    return *replacement_;
  }

 private:
  static constexpr std::size_t batch_rows = 32;

  SQLite::Database& database_;
  std::string table_;
  std::string names_;
  std::size_t columns_;
  std::size_t rows_ = 0;
  std::size_t left_in_batch_ = 0;
  std::optional<Insertion> single_;
  std::optional<Insertion> batch_;
  std::optional<Insertion> replacement_;
};

class RecordingWriter::Tables {
 public:
  explicit Tables(const File& file) : database_(database_in(file)) {
    RecordingFile::prepare(database_);
    database_.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN");
    for_each_table(
        [&]<class T>(const T& empty) { tables_.emplace_back(database_, Members<T>::table, column_names(empty)); });
  }

  void catch_up(const Recording& all, const ChangedRows& changed) {
    replace<RecordedStep>(all.steps, changed.steps);
    replace<Launch>(all.launches, changed.launches);
    replace<LaunchArgument>(all.arguments, changed.arguments);
    replace<Transfer>(all.transfers, changed.transfers);
    catch_up_with_objects(all.objects, changed);
    append<Text>(std::span(all.texts).subspan(table<Text>().rows()));
    const auto append_new = [&]<class... T>(const std::vector<T>&... rows) {
      (append<T>(std::span(rows).subspan(table<T>().rows())), ...);
    };
    append_new(all.contents, all.embedded_files, all.frames, all.steps, all.misuses, all.launches, all.arguments,
               all.transfers, all.tilings, all.timings, all.compilations, all.traces, all.effects, all.incidents,
               all.trespasses, all.comparisons, all.allowances, all.guesses, all.not_checked);
  }

  void add_the_rest(const Recording& all, const Sweep* sweep) {
    append<RunInfo>(std::array{RunInfo{all.device, all.findings_are_saved}});
    if (all.program) append<ProgramRun>(std::span(&*all.program, 1));
    for (const RecordedObject& object : all.objects) append<Snapshot>(object.snapshots);
    if (sweep != nullptr || all.sweep) append<Sweep>(std::span(sweep != nullptr ? sweep : &*all.sweep, 1));
    if (all.findings_are_saved) append<Finding>(all.findings);
    write_chunks(database_, all);
  }

  void commit() { database_.exec("COMMIT; BEGIN"); }

 private:
  template <class T>
  TableWriter& table() {
    static const std::size_t index = Row(T{}).index();
    return tables_[index];
  }

  template <class T>
  void append(const auto& rows) {
    std::size_t left = rows.size();
    for (const auto& row : rows) table<T>().next(left--).add(static_cast<const T&>(as_row(row)));
  }

  template <class T>
  void replace(const auto& rows, const std::vector<std::size_t>& indices) {
    for (const std::size_t index : distinct_below(indices, table<T>().rows()))
      table<T>().replacing(index).add(static_cast<const T&>(rows[index]));
  }

  static Text as_row(const std::string& text) { return {text}; }
  static const auto& as_row(const auto& row) { return row; }

  /// An object's counts only grow, and a later layout corrects an earlier one.
  void catch_up_with_objects(const std::vector<RecordedObject>& objects, const ChangedRows& changed) {
    const std::size_t known = table<ObjectRow>().rows();
    replace<ObjectRow>(objects, changed.objects);
    append<ObjectRow>(std::span(objects).subspan(known));
    const auto with_the_new = [&](const std::vector<std::size_t>& old) {
      std::vector<std::size_t> indices = distinct_below(old, known);
      for (std::size_t index = known; index < objects.size(); ++index) indices.push_back(index);
      return indices;
    };

    std::vector<LayoutSet> layouts;
    for (const std::size_t index : with_the_new(changed.layouts)) {
      const RecordedObject& object = objects[index];
      if (object.layout) layouts.push_back({object.id, object.allocation, *object.layout, object.basis});
    }
    append<LayoutSet>(layouts);

    std::vector<std::reference_wrapper<const CountChanged>> counts;
    counts_written_.resize(objects.size());
    for (const std::size_t index : with_the_new(changed.objects)) {
      const std::vector<CountChanged>& own = objects[index].counts;
      counts.insert(counts.end(), own.begin() + std::exchange(counts_written_[index], std::ssize(own)), own.end());
    }
    append<CountChanged>(counts);
  }

  SQLite::Database database_;
  std::deque<TableWriter> tables_;     ///< One for each alternative of Row.
  std::vector<Int64> counts_written_;  ///< For each object.
};

RecordingWriter::RecordingWriter(const File& file, Path path) : file_(file), path_(std::move(path)) {}

RecordingWriter::~RecordingWriter() = default;

void RecordingWriter::write(const std::function<void(Tables&)>& work) {
  try {
    if (!tables_) tables_ = std::make_unique<Tables>(file_);
    work(*tables_);
    tables_->commit();
  } catch (const SQLite::Exception& error) {
    refuse("cannot write {}: {}", path_.string(), error.what());
  }
}

void RecordingWriter::catch_up(const Recording& recording, const ChangedRows& changed) {
  write([&](Tables& tables) { tables.catch_up(recording, changed); });
}

void RecordingWriter::finish(const Recording& recording, const Sweep* other_sweep) {
  write([&](Tables& tables) {
    tables.catch_up(recording, {});
    tables.add_the_rest(recording, other_sweep);
  });
}

void Recording::save(const Path& path, const Sweep* other_sweep) const {
  if (!live_contents.empty()) return with_stored_contents(*this).save(path, other_sweep);
  save_atomically(
      path, [&](const Path& partial) { RecordingWriter(File::create(partial), path).finish(*this, other_sweep); });
}

}  // namespace bufscope
