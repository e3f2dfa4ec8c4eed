#include "core/compilers/options.hpp"

#include <algorithm>
#include <deque>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct KnownOption {
  enum class Value { none, needed };
  std::vector<std::string_view> spellings;
  std::string_view passed_as;  ///< Empty for one that is left out.
  Value value = Value::none;
};

const std::vector<KnownOption>& known_options() {
  constexpr auto with_value = KnownOption::Value::needed;
  static const std::vector<KnownOption> options{
      {{"-std", "--std"}, "-std", with_value},
      {{"-w", "--disable-warnings"}, "-w"},
      {{"--use_fast_math", "-use_fast_math"}, "--use_fast_math"},
      {{"--fmad", "-fmad"}, "--fmad", with_value},
      {{"--ftz", "-ftz"}, "--ftz", with_value},
      {{"--prec-div", "-prec-div"}, "--prec-div", with_value},
      {{"--prec-sqrt", "-prec-sqrt"}, "--prec-sqrt", with_value},
      {{"--maxrregcount", "-maxrregcount"}, "--maxrregcount", with_value},
      {{"--diag-suppress", "-diag-suppress"}, "--diag-suppress", with_value},
      {{"--restrict", "-restrict"}, "--restrict"},
      {{"--extra-device-vectorization", "-extra-device-vectorization"}, "--extra-device-vectorization"},
      {{"-G", "--device-debug"}, "-G"},
      {{"--expt-relaxed-constexpr", "-expt-relaxed-constexpr"}, "--expt-relaxed-constexpr"},
      {{"--extended-lambda", "-extended-lambda", "--expt-extended-lambda", "-expt-extended-lambda"},
       "--extended-lambda"},
      // The device decides the target, lines are always kept, and no host code is built or linked.
      {{"-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code", "-rdc",
        "--relocatable-device-code", "-Xcompiler", "--compiler-options", "-Xptxas", "--ptxas-options", "-Xcudafe",
        "-cudart", "--cudart", "--default-stream", "-default-stream", "--threads", "-x"},
       "",
       with_value},
      {{"-O",
        "-O0",
        "-O1",
        "-O2",
        "-O3",
        "-g",
        "-lineinfo",
        "--generate-line-info",
        "-m64",
        "-c",
        "-dc",
        "-fPIC",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-Wno-deprecated-gpu-targets",
        "--Wno-deprecated-gpu-targets",
        "-Wno-deprecated-declarations",
        "--forward-unknown-to-host-compiler",
        "-forward-unknown-to-host-compiler",
        "-res-usage",
        "--resource-usage"},
       ""}};
  return options;
}

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) {
    return (c < 128 && std::isalnum(c) != 0) ||
           std::string_view("-_=+.,").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

bool has_free_value(std::string_view word) {
  return word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I");
}

/// One item may hold several options, as in "-O3 -std=c++17". A macro's value or a folder may hold spaces.
std::deque<std::string> single_words(const std::vector<std::string>& items) {
  std::deque<std::string> words;
  for (const std::string& item : items) {
    if (has_free_value(item) || !item.starts_with('-')) {
      words.push_back(item);
    } else {
      for (const std::string& word : split(item, " \t")) words.push_back(word);
    }
  }
  return words;
}

std::string take_value(std::deque<std::string>& words, const std::string& option) {
  if (words.empty()) refuse("{} needs a value after it", option);
  std::string value = std::move(words.front());
  words.pop_front();
  return value;
}

}  // namespace

std::vector<std::string> usable_options(const std::vector<std::string>& items, UnknownOptions unknown) {
  std::vector<std::string> options;
  for (std::deque<std::string> words = single_words(items); !words.empty();) {
    std::string word = take_value(words, {});
    if (word == "-isystem" || word == "--include-path") word = "-I";
    if (has_free_value(word)) {
      std::string value(trimmed(word.size() == 2 ? take_value(words, word) : word.substr(2)));
      // A folder may be quoted as for a shell. In a macro's value the quotes are meant.
      if (word.starts_with("-I") && value.size() > 2 && (value.front() == '"' || value.front() == '\'') &&
          value.back() == value.front())
        value = value.substr(1, value.size() - 2);
      options.push_back(word.substr(0, 2) + value);
      continue;
    }
    if (word.starts_with("-cl-") && is_plain(word)) {
      options.push_back(word);
      continue;
    }
    const std::string name = word.substr(0, word.find('='));
    const auto known = std::ranges::find_if(
        known_options(), [&](const KnownOption& option) { return std::ranges::count(option.spellings, name) > 0; });
    std::string value;
    if (known != known_options().end() && known->value == KnownOption::Value::needed)
      value = name == word ? "=" + take_value(words, name) : word.substr(name.size());
    if (known != known_options().end() && known->passed_as.empty()) continue;
    if (known != known_options().end() && is_plain(value)) {
      options.push_back(std::string(known->passed_as) + value);
    } else if (unknown == UnknownOptions::refuse) {
      refuse(
          "{} is not supported. The manual's page \"Debug a kernel\" lists the options, such as -D, -I, -std=, "
          "OpenCL's -cl-… and CUDA's --use_fast_math",
          word);
    }
  }
  return options;
}

std::vector<std::string> opencl_option_words(std::string_view options) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char character : options) {
    if (character == '"') {
      quoted = !quoted;
    } else if (quoted || static_cast<unsigned char>(character) > ' ') {
      words.back() += character;
    } else if (!words.back().empty() && words.back() != "-D" && words.back() != "-I") {
      words.emplace_back();
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.size() <= 2 || word == "-cl-kernel-arg-info"; });
  // An option at the very end may lack its value.
  words.emplace_back("-O");
  return words;
}

bool is_only_for_nvcc(const std::string& option) {
  return option == "--expt-relaxed-constexpr" || option == "--extended-lambda";
}

}  // namespace bufscope
