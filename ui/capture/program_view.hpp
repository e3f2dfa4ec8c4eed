// Shows a captured program's kernel source.
#pragma once

#include "core/recording/recording.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class Session;
class SourceEditor;

/// The source and the options of the captured program that the selected call is about. It cannot be edited.
class ProgramView : public OrEmpty {
 public:
  explicit ProgramView(Session& session);

 private:
  void refresh();

  Session& session_;
  QLabel* options_ = text_label("build options");
  SourceEditor* editor_;
  std::pair<TextId, TextId> shown_;  ///< The source and the kernel.
};

}  // namespace bufscope::ui
