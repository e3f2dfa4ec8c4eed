// Verdicts in the formats that CI services read.
#pragma once

#include "core/report/verdict.hpp"

namespace bufscope {

/// One run, one pitch or one submission.
struct TestCase {
  std::string name;
  std::vector<Objection> objections;  ///< Their files are paths where those are known, and they point to no finding.
};

/// `folder` is that of an experiment, which its files' places start from.
[[nodiscard]] TestCase test_case_of(std::string name, const Recording& recording, const PassRules& rules,
                                    const Path& folder = {});

[[nodiscard]] std::string junit_xml(const std::vector<TestCase>& cases);
/// SARIF 2.1.0. Files below the current folder have relative addresses.
[[nodiscard]] std::string sarif_json(const std::vector<TestCase>& cases);

}  // namespace bufscope
