#include "core/lessons/answers.hpp"

#include <fmt/format.h>

#include "core/support/json.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr Int64 max_answers_bytes = Int64{64} << 20;

}  // namespace

Int64 LessonAnswers::score() const {
  return std::ranges::count_if(pages, [](const auto& page) { return page.second.is_right == true; });
}

std::string key_of(const Lesson& lesson, std::size_t page) {
  return fmt::format("{}. {}", page + 1, lesson.pages[page].title);
}

Answers read_answers(const Path& path) try {
  const Json json = Json::parse(read_text(path, max_answers_bytes));
  if (json.at("answers_format") != 1) refuse("{} is of a later format than 1. Use a newer bufscope", path.string());
  Answers answers{json.at("student")};
  for (const auto& [title, lesson] : json.at("lessons").items()) {
    LessonAnswers& read = answers.lessons[title] = {{}, lesson.at("exercises")};
    for (const auto& [key, page] : lesson.at("pages").items())
      read.pages[key] = {page.at("given"),
                         page.at("right").is_null() ? std::nullopt : std::optional(page.at("right").get<bool>()),
                         page.value("source", "")};
  }
  return answers;
} catch (const Json::parse_error& error) {
  refuse("{} is no file of answers: it is not JSON, from byte {} on", path.filename().string(), error.byte);
} catch (const Json::exception&) {
  refuse("{} is no file of answers: it is JSON, but not as Hand in writes it", path.filename().string());
}

void save_answers(const Answers& answers, const Path& path) {
  OrderedJson json{{"answers_format", 1}, {"student", answers.student}, {"lessons", OrderedJson::object()}};
  for (const auto& [title, lesson] : answers.lessons) {
    OrderedJson& written = json["lessons"][title] = {
        {"score", lesson.score()}, {"exercises", lesson.exercises}, {"pages", OrderedJson::object()}};
    for (const auto& [key, answer] : lesson.pages) {
      written["pages"][key] = {{"given", answer.given},
                               {"right", answer.is_right ? OrderedJson(*answer.is_right) : OrderedJson()}};
      if (!answer.source.empty()) written["pages"][key]["source"] = answer.source;
    }
  }
  save_text(path, json_text(json, 2) + '\n');
}

}  // namespace bufscope
