#include "core/compilers/cache.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/json.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

constexpr std::size_t max_cached_files = 256;
constexpr Int64 max_cached_bytes = Int64{1} << 20;

Path cache_folder() {
  const std::string chosen = environment("XDG_CACHE_HOME");
  return (chosen.empty() ? Path(environment("HOME")) / ".cache" : Path(chosen)) / "bufscope/compiled";
}

/// The file holds the request too, so two that share a name are told apart.
Path cached_file(const std::string& request) {
  return cache_folder() / fmt::format("{:016x}", std::hash<std::string>()(request));
}

void remove_oldest() {
  std::vector<std::pair<std::filesystem::file_time_type, Path>> files;
  for (const auto& entry : std::filesystem::directory_iterator(cache_folder()))
    files.emplace_back(entry.last_write_time(), entry.path());
  std::ranges::sort(files, std::greater());
  for (std::size_t i = max_cached_files; i < files.size(); ++i) std::filesystem::remove(files[i].second);
}

}  // namespace

std::optional<CompilerOutput> find_compiled(const std::string& request) {
  try {
    const Json kept = Json::from_cbor(read_text(cached_file(request), max_cached_bytes));
    if (kept.at(0) != request) return std::nullopt;
    return CompilerOutput{kept.at(1), kept.at(2)};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void keep_compiled(const std::string& request, const CompilerOutput& output) {
  std::string kept;
  Json::to_cbor(Json::array({request, output.text, output.log}), kept);
  if (std::ssize(kept) > max_cached_bytes || !cache_folder().is_absolute()) return;
  try {
    std::filesystem::create_directories(cache_folder());
    // The files hold the user's source.
    std::filesystem::permissions(cache_folder(), std::filesystem::perms::owner_all);
    save_text(cached_file(request), kept);
    remove_oldest();
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace bufscope
