// The Geometry panel.
#pragma once

#include <functional>

#include "core/dumps/geometry.hpp"
#include "ui/common/widgets.hpp"

class QDoubleSpinBox;
class QFormLayout;

namespace bufscope::ui {

class DumpModel;
class Session;

/// The open dump's type, sizes and frame, as fields that take effect at once.
class GeometryForm : public OrEmpty {
  Q_OBJECT

 public:
  GeometryForm(Session& session, DumpModel& model);

 signals:
  void experiment_asked();
  void export_asked();

 private:
  using Setter = std::function<void(DumpRequest&, Int64)>;

  QDoubleSpinBox* add_number(const QString& name, const QString& suffix, const QString& tip, const Setter& set);
  void add_numbers();
  void take_kind();
  [[nodiscard]] int plane() const;
  void refresh();

  Session& session_;
  DumpModel& model_;
  QFormLayout* form_;
  QComboBox* kind_;
  QComboBox* byte_order_;
  QComboBox* matrix_;
  QDoubleSpinBox* pitch_ = nullptr;
  QDoubleSpinBox* width_ = nullptr;
  QDoubleSpinBox* height_ = nullptr;
  QDoubleSpinBox* rows_ = nullptr;
  QDoubleSpinBox* offset_ = nullptr;
  QDoubleSpinBox* plane_pitch_ = nullptr;
  QDoubleSpinBox* plane_offset_ = nullptr;
  QDoubleSpinBox* frame_ = nullptr;
  QLabel* basis_;
  QToolButton* guess_;
};

}  // namespace bufscope::ui
