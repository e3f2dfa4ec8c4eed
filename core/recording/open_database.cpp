#include "core/recording/open_database.hpp"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

namespace bufscope {
namespace {

// A "virtual file system" of SQLite's, in which a file's name is the number of a descriptor.

struct LentFile : sqlite3_file {
  int descriptor;
};

int descriptor_of(sqlite3_file* file) { return static_cast<LentFile*>(file)->descriptor; }

int read_lent(sqlite3_file* file, void* into, int size, sqlite3_int64 offset) {
  const ssize_t count = ::pread(descriptor_of(file), into, size, offset);
  if (count < 0) return SQLITE_IOERR_READ;
  std::memset(static_cast<char*>(into) + count, 0, size - count);
  return count < size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

int write_lent(sqlite3_file* file, const void* from, int size, sqlite3_int64 offset) {
  const ssize_t count = ::pwrite(descriptor_of(file), from, size, offset);
  return count == size ? SQLITE_OK : count >= 0 || errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

int size_of_lent(sqlite3_file* file, sqlite3_int64* size) {
  struct stat status {};
  if (::fstat(descriptor_of(file), &status) != 0) return SQLITE_IOERR_FSTAT;
  *size = status.st_size;
  return SQLITE_OK;
}

int open_lent(sqlite3_vfs* /*system*/, const char* name, sqlite3_file* file, int flags, int* /*granted*/) {
  constexpr auto nothing = [](auto...) { return 0; };
  static constexpr sqlite3_io_methods methods{
      .iVersion = 1,
      .xClose = nothing,
      .xRead = read_lent,
      .xWrite = write_lent,
      .xTruncate =
          [](sqlite3_file* lent, sqlite3_int64 size) {
            return ::ftruncate(descriptor_of(lent), size) == 0 ? SQLITE_OK : SQLITE_IOERR_TRUNCATE;
          },
      .xSync = nothing,
      .xFileSize = size_of_lent,
      .xLock = nothing,
      .xUnlock = nothing,
      .xCheckReservedLock = nothing,
      .xFileControl = [](auto...) { return SQLITE_NOTFOUND; },
      .xSectorSize = nothing,
      .xDeviceCharacteristics = nothing};
  const bool is_the_database = (flags & SQLITE_OPEN_MAIN_DB) != 0;
  new (file) LentFile{{is_the_database ? &methods : nullptr}, is_the_database ? std::atoi(name) : -1};
  return is_the_database ? SQLITE_OK : SQLITE_CANTOPEN;
}

}  // namespace

SQLite::Database database_in(const File& file) {
  static const char* const system_name = [] {
    static sqlite3_vfs system = *sqlite3_vfs_find(nullptr);
    system.zName = "bufscope-descriptors";
    system.xOpen = open_lent;
    system.xFullPathname = [](sqlite3_vfs*, const char* name, int room, char* full) {
      sqlite3_snprintf(room, full, "%s", name);
      return SQLITE_OK;
    };
    // It asks whether a journal was left behind.
    system.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) {
      *exists = 0;
      return SQLITE_OK;
    };
    system.xDelete = [](auto...) { return SQLITE_OK; };
    sqlite3_vfs_register(&system, 0);
    return system.zName;
  }();
  return {std::to_string(file.descriptor()), SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX, 0, system_name};
}

}  // namespace bufscope
