// The Statistics panel.
#pragma once

#include "core/arrays/statistics.hpp"
#include "core/picture/buffer_scene.hpp"
#include "ui/common/latest_job.hpp"
#include "ui/common/widgets.hpp"

class QLineEdit;

namespace bufscope::ui {

class HistogramView;
class MemoryModel;
class Session;

/// Figures for the buffer and channel on show, or for the marked region, and a search in it.
class StatisticsPanel : public OrEmpty {
 public:
  StatisticsPanel(Session& session, const MemoryModel& model);

 protected:
  /// Watches the figures come into sight.
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Subject {
    SharedRecording recording;
    std::string buffer;
    StepNumber step = 0;
    Region region;  ///< In cells.
    std::optional<int> channel;
    std::shared_ptr<const BufferScene> flipped;  ///< Null unless the reference is on show.

    [[nodiscard]] std::unique_ptr<ArrayFile> elements() const;
    [[nodiscard]] const Layout& layout() const { return *recording->find_buffer(buffer)->layout; }
    /// The region's place in elements(), which lack the rows between slices.
    [[nodiscard]] Region part() const;
    bool operator==(const Subject&) const = default;
  };

  void build();
  void follow();
  void count();
  void find_next(const QString& text);
  void take_region();

  Session& session_;
  const MemoryModel& model_;
  Subject subject_;
  bool stale_ = false;  ///< Nothing is counted while the panel cannot be seen.
  QLineEdit* region_;
  QLabel* figures_;
  HistogramView* histogram_;
  QToolButton* next_nan_;
  QToolButton* next_infinite_;
  QLineEdit* value_;
  QLabel* found_;
  LatestJob count_job_{this};
  LatestJob search_job_{this};
};

}  // namespace bufscope::ui
