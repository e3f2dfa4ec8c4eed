// Saving a recording's rows as SQLite tables, and reading them back.
#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <deque>
#include <set>

#include "core/recording/format_1.hpp"
#include "core/recording/members.hpp"
#include "core/recording/recording.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

template <class T>
concept IsWhole = !IsNamed<T> && (std::integral<T> || std::is_enum_v<T>);

/// Visits a column for each number or text in `value`, and for each list or optional as a whole. `visit` also gets the
/// names of the members that lead to it.
template <class T, class Visit, class... Names>
void for_each_column(T& value, const Visit& visit, Names... path) {
  const auto descend = [&](const char* name, auto&& member) { for_each_column(member, visit, path..., name); };
  using Plain = std::remove_const_t<T>;
  if constexpr (HasMembers<Plain>) {
    Members<Plain>::for_each(value, descend);
  } else if constexpr (std::same_as<Plain, Dim3>) {
    descend("x", value[0]);
    descend("y", value[1]);
    descend("z", value[2]);
  } else if constexpr (std::same_as<Plain, Extent<2>>) {
    descend("height", value[0]);
    descend("width", value[1]);
  } else {
    visit(value, path...);
  }
}

/// Quoted, and such as footprint_size_bytes.
template <class T>
std::vector<std::string> column_names(const T& row) {
  std::vector<std::string> names;
  for_each_column(row, [&](const auto&, auto... path) {
    names.push_back('"' + join(std::vector<std::string>{path...}, "_") + '"');
  });
  return names;
}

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

template <class T>
void read_value(sqlite3_stmt* select, int column, T& value) {
  if constexpr (IsWhole<T>) {
    value = static_cast<T>(sqlite3_column_int64(select, column));
  } else if constexpr (std::same_as<T, double>) {
    value = sqlite3_column_double(select, column);
  } else if (const auto* first = static_cast<const char*>(sqlite3_column_blob(select, column)); first != nullptr) {
    const std::string_view text(first, sqlite3_column_bytes(select, column));
    if constexpr (std::same_as<T, std::string>) {
      value = text;
    } else {
      const Json json = IsNamed<T> ? Json(text) : Json::parse(text);
      json.get_to(value);
    }
  }
}

template <class T>
void read_table(SQLite::Database& database, const T& empty, Recording& recording) {
  const std::string query =
      fmt::format("SELECT {} FROM {} ORDER BY rowid", join(column_names(empty)), Members<T>::table);
  // The wrapper's columns take several times as long to read, and there may be millions of rows.
  sqlite3_stmt* select = nullptr;
  sqlite3_prepare_v2(database.getHandle(), query.c_str(), -1, &select, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(select, sqlite3_finalize);
  if (select == nullptr) refuse("{}", database.getErrorMsg());
  for (int result = sqlite3_step(select); result != SQLITE_DONE; result = sqlite3_step(select)) {
    if (result != SQLITE_ROW) refuse("{}", database.getErrorMsg());
    T row = empty;
    int column = 0;
    for_each_column(row, [&](auto& value, auto...) { read_value(select, column++, value); });
    recording.add(std::move(row));
  }
}

/// Makes a table and fills it. Running a statement costs more than a row does, so a long table gets many rows at once.
class TableWriter {
 public:
  TableWriter(SQLite::Database& database, std::string_view table, const std::vector<std::string>& columns)
      : database_(database), table_(table), columns_(static_cast<int>(columns.size())) {
    database.exec(fmt::format("CREATE TABLE {} ({})", table, join(columns)));
  }

  template <class T>
  void add(const T& row) {
    if (written_ == 0 || written_ == long_table) prepare(written_ == 0 ? 1 : batch);
    int column = waiting_ * columns_;
    for_each_column(row, [&](const auto& value, auto...) { bind(++column, value); });
    ++written_;
    if (++waiting_ == rows_at_once_) flush();
  }

  /// The last batch may be short. Its statement still holds rows of the batch before, which are taken out again.
  void finish() {
    if (waiting_ == 0) return;
    flush();
    database_.exec(fmt::format("DELETE FROM {} WHERE rowid > {}", table_, written_));
  }

 private:
  static constexpr Int64 long_table = 500;
  static constexpr int batch = 32;

  void prepare(int rows) {
    const std::string row = '(' + join(std::vector<std::string>(columns_, "?")) + ')';
    insert_.emplace(database_, fmt::format("INSERT INTO {} VALUES {}", table_, join(std::vector(rows, row))));
    rows_at_once_ = rows;
    bound_.assign(rows * columns_ + 1, std::nullopt);
  }

  /// A statement keeps its values, and most numbers are those that it has already.
  template <class T>
  void bind(int column, const T& value) {
    if constexpr (IsWhole<T>) {
      const auto number = static_cast<Int64>(value);
      if (std::exchange(bound_[column], number) != number) insert_->bind(column, number);
    } else {
      bind_value(*insert_, column, value);
    }
  }

  void flush() {
    insert_->exec();
    insert_->reset();
    waiting_ = 0;
  }

  SQLite::Database& database_;
  std::string table_;
  int columns_;
  std::optional<SQLite::Statement> insert_;
  std::vector<std::optional<Int64>> bound_;
  int rows_at_once_ = 1;
  int waiting_ = 0;
  Int64 written_ = 0;
};

void write_tables(SQLite::Database& database, const Recording& recording, const Sweep* sweep) {
  std::deque<TableWriter> tables;  // One for each alternative of Row.
  for_each_table(
      [&]<class T>(const T& empty) { tables.emplace_back(database, Members<T>::table, column_names(empty)); });
  const auto write = [&](const Row& row) { std::visit([&](const auto& one) { tables[row.index()].add(one); }, row); };
  recording.for_each_row(write);
  if (sweep != nullptr || recording.sweep) write(sweep != nullptr ? *sweep : *recording.sweep);
  for (TableWriter& table : tables) table.finish();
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

}  // namespace

Recording Recording::read(const Path& path) {
  Recording recording(std::make_shared<RecordingFile>(path));
  try {
    if (recording.file->format() == 1) {
      read_format_1(recording);
    } else {
      recording.file->use([&](SQLite::Database& database) {
        for_each_table([&](const auto& empty) { read_table(database, empty, recording); });
      });
    }
    recording.finish();
  } catch (const Json::exception& error) {
    recording.file->damaged(error.what());
  } catch (const DamagedRecording&) {
    throw;
  } catch (const InputError& error) {
    recording.file->damaged(error.what());
  }
  return recording;
}

void Recording::save(const Path& path, const Sweep* other_sweep) const {
  if (!live_contents.empty()) return with_stored_contents(*this).save(path, other_sweep);
  save_atomically(path, [&](const Path& temporary) {
    try {
      // The file is locked already, and on some file systems SQLite's locks would collide with that lock.
      SQLite::Database database(temporary.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX, 0, "unix-none");
      RecordingFile::prepare(database);
      database.exec("BEGIN");
      write_tables(database, *this, other_sweep);
      write_chunks(database, *this);
      database.exec("COMMIT");
    } catch (const SQLite::Exception& error) {
      refuse("cannot write {}: {}", path.string(), error.what());
    }
  });
}

}  // namespace bufscope
