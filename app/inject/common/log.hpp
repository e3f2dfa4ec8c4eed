// The log that an injected library writes.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "app/inject/common/log_file.hpp"
#include "app/inject/common/script_frames.hpp"
#include "app/inject/common/stacks.hpp"

namespace bufscope::layer {

using Digest = std::pair<std::uint64_t, std::uint64_t>;

[[nodiscard]] Digest digest_of(std::span<const std::byte> bytes);

struct DigestHash {
  std::size_t operator()(const Digest& digest) const { return digest.first; }
};

template <class Value>
using ByDigest = std::unordered_map<Digest, Value, DigestHash>;

/// This process's log. Past the limit on calls it drops everything.
class Log : public LogFile {
 public:
  Log(const std::string& folder, logged::Shared& shared);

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
  Int32 calls_ = 0;
  std::array<std::pair<const char*, TextId>, 512> functions_{};  ///< The last that came to each place.
  ByDigest<TextId> texts_;
  std::unordered_map<std::string, TextId> modules_;  ///< Their paths, by the loader's names for them.
  ByDigest<Int32> stacks_;
  ByDigest<Int32> chunks_;
};

}  // namespace bufscope::layer
