#include "app/inject/gpu/source_places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/simulator/ptx/files.hpp"
#include "core/support/error.hpp"
#include "core/support/file.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope::gpu {
namespace {

constexpr Int64 max_searched_bytes = Int64{4} << 20;
constexpr std::size_t max_searched_files = 200;

std::string without_returns(std::string text) {
  std::erase(text, '\r');
  return text;
}

std::set<Path> files_to_search(const std::vector<layer::ScriptFrame>& script, std::string_view extension) {
  std::set<Path> files;
  std::set<Path> folders{std::filesystem::current_path(), this_program().parent_path()};
  for (const layer::ScriptFrame& frame : script) {
    if (!sim::is_library_file(*frame.file)) folders.insert(files.insert(*frame.file).first->parent_path());
  }
  std::error_code unreadable;
  for (const Path& folder : folders) {
    for (std::filesystem::directory_iterator entry(folder, unreadable), end; entry != end;
         entry.increment(unreadable)) {
      if (entry->path().extension() == extension && files.size() < max_searched_files) files.insert(entry->path());
    }
  }
  return files;
}

}  // namespace

std::optional<SourcePlace> find_source(std::string_view source, const std::vector<layer::ScriptFrame>& script,
                                       std::string_view extension) {
  // PyOpenCL adds a line, so that no driver takes the program from its cache.
  source = without_byte_order_mark(source.substr(0, source.find("\n__constant int pyopencl_defeat_cache")));
  const std::string_view core = trimmed(source);
  if (core.empty()) return std::nullopt;
  const std::string wanted = without_returns(std::string(core));
  for (const Path& file : files_to_search(script, extension)) {
    try {
      const std::string text = without_returns(read_text(file, max_searched_bytes));
      const std::size_t at = text.find(wanted);
      if (at == std::string::npos) continue;
      const auto line = 1 + std::count(text.data(), &text[at], '\n') - std::count(source.data(), core.data(), '\n');
      if (line > 0) return SourcePlace{file, static_cast<int>(line)};
    } catch (const InputError&) {
      continue;  // It is too large, or no file that can be read.
    }
  }
  return std::nullopt;
}

}  // namespace bufscope::gpu

/// For the compilers' shim and python/sitecustomize.py: a `#line` that says where a CUDA source lies, or else nothing.
extern "C" const char* bufscope_line_of_source(const char* source) {
  thread_local std::string line;
  const auto place = bufscope::gpu::find_source(source, bufscope::layer::script_frames(), ".cu");
  const bool can_be_named = place && place->file.find_first_of("\"\\\n") == std::string::npos;
  line = can_be_named ? fmt::format("#line {} \"{}\"\n", place->line, place->file) : "";
  return line.c_str();
}
