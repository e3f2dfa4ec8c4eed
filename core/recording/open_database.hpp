// SQLite on a file that is open already, and may have no name.
#pragma once

#include <SQLiteCpp/Database.h>

#include "core/support/file.hpp"

namespace bufscope {

/// For one thread, with no locks and no journal. `file` must outlive it, and syncing that is the caller's job.
[[nodiscard]] SQLite::Database database_in(const File& file);

}  // namespace bufscope
