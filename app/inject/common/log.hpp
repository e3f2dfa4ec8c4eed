// The log that an injected library writes.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "app/inject/common/script_frames.hpp"
#include "app/inject/common/stacks.hpp"
#include "core/programs/log_format.hpp"

namespace bufscope::layer {

using Digest = std::pair<std::uint64_t, std::uint64_t>;

[[nodiscard]] Digest digest_of(std::span<const std::byte> bytes);

struct DigestHash {
  std::size_t operator()(const Digest& digest) const { return digest.first; }
};

template <class Value>
using ByDigest = std::unordered_map<Digest, Value, DigestHash>;

/// Maps the folder's Shared for good. Null if it has none.
[[nodiscard]] logged::Shared* map_shared(const std::string& folder);

/// This process's log. It is a shared mapping, so what was written outlives a crash, and it holds no descriptor that
/// the program could close. After a failure or past the limit it drops everything. For one thread at a time.
class Log {
 public:
  Log(const std::string& folder, logged::Shared& shared);

  template <class Record>
  void write(const Record& record, std::span<const std::byte> tail = {}) {
    append(Record::record, std::as_bytes(std::span(&record, std::is_empty_v<Record> ? 0 : 1)), tail);
  }

  /// This and the next write each only once.
  [[nodiscard]] TextId text(std::string_view text);
  [[nodiscard]] Int32 stack(std::span<const ReturnAddress> addresses);
  /// The stack `native` with these in place of the interpreter's own frames.
  [[nodiscard]] Int32 stack(Int32 native, std::span<const ScriptFrame> frames);
  /// Returns its number. `function` must be a literal.
  [[nodiscard]] Int32 call(Action action, const char* function, ObjectId object, Int32 stack);
  /// Its number, or 0 when it is new and the budget has no room for it.
  [[nodiscard]] Int32 chunk(std::span<const std::byte> bytes, const Digest& digest);

 private:
  void append(logged::Record record, std::span<const std::byte> body, std::span<const std::byte> tail);
  void make_room(Int64 size_bytes);
  void stop(int error);

  logged::Shared& shared_;
  std::string path_;
  std::span<std::byte> window_;
  Int64 window_start_ = 0;
  Int64 end_ = 0;
  bool stopped_ = false;
  Int32 calls_ = 0;
  ByDigest<TextId> texts_;
  std::unordered_map<const char*, TextId> functions_;
  ByDigest<Int32> stacks_;
  ByDigest<Int32> chunks_;
};

}  // namespace bufscope::layer
