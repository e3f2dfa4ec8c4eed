// What the blocks that have ended did to an allocation's bytes.
#pragma once

#include <atomic>

#include "core/geometry/byte_mask.hpp"

namespace bufscope::sim {

/// Workers add to it at once. Each sets its own bits before it looks at the others', so of two that clash, at least
/// one sees it.
class Marks {
 public:
  /// One block's accesses to the 64 bytes of a span.
  struct Word {
    std::uint64_t read = 0;
    std::uint64_t written = 0;
    std::uint64_t atomic = 0;
  };

  explicit Marks(Int64 size)
      : written(size), atomic(size), read_(size), settled_written_(size), settled_atomic_(size) {}

  /// Before anything else.
  void open() {
    read_words_ = read_.use_words(0, 0);
    written_words_ = written.use_words(0, 0);
    atomic_words_ = atomic.use_words(0, 0);
  }

  /// The bytes that an access would contest.
  [[nodiscard]] std::uint64_t against(Int64 index, bool reads, bool is_atomic) const {
    return at(written_words_, index) | (reads ? 0 : at(read_words_, index)) |
           (is_atomic ? 0 : at(atomic_words_, index));
  }

  /// Whether the result may depend on when the block runs. Atomics reach memory late, so a block may not touch their
  /// bytes otherwise even itself.
  [[nodiscard]] bool clash(Int64 index, const Word& own) const {
    return (own.written & at(written_words_, index)) != 0 || clash_of_kinds(index, own);
  }

  /// Returns false if there is a clash.
  bool add(Int64 index, Word own) {
    own.read &= ~own.written;
    const bool was_written =
        own.written != 0 && (std::atomic_ref(written_words_[index]).fetch_or(own.written) & own.written) != 0;
    set(read_words_[index], own.read, has_reads_);
    set(atomic_words_[index], own.atomic, has_atomics_);
    return !was_written && !clash_of_kinds(index, own);
  }

  /// What has been done to the span comes before all that is yet to be done. This and the next two are for blocks that
  /// run in order.
  void settle(Int64 index) {
    settled_written_.add_word(index, std::exchange(written_words_[index], 0));
    settled_atomic_.add_word(index, std::exchange(atomic_words_[index], 0));
    read_words_[index] = 0;
  }
  [[nodiscard]] std::uint64_t ever_written(Int64 index) const {
    return against(index, true, false) | settled_written_.word(index) | settled_atomic_.word(index);
  }
  /// At the end, puts what was settled back into the masks below.
  void close() {
    written |= settled_written_;
    atomic |= settled_atomic_;
  }

  /// Tells the masks below which of their words may have been added to. For one thread at a time.
  void note_use(Int64 first, Int64 end) {
    written.use_words(first, end);
    if (has_atomics_) atomic.use_words(first, end);
  }

  ByteMask written;
  ByteMask atomic;

 private:
  [[nodiscard]] static std::uint64_t at(std::uint64_t* words, Int64 index) {
    return std::atomic_ref(words[index]).load();
  }

  static void set(std::uint64_t& word, std::uint64_t bits, std::atomic<bool>& has_any) {
    if (bits == 0) return;
    if (!has_any) has_any = true;
    if ((std::atomic_ref(word).load() & bits) != bits) std::atomic_ref(word).fetch_or(bits);
  }

  [[nodiscard]] bool clash_of_kinds(Int64 index, const Word& own) const {
    const auto meets = [&](std::uint64_t bytes, std::uint64_t* words) {
      return bytes != 0 && (bytes & at(words, index)) != 0;
    };
    const std::uint64_t plain = own.read | own.written;
    return (plain & own.atomic) != 0 || meets(own.read | own.atomic, written_words_) ||
           (has_reads_ && meets(own.written | own.atomic, read_words_)) ||
           (has_atomics_ && meets(plain, atomic_words_));
  }

  ByteMask read_;
  ByteMask settled_written_;
  ByteMask settled_atomic_;
  std::atomic<bool> has_reads_ = false;  ///< This and the next spare the pages of a mask that stays empty.
  std::atomic<bool> has_atomics_ = false;
  std::uint64_t* read_words_ = nullptr;
  std::uint64_t* written_words_ = nullptr;
  std::uint64_t* atomic_words_ = nullptr;
};

}  // namespace bufscope::sim
