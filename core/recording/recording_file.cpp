#include "core/recording/recording_file.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr int application_id = 0x42554653;  // "BUFS"
constexpr std::string_view sqlite_magic = "SQLite format 3";

/// As immutable, SQLite neither reads nor makes a journal beside the file, whatever its header asks for.
std::string address_for_reading(const Path& path) {
  std::string address = "file:";
  for (const unsigned char c : std::filesystem::absolute(path).string()) address += fmt::format("%{:02X}", c);
  return address + "?immutable=1";
}

Int64 pragma(SQLite::Database& database, std::string_view name) {
  return database.execAndGet(fmt::format("PRAGMA {}", name)).getInt64();
}

}  // namespace

void RecordingFile::use(const std::function<void(SQLite::Database&)>& work) const {
  const std::scoped_lock lock(mutex_);
  try {
    work(*database_);
  } catch (const SQLite::Exception& error) {
    if (saved_) damaged(error.what());
    refuse("cannot keep the recording in the temporary folder (TMPDIR): {}", error.what());
  }
}

void RecordingFile::prepare(SQLite::Database& database) {
  // A file is only ever new, or replaced whole, so it needs no journal.
  database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = 4096");
  database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, recording_format));
  database.exec("CREATE TABLE chunks (id INTEGER PRIMARY KEY, zstd BLOB NOT NULL)");
}

RecordingFile::RecordingFile()
    : name_("the recording"),
      database_(std::make_unique<SQLite::Database>("", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)) {
  use(prepare);
}

RecordingFile::RecordingFile(const Path& path) : name_(path.string()), saved_(true) {
  if (!recognises(path)) refuse("{} is not a bufscope recording", name_);
  try {
    // Our own mutex guards it, and SQLite's would be taken for every value that is read.
    database_ = std::make_unique<SQLite::Database>(address_for_reading(path),
                                                   SQLite::OPEN_READONLY | SQLite::OPEN_URI | SQLite::OPEN_NOMUTEX);
    // A view in someone else's file could turn our queries into endless ones.
    sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    // The quoted name of a missing column would otherwise be read as a text.
    sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    if (pragma(*database_, "application_id") != application_id) refuse("{} is not a bufscope recording", name_);
    format_ = pragma(*database_, "user_version");
    if (format_ > recording_format) {
      refuse("{} has format {}, and this bufscope reads up to format {}. Open it with a newer bufscope.", name_,
             format_, recording_format);
    }
    const Int64 whole = pragma(*database_, "page_count") * pragma(*database_, "page_size");
    if (const Int64 size = File::open(path).size(); size < whole) {
      damaged(fmt::format("it has {} of {} B", size, whole));
    }
  } catch (const SQLite::Exception& error) {
    damaged(error.what());
  }
}

RecordingFile::~RecordingFile() = default;

bool RecordingFile::recognises(const Path& path) { return File::open(path).starts_with(sqlite_magic); }

void RecordingFile::damaged(std::string_view how) const {
  throw DamagedRecording(fmt::format("{} is truncated or damaged: {}", name_, how));
}

void RecordingFile::add_chunk(ChunkId id, ByteView packed) {
  use([&](SQLite::Database& database) {
    SQLite::Statement insert(database, "INSERT INTO chunks VALUES (?, ?)");
    insert.bind(1, static_cast<Int64>(id));
    insert.bindNoCopy(2, packed.data(), static_cast<int>(packed.size()));
    insert.exec();
  });
}

Bytes RecordingFile::packed_chunk(ChunkId id) const {
  Bytes packed;
  use([&](SQLite::Database& database) {
    SQLite::Statement select(database, "SELECT zstd FROM chunks WHERE id = ?");
    select.bind(1, static_cast<Int64>(id));
    if (!select.executeStep()) damaged(fmt::format("chunk {} is missing", static_cast<Int64>(id)));
    const SQLite::Column column = select.getColumn(0);
    const auto* first = static_cast<const std::byte*>(column.getBlob());
    packed.assign(first, first + column.getBytes());
  });
  return packed;
}

}  // namespace bufscope
