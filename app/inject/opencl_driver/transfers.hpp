// What copies, fills and maps have in common.
#pragma once

#include "app/inject/opencl_driver/buffers.hpp"
#include "app/inject/opencl_driver/commands.hpp"

namespace bufscope::cl {

/// One end of a transfer.
struct End {
  Buffer* buffer = nullptr;  ///< Null for the host.
  gpu::CopyEnd place;
};

struct Move {
  End to;
  End from;
  gpu::Box box;
  Transfer::Kind kind = Transfer::Kind::copy;
};

[[nodiscard]] End end_at(Buffer& buffer, size_t offset);

/// Refuses the call unless the box lies within that end's buffer. `role` is "source" or "destination".
void check_end(const End& end, const gpu::Box& box, const char* role);

/// Enqueues `command` as the transfer `move`, unless `check` refuses it. Either way the step shows what was asked for.
void enqueue_move(Call& call, Queue& queue, Waits waits, const Move& move, Command command,
                  const std::function<void()>& check);

}  // namespace bufscope::cl
