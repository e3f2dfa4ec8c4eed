#include "core/recording/recording_file.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include "core/recording/event_json.hpp"

namespace bufscope {
namespace {

constexpr int application_id = 0x42554653;  // "BUFS"
constexpr std::string_view sqlite_magic = "SQLite format 3";

// A file is only ever new, or replaced whole, so it needs no journal.
constexpr const char* no_journal = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;";
constexpr const char* schema = R"(
  PRAGMA page_size = 16384;
  CREATE TABLE events (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE contents (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE chunks (id INTEGER PRIMARY KEY, zstd BLOB NOT NULL);
)";

void insert_event(SQLite::Database& database, const Event& event) {
  SQLite::Statement insert(database, "INSERT INTO events (json) VALUES (?)");
  insert.bind(1, json_text(event_to_json(event)));
  insert.exec();
}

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

template <class Work>
auto RecordingFile::use(Work work) const {
  const std::scoped_lock lock(mutex_);
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    if (saved_) damaged(error.what());
    refuse("cannot keep the recording in the temporary folder (TMPDIR): {}", error.what());
  } catch (const Json::exception& error) {
    damaged(error.what());
  }
}

RecordingFile::RecordingFile() : name_("the recording") {
  use([&] {
    database_ = std::make_unique<SQLite::Database>("", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    database_->exec(no_journal);
    database_->exec(schema);
    database_->exec(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, recording_format));
  });
}

RecordingFile::RecordingFile(const Path& path) : name_(path.string()), saved_(true) {
  if (!recognises(path)) refuse("{} is not a bufscope recording", name_);
  use([&] {
    database_ = std::make_unique<SQLite::Database>(address_for_reading(path), SQLite::OPEN_READONLY | SQLite::OPEN_URI);
    // A view in someone else's file could turn our queries into endless ones.
    sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    if (pragma(*database_, "application_id") != application_id) refuse("{} is not a bufscope recording", name_);
    if (const Int64 format = pragma(*database_, "user_version"); format > recording_format) {
      refuse("{} has format {}, and this bufscope reads up to format {}. Open it with a newer bufscope.", name_, format,
             recording_format);
    }
    const Int64 whole = pragma(*database_, "page_count") * pragma(*database_, "page_size");
    if (const Int64 size = File::open(path).size(); size < whole) {
      damaged(fmt::format("it has {} of {} B", size, whole));
    }
  });
}

RecordingFile::~RecordingFile() = default;

bool RecordingFile::recognises(const Path& path) { return File::open(path).starts_with(sqlite_magic); }

void RecordingFile::damaged(std::string_view how) const { refuse("{} is truncated or damaged: {}", name_, how); }

void RecordingFile::add_chunk(ChunkId id, ByteView packed) {
  use([&] {
    SQLite::Statement insert(*database_, "INSERT INTO chunks VALUES (?, ?)");
    insert.bind(1, static_cast<Int64>(id));
    insert.bindNoCopy(2, packed.data(), static_cast<int>(packed.size()));
    insert.exec();
  });
}

void RecordingFile::add_contents(const Contents& contents) {
  use([&] {
    SQLite::Statement insert(*database_, "INSERT INTO contents VALUES (?, ?)");
    insert.bind(1, static_cast<Int64>(contents.id));
    insert.bind(2, json_text(Json(contents)));
    insert.exec();
  });
}

void RecordingFile::add_event(const Event& event) {
  use([&] { insert_event(*database_, event); });
}

std::vector<Event> RecordingFile::events(Int64 first, Int64 count) const {
  return use([&] {
    SQLite::Statement select(*database_, "SELECT json FROM events WHERE id > ? AND id <= ? ORDER BY id");
    select.bind(1, first);
    select.bind(2, first + count);
    std::vector<Event> found;
    try {
      while (select.executeStep()) found.push_back(event_from_json(Json::parse(select.getColumn(0).getString())));
    } catch (const InputError& error) {
      damaged(error.what());
    }
    return found;
  });
}

Contents RecordingFile::contents(ContentsId id) const {
  return use([&] {
    SQLite::Statement select(*database_, "SELECT json FROM contents WHERE id = ?");
    select.bind(1, static_cast<Int64>(id));
    if (!select.executeStep()) damaged(fmt::format("contents {} are missing", static_cast<Int64>(id)));
    return Json::parse(select.getColumn(0).getString()).get<Contents>();
  });
}

Bytes RecordingFile::packed_chunk(ChunkId id) const {
  return use([&] {
    SQLite::Statement select(*database_, "SELECT zstd FROM chunks WHERE id = ?");
    select.bind(1, static_cast<Int64>(id));
    if (!select.executeStep()) damaged(fmt::format("chunk {} is missing", static_cast<Int64>(id)));
    const SQLite::Column column = select.getColumn(0);
    const auto* first = static_cast<const std::byte*>(column.getBlob());
    return Bytes(first, first + column.getBytes());
  });
}

void RecordingFile::save(const Path& path, const std::vector<Event>& more) const {
  save_atomically(path, [&](const Path& temporary) {
    try {
      // The file is locked already, and on some file systems SQLite's locks would collide with that lock.
      SQLite::Database copy(temporary.string(), SQLite::OPEN_READWRITE, 0, "unix-none");
      sqlite3_db_config(copy.getHandle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
      copy.exec(no_journal);
      SQLite::Backup backup(copy, *database_);
      // In pieces, so that other threads can read in between.
      for (bool done = false; !done;) {
        const std::scoped_lock lock(mutex_);
        done = backup.executeStep(256) == SQLITE_DONE;
      }
      for (const Event& event : more) insert_event(copy, event);
    } catch (const SQLite::Exception& error) {
      refuse("cannot write {}: {}", path.string(), error.what());
    }
  });
}

}  // namespace bufscope
