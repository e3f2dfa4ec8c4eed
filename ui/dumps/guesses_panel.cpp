#include "ui/dumps/guesses_panel.hpp"

#include <QListWidget>
#include <QPainter>

#include "core/picture/buffer_scene.hpp"
#include "core/picture/histogram.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/dump_model.hpp"

namespace bufscope::ui {
namespace {

constexpr QSize thumbnail_size(132, 74);

QImage thumbnail_of(const Path& path, const DumpRequest& request, const std::stop_token& stop) {
  const Dump dump = open_dump(path, request);
  const Layout& layout = dump.buffers.back().layout;
  const BufferScene scene(
      {dump.recording(), ObjectId{std::ssize(dump.buffers)}, 0, can_show_in_colour(layout.type) ? colour_channels : 0});
  const CellBlock block = sketch_pyramid(scene, stop, 12'000).front();
  // A wrong guess brings padding into the picture, whose values must not set the colours.
  std::vector<float> values;
  for (const Cell& cell : block.cells) {
    if (cell.has(Cell::has_value)) values.push_back(cell.values[0]);
  }
  std::ranges::sort(values);
  const ValueRange range = values.empty() || scene.is_photograph()
                               ? ValueRange{0, 255}
                               : ValueRange{values[values.size() / 20], values[values.size() * 19 / 20]};
  QImage image(static_cast<int>(block.region.extent[1]), static_cast<int>(block.region.extent[0]),
               QImage::Format_RGB32);
  std::ranges::transform(block.cells, reinterpret_cast<QRgb*>(image.bits()), [&](const Cell& cell) {
    return cell.flags == 0 ? qRgb(150, 150, 150)
                           : value_colour(cell, range.low, range.shades_per_unit(), scene.in_colour(), value_colours());
  });
  return image.scaled(image.size().scaled(thumbnail_size, Qt::KeepAspectRatio).expandedTo({12, 12}),
                      Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

}  // namespace

GuessesPanel::GuessesPanel(DumpModel& model) : model_(model), list_(new QListWidget) {
  name_control(*list_, "Guesses");
  list_->setViewMode(QListView::IconMode);
  list_->setMovement(QListView::Static);
  list_->setWrapping(false);
  list_->setIconSize(thumbnail_size);
  list_->setFont(small_font());
  list_->setGridSize(thumbnail_size + QSize(30, 2 * list_->fontMetrics().height() + 10));
  list_->setMinimumHeight(list_->gridSize().height() + style()->pixelMetric(QStyle::PM_ScrollBarExtent) + 6);
  list_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  panel_layout(content())->addWidget(list_);
  content()->setFocusProxy(list_);
  for (const auto chosen : {&QListWidget::itemClicked, &QListWidget::itemActivated})
    connect(list_, chosen, this,
            [this](QListWidgetItem* item) { model_.read_as(model_.guesses().at(list_->row(item)).request); });
  connect(&model, &DumpModel::guesses_changed, this, &GuessesPanel::list_guesses);
  connect(&model, &DumpModel::changed, this, &GuessesPanel::mark_current);
  list_guesses();
}

void GuessesPanel::list_guesses() {
  list_->clear();
  job_.cancel();
  set_empty_text(model_.guesses().empty()
                     ? "There are no guesses. For a raw file, Guess again lists the likely pitches here."
                     : "");
  if (model_.guesses().empty()) return;
  QPixmap blank(thumbnail_size);
  blank.fill(Qt::transparent);
  for (const DumpGuess& guess : model_.guesses()) {
    auto* item = new QListWidgetItem(blank,
                                     QString("pitch %1 B\n%2 × %3, score %4")
                                         .arg(*guess.request.pitch_bytes)
                                         .arg(*guess.request.width)
                                         .arg(guess.height)
                                         .arg(guess.score, 0, 'f', 2),
                                     list_);
    item->setToolTip(
        tooltip("Its pitch, width and height, and its score: from 0, where the contents say nothing for it, to 1. Grey "
                "is padding."));
    item->setSizeHint(list_->gridSize() - QSize(4, 2));
  }
  job_.start(
      [path = model_.dump()->path, guesses = model_.guesses()](const std::stop_token& stop) {
        QList<QImage> images;
        for (const DumpGuess& guess : guesses) images << thumbnail_of(path, guess.request, stop);
        return images;
      },
      [this, blank](const QList<QImage>& images) {
        for (int i = 0; i < images.size(); ++i) {
          QPixmap picture = blank;
          QPainter(&picture).drawImage(picture.rect().center() - images[i].rect().center(), images[i]);
          QIcon icon(picture);
          icon.addPixmap(picture, QIcon::Selected);
          list_->item(i)->setIcon(icon);
        }
      });
}

void GuessesPanel::mark_current() {
  for (int i = 0; i < list_->count(); ++i) {
    const DumpRequest& guess = model_.guesses()[i].request;
    list_->item(i)->setSelected(guess.pitch_bytes == model_.request().pitch_bytes &&
                                guess.width == model_.request().width);
  }
}

}  // namespace bufscope::ui
