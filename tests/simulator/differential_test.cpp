// The same OpenCL kernels on PoCL and on the simulator.
#include <cmath>
#include <random>

#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

/// Seeded kernels of integer arithmetic, branches, loops, private arrays and exchanges through local memory.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string kernel(const std::string& name) {
    std::string body;
    for (int phase = 0; phase < 3; ++phase) {
      for (int i = 0; i < 4; ++i) body += statement(3);
      body += fmt::format("s[t] = v{}; barrier(CLK_LOCAL_MEM_FENCE);\n", below(4));
      body += fmt::format("v3 += s[(t + {}) % 48]; barrier(CLK_LOCAL_MEM_FENCE);\n", below(48));
    }
    return fmt::format(R"(kernel void {}(global const ulong* in, global ulong* out) {{
      local ulong s[48]; const int t = get_local_id(0), g = get_global_id(0);
      ulong v0 = in[g], v1 = in[191 - g] >> (g % 64), v2 = g, v3 = 0, p[4] = {{v0, v1, 3, 4}};
      {} out[g] = v0 ^ v1 * 3 ^ v2 * 5 ^ v3 * 7 ^ p[v0 % 4]; }})",
                       name, body);
  }

 private:
  unsigned below(std::size_t count) { return static_cast<unsigned>(random_() % count); }
  template <std::size_t count>
  const char* one_of(const std::array<const char*, count>& choices) {
    return choices[below(count)];
  }

  /// Nothing here has undefined behaviour: signed types only meet in functions that define every case.
  std::string expression(int depth) {
    if (depth == 0) return below(5) == 0 ? fmt::format("{}UL", random_() >> below(64)) : fmt::format("v{}", below(4));
    const std::string a = expression(depth - 1);
    const std::string b = expression(static_cast<int>(below(depth)));
    const char* type = one_of(std::array{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"});
    const char* form = one_of(std::array{"({0} + {1})",
                                         "({0} - {1})",
                                         "({0} * {1})",
                                         "({0} ^ {1})",
                                         "({0} & {1})",
                                         "({0} | ~{1})",
                                         "((uint){0} * (uint){1})",
                                         "({0} << ({1} & 31))",
                                         "(({2}){0} >> ({1} & 7))",
                                         "(({2}){0} / ({2})({1} % 99 + 1))",
                                         "(({2}){0} % ({2})({1} % 99 + 1))",
                                         "(({2}){0} < ({2}){1})",
                                         "({0} & 4 ? {1} : v1)",
                                         "p[{0} % 4]",
                                         "min(({2}){0}, ({2}){1})",
                                         "mul_hi(({2}){0}, ({2}){1})",
                                         "rotate((uint){0}, (uint){1})",
                                         "add_sat(({2}){0}, ({2}){1})",
                                         "hadd(({2}){0}, ({2}){1})",
                                         "popcount(({2}){0})",
                                         "clz(({2}){0})",
                                         "convert_{2}_sat((long){0})",
                                         "as_uint((float)({2}){0})",
                                         "as_ulong((double)({2}){0})"});
    return "(ulong)" + fmt::format(fmt::runtime(form), a, b, type);
  }

  std::string statement(int depth) {
    const unsigned kind = depth == 0 ? below(2) : below(5);
    const std::string value = expression(3);
    if (kind == 0) return fmt::format("v{} += {};\n", below(4), value);
    if (kind == 1) return fmt::format("p[v{} % 4] ^= {};\n", below(4), value);
    const std::string first = statement(depth - 1);
    const std::string second = statement(depth - 1);
    if (kind == 2) return fmt::format("if ({} & 2) {{ {} }} else {{ {} }}\n", value, first, second);
    if (kind == 3)
      return fmt::format("for (int i = {} % 5; i > 0; --i) {{ {} if (v0 % 7 == 0) break; if (v1 & 8) continue; {} }}\n",
                         value, first, second);
    return fmt::format("switch ({} % 5) {{ case 0: {} case 1: v2 ^= v0; break; case 3: {} }}\n", value, first, second);
  }

  std::mt19937_64 random_;
};

class Generated : public testing::TestWithParam<unsigned> {};

TEST_P(Generated, KernelsGivePoclsBytes) {
  const Scratch scratch;
  for (unsigned seed = 5 * GetParam(); seed < 5 * GetParam() + 5; ++seed) {
    const std::string source = Generator(seed).kernel("k");
    scratch.write("k.cl", source);
    const std::string steps =
        R"({"allocate": "in", "width": 192, "height": 1, "type": "u64", "fill": "random"}, {"allocate": "out", "like": "in"},
      {"launch": "k", "source": "k.cl", "args": ["in", "out"], "block": [48], "must_write": ["out"]})";
    const SharedRecording simulated = run_steps(simulator(), steps, scratch.path());
    EXPECT_THAT(errors_of(*simulated), testing::IsEmpty()) << seed;
    EXPECT_TRUE(elements_of(*simulated, "out") == elements_of(*run_steps(opencl(), steps, scratch.path()), "out"))
        << "seed " << seed << "\n"
        << source;
  }
}
INSTANTIATE_TEST_SUITE_P(Seeds, Generated, testing::Range(0U, 4U));

TEST(AgainstPocl, BuiltInKernelsGiveTheSameBytes) {
  for (const char* type : {"u8x3", "i32", "f16", "f32", "f64x2"}) {
    const std::string steps = fmt::format(
        R"({{"allocate": "a", "width": 45, "height": 37, "type": "{}", "fill": "random"}}, {{"allocate": "b", "like": "a", "fill": "random"}},
      {{"allocate": "t", "like": "a", "width": 37, "height": 45}}, {{"allocate": "s", "like": "a", "width": 1}},
      {{"launch": "axpy", "args": ["a", "b", 3], "predicate": "x % 3 != y % 2"}}, {{"launch": "blur", "args": ["b", "a"]}},
      {{"launch": "transpose", "args": ["a", "t"]}}, {{"launch": "row_sum", "args": ["a", "s"]}})",
        type);
    const SharedRecording simulated = run_steps(simulator(), steps);
    const SharedRecording real = run_steps(opencl(), steps);
    for (const char* name : {"t", "s"})
      EXPECT_TRUE(elements_of(*simulated, name) == elements_of(*real, name)) << type << " " << name;
  }
}

// Each side may be off by what OpenCL allows, so the bound is twice that. Exactly rounded operations must agree.
TEST(AgainstPocl, FloatFunctionsAgreeWithinTheirUlps) {
  const std::vector<std::pair<const char*, int>> functions{{"x + y", 0},      {"x * y", 0},
                                                           {"x / y", 0},      {"fma(x, y, x)", 0},
                                                           {"sqrt(y)", 0},    {"floor(x) + rint(y)", 0},
                                                           {"fmin(x, y)", 0}, {"convert_int_rtn(x)", 0},
                                                           {"sin(x)", 8},     {"cos(x)", 8},
                                                           {"tan(x)", 10},    {"exp(x)", 6},
                                                           {"log(y)", 6},     {"atan2(x, y)", 12},
                                                           {"pow(y, x)", 32}, {"tanh(x)", 10},
                                                           {"hypot(x, y)", 8}};
  std::string body;
  for (std::size_t i = 0; i < functions.size(); ++i)
    body += fmt::format("out[{} + g] = {};\n", 256 * i, functions[i].first);
  const Scratch scratch;
  scratch.write("k.cl",
                "kernel void k(global const T* in, global T* out) { int g = get_global_id(0); T x = (in[g] - 0.5f) * "
                "16, y = in[255 - g] * 8;\n" +
                    body + "}");
  for (const auto& [type, name, digits] : {std::tuple("f32", "float", 24), std::tuple("f64", "double", 53)}) {
    const std::string steps = fmt::format(
        R"({{"allocate": "in", "width": 256, "height": 1, "type": "{}", "fill": "random"}}, {{"allocate": "out", "like": "in", "width": {}}},
      {{"launch": "k", "source": "k.cl", "options": ["-DT={}"], "args": ["in", "out"]}})",
        type, 256 * functions.size(), name);
    const std::vector<double> simulated = values_of(*run_steps(simulator(), steps, scratch.path()), "out");
    const std::vector<double> real = values_of(*run_steps(opencl(), steps, scratch.path()), "out");
    for (std::size_t i = 0; i < real.size(); ++i) {
      const double ulp = real[i] == 0 ? 0 : std::ldexp(1.0, std::ilogb(real[i]) + 1 - digits);
      const auto& function = functions[i / 256];
      ASSERT_NEAR(simulated[i], real[i], function.second * ulp) << name << " " << function.first;
    }
  }
}

}  // namespace

}  // namespace bufscope::test
