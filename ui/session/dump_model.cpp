#include "ui/session/dump_model.hpp"

#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

DumpModel::DumpModel(Session& session, QObject* parent) : QObject(parent), session_(session) {
  connect(&watch_, &FileWatch::changed, this, &DumpModel::read_changed_file);
  connect(&session, &Session::opened, this, &DumpModel::take_document);
  connect(&session, &Session::about_to_run, this, [this] {
    if (dump() != nullptr) read(request_, true);
  });
  connect(&job_, &LatestJob::failed, this, [this] {
    request_ = dump()->request;
    emit changed();
  });
}

const Dump* DumpModel::dump() const { return session_.document().dump.get(); }

void DumpModel::take_document() {
  job_.cancel();
  watch_.watch({});
  guesses_.clear();
  if (dump() != nullptr) {
    request_ = dump()->request;
    guesses_ = dump()->guesses;
    watch_.watch(qstr(dump()->path.string()));
  }
  emit guesses_changed();
  emit changed();
}

void DumpModel::read_changed_file() {
  guesses_.clear();
  emit guesses_changed();
  // A header says again what the file is, since that may have changed too.
  read(dump()->has_header ? DumpRequest{} : request_, false);
}

void DumpModel::read(const DumpRequest& request, bool height_gives_way) {
  request_ = request;
  const DumpRequest asked = dump()->raw ? request : DumpRequest{.frame = request.frame};
  const auto open = [path = dump()->path, asked, height_gives_way] {
    try {
      return open_dump(path, asked);
    } catch (const InputError&) {
      if (!height_gives_way) throw;
      DumpRequest shorter = asked;
      shorter.height = shorter.rows = std::nullopt;
      shorter.frame = 0;
      return open_dump(path, shorter);
    }
  };
  job_.start(
      [open](const std::stop_token&) {
        auto opened = std::make_shared<const Dump>(open());
        return std::pair(opened, opened->recording());
      },
      [this](const auto& opened) {
        request_ = opened.first->request;
        session_.show_dump(opened.first, opened.second);
        if (!opened.first->guesses.empty()) {
          guesses_ = opened.first->guesses;
          emit guesses_changed();
        }
        emit changed();
      });
}

void DumpModel::nudge(Nudge what, Int64 by) {
  if (dump() == nullptr || (what != Nudge::frame && !(dump()->raw && request_.width && request_.pitch_bytes))) return;
  DumpRequest next = request_;
  const Int64 element = next.first_type().size_bytes();
  if (what == Nudge::frame) {
    next.frame = std::clamp<Int64>(next.frame + by, 0, dump()->geometry.frames - 1);
  } else if (what == Nudge::offset) {
    next.offset_bytes = std::clamp<Int64>(next.offset_bytes.value_or(0) + by, 0, dump()->geometry.file_bytes - 1);
  } else if (what == Nudge::width) {
    next.width = std::max<Int64>(*next.width + by, 1);
    next.pitch_bytes = std::max(*next.pitch_bytes, next.row_bytes());
  } else {
    const bool fills_the_pitch = *next.width == *next.pitch_bytes / element;
    next.pitch_bytes = std::max(*next.pitch_bytes + by, 2 * element);
    if (fills_the_pitch || next.row_bytes() > *next.pitch_bytes) next.width = *next.pitch_bytes / element;
    if (next.row_bytes() > *next.pitch_bytes) --*next.width;
  }
  read(next, true);
}

void DumpModel::guess_again() {
  read({.type = request_.type,
        .format = request_.format,
        .big_endian = request_.big_endian,
        .offset_bytes = request_.offset_bytes,
        .matrix = request_.matrix,
        .ignores_name = true},
       false);
}

}  // namespace bufscope::ui
