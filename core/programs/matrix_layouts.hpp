// The extent of a matrix inside its padding, from the way that libraries of linear algebra name their parameters.
#pragma once

#include <map>

#include "core/recording/recording.hpp"

namespace bufscope {

/// For the buffers that launches describe as ViennaCL or BLAS does. The contiguous side is drawn as x.
class MatrixLayouts {
 public:
  explicit MatrixLayouts(const Recording& recording) : recording_(recording) {}

  void read(const Launch& launch);
  /// The likeliest of the launches that were read; null if none told.
  [[nodiscard]] const Layout* of(ObjectId id) const { return found_.contains(id) ? &found_.at(id) : nullptr; }

 private:
  const Recording& recording_;
  std::map<ObjectId, Layout> found_;
  std::map<TextId, std::optional<ElementType>> types_;
};

}  // namespace bufscope
