#include "ui/dumps/geometry_form.hpp"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/dump_model.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

QString kind_of(const DumpRequest& request) {
  return request.format != nullptr ? qstr(request.format->names.front()) : qstr(name_of(*request.type));
}

QStringList usual_kinds() {
  QStringList kinds{"u8x2", "u8x3", "u8x4", "u16x3", "f32x2", "f32x3", "f32x4"};
  for (auto scalar = all_scalars.rbegin(); scalar != all_scalars.rend(); ++scalar)
    kinds.prepend(qstr(name_of(*scalar)));
  for (const PixelFormat& format : pixel_formats()) kinds << qstr(format.names.front());
  return kinds;
}

}  // namespace

GeometryForm::GeometryForm(Session& session, DumpModel& model)
    : session_(session),
      model_(model),
      form_(new QFormLayout),
      kind_(choice_box("Type", "An element's type, with channels as in f32x12, or a pixel format.")),
      byte_order_(
          choice_box("Byte order", "Of each scalar in the file. Bytes are shown in little-endian order either way.")),
      matrix_(choice_box("Matrix",
                         "How Y, U and V become colours: BT.601 or BT.709, from 16 to 235 or over the full range.")),
      basis_(text_label("basis")),
      guess_(tool_button("Guess again", "Guess the pitch and the width from the contents, for this type and offset.")) {
  kind_->setEditable(true);
  kind_->setInsertPolicy(QComboBox::NoInsert);
  kind_->setCompleter(nullptr);
  kind_->addItems(usual_kinds());
  byte_order_->addItems({"little-endian", "big-endian"});
  for (const std::string_view matrix : colour_matrices) matrix_->addItem(qstr(matrix));
  form_->setVerticalSpacing(3);
  for (QComboBox* box : {kind_, byte_order_, matrix_}) form_->addRow(box->objectName(), box);
  add_numbers();
  QToolButton* use = tool_button("Use in experiment", "Make the buffer on show the input of a new experiment.");
  QToolButton* save = tool_button("Export…", "Write the buffer on show as .npy, PNG, or raw at any pitch (Ctrl+E).");
  basis_->setFont(small_font());
  auto* fields = new QWidget;
  QVBoxLayout* layout = panel_layout(fields);
  layout->addLayout(form_);
  layout->addWidget(basis_);
  layout->addLayout(row_of({guess_, nullptr}));
  layout->addStretch();
  QVBoxLayout* outer = panel_layout(content());
  outer->addWidget(scrolling(fields));
  outer->addLayout(row_of({use, save}));
  connect(kind_, &QComboBox::activated, this, &GeometryForm::take_kind);
  connect(kind_->lineEdit(), &QLineEdit::editingFinished, this, &GeometryForm::take_kind);
  for (QComboBox* box : {byte_order_, matrix_}) {
    connect(box, &QComboBox::activated, this, [this] {
      DumpRequest request = model_.request();
      request.big_endian = byte_order_->currentIndex() == 1;
      request.matrix = matrix_->currentText().toStdString();
      model_.read_as(request);
    });
  }
  connect(guess_, &QToolButton::clicked, &model, &DumpModel::guess_again);
  connect(use, &QToolButton::clicked, this, &GeometryForm::experiment_asked);
  connect(save, &QToolButton::clicked, this, &GeometryForm::export_asked);
  connect(&model, &DumpModel::changed, this, &GeometryForm::refresh);
  connect(&session.selection(), &Selection::changed, this, &GeometryForm::refresh);
  refresh();
}

QDoubleSpinBox* GeometryForm::add_number(const QString& name, const QString& suffix, const QString& tip,
                                         const Setter& set) {
  auto* box = new QDoubleSpinBox;
  name_control(*box, name, tip);
  box->setDecimals(0);
  box->setRange(0, static_cast<double>(max_allocation_bytes));
  box->setSuffix(suffix);
  box->setKeyboardTracking(false);
  form_->addRow(name, box);
  connect(box, &QDoubleSpinBox::valueChanged, this, [this, set](double value) {
    DumpRequest request = model_.request();
    set(request, static_cast<Int64>(value));
    if (request != model_.request()) model_.read_as(request);
  });
  return box;
}

void GeometryForm::add_numbers() {
  // These three go through nudge(), which keeps them in step with each other.
  const auto nudging = [this](DumpModel::Nudge what, std::optional<Int64> DumpRequest::*member) {
    return [this, what, member](DumpRequest& request, Int64 value) {
      model_.nudge(what, value - (request.*member).value_or(0));
      request = model_.request();
    };
  };
  const auto or_none = [](Int64 value) { return value > 0 ? std::optional(value) : std::nullopt; };
  pitch_ = add_number("Pitch", " B",
                      "Bytes from one row to the next. Outside these fields, Ctrl+Left and Ctrl+Right nudge it.",
                      nudging(DumpModel::Nudge::pitch, &DumpRequest::pitch_bytes));
  width_ = add_number("Width", "", "Elements or pixels in a row. Alt+Left and Alt+Right nudge it.",
                      nudging(DumpModel::Nudge::width, &DumpRequest::width));
  height_ =
      add_number("Height", "", "Rows in one frame. 0 takes all that fit.", [=](DumpRequest& request, Int64 value) {
        request.height = or_none(value);
        request.rows.reset();
        request.frame = 0;
      });
  rows_ = add_number("Padded height", "",
                     "The rows that the first plane takes in the file, such as 1088 for a height of 1080.",
                     [this, or_none](DumpRequest& request, Int64 value) {
                       request.rows = or_none(value);
                       request.height = model_.dump()->geometry.picture[0];
                       if (value > 0) request.height = std::min(*request.height, value);
                     });
  offset_ =
      add_number("Offset", " B", "Bytes before the first frame. Ctrl+Up and Ctrl+Down nudge it; with Shift, by 16.",
                 nudging(DumpModel::Nudge::offset, &DumpRequest::offset_bytes));
  plane_pitch_ = add_number("Plane's pitch", " B", "Of the plane on show.",
                            [this](DumpRequest& request, Int64 value) { request.plane_pitches[plane()] = value; });
  plane_offset_ = add_number("Plane's offset", " B", "Where the plane on show starts in its frame.",
                             [this](DumpRequest& request, Int64 value) { request.plane_offsets[plane()] = value; });
  frame_ = add_number("Frame", "", "Counted from 0. Page Up and Page Down step through them.",
                      [](DumpRequest& request, Int64 value) { request.frame = value; });
}

void GeometryForm::take_kind() {
  if (model_.dump() == nullptr || kind_->currentText() == kind_of(model_.request())) return;
  const DumpRequest& old = model_.request();
  const std::string text(trimmed(kind_->currentText().toStdString()));
  DumpRequest request{.format = find_pixel_format(text),
                      .big_endian = old.big_endian,
                      .offset_bytes = old.offset_bytes,
                      .matrix = old.matrix};
  try {
    if (request.format == nullptr) request.type = parse_element_type(text);
  } catch (const InputError& error) {
    return session_.report({error.what()});
  }
  if (!model_.dump()->in_doubt) request.pitch_bytes = old.pitch_bytes;
  if (request.pitch_bytes && request.format == nullptr && old.format == nullptr &&
      request.type->size_bytes() == old.type->size_bytes())
    request.add(old);
  model_.read_as(request);
}

int GeometryForm::plane() const { return static_cast<int>(model_.dump()->buffer_named(session_.selection().buffer())); }

void GeometryForm::refresh() {
  const Dump* dump = model_.dump();
  set_empty_text(dump == nullptr ? "Drop a raw file on the window, or use File > Inspect a dump." : "");
  if (dump == nullptr) return;
  const DumpGeometry& geometry = dump->geometry;
  const Plane& first = geometry.planes.front();
  const bool later_plane = plane() > 0 && plane() < std::ssize(geometry.planes);
  const Layout& shown = geometry.planes[later_plane ? plane() : 0].layout;
  for (const auto& [box, value] : {std::pair(pitch_, first.layout.pitch_bytes),
                                   {width_, geometry.picture[1]},
                                   {height_, geometry.picture[0]},
                                   {rows_, first.rows},
                                   {offset_, first.layout.offset_bytes},
                                   {plane_pitch_, shown.pitch_bytes},
                                   {plane_offset_, shown.offset_bytes - first.layout.offset_bytes},
                                   {frame_, dump->request.frame}}) {
    const QSignalBlocker quiet(box);
    if (box == frame_) box->setMaximum(static_cast<double>(geometry.frames - 1));
    box->setValue(static_cast<double>(value));
    box->setEnabled(dump->raw || box == frame_);
  }
  frame_->setSuffix(QString(" (last: %1)").arg(geometry.frames - 1));
  kind_->setEditText(kind_of(dump->request));
  byte_order_->setCurrentIndex(dump->request.big_endian.value_or(false) ? 1 : 0);
  matrix_->setCurrentText(qstr(dump->request.matrix));
  for (QWidget* control : std::initializer_list<QWidget*>{kind_, byte_order_, guess_}) control->setEnabled(dump->raw);
  form_->setRowVisible(byte_order_, first.layout.type.scalar_bytes() > 1);
  form_->setRowVisible(matrix_, dump->request.format != nullptr && dump->request.format->yuv);
  form_->setRowVisible(rows_, geometry.planes.size() > 1 || geometry.frames > 1 || first.rows > first.layout.height());
  form_->setRowVisible(plane_pitch_, later_plane);
  form_->setRowVisible(plane_offset_, later_plane);
  form_->setRowVisible(frame_, geometry.frames > 1);
  basis_->setText(qstr(dump->basis));
}

}  // namespace bufscope::ui
