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

  [[nodiscard]] StepNumber step() const { return step_; }
  /// An allocation's name.
  [[nodiscard]] const std::string& buffer() const { return buffer_; }
  [[nodiscard]] const std::optional<Index<2>>& cell() const { return cell_; }

  /// Of the selected launch, on the simulator.
  [[nodiscard]] const std::optional<ThreadId>& thread() const { return thread_; }

  void look_at(StepNumber step, const std::string& buffer) {
    if (step == step_ && buffer == buffer_ && inner_ == 0) return;
    inner_ = 0;
    if (std::exchange(step_, step) != step) thread_.reset();
    buffer_ = buffer;
    emit changed();
  }

  /// An address in the shared or private memory of the selected launch, if that is shown in place of buffer(); else 0.
  [[nodiscard]] std::uint64_t inner() const { return inner_; }
  void look_inside(std::uint64_t address) {
    if (std::exchange(inner_, address) != address) emit changed();
  }
  /// In Recording::findings; −1 before one is chosen.
  [[nodiscard]] int finding() const { return finding_; }
  /// Choosing the same again shows it again.
  void choose_finding(int index) {
    finding_ = index;
    emit finding_chosen();
  }
  /// For another document. Everything is forgotten before any panel hears of it.
  void reset() {
    step_ = 0;
    buffer_.clear();
    inner_ = 0;
    finding_ = -1;
    cell_.reset();
    thread_.reset();
    region_.reset();
    object_ = {};
    emit changed();
    emit cell_changed();
    emit thread_changed();
    emit region_changed();
    emit object_changed();
  }
  void pick(std::optional<Index<2>> cell) {
    if (cell == cell_) return;
    cell_ = cell;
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
    if (std::exchange(thread_, thread) != thread) emit thread_changed();
  }

  /// Of a captured program.
  [[nodiscard]] ObjectId object() const { return object_; }
  void choose(ObjectId object) {
    if (std::exchange(object_, object) != object) emit object_changed();
  }
  void show_line(const SourceLine& at) { emit line_requested(QString::fromStdString(at.file), at.line); }

  [[nodiscard]] Viewpoint viewpoint() const { return {step_, buffer_, inner_, finding_, cell_, thread_}; }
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
  StepNumber step_ = 0;
  std::string buffer_;
  std::uint64_t inner_ = 0;
  int finding_ = -1;
  std::optional<Index<2>> cell_;
  std::optional<ThreadId> thread_;
  std::optional<Region> region_;
  ObjectId object_{};
};

}  // namespace bufscope::ui
