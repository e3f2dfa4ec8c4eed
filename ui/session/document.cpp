#include "ui/session/document.hpp"

#include <QDir>

#include "core/support/text.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

QDir examples() { return {":/examples", "*.json", QDir::Name}; }

/// "1-predicated-copy.json" is "Predicated copy".
QString title_of_example(const QString& file) {
  const QString words = file.section('-', 1).section('.', 0, 0).replace('-', ' ');
  return words.left(1).toUpper() + words.mid(1);
}

Path make_folder(Document& document) {
  document.unpacked = std::make_shared<TemporaryFolder>();
  return document.unpacked->path();
}

QByteArray bundled(const QString& name) {
  QFile file(examples().filePath(name));
  if (!file.open(QIODevice::ReadOnly)) refuse("the bundled file {} is missing", name.toStdString());
  return file.readAll();
}

}  // namespace

Document open_document(const Path& path) {
  Document document{.title = qstr(path.filename().string())};
  if (RecordingFile::recognises(path) || lower_case(path.extension().string()) == ".bufscope") {
    document.recording = Recording::open(path);
    document.loaded = unpack_experiment(*document.recording, make_folder(document));
  } else {
    document.loaded = load_experiment(path);
    if (!document.loaded.has_comments) document.save_path = std::filesystem::absolute(path);
  }
  return document;
}

QStringList example_names() {
  QStringList names;
  for (const QString& file : examples().entryList()) names << title_of_example(file);
  return names;
}

Document open_example(const QString& name) {
  Document document{.title = name, .trusted = true};
  const Path folder = make_folder(document);
  const QString file = examples().entryList().value(example_names().indexOf(name));
  document.loaded = {parse_experiment(bundled(file).toStdString()), {std::filesystem::current_path()}};
  for (const Step& step : document.loaded.experiment.steps) {
    const std::string* input = file_read_by(step);
    if (input == nullptr) continue;
    save_text(folder / *input, bundled(qstr(*input)).toStdString());
    document.loaded.inputs.unpacked[*input] = folder / *input;
  }
  return document;
}

}  // namespace bufscope::ui
