// Running `bufscope-cli check` on small programs.
#pragma once

#include "core/support/json.hpp"
#include "core/support/text.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"

namespace bufscope::test {

using Report = nlohmann::json;

struct Checked : Finished {
  Report report;

  /// Such as "race buffer1 @7, warning leak @3", with the host's lines. Wasted traffic is left out.
  [[nodiscard]] std::string verdict() const {
    std::vector<std::string> all;
    for (const Report& one : report.value("findings", Report::array())) {
      if (one["kind"] == "uncoalesced" || one["kind"] == "bank-conflict") continue;
      all.push_back(
          fmt::format("{}{}{} @{}", one["severity"] == "error" ? "" : "warning ", one["kind"].get<std::string>(),
                      one.contains("buffer") ? " " + one["buffer"].get<std::string>() : "", one.value("host_line", 0)));
    }
    return join(all);
  }
  [[nodiscard]] const Report& finding(std::size_t index) const { return report.at("findings").at(index); }
  [[nodiscard]] std::string words(std::size_t index) const {
    return finding(index)["message"].get<std::string>() + ' ' + finding(index)["hint"].get<std::string>();
  }
};

inline Checked run_check(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {BUFSCOPE_CLI, "check", "--json"});
  Checked result{run_command(arguments)};
  result.report = Report::parse(result.out);
  return result;
}

class Check : public NeedsToolkit {
 protected:
  /// A program may say `MUST(condition)`, which ends it with status 9 if that is false.
  Path write(const std::string& source, const std::string& name = "main.cu") {
    scratch.write("must.h",
                  "#include <cstdio>\n#include <cstdlib>\n"
                  "#define MUST(...) if (!(__VA_ARGS__)) { printf(\"line %d is false\\n\", __LINE__); exit(9); }\n");
    return scratch.write(name, "#include \"must.h\"" + source);
  }

  /// `source` starts with a line break, so that its first line is line 2.
  Checked check(const std::string& source, std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), write(source));
    return run_check(arguments);
  }

  void expect_right(const std::string& source, const std::vector<std::string>& arguments = {}) {
    const Checked result = check(source, arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.verdict(), "") << result.report["findings"];
  }

  Scratch scratch;
};

}  // namespace bufscope::test
