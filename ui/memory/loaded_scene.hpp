#pragma once

#include "core/picture/buffer_scene.hpp"
#include "core/picture/histogram.hpp"

namespace bufscope::ui {

/// A scene with all that takes time to work out. Without a scene it is empty.
struct LoadedScene {
  std::shared_ptr<const BufferScene> scene;
  std::shared_ptr<const Pyramid> pyramid;
  Histogram histogram;

  /// Reads the whole snapshot. Empty when the buffer has no contents by then.
  [[nodiscard]] static LoadedScene load(const SceneKey& key, const std::stop_token& stop = {}) {
    if (!BufferScene::exists(key)) return {};
    auto scene = std::make_shared<const BufferScene>(key, stop);
    auto pyramid = std::make_shared<const Pyramid>(build_pyramid(*scene, stop));
    return {scene, pyramid, make_histogram(*scene, {{}, scene->layout().extent}, *pyramid, stop)};
  }

  /// Every flag that any cell has.
  [[nodiscard]] std::uint32_t flags() const {
    std::uint32_t all = 0;
    if (pyramid) {
      for (const Cell& top : pyramid->back().cells) all |= top.flags;
    }
    return all;
  }
};

}  // namespace bufscope::ui
