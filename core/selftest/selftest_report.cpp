#include <sys/utsname.h>

#include "core/recording/row_json.hpp"
#include "core/selftest/selftest.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

const char* name_of_result(SelfCheck::Result result) {
  switch (result) {
    case SelfCheck::Result::passed: return "passed";
    case SelfCheck::Result::failed: return "failed";
    case SelfCheck::Result::not_run: break;
  }
  return "not run";
}

/// Without the machine's name, since the report is for passing on.
std::string describe_system() {
  utsname system{};
  ::uname(&system);
  return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

}  // namespace

std::string selftest_text(const Selftest& result) {
  if (!result.device_error.empty()) return fmt::format("Nothing was checked: {}\n", result.device_error);
  std::string text;
  std::map<std::string, std::vector<std::string>> not_run;  // By reason.
  for (const SelfCheck& check : result.checks) {
    if (check.result == SelfCheck::Result::failed)
      text += fmt::format("failed ({}): {}: {}\n", check.group, check.name, check.detail);
    if (check.result == SelfCheck::Result::not_run) not_run[check.detail].push_back(check.name);
  }
  for (const auto& [reason, names] : not_run)
    text += fmt::format("not run: {}: {}\n", names.size() == 1 ? names.front() : counted(std::ssize(names), "check"),
                        reason);
  return text + fmt::format("{}: {} passed, {} failed and {} not run, in {:.0f} s.\n", result.device,
                            result.count(SelfCheck::Result::passed), result.count(SelfCheck::Result::failed),
                            result.count(SelfCheck::Result::not_run), result.seconds);
}

std::string selftest_json(const Selftest& result) {
  OrderedJson json{{"format", 1},
                   {"version", BUFSCOPE_VERSION},
                   {"system", describe_system()},
                   {"device", result.device},
                   {"passed", result.count(SelfCheck::Result::passed)},
                   {"failed", result.count(SelfCheck::Result::failed)},
                   {"not_run", result.count(SelfCheck::Result::not_run)},
                   {"seconds", result.seconds}};
  if (!result.device_error.empty()) json["error"] = result.device_error;
  json.update(OrderedJson::parse(json_text(devices_to_json(result.devices))));
  json["counts"] = OrderedJson::parse(nsight_json(result.counts))["counts"];
  json["checks"] = OrderedJson::array();
  for (const SelfCheck& check : result.checks) {
    OrderedJson entry{{"group", check.group}, {"name", check.name}, {"result", name_of_result(check.result)}};
    if (!check.detail.empty()) entry["detail"] = check.detail;
    if (!check.experiment.empty()) entry["experiment"] = OrderedJson::parse(check.experiment);
    json["checks"].push_back(entry);
  }
  return json_text(json, 2) + '\n';
}

}  // namespace bufscope
