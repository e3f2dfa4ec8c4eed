// The form for one step.
#pragma once

#include <map>

#include "ui/common/widgets.hpp"
#include "ui/steps/form_fields.hpp"

namespace bufscope::ui {

class ArgumentList;
class MemoryModel;

/// The selected step's settings, over the pitch slider.
class StepForm : public OrEmpty {
 public:
  StepForm(Session& session, const MemoryModel& model);

 private:
  struct Page {
    QWidget* widget = nullptr;
    std::vector<std::pair<FormField, FieldEditor*>> fields;
  };

  [[nodiscard]] Page make_page(std::string_view verb);
  void refresh();

  Session& session_;
  std::vector<ArgumentList*> arguments_;  ///< One for each language's form.
  std::map<std::string_view, Page> pages_;
};

}  // namespace bufscope::ui
