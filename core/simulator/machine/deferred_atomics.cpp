#include "core/simulator/machine/deferred_atomics.hpp"

#include "core/support/error.hpp"

namespace bufscope::sim {
namespace {

constexpr std::size_t bytes_of_all_workers = std::size_t{64} << 20;

}  // namespace

void Turns::wait_for(Int64 stretch) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_cancelled_ || current_ == stretch; });
  if (is_cancelled_) throw Cancelled();
}

void Turns::end(Int64 stretch) {
  const std::scoped_lock lock(mutex_);
  ended_early_.insert(stretch);
  while (ended_early_.erase(current_) > 0) ++current_;
  changed_.notify_all();
}

void Turns::cancel() {
  const std::scoped_lock lock(mutex_);
  is_cancelled_ = true;
  changed_.notify_all();
}

DeferredAtomics::DeferredAtomics(Turns& turns, int workers)
    : turns_(turns), capacity_(workers == 1 ? 1 : bytes_of_all_workers / sizeof(DeferredAtomic) / workers) {}

DeferredAtomic& DeferredAtomics::add() {
  if (count_ == capacity_) apply();
  if (count_ == waiting_.size()) waiting_.emplace_back();
  return waiting_[count_++];
}

void DeferredAtomics::apply() {
  if (count_ == 0) return;
  turns_.wait_for(stretch_);
  for (const DeferredAtomic& atomic : std::span(waiting_).first(std::exchange(count_, 0))) atomic.apply(atomic);
}

void DeferredAtomics::end() {
  apply();
  turns_.end(stretch_);
}

}  // namespace bufscope::sim
