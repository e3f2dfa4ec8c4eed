// Adding, moving and deleting steps. New steps go after the selected one.
#pragma once

#include <string>

namespace bufscope {
struct Builtin;
}

namespace bufscope::ui {

class Session;

void add_buffer(Session& session);
/// These act on the buffer or view called `name`, and say so when there is none.
void add_view(Session& session, const std::string& name);
void add_launch(Session& session, const Builtin& builtin, const std::string& name);
void add_copy(Session& session, const std::string& name);
void add_comparison(Session& session, const std::string& name);
void add_retain(Session& session, const std::string& name);
void add_release(Session& session, const std::string& name);

/// What a new step should act on: the view that the selected step names, or else the buffer on show.
[[nodiscard]] std::string subject_of_new_step(Session& session);

void move_selected_step(Session& session, int by);
void delete_selected_step(Session& session);

}  // namespace bufscope::ui
