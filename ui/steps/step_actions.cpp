#include "ui/steps/step_actions.hpp"

#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

/// `make(after, buffer)` builds the edit. `after` is never before the step that makes the buffer.
template <class Make>
void add_on(Session& session, const QString& label, const std::string& name, Make make) {
  session.edit(label, [&] {
    const PlannedBuffer* buffer = session.planned(name);
    if (buffer == nullptr) {
      session.plan().check();
      refuse("There is no buffer to use yet. Add one with + Buffer.");
    }
    return make(std::max(session.selection().step(), buffer->step), *buffer);
  });
}

}  // namespace

void add_buffer(Session& session) {
  session.edit("new buffer", [&] { return insert_buffer(session.experiment(), session.selection().step()); });
}

void add_view(Session& session, const std::string& name) {
  add_on(session, "new view", name, [&](StepNumber after, const PlannedBuffer& parent) {
    return insert_view(session.experiment(), after, parent);
  });
}

void add_launch(Session& session, const Builtin& builtin, const std::string& name) {
  add_on(session, "new launch", name, [&](StepNumber after, const PlannedBuffer& input) {
    return insert_launch(session.experiment(), after, builtin, input);
  });
}

void add_copy(Session& session, const std::string& name) {
  add_on(session, "new copy", name, [&](StepNumber after, const PlannedBuffer& source) {
    return insert_copy(session.experiment(), after, source);
  });
}

void add_comparison(Session& session, const std::string& name) {
  add_on(session, "new comparison", name, [&](StepNumber after, const PlannedBuffer&) {
    return insert_step(session.experiment(), after, CompareStep{name, {Reference::Kind::previous_run}});
  });
}

void add_retain(Session& session, const std::string& name) {
  add_on(session, "retain", name, [&](StepNumber after, const PlannedBuffer&) {
    return insert_step(session.experiment(), after, RetainStep{name});
  });
}

void add_release(Session& session, const std::string& name) {
  add_on(session, "release", name, [&](StepNumber after, const PlannedBuffer&) {
    return insert_step(session.experiment(), after, ReleaseStep{name});
  });
}

std::string subject_of_new_step(Session& session) {
  const auto* view = std::get_if<ViewStep>(session.selected_step());
  return view == nullptr ? session.selection().buffer() : view->name;
}

void move_selected_step(Session& session, int by) {
  const StepNumber from = session.selection().step();
  if (session.selected_step() == nullptr || from + by < 1 || from + by > session.step_count()) return;
  session.edit(QString("move of step %1").arg(from), [&] { return move_step(session.experiment(), from, from + by); });
}

void delete_selected_step(Session& session) {
  const StepNumber number = session.selection().step();
  if (session.selected_step() == nullptr) return;
  session.edit(QString("deletion of step %1").arg(number), [&] { return remove_step(session.experiment(), number); });
}

}  // namespace bufscope::ui
