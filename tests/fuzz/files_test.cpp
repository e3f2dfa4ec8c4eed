// Mutates .npy files and recordings. BUFSCOPE_FUZZ sets the number of cases; the sanitize preset sees the most.
#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <random>

#include "core/arrays/statistics.hpp"
#include "core/dumps/dump.hpp"
#include "core/findings/judge.hpp"
#include "core/report/report.hpp"
#include "core/report/report_page.hpp"
#include "core/support/process.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

const Path data_folder = Path(BUFSCOPE_SOURCE_DIR) / "tests/data";

class FileFuzz : public testing::Test {
 protected:
  /// Runs `read` on many mutations. It may succeed or throw InputError, and must do each for some.
  void fuzz(int usual_count, const std::function<void()>& mutate_and_read) {
    const int count = static_cast<int>(parse_number(environment("BUFSCOPE_FUZZ")).value_or(usual_count));
    int refused = 0;
    for (int i = 0; i < count; ++i) {
      try {
        mutate_and_read();
      } catch (const InputError&) {
        ++refused;
      } catch (const std::exception& error) {
        FAIL() << "case " << i << ": " << error.what() << "\n" << last_change;
      }
    }
    EXPECT_GT(refused, count / 20);
    EXPECT_LT(refused, count - count / 50);
  }

  /// Another number in place of one, or else other bytes.
  std::string mutated(std::string text) {
    static const std::vector<std::string> numbers{"0",
                                                  "1",
                                                  "-1",
                                                  "2",
                                                  "3",
                                                  "17",
                                                  "513",
                                                  "65536",
                                                  "2147483647",
                                                  "4294967297",
                                                  "9223372036854775807",
                                                  "-9223372036854775808",
                                                  "1e99",
                                                  "null"};
    const std::size_t at = text.find_first_of("0123456789", random() % std::min<std::size_t>(text.size(), 4096));
    if (at != std::string::npos && random() % 4 != 0) {
      text.replace(at, text.find_first_not_of("0123456789.", at) - at, numbers[random() % numbers.size()]);
    } else if (random() % 4 == 0) {
      text.resize(random() % text.size());
    } else {
      text[random() % text.size()] = static_cast<char>(random());
    }
    last_change = text.substr(0, 2000);
    return text;
  }

  std::string any_result(SQLite::Database& database, const std::string& query) {
    std::vector<std::string> results;
    for (SQLite::Statement rows(database, query); rows.executeStep();) results.push_back(rows.getColumn(0).getString());
    return results.empty() ? "" : results[random() % results.size()];
  }

  /// Changes one column of one row. False if it picked an empty table or value, or the change broke a constraint.
  bool mutate_a_value(const Path& path) {
    SQLite::Database database(path.string(), SQLite::OPEN_READWRITE);
    database.exec("PRAGMA synchronous = OFF");
    const std::string table = any_result(database, "SELECT name FROM sqlite_schema WHERE name != 'chunks'");
    const std::string column = any_result(database, fmt::format("SELECT name FROM pragma_table_info('{}')", table));
    const std::string row = any_result(database, fmt::format("SELECT rowid FROM {}", table));
    if (row.empty()) return false;
    const std::string value =
        any_result(database, fmt::format("SELECT [{}] FROM {} WHERE rowid = {}", column, table, row));
    if (value.empty()) return false;
    SQLite::Statement update(database, fmt::format("UPDATE {} SET [{}] = ? WHERE rowid = {}", table, column, row));
    update.bind(1, mutated(value));
    last_change = fmt::format("{}.{} of row {}: {}", table, column, row, last_change);
    return update.tryExecuteStep() == SQLITE_DONE;
  }

  Scratch scratch;
  std::mt19937 random{1};
  std::string last_change;
};

void expect_a_report(const Path& path) {
  const SharedRecording recording = open_recording(path);
  EXPECT_THAT(report_text(*recording), says(recording->is_check() ? "Checked" : "Findings"));
  EXPECT_THAT(report_json(*recording), says("findings"));
  EXPECT_THAT(report_page(recording, "", recording->sweep ? &*recording->sweep : nullptr), says("</html>"));
}

TEST_F(FileFuzz, DamagedNpyIsRefusedOrRead) {
  const std::vector<std::string> names{"f32", "fortran", "big-endian", "four-dimensions", "version-3", "bool-row"};
  fuzz(1000, [&] {
    const Dump dump = open_dump(scratch.write(
        "a.npy", mutated(contents_of(data_folder / "arrays" / (names[random() % names.size()] + ".npy")))));
    const Layout& layout = dump.buffers[0].layout;
    EXPECT_EQ(statistics_of(*dump.buffers[0].elements(), {{}, layout.extent}).count,
              layout.extent.size() * layout.type.channels);
  });
}

TEST_F(FileFuzz, DamagedRecordingsAreRefusedOrReported) {
  const std::vector<std::string> names{"sample", "sweep", "simulated", "captured"};
  fuzz(400, [&] {
    std::string bytes = contents_of(data_folder / "format-1" / (names[random() % names.size()] + ".bufscope"));
    const bool in_bytes = random() % 8 == 0;
    for (int i = 0; in_bytes && i < 20; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    const Path path = scratch.write("a.bufscope", bytes);
    if (!in_bytes) {
      SQLite::Database database(path.string(), SQLite::OPEN_READWRITE);
      const std::string table = random() % 5 == 0 ? "contents" : "events";
      const auto id = 1 + random() % database.execAndGet("SELECT max(id) FROM " + table).getInt();
      SQLite::Statement update(database, fmt::format("UPDATE {} SET json = ? WHERE id = {}", table, id));
      update.bind(
          1, mutated(database.execAndGet(fmt::format("SELECT json FROM {} WHERE id = {}", table, id)).getString()));
      update.exec();
    }
    expect_a_report(path);
  });
}

TEST_F(FileFuzz, DamagedTablesAreRefusedOrReported) {
  const std::vector<std::string> names{"simulated", "sweep", "captured", "checked", "dump"};
  fuzz(600, [&] {
    const Path path = scratch.write(
        "a.bufscope", contents_of(data_folder / "format-2" / (names[random() % names.size()] + ".bufscope")));
    while (!mutate_a_value(path)) {
    }
    expect_a_report(path);
  });
}

}  // namespace

}  // namespace bufscope::test
