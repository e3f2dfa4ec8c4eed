// Runs the manual's examples, and holds their output to what the manual shows.
#include <regex>

#include "tests/check/checking.hpp"

namespace bufscope::test {
namespace {

struct Example {
  std::string command;
  std::vector<std::string> shown;
};

/// Each line that starts with "$ " in a `console` block, with the lines after it.
std::vector<Example> examples_in(const std::string& page) {
  std::vector<Example> examples;
  bool is_inside = false;
  for (const std::string& line : split(page, "\n")) {
    if (line.starts_with("```")) {
      is_inside = line == "```console";
    } else if (is_inside && line.starts_with("$ ")) {
      examples.push_back({line.substr(2)});
    } else if (is_inside) {
      examples.back().shown.push_back(line);
    }
  }
  return examples;
}

/// An ellipsis in what is shown stands for any text.
bool matches(const std::string& printed, const std::string& shown) {
  const std::string plain = std::regex_replace(shown, std::regex(R"([.^$|()[\]{}*+?\\])"), R"(\$&)");
  return std::regex_match(printed, std::regex(std::regex_replace(plain, std::regex("…"), ".*")));
}

class Manual : public Check, public testing::WithParamInterface<const char*> {};

TEST_P(Manual, ShowsWhatItsCommandsPrint) {
  const std::vector<Example> examples = examples_in(contents_of(source_folder / GetParam()));
  ASSERT_FALSE(examples.empty());
  std::filesystem::copy(source_folder / "resources", scratch.path(), std::filesystem::copy_options::recursive);
  for (const Example& example : examples) {
    const Path python = example.command.find("numba") == std::string::npos ? BUFSCOPE_PYTHON : BUFSCOPE_CUDA_PYTHON;
    const std::string path = fmt::format("PATH={}:{}:{}", Path(BUFSCOPE_CLI).parent_path().string(),
                                         python.parent_path().string(), environment("PATH"));
    const Finished result =
        run_command({"-C", scratch / "examples", path, "bash", "-c", "(" + example.command + ") 2>&1"});
    EXPECT_LE(result.status, 1) << example.command << '\n' << result.out;
    const std::vector<std::string> printed = split(result.out, "\n");
    auto next = printed.begin();
    for (const std::string& shown : example.shown) {
      next = std::find_if(next, printed.end(),
                          [&](const std::string& line) { return line.size() < 2000 && matches(line, shown); });
      ASSERT_NE(next, printed.end()) << example.command << "\ndoes not print\n" << shown << "\nbut\n" << result.out;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual,
                         testing::Values("README.md", "docs/check-a-program.md", "docs/opencl-and-python.md",
                                         "docs/debug-a-kernel.md", "docs/choose-a-pitch.md", "docs/open-a-dump.md",
                                         "docs/capture-a-program.md", "docs/teach-a-class.md"));

}  // namespace
}  // namespace bufscope::test
