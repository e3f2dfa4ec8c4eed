#include "ui/session/unsaved_work.hpp"

#include <QDir>
#include <QSettings>
#include <QStandardPaths>
#include <QUuid>

#include "core/programs/layouts.hpp"
#include "core/recording/stored_sweep.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

namespace {

namespace fs = std::filesystem;

constexpr int work_format = 1;

QDir unsaved_folder() { return {QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/unsaved"}; }

template <class Pairs>
void write_pairs(QSettings& index, const char* name, const Pairs& pairs) {
  index.beginWriteArray(name);
  int place = 0;
  for (const auto& [key, value] : pairs) {
    index.setArrayIndex(place++);
    index.setValue("name", QByteArray::fromStdString(key));
    index.setValue("value", QByteArray::fromStdString(value));
  }
  index.endArray();
}

std::map<std::string, std::string> read_pairs(QSettings& index, const char* name) {
  std::map<std::string, std::string> pairs;
  for (int place = 0, count = index.beginReadArray(name); place < count; ++place) {
    index.setArrayIndex(place);
    pairs[index.value("name").toByteArray().toStdString()] = index.value("value").toByteArray().toStdString();
  }
  index.endArray();
  return pairs;
}

void write_edits(QSettings& index, const Document& document) {
  std::map<Path, std::string> texts;
  std::map<Path, std::string> bases;
  for (const auto& [path, edit] : document.edited_files) {
    texts[path] = edit.text;
    if (edit.base) bases[path] = *edit.base;
  }
  write_pairs(index, "edits", texts);
  write_pairs(index, "bases", bases);
}

void write_parameters(QSettings& index, const Document& document) {
  index.beginWriteArray("parameters");
  int place = 0;
  for (const auto& [kernel, declarations] : document.parameters) {
    index.setArrayIndex(place++);
    index.setValue("file", qstr(kernel.first));
    index.setValue("kernel", qstr(kernel.second));
    QStringList list;
    for (const std::string& declaration : declarations) list << qstr(declaration);
    index.setValue("declarations", list);
  }
  index.endArray();
}

void read_parameters(QSettings& index, Document& document) {
  for (int place = 0, count = index.beginReadArray("parameters"); place < count; ++place) {
    index.setArrayIndex(place);
    std::vector<std::string>& declarations =
        document
            .parameters[{index.value("file").toString().toStdString(), index.value("kernel").toString().toStdString()}];
    for (const QString& declaration : index.value("declarations").toStringList())
      declarations.push_back(declaration.toStdString());
  }
  index.endArray();
}

std::map<std::string, std::string> corrected_layouts(const Document& document) {
  std::map<std::string, std::string> layouts;
  if (!document.recording) return layouts;
  for (const RecordedObject& object : document.recording->objects) {
    if (object.basis == LayoutBasis::user)
      layouts[object.name] = fmt::format("{}x{} {} pitch {}", object.layout->width(), object.layout->height(),
                                         name_of(object.layout->type), object.layout->pitch_bytes);
  }
  return layouts;
}

void copy_inputs(const Path& from, const Path& to) {
  std::error_code failed;
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::update_existing, failed);
  if (failed) refuse("cannot copy {} to {}: {}", from.string(), to.string(), failed.message());
}

}  // namespace

WorkCopy::WorkCopy() : WorkCopy(unsaved_folder().filePath(QUuid::createUuid().toString(QUuid::Id128))) {}

std::unique_ptr<WorkCopy> WorkCopy::abandoned() {
  for (const QFileInfo& folder : unsaved_folder().entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time)) {
    std::unique_ptr<WorkCopy> copy(new WorkCopy(folder.filePath()));
    if (!copy->lock_.tryLock()) continue;
    if (QFileInfo::exists(copy->index())) return copy;
    copy->remove();
  }
  return nullptr;
}

QString WorkCopy::title() const { return QSettings(index(), QSettings::IniFormat).value("title").toString(); }

void WorkCopy::write(const Document& document) {
  if (!unsaved_folder().mkpath(".") || (!lock_.isLocked() && !lock_.tryLock()) || !QDir(folder_).mkpath("."))
    refuse("cannot write {}", folder_.toStdString());
  const Path unpacked = document.unpacked ? document.unpacked->path() : Path();
  if (!unpacked.empty()) copy_inputs(unpacked, kept_inputs(unpacked));
  const Inputs& inputs = document.loaded.inputs;
  QSettings index(this->index(), QSettings::IniFormat);
  index.clear();
  index.setValue("format", work_format);
  index.setValue("title", document.title);
  index.setValue("has_comments", document.loaded.has_comments);
  index.setValue("experiment", qstr(experiment_text(document.loaded.experiment)));
  write_pairs(index, "paths",
              std::map<std::string, Path>{{"save", document.save_path},
                                          {"folder", inputs.folder},
                                          {"tree", inputs.tree},
                                          {"unpacked", unpacked},
                                          {"capture", !document.is_experiment() ? document.recording_path : Path()}});
  write_pairs(index, "inputs", inputs.unpacked);
  write_edits(index, document);
  write_pairs(index, "layouts", corrected_layouts(document));
  index.setValue("device", qstr(document.chosen_device));
  if (document.unsaved_sweep) index.setValue("sweep", qstr(encode_sweep(*document.unsaved_sweep)));
  write_parameters(index, document);
  index.sync();
  if (index.status() != QSettings::NoError) refuse("cannot write {}", this->index().toStdString());
}

Document WorkCopy::read() const {
  QSettings index(this->index(), QSettings::IniFormat);
  if (index.value("format").toInt() != work_format)
    refuse("{} is damaged, or of a later bufscope", this->index().toStdString());
  std::map<std::string, std::string> paths = read_pairs(index, "paths");
  Document document = paths["capture"].empty() ? Document{} : open_document(paths["capture"]);
  document.title = title();
  document.restored = true;
  for (const auto& [buffer, layout] : read_pairs(index, "layouts")) {
    if (document.recording) document.recording = with_layout(*document.recording, buffer, layout);
  }
  if (document.recording) return document;

  const std::string& old = paths["unpacked"];
  if (!old.empty()) copy_inputs(kept_inputs(old), document.make_folder());
  const auto moved = [&](const std::string& path) {
    return !old.empty() && path.starts_with(old) ? document.unpacked->path().string() + path.substr(old.size()) : path;
  };
  document.save_path = paths["save"];
  document.loaded = {parse_experiment(index.value("experiment").toString().toStdString()),
                     {moved(paths["folder"]), {}, moved(paths["tree"])},
                     index.value("has_comments").toBool()};
  for (const auto& [name, path] : read_pairs(index, "inputs")) document.loaded.inputs.unpacked[name] = moved(path);
  for (const auto& [path, text] : read_pairs(index, "edits")) document.edited_files[moved(path)].text = text;
  for (const auto& [path, text] : read_pairs(index, "bases")) document.edited_files[moved(path)].base = text;
  document.chosen_device = index.value("device").toString().toStdString();
  if (index.contains("sweep"))
    document.unsaved_sweep = std::make_shared<Sweep>(decode_sweep(index.value("sweep").toString().toStdString()));
  read_parameters(index, document);
  return document;
}

void WorkCopy::remove() { QDir(folder_).removeRecursively(); }

}  // namespace bufscope::ui
