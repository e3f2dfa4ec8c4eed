#include "ui/steps/argument_list.hpp"

#include <QGridLayout>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

/// Any more are still in the Arguments field.
constexpr std::size_t max_rows = 128;

}  // namespace

ArgumentList::ArgumentList(Session& session) : session_(session), grid_(new QGridLayout(this)) {
  grid_->setContentsMargins({});
  grid_->setVerticalSpacing(1);
  grid_->setColumnStretch(0, 1);
  grid_->setColumnStretch(1, 1);
}

void ArgumentList::refresh() {
  const auto* launch = std::get_if<LaunchStep>(session_.selected_step());
  if (launch == nullptr || launch->source.empty()) return;
  const std::vector<std::string> parameters = session_.parameters_of(*launch);
  const std::size_t count = std::min(launch->args.size(), max_rows);
  while (rows_.size() < count) {
    const int row = static_cast<int>(rows_.size());
    const QString name = QString("Argument %1").arg(row + 1);
    rows_.emplace_back(
        text_label(name),
        new FieldEditor(session_, {fmt::format("args.{}", row + 1), name,
                                   "A buffer, a number, NAME.pitch (bytes), NAME.stride (elements), or arithmetic."}));
    rows_.back().first->setFont(small_font());
    grid_->addWidget(rows_.back().first, row, 0);
    grid_->addWidget(rows_.back().second, row, 1);
  }
  for (std::size_t i = 0; i < count; ++i) {
    rows_[i].first->setText(i < parameters.size() ? qstr(parameters[i]) : rows_[i].first->objectName());
    rows_[i].first->setMinimumHeight(rows_[i].first->heightForWidth(width() / 2));
    rows_[i].second->display(session_.selection().step(), {});
  }
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    rows_[i].first->setVisible(i < count);
    rows_[i].second->setVisible(i < count);
  }
}

}  // namespace bufscope::ui
