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

/// Visits a column for each number or text in `value`, and for each list or optional as a whole. `path` holds the names
/// of the members that lead to it.
template <class T, class Visit>
void for_each_column(T& value, std::vector<const char*>& path, const Visit& visit) {
  const auto descend = [&](const char* name, auto& member) {
    path.push_back(name);
    for_each_column(member, path, visit);
    path.pop_back();
  };
  using Plain = std::remove_const_t<T>;
  if constexpr (HasMembers<Plain>) {
    Members<Plain>::for_each(value, descend);
  } else if constexpr (std::same_as<Plain, Dim3>) {
    descend("x", value[0]);
    descend("y", value[1]);
    descend("z", value[2]);
  } else {
    visit(value);
  }
}

/// Quoted, and such as footprint_size_bytes.
template <class T>
std::vector<std::string> column_names(const T& row) {
  std::vector<std::string> names;
  std::vector<const char*> path;
  for_each_column(row, path, [&](const auto&) { names.push_back('"' + join({path.begin(), path.end()}, "_") + '"'); });
  return names;
}

template <class T>
void bind_value(SQLite::Statement& insert, int column, const T& value) {
  if constexpr (IsWhole<T>) {
    insert.bind(column, static_cast<Int64>(value));
  } else if constexpr (std::same_as<T, double> || std::same_as<T, std::string>) {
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
  std::vector<const char*> path;
  for (int result = sqlite3_step(select); result != SQLITE_DONE; result = sqlite3_step(select)) {
    if (result != SQLITE_ROW) refuse("{}", database.getErrorMsg());
    T row = empty;
    int column = 0;
    for_each_column(row, path, [&](auto& value) { read_value(select, column++, value); });
    recording.add(std::move(row));
  }
}

void write_tables(SQLite::Database& database, const Recording& recording, const Sweep* sweep) {
  std::deque<SQLite::Statement> inserts;  // One for each alternative of Row.
  for_each_table([&]<class T>(const T& empty) {
    const std::vector<std::string> columns = column_names(empty);
    database.exec(fmt::format("CREATE TABLE {} ({})", Members<T>::table, join(columns)));
    inserts.emplace_back(database, fmt::format("INSERT INTO {} VALUES ({})", Members<T>::table,
                                               join(std::vector<std::string>(columns.size(), "?"))));
  });
  std::vector<const char*> path;
  const auto write = [&](const Row& row) {
    SQLite::Statement& insert = inserts[row.index()];
    int column = 0;
    const auto bind = [&](const auto& value) { bind_value(insert, ++column, value); };
    std::visit([&](const auto& one) { for_each_column(one, path, bind); }, row);
    insert.exec();
    insert.reset();
  };
  recording.for_each_row(write);
  if (sweep != nullptr || recording.sweep) write(sweep != nullptr ? *sweep : *recording.sweep);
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
