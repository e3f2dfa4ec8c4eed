// Works out how a captured program reads its buffers as rows.
#pragma once

#include <set>

#include "core/programs/launch_reading.hpp"
#include "core/programs/matrix_layouts.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// What the names and values of one launch's arguments say of a buffer that it was given.
[[nodiscard]] std::optional<Layout> layout_in_launch(const Recording& recording, const Launch& launch,
                                                     const BufferParameter& buffer);

/// Every byte of every row as an element.
[[nodiscard]] Layout whole_rows(ElementType type, Int64 pitch_bytes, Int64 size_bytes);
/// For a buffer of which no rows are known: one row, or rows of 1 MiB if that would be too long.
[[nodiscard]] Layout without_rows(ElementType type, Int64 size_bytes);

/// Guesses the layouts that a program did not state: from OpenCL's rectangular copies, the names of parameters, or
/// contents. In a capture, a buffer of which nothing tells is one row. It can follow a recording that grows, and ends
/// with the same layouts however that was cut up. Each function returns the buffers that it laid out.
class LayoutFinder {
 public:
  /// A call that has not ended may yet fail, and then tells nothing.
  enum class Calls { ended, all };

  explicit LayoutFinder(Recording& recording) : recording_(recording), matrices_(recording) {}

  /// Those that it has not read.
  std::set<ObjectId> read_calls(Calls which);
  /// At the end.
  std::set<ObjectId> read_contents();

 private:
  /// What calls have said of one buffer.
  struct Clues {
    std::optional<Layout> named;  ///< This and the next are from the first launch that told.
    std::optional<ElementType> type;
    std::vector<std::pair<std::size_t, TransferSide>> copies;  ///< With the transfer's index.
  };

  void read_launch(const Launch& launch);
  void read_argument(const Launch& launch, const BufferParameter& parameter);
  void lay_out(RecordedObject& object);

  Recording& recording_;
  MatrixLayouts matrices_;
  std::map<ObjectId, Clues> clues_;
  std::map<std::tuple<TextId, TextId, TextId, std::vector<TextId>>, std::vector<BufferParameter>> parameters_;
  std::size_t launches_read_ = 0;
  std::size_t transfers_read_ = 0;
  std::size_t objects_read_ = 0;
};

/// A layout such as "640x480 f32 pitch 2560" for an allocation. What the text leaves out stays, or follows from the
/// rest. Throws InputError.
[[nodiscard]] Layout parse_layout(const RecordedObject& allocation, std::string_view text);
/// `recording` with that for the named buffer, and judged again. Throws InputError.
[[nodiscard]] SharedRecording with_layout(const Recording& recording, std::string_view buffer, std::string_view text);

}  // namespace bufscope
