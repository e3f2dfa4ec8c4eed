// Mutates .npy files and recordings. BUFSCOPE_FUZZ sets the number of cases; the sanitize preset sees the most.
#include <SQLiteCpp/SQLiteCpp.h>

#include <random>

#include "core/analysis/call_text.hpp"
#include "core/analysis/report.hpp"
#include "core/analysis/statistics.hpp"
#include "core/analysis/transfers.hpp"
#include "core/dumps/dump.hpp"
#include "core/page/report_page.hpp"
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

  Scratch scratch;
  std::mt19937 random{1};
  std::string last_change;
};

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
    const SharedRecording recording = Recording::open(path);
    EXPECT_THAT(report_text(*recording), says("Findings"));
    EXPECT_THAT(report_json(*recording), says("findings"));
    EXPECT_THAT(report_page(recording, "", recording->sweep() ? &*recording->sweep() : nullptr), says("</html>"));
  });
}

}  // namespace

}  // namespace bufscope::test
