// What the Memory panel loads in the background.
#pragma once

#include "core/picture/buffer_scene.hpp"
#include "core/picture/histogram.hpp"
#include "core/picture/wrapping.hpp"

namespace bufscope::ui {

/// A scene with all that takes time to work out. Without a scene it is empty.
struct LoadedScene {
  std::shared_ptr<const BufferScene> scene;
  std::shared_ptr<const Pyramid> pyramid;
  Histogram histogram;
  bool is_sketch = false;  ///< Its pyramid is from a sample of the cells.

  /// For one long row: the same cells in lines.
  std::shared_ptr<const CellSource> wrapped_cells;
  std::shared_ptr<const Pyramid> wrapped_pyramid;

  /// Reads the whole snapshot. Empty when the buffer has no contents by then.
  [[nodiscard]] static LoadedScene load(const SceneKey& key, const std::stop_token& stop = {}) {
    if (!BufferScene::exists(key)) return {};
    auto scene = std::make_shared<const BufferScene>(key, stop);
    auto pyramid = std::make_shared<const Pyramid>(build_pyramid(*scene, stop));
    LoadedScene loaded{scene, pyramid, make_histogram(*scene, {{}, scene->layout().extent}, *pyramid, stop)};
    if (const std::optional<Wrapping> wrapping = Wrapping::of(scene->layout(), scene->footprint())) {
      loaded.wrapped_cells = wrapped(scene, *wrapping);
      loaded.wrapped_pyramid = std::make_shared<const Pyramid>(build_pyramid(*loaded.wrapped_cells, stop));
    }
    return loaded;
  }

  /// A first picture of large contents that are read from their own file, or else the same as load().
  [[nodiscard]] static LoadedScene load_quickly(const SceneKey& key, const std::stop_token& stop = {}) {
    constexpr Int64 many_cells = 6'000'000;
    if (!BufferScene::exists(key) || key.recording->live_contents.empty() || key.reference ||
        key.recording->object(key.allocation).layout->height() == 1 ||
        key.recording->object(key.allocation).layout->extent.size() < many_cells)
      return load(key, stop);
    auto scene = std::make_shared<const BufferScene>(key, stop);
    auto pyramid = std::make_shared<const Pyramid>(sketch_pyramid(*scene, stop));
    return {scene, pyramid,
            make_histogram(*scene, {{}, Extent<2>(1, std::min<Int64>(scene->layout().width(), 4096))}, *pyramid, stop),
            true};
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
