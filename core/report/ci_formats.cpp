#include "core/report/ci_formats.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "core/report/markup.hpp"
#include "core/support/json.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

/// XML takes neither control characters nor bytes that are no UTF-8.
std::string xml_text(const std::string& text) {
  std::string valid = Json::parse(json_text(Json(text)));
  std::ranges::replace_if(
      valid, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  return escaped(valid);
}

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool is_plain = static_cast<unsigned char>(c) < 128 &&
                          (std::isalnum(c) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos);
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

}  // namespace

TestCase test_case_of(std::string name, const Recording& recording, const PassRules& rules, const Path& folder) {
  TestCase made{std::move(name), objections_to(recording, rules)};
  const Path here = std::filesystem::current_path();
  for (Objection& objection : made.objections) {
    objection.finding = nullptr;
    for (const EmbeddedFile& file : recording.embedded_files) {
      if (file.place.empty() || Path(file.place).filename() != objection.at.file) continue;
      const Path path = (here / folder / file.place).lexically_normal();
      objection.at.file = lies_within(path, here) ? path.lexically_relative(here) : path;
      break;
    }
  }
  return made;
}

std::string junit_xml(const std::vector<TestCase>& cases) {
  std::string body;
  int failures = 0;
  for (const TestCase& one : cases) {
    std::string lines;
    for (const Objection& objection : one.objections)
      lines += fmt::format("{}{}: {} [{}]\n", objection.at.line > 0 ? describe(objection.at) + ": " : "",
                           objection.fails ? "error" : "warning", objection.message, objection.rule);
    body += fmt::format(R"(    <testcase classname="bufscope" name="{}">)", xml_text(one.name));
    if (!passes(one.objections)) {
      ++failures;
      body += fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", one.objections.front().rule,
                          xml_text(one.objections.front().message), xml_text(lines));
    } else if (!lines.empty()) {
      body += fmt::format("<system-out>{}</system-out>", xml_text(lines));
    }
    body += "</testcase>\n";
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="bufscope" tests="{}" failures="{}" errors="0">
{}  </testsuite>
</testsuites>
)",
                     cases.size(), failures, body);
}

std::string sarif_json(const std::vector<TestCase>& cases) {
  OrderedJson rules = OrderedJson::array();
  OrderedJson results = OrderedJson::array();
  std::set<std::string> known;
  for (const TestCase& one : cases) {
    for (const Objection& objection : one.objections) {
      if (known.insert(objection.rule).second) rules.push_back({{"id", objection.rule}});
      OrderedJson result{{"ruleId", objection.rule}, {"level", objection.fails ? "error" : "warning"}};
      result["message"]["text"] = (cases.size() > 1 ? one.name + ": " : "") + objection.message;
      if (objection.at.line > 0) {
        OrderedJson& place = result["locations"][0]["physicalLocation"];
        place["artifactLocation"]["uri"] = uri_of(objection.at.file);
        place["region"]["startLine"] = objection.at.line;
      }
      results.push_back(std::move(result));
    }
  }
  OrderedJson log{{"version", "2.1.0"}};
  log["runs"][0]["tool"]["driver"] = {{"name", "bufscope"}, {"version", BUFSCOPE_VERSION}, {"rules", rules}};
  log["runs"][0]["results"] = results;
  return json_text(log, 2) + '\n';
}

}  // namespace bufscope
