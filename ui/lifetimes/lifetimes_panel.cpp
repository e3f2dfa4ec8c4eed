#include "ui/lifetimes/lifetimes_panel.hpp"

#include <QComboBox>

#include "core/findings/references.hpp"
#include "ui/common/legend.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/lifetimes/lifetimes_plot.hpp"
#include "ui/lifetimes/object_list.hpp"
#include "ui/session/session.hpp"
#include "ui/steps/step_actions.hpp"

namespace bufscope::ui {
namespace {

constexpr const char* counts_meaning =
    "Our count is the references that the steps hold: an object's own, one for each retain, and one for each view. "
    "The driver's count is what OpenCL reports, which may include references of its own. CUDA keeps none.";

}  // namespace

LifetimesPanel::LifetimesPanel(Session& session)
    : session_(session),
      plot_(new LifetimesPlot),
      legend_(new Legend),
      summary_(text_label("references", counts_meaning)),
      object_(new QComboBox) {
  name_control(*object_, "Object", "The buffer or view that the buttons act on.");
  object_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  object_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  summary_->setFont(small_font());

  QHBoxLayout* buttons = row_of({object_});
  const auto add_button = [&](const char* text, const char* tip, void (*action)(Session&, const std::string&)) {
    QToolButton* button = tool_button(text, tip);
    connect(button, &QToolButton::clicked, this, [this, action] { action(session_, std::string(chosen_)); });
    buttons->addWidget(button);
  };
  add_button("Retain", "Add a step that takes one more reference.", add_retain);
  add_button("Release", "Add a step that drops a reference.", add_release);
  add_button("Make view", "Add a step that makes a view, which holds a reference to its allocation.", add_view);

  captured_ = new ObjectList(session);
  QVBoxLayout* pages = panel_layout(content());
  pages->addWidget(steps_page_);
  pages->addWidget(captured_);
  QVBoxLayout* layout = panel_layout(steps_page_);
  layout->setContentsMargins({});
  layout->addWidget(plot_, 1);
  layout->addWidget(legend_);
  layout->addWidget(summary_);
  layout->addLayout(buttons);

  connect(object_, &QComboBox::textActivated, this, [this](const QString& name) {
    chosen_ = name.toStdString();
    refresh();
  });
  connect(plot_, &LifetimesPlot::clicked, this, [this](qint64 id, int step) {
    const SharedRecording recording = session_.recording();
    const RecordedObject& object = recording->object(ObjectId{id});
    step = std::min(std::max(step, 1), session_.step_count());
    if (!object.layout) return session_.select_step(step);
    session_.selection().look_at(step, recording->object(object.allocation).name);
    chosen_ = object.name;
    refresh();
  });

  connect(&session, &Session::recording_changed, this, &LifetimesPanel::refresh);
  connect(&session.selection(), &Selection::changed, this, &LifetimesPanel::follow_selection);
  on_palette_change(*this, [this] { refresh(); });
  refresh();
}

void LifetimesPanel::follow_selection() {
  const PlannedBuffer* chosen = session_.planned(chosen_);
  const bool on_a_view = std::get_if<ViewStep>(session_.selected_step()) != nullptr;
  if (chosen == nullptr || on_a_view || chosen->allocation != session_.selection().buffer())
    chosen_ = subject_of_new_step(session_);
  refresh();
}

void LifetimesPanel::refresh() {
  const SharedRecording& recording = session_.recording();
  const bool as_list = has_unknown_holders(recording);
  captured_->setVisible(as_list);
  steps_page_->setVisible(!as_list);
  content()->setFocusProxy(as_list ? captured_ : object_);
  if (as_list) return set_empty_text({});
  const bool any = recording && !recording->objects.empty() && !recording->steps.empty();
  set_empty_text(any ? "" : "After a run, each buffer's reference count is plotted here.");
  const StepNumber step = session_.selection().step();
  const RecordedObject* chosen = any ? recording->find_buffer(chosen_) : nullptr;
  plot_->display(recording, step, session_.step_count() + 1, chosen == nullptr ? ObjectId{} : chosen->id);
  summary_->setText(chosen == nullptr
                        ? ""
                        : qstr(fmt::format("{} after step {}. {}", chosen_, step, describe_references(*chosen, step))));
  QStringList names;
  for (const auto& entry : session_.plan().buffers) names << qstr(entry.first);
  set_choices(*object_, names, qstr(chosen_));
  const Colours colours(palette());
  legend_->set_items(
      {{"our count", counts_meaning, Qt::NoBrush, QPen(colours.accent, 3)},
       {"driver's", "The count that the driver reports.", Qt::NoBrush, QPen(colours.text, 1, Qt::DotLine)},
       {"never freed", "Still held when the experiment ended.", Qt::NoBrush, QPen(colours.finding, 3)}});
}

}  // namespace bufscope::ui
