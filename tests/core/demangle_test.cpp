#include "core/support/demangle.hpp"

#include "tests/support/expect.hpp"

namespace bufscope::test {
namespace {

TEST(Demangle, ASymbolOfAnyLengthGivesItsName) {
  EXPECT_EQ(demangled("_ZN5tiles4gemmIiEEvPf"), "void tiles::gemm<int>(float*)");
  EXPECT_EQ(demangled("main"), "main");
  EXPECT_EQ(demangled("_Z99damaged"), "_Z99damaged");

  // Each i is one more template argument.
  const std::string arguments = 'I' + std::string(2000, 'i') + 'E';
  EXPECT_EQ(demangled("_ZN5tiles4gemm" + arguments + "EvPf"), "tiles::gemm");
  EXPECT_EQ(demangled("_Z4gemm" + arguments + "vPf"), "gemm");
  EXPECT_EQ(demangled("_ZZN5tiles4gemm" + arguments + "EvPfE6staged"), "tiles::gemm::staged");
}

}  // namespace
}  // namespace bufscope::test
