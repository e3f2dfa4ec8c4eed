// Steps through the records of a file that a program may still be writing.
#pragma once

#include <optional>

#include "core/programs/log_format.hpp"
#include "core/support/file.hpp"

namespace bufscope {

class LogRecords {
 public:
  struct Record {
    logged::Record kind;
    ByteView contents;  ///< Its struct and its tail.
  };

  /// Maps all that the file has grown to. Views from before are then void. Throws InputError.
  void look_again(const Path& path);

  /// Nothing while the next one is not whole.
  [[nodiscard]] std::optional<Record> next() const;
  void skip(const Record& record) { offset_ += round_up(Int64{sizeof(logged::Head)} + std::ssize(record.contents), 8); }

  [[nodiscard]] ByteView bytes() const { return file_ ? file_->bytes() : ByteView(); }

 private:
  std::optional<MappedFile> file_;
  Int64 offset_ = 0;
};

}  // namespace bufscope
