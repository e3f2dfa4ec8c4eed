#include "ui/source/source_watcher.hpp"

#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

SourceWatcher::Texts read_all(const std::vector<LaunchStep>& launches, const Inputs& inputs) {
  SourceWatcher::Texts texts;
  for (const LaunchStep& launch : launches) {
    try {
      for (const Path& path : source_files(launch, inputs)) {
        if (std::ranges::count(texts, path, &SourceWatcher::Texts::value_type::first) == 0)
          texts.emplace_back(path, read_text(path, max_source_bytes));
      }
    } catch (const InputError&) {
      continue;  // The plan or the run says what is wrong with it.
    }
  }
  return texts;
}

}  // namespace

SourceWatcher::SourceWatcher(Session& session, QObject* parent) : QObject(parent), session_(session) {
  // Editors save in several moves, and many replace the file, which ends its watch. Reading renews the watches.
  settled_.setSingleShot(true);
  settled_.setInterval(150);
  connect(&files_, &QFileSystemWatcher::fileChanged, &settled_, qOverload<>(&QTimer::start));
  connect(&settled_, &QTimer::timeout, this, [this] { start_reading(true); });
  connect(&session, &Session::opened, this, [this] { watched_.assign(1, {}); });
  connect(&session, &Session::about_to_run, this, [this] { watched_.assign(1, {}); });
  connect(&session, &Session::experiment_changed, this, [this] {
    std::vector<LaunchStep> launches;
    for (const Step& step : session_.experiment().steps) {
      const auto* launch = std::get_if<LaunchStep>(&step);
      if (launch != nullptr && !launch->source.empty())
        launches.push_back({.source = launch->source, .options = launch->options});
    }
    for (const Path& source : session_.sources()) launches.push_back({.source = source});
    if (std::exchange(watched_, launches) != launches) start_reading(false);
  });
}

void SourceWatcher::note_saved(const Path& path, const std::string& text) {
  const auto found = std::ranges::find(texts_, path, &Texts::value_type::first);
  if (found != texts_.end()) found->second = text;
}

void SourceWatcher::start_reading(bool after_change) {
  job_.start(
      [launches = watched_, inputs = session_.inputs()](const std::stop_token&) { return read_all(launches, inputs); },
      [this, after_change](Texts texts) {
        const bool changed = std::exchange(texts_, std::move(texts)) != texts_;
        if (!files_.files().empty()) files_.removePaths(files_.files());
        for (const auto& file : texts_) files_.addPath(qstr(file.first.string()));
        emit read();
        if (after_change && changed) session_.reload_sources();
      });
}

}  // namespace bufscope::ui
