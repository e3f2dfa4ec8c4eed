#include "core/programs/logged_texts.hpp"

namespace bufscope {

TextId LoggedTexts::text(std::string_view words) {
  if (words.empty()) return {};
  const auto [entry, is_new] = texts_.try_emplace(std::string(words), TextId{static_cast<Int32>(texts_.size()) + 1});
  if (is_new) recording_.texts.emplace_back(words);
  return entry->second;
}

FrameId LoggedTexts::stack(std::span<const logged::Place> places, std::span<const logged::ScriptLine> script) {
  const auto lies_in = [&](const logged::Place& place, std::string_view name) {
    return recording_.text(place.module).find(name) != std::string_view::npos;
  };
  while (!places.empty() && (lies_in(places.front(), "/libOpenCL.so") || lies_in(places.front(), "/lib/bufscope/sim/")))
    places = places.subspan(1);
  if (places.size() > 2 && lies_in(places[places.size() - 2], "/libc.so")) places = places.first(places.size() - 1);
  while (places.size() > 1 && lies_in(places.back(), "/libc.so")) places = places.first(places.size() - 1);
  const auto is_the_interpreter = [&](const logged::Place& place) {
    const std::string name = Path(recording_.text(place.module)).filename();
    return name.starts_with("python") || name.starts_with("libpython");
  };
  if (!script.empty()) places = {places.begin(), std::ranges::find_if(places, is_the_interpreter)};

  FrameId caller{};
  for (auto line = script.rbegin(); line != script.rend(); ++line)
    caller = frame({.function = line->function, .file = line->file, .line = line->line}, caller);
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    const std::vector<StackFrame>& rows = frames_at(*place);
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) caller = frame(*row, caller);
  }
  return caller;
}

FrameId LoggedTexts::frame(const StackFrame& row, FrameId caller) {
  const auto [entry, is_new] = frames_.try_emplace({row.offset, row.function, row.file, row.module, row.line, caller},
                                                   FrameId{static_cast<Int32>(frames_.size()) + 1});
  if (is_new) recording_.frames.emplace_back(row).caller = caller;
  return entry->second;
}

const std::vector<StackFrame>& LoggedTexts::frames_at(const logged::Place& place) {
  std::vector<StackFrame>& rows = places_[{place.module, place.offset}];
  if (!rows.empty()) return rows;
  for (const Symbol& symbol : symbols_.at(std::string(recording_.text(place.module)), place.offset))
    rows.push_back(
        {symbol.line > 0 ? 0 : place.offset, text(symbol.function), text(symbol.file), place.module, symbol.line});
  return rows;
}

}  // namespace bufscope
