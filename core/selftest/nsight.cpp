#include "core/selftest/nsight.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "core/device/kernels/sources.hpp"
#include "core/findings/judge.hpp"
#include "core/recording/row_json.hpp"
#include "core/support/temporary.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct Metric {
  const char* name;
  const char* counter;
  Traffic Trace::*space;
  AccessKind kind;
  Int64 Counts::*figure;
};

constexpr auto metrics = std::to_array<Metric>({
    {"global load requests", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", &Trace::global, AccessKind::load,
     &Counts::requests},
    {"global load sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", &Trace::global, AccessKind::load,
     &Counts::cost},
    {"global store requests", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", &Trace::global, AccessKind::store,
     &Counts::requests},
    {"global store sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", &Trace::global, AccessKind::store,
     &Counts::cost},
    {"shared load wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", &Trace::shared, AccessKind::load,
     &Counts::cost},
    {"shared store wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", &Trace::shared,
     AccessKind::store, &Counts::cost},
});

Path find_nsight() {
  if (const std::string chosen = environment("BUFSCOPE_NCU"); !chosen.empty()) return std::filesystem::absolute(chosen);
  for (Path candidate :
       {find_program("ncu"), Path(environment("CUDA_HOME")) / "bin/ncu", Path("/usr/local/cuda/bin/ncu")}) {
    if (candidate.is_absolute() && std::filesystem::exists(candidate)) return candidate;
  }
  throw DeviceError("Nsight Compute was not found. Put ncu on the PATH, or set BUFSCOPE_NCU to it");
}

using Counters = std::map<std::string, Int64>;

/// One entry for each launch but those that make bitmaps. The log has a row of quoted fields for each counter.
std::vector<Counters> read_log(const std::string& log) {
  std::vector<std::string> header;
  std::map<Number, Counters> by_launch;
  for (const std::string& line : split(log, "\n")) {
    if (!line.starts_with('"')) continue;
    std::istringstream stream(line);
    std::vector<std::string> fields;
    for (std::string field; stream >> std::quoted(field); stream.ignore()) fields.push_back(field);
    if (header.empty()) header = fields;
    const auto column = [&](const char* name) {
      const auto index = static_cast<std::size_t>(std::ranges::find(header, name) - header.begin());
      return index < fields.size() ? fields[index] : "";
    };
    const auto id = parse_number(column("ID"));
    // Digits are grouped as the locale has it.
    std::string digits = column("Metric Value");
    std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
    if (id && !digits.empty() && column("Kernel Name") != bitmap_entry)
      by_launch[*id][column("Metric Name")] = std::stoll(digits);
  }
  std::vector<Counters> launches;
  launches.reserve(by_launch.size());
  for (const auto& launch : by_launch) launches.push_back(launch.second);
  return launches;
}

}  // namespace

std::vector<ComparedCount> compare_with_nsight(const Path& program, const Path& file, RunRequest request) {
  const Path nsight = find_nsight();
  const std::string device = std::exchange(request.device, "sim:cuda");
  if (!device.starts_with("cuda")) refuse("Nsight Compute needs a CUDA device, not {}", device);
  const SharedRecording simulated = WorkerClient(program).run(request);

  std::vector<std::string> counters;
  counters.reserve(metrics.size());
  for (const Metric& metric : metrics) counters.emplace_back(metric.counter);
  const TemporaryFolder folder;
  const ProgramResult result = run_program(nsight,
                                           {"--csv",
                                            "--print-units",
                                            "base",
                                            "--print-kernel-base",
                                            "function",
                                            "--clock-control",
                                            "none",
                                            "--target-processes",
                                            "all",
                                            "--metrics",
                                            join(counters, ","),
                                            "--log-file",
                                            "log.csv",
                                            program,
                                            "run",
                                            std::filesystem::absolute(file),
                                            "--device",
                                            device,
                                            "--timeout",
                                            format_number(request.timeout_s),
                                            "--once",
                                            "-o",
                                            "run.bufscope"},
                                           folder.path());
  const std::string log =
      std::filesystem::exists(folder.path() / "log.csv") ? read_text(folder.path() / "log.csv", Int64{1} << 28) : "";
  const std::vector<Counters> measured = read_log(log);
  if (measured.size() != simulated->launches.size() || !std::filesystem::exists(folder.path() / "run.bufscope")) {
    throw DeviceError(fmt::format("Nsight Compute measured {} of {} launches:\n{}", measured.size(),
                                  simulated->launches.size(),
                                  trimmed(log.substr(0, 2000) + result.output.substr(0, 2000))));
  }
  const SharedRecording real = open_recording(folder.path() / "run.bufscope");
  for (const RecordedObject& object : real->objects) {
    const RecordedObject* twin = object.layout ? simulated->find_buffer(object.name) : nullptr;
    if (twin != nullptr && twin->layout != object.layout)
      refuse("{} has a pitch of {} B on {}, but {} B on sim. State its pitch", object.name, object.layout->pitch_bytes,
             device, twin->layout->pitch_bytes);
  }

  std::vector<ComparedCount> counts;
  for (std::size_t i = 0; i < measured.size(); ++i) {
    const Launch& launch = simulated->launches[i];
    const std::string kernel(simulated->kernel_of(launch));
    Trace trace = *simulated->trace_at(launch.step);
    // The GPU does not count a bitmap's reads apart.
    for (const TracedBuffer& buffer : trace.buffers) {
      if (buffer.allocation == ObjectId{}) trace.global.load += buffer.global.load;
    }
    for (const Metric& metric : metrics) {
      if (!measured[i].contains(metric.counter))
        throw DeviceError(fmt::format("Nsight Compute gave no {} for {}", metric.counter, kernel));
      counts.push_back({launch.step, kernel, metric.name, (trace.*metric.space)[metric.kind].*metric.figure,
                        measured[i].at(metric.counter)});
    }
  }
  return counts;
}

std::string nsight_text(const std::vector<ComparedCount>& counts) {
  std::string text;
  StepNumber step = 0;
  for (const ComparedCount& count : counts) {
    if (std::exchange(step, count.step) != count.step)
      text += fmt::format("{:<28}{:>14}{:>14}\n", fmt::format("step {}: {}", step, count.kernel), "sim", "Nsight");
    text += fmt::format("  {:<26}{:>14}{:>14}{}\n", count.name, count.simulated, count.measured,
                        count.simulated == count.measured ? "" : "  differs");
  }
  return text +
         "sim counts PTX. Nsight Compute counts machine code, in which accesses may have been merged or moved.\n";
}

std::string nsight_json(const std::vector<ComparedCount>& counts) {
  Json json{{"format", 1}, {"counts", Json::array()}};
  for (const ComparedCount& count : counts)
    json["counts"].push_back({{"step", count.step},
                              {"kernel", count.kernel},
                              {"name", count.name},
                              {"sim", count.simulated},
                              {"nsight", count.measured}});
  return json_text(json, 2) + '\n';
}

}  // namespace bufscope
