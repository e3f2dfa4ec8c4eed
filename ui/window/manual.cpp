#include "ui/window/manual.hpp"

#include <QDialog>
#include <QTextBrowser>

#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr int widest_picture = 860;

class ManualPages : public QTextBrowser {
 public:
  QVariant loadResource(int type, const QUrl& name) override {
    QVariant resource = QTextBrowser::loadResource(type, name);
    const QImage picture = type == QTextDocument::ImageResource ? QImage::fromData(resource.toByteArray()) : QImage();
    return picture.width() > widest_picture ? picture.scaledToWidth(widest_picture, Qt::SmoothTransformation)
                                            : resource;
  }
};

QDialog* make_manual(QWidget& window) {
  auto* dialog = new QDialog(&window);
  dialog->setObjectName("Manual");
  dialog->setWindowTitle("bufscope's manual");
  auto* pages = new ManualPages;
  name_control(*pages, "Manual pages");
  pages->setOpenExternalLinks(true);
  pages->setSource(QUrl("qrc:/manual/README.md"));
  QToolButton* back = tool_button("Back", "The page before.");
  QToolButton* home = tool_button("Contents", "The first page.");
  QObject::connect(back, &QToolButton::clicked, pages, &QTextBrowser::backward);
  QObject::connect(home, &QToolButton::clicked, pages, &QTextBrowser::home);
  QVBoxLayout* layout = panel_layout(dialog);
  layout->addLayout(row_of({back, home, nullptr}));
  layout->addWidget(pages);
  dialog->resize(QSize(widest_picture + 60, 900).boundedTo(window.size() - QSize(0, 60)));
  return dialog;
}

}  // namespace

void show_manual(QWidget& window) {
  auto* dialog = window.findChild<QDialog*>("Manual");
  if (dialog == nullptr) dialog = make_manual(window);
  dialog->show();
  dialog->raise();
  dialog->activateWindow();
}

}  // namespace bufscope::ui
