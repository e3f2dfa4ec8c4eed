#include "ui/session/kept_answers.hpp"

#include <QDir>
#include <QStandardPaths>

namespace bufscope::ui {
namespace {

QDir data_folder() { return {QStandardPaths::writableLocation(QStandardPaths::AppDataLocation)}; }
Path answers_file() { return data_folder().filePath("answers.json").toStdString(); }

}  // namespace

Answers kept_answers() { return std::filesystem::exists(answers_file()) ? read_answers(answers_file()) : Answers(); }

// The file is read afresh, since another window may have added to it.
void change_kept_answers(const std::function<void(Answers&)>& change) {
  Answers answers = kept_answers();
  change(answers);
  data_folder().mkpath(".");
  save_answers(answers, answers_file());
}

}  // namespace bufscope::ui
