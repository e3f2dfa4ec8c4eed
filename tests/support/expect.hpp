#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/support/error.hpp"

namespace bufscope::test {

/// Matches a text that has each of the words.
template <class... Words>
auto says(Words... words) {
  return testing::AllOf(testing::HasSubstr(words)...);
}

/// The message of the Error that `work` throws.
template <class Error = InputError, class Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

}  // namespace bufscope::test
