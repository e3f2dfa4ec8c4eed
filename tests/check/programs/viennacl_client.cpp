// Adds and multiplies matrices with ViennaCL, and checks the results. Its arguments are the product's three sizes.
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>

using Rows = std::vector<std::vector<float>>;

static Rows counted(std::size_t rows, std::size_t columns) {
  Rows made(rows, std::vector<float>(columns));
  for (std::size_t i = 0; i < rows * columns; ++i) made[i / columns][i % columns] = static_cast<float>(i % 7);
  return made;
}

int main(int count, char** arguments) try {
  if (count != 4) return 2;
  const std::size_t m = std::strtoul(arguments[1], nullptr, 10);
  const std::size_t k = std::strtoul(arguments[2], nullptr, 10);
  const std::size_t n = std::strtoul(arguments[3], nullptr, 10);
  const Rows left = counted(m, k);
  const Rows right = counted(k, n);
  viennacl::matrix<float> a(m, k);
  viennacl::matrix<float, viennacl::column_major> b(k, n);
  viennacl::copy(left, a);
  viennacl::copy(right, b);
  a += a;
  b += b;
  const viennacl::matrix<float> c = viennacl::linalg::prod(a, b);
  Rows result = counted(m, n);
  viennacl::copy(c, result);

  int wrong = 0;
  for (std::size_t i = 0; i < m * n; i += 7) {
    float sum = 0;
    for (std::size_t j = 0; j < k; ++j) sum += 4 * left[i / n][j] * right[j][i % n];
    wrong += result[i / n][i % n] == sum ? 0 : 1;
  }
  std::puts(wrong == 0 ? "ok" : "wrong");
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
