// The selection that all panels share.
#pragma once

#include <QObject>
#include <optional>
#include <string>
#include <utility>

#include "core/geometry/layout.hpp"
#include "core/recording/ids.hpp"
#include "core/recording/trace.hpp"
#include "core/support/error.hpp"
#include "ui/session/viewpoint.hpp"

namespace bufscope::ui {

/// What all panels are looking at.
class Selection : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  [[nodiscard]] StepNumber step() const { return viewpoint_.step; }
  /// An allocation's name.
  [[nodiscard]] const std::string& buffer() const { return viewpoint_.buffer; }
  [[nodiscard]] const std::optional<Index<2>>& cell() const { return viewpoint_.cell; }

  /// Of the selected launch, on the simulator.
  [[nodiscard]] const std::optional<ThreadId>& thread() const { return viewpoint_.thread; }

  void look_at(StepNumber step, const std::string& buffer) {
    if (step == viewpoint_.step && buffer == viewpoint_.buffer && viewpoint_.inner == 0) return;
    viewpoint_.inner = 0;
    if (std::exchange(viewpoint_.step, step) != step) viewpoint_.thread.reset();
    viewpoint_.buffer = buffer;
    emit changed();
  }

  /// An address in the shared or private memory of the selected launch, if that is shown in place of buffer(); else 0.
  [[nodiscard]] std::uint64_t inner() const { return viewpoint_.inner; }
  void look_inside(std::uint64_t address) {
    if (std::exchange(viewpoint_.inner, address) != address) emit changed();
  }
  /// In Recording::findings; −1 before one is chosen.
  [[nodiscard]] int finding() const { return viewpoint_.finding; }
  /// Choosing the same again shows it again.
  void choose_finding(int index) {
    viewpoint_.finding = index;
    emit finding_chosen();
  }
  /// For another document. Everything is forgotten before any panel hears of it.
  void reset() {
    viewpoint_ = {};
    region_.reset();
    object_ = {};
    emit changed();
    emit cell_changed();
    emit thread_changed();
    emit region_changed();
    emit object_changed();
  }
  void pick(std::optional<Index<2>> cell) {
    if (cell == viewpoint_.cell) return;
    viewpoint_.cell = cell;
    emit cell_changed();
  }

  /// Picks a cell and asks that it be brought into view, close enough to read if `close`.
  void reveal(Index<2> cell, bool close) {
    pick(cell);
    emit reveal_requested(close);
  }

  /// The cells that statistics and searches keep to.
  [[nodiscard]] const std::optional<Region>& region() const { return region_; }

  void mark(std::optional<Region> region) {
    if (std::exchange(region_, region) != region) emit region_changed();
  }

  void pick_thread(std::optional<ThreadId> thread) {
    if (std::exchange(viewpoint_.thread, thread) != thread) emit thread_changed();
  }

  /// Of a captured program.
  [[nodiscard]] ObjectId object() const { return object_; }
  void choose(ObjectId object) {
    if (std::exchange(object_, object) != object) emit object_changed();
  }
  void show_line(const SourceLine& at) { emit line_requested(QString::fromStdString(at.file), at.line); }

  [[nodiscard]] const Viewpoint& viewpoint() const { return viewpoint_; }
  void return_to(const Viewpoint& earlier) {
    look_at(earlier.step, earlier.buffer);
    pick(earlier.cell);
    pick_thread(earlier.thread);
    look_inside(earlier.inner);
    choose_finding(earlier.finding);
  }

  /// Asks that a guard of the selected launch be laid over the buffer.
  void show_guard(int id) { emit guard_requested(id); }

 signals:
  void changed();
  void cell_changed();
  void reveal_requested(bool close);
  void thread_changed();
  void region_changed();
  void object_changed();
  void finding_chosen();
  void guard_requested(int id);
  void line_requested(const QString& file, int line);

 private:
  Viewpoint viewpoint_;
  std::optional<Region> region_;
  ObjectId object_{};
};

}  // namespace bufscope::ui
