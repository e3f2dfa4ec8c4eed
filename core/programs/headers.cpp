#include "core/programs/headers.hpp"

#include <set>

#include "core/lab/experiment/kernel_file.hpp"
#include "core/programs/launch_reading.hpp"

namespace bufscope {
namespace {

/// It cannot lead out of the folder that it is put after.
Path place_of_header(const Path& absolute) { return "headers" / ("/" / absolute).lexically_normal().relative_path(); }

}  // namespace

std::vector<EmbeddedFile> embed_headers(const Recording& recording, ContentsWriter& contents) {
  std::set<std::tuple<TextId, TextId, TextId>> seen;
  std::set<Path> headers;
  for (const Launch& launch : recording.launches) {
    const ProgramCode* program = recording.program_of(launch.kernel);
    if (program == nullptr || !seen.emplace(program->source, program->options, program->folder).second) continue;
    // Drivers look in the working folder first.
    std::vector<Path> folders{recording.text(program->folder)};
    for (const std::string& option : step_with_options(recording, launch).options) {
      if (option.starts_with("-I")) folders.emplace_back(option.substr(2));
    }
    try {
      for (const Path& header : headers_named_in(std::string(recording.text(program->source)), folders))
        headers.insert(header);
    } catch (const InputError&) {
      continue;  // The lab's compiler will name the header that is missing.
    }
  }
  std::vector<EmbeddedFile> files;
  files.reserve(headers.size());
  for (const Path& header : headers)
    files.push_back(
        {.role = EmbeddedFile::Role::header, .name = header, .contents = contents.add(MappedFile(header).bytes())});
  return files;
}

void unpack_headers(const Recording& recording, const Launch& launch, const Path& folder, LaunchStep& step) {
  for (std::string& option : step.options) {
    if (option.starts_with("-I")) option = "-I" + place_of_header(option.substr(2)).string();
  }
  if (recording.embedded_files.empty()) return;
  step.options.insert(step.options.begin(),
                      "-I" + place_of_header(recording.text(recording.program_of(launch.kernel)->folder)).string());
  for (const std::string& option : step.options) {
    if (option.starts_with("-I")) std::filesystem::create_directories(folder / option.substr(2));
  }
  for (const EmbeddedFile& header : recording.embedded_files) {
    if (header.role != EmbeddedFile::Role::header) continue;
    const Path target = folder / place_of_header(header.name);
    std::filesystem::create_directories(target.parent_path());
    recording.reader(header.contents).save(target);
  }
}

}  // namespace bufscope
