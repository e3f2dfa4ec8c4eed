#include "ui/steps/pitch_slider.hpp"

#include <QSlider>

#include "ui/common/widgets.hpp"
#include "ui/memory/memory_model.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

constexpr Int64 usual_reach_bytes = 1024;
constexpr Int64 max_reach_bytes = Int64{1} << 30;

}  // namespace

PitchSlider::PitchSlider(Session& session, const MemoryModel& model)
    : session_(session),
      model_(model),
      summary_(text_label(
          "pitch summary",
          "The pitch is the number of bytes from one row to the next. What a row does not fill of it is padding.")),
      slider_(new QSlider(Qt::Horizontal)) {
  slider_->setObjectName("Pitch slider");
  slider_->setAccessibleName("Padding after each row");
  slider_->setToolTip(tooltip("Drag to change the padding after each row."));
  using Kind = PitchPolicy::Kind;
  QHBoxLayout* row = row_of({});
  for (const PitchPolicy pitch :
       {PitchPolicy{Kind::tight}, {Kind::align, 64}, {Kind::align, 128}, {Kind::align, 512}, {Kind::native}}) {
    const QString tip = pitch.kind == Kind::tight ? "No padding."
                        : pitch.kind == Kind::native
                            ? "The pitch that the device would choose."
                            : QString("Round each row up to a multiple of %1 B.").arg(pitch.amount_bytes);
    QToolButton* button =
        toggle_button(pitch.kind == Kind::align ? QString("%1 B").arg(pitch.amount_bytes) : qstr(name_of(pitch)), tip);
    button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    button->setFont(small_font());
    connect(button, &QToolButton::clicked, this, [this, pitch] { set_pitch(pitch, -1); });
    row->addWidget(button);
    presets_.emplace_back(button, pitch);
  }
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addWidget(summary_);
  layout->addWidget(slider_);
  layout->addLayout(row);

  connect(slider_, &QSlider::sliderPressed, this, [this] { ++drags_; });
  connect(slider_, &QSlider::valueChanged, this, [this](int scalars) {
    set_pitch({Kind::pad, scalars * model_.shape()->layout.type.scalar_bytes()}, slider_->isSliderDown() ? drags_ : -1);
  });
  connect(&model, &MemoryModel::changed, this, &PitchSlider::refresh);
  refresh();
}

void PitchSlider::set_pitch(PitchPolicy pitch, int merge_key) {
  if (const PlannedBuffer* buffer = session_.planned(session_.selection().buffer()))
    session_.set_field(buffer->step, "pitch", name_of(pitch), merge_key);
  refresh();
}

void PitchSlider::refresh() {
  const PlannedBuffer* buffer = session_.planned(session_.selection().buffer());
  const auto* step =
      buffer == nullptr ? nullptr : std::get_if<AllocateStep>(&session_.experiment().steps.at(buffer->step - 1));
  setVisible(step != nullptr && model_.shape());
  if (step == nullptr || !model_.shape()) return;
  const Layout& layout = model_.shape()->layout;
  summary_->setText(
      qstr(fmt::format("Pitch of {}: {} B = {} + {} B\nWasted: {} ({})", buffer->name, layout.pitch_bytes,
                       layout.row_bytes(), layout.row_padding_bytes(), format_size(layout.padding_bytes()),
                       format_share(layout.padding_bytes(), layout.size_bytes()))));
  for (const auto& [button, pitch] : presets_) button->setChecked(pitch == step->pitch);
  if (slider_->isSliderDown()) return;
  const QSignalBlocker quiet(slider_);
  const Int64 scalar_bytes = layout.type.scalar_bytes();
  const Int64 padding = std::min(layout.row_padding_bytes(), max_reach_bytes);
  slider_->setRange(0,
                    static_cast<int>(std::max(usual_reach_bytes, round_up(padding, usual_reach_bytes)) / scalar_bytes));
  slider_->setPageStep(static_cast<int>(sector_bytes / scalar_bytes));
  slider_->setValue(static_cast<int>(padding / scalar_bytes));
}

}  // namespace bufscope::ui
