// Ids within one recording. They count from 1, and the zero value means none. Drivers' handle values never serve
// as ids, because drivers reuse them.
#pragma once

#include <bufscope/portable.hpp>
#include <cstdint>

namespace bufscope {

using Int32 = std::int32_t;

enum class ObjectId : Int64 {};
enum class ContentsId : Int64 {};
enum class ChunkId : Int64 {};
enum class TextId : Int32 {};
enum class FrameId : Int32 {};

}  // namespace bufscope
