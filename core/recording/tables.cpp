// Reading a saved recording's tables.
#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include "core/recording/columns.hpp"
#include "core/recording/format_1.hpp"
#include "core/recording/recording.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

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

}  // namespace bufscope
