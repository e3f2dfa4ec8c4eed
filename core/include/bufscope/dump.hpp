// Saves a pitched buffer, padding included, as a file that bufscope opens with no questions.
// This header stands alone and needs C++14. Include it after CUDA's or OpenCL's header to get their functions.
//
//   bufscope::dump_host("a.dump", pixels, pitch_bytes, width, height);
//   bufscope::dump_cuda("a.dump", gpu_mat);
//   bufscope::dump_opencl<float>("a.dump", queue, buffer, pitch_bytes, width, height);
//
// Each throws std::runtime_error with the cause. The type follows from the pointer's, unless you name one, such as
// "u8x3".
#ifndef BUFSCOPE_DUMP_HPP
#define BUFSCOPE_DUMP_HPP

#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace bufscope {
namespace dump_detail {

/// Overloads that take this are preferred to those that take a long.
constexpr int best = 0;

template <class Scalar>
std::string scalar_name(std::size_t element_bytes) {
  const std::string channels = "x" + std::to_string(element_bytes / sizeof(Scalar));
  return (std::is_floating_point<Scalar>::value ? "f"
          : std::is_signed<Scalar>::value       ? "i"
                                                : "u") +
         std::to_string(8 * sizeof(Scalar)) + channels;
}

/// float4 and its kin.
template <class T, class Scalar = decltype(T::x)>
std::string type_name(int) {
  return scalar_name<Scalar>(sizeof(T));
}

/// A type that is not known is saved as bytes.
template <class T>
std::string type_name(long) {
  return scalar_name<std::conditional_t<std::is_arithmetic<T>::value, T, unsigned char>>(sizeof(T));
}

/// cv::Mat and cv::cuda::GpuMat.
template <class Mat>
auto type_of(const Mat& mat, int) -> decltype(mat.depth(), std::string()) {
  const std::vector<std::string> depths{"u8", "i8", "u16", "i16", "i32", "f32", "f64", "f16"};
  return depths.at(static_cast<std::size_t>(mat.depth())) + "x" + std::to_string(mat.channels());
}

/// PtrStepSz and GlobPtrSz.
template <class Mat>
std::string type_of(const Mat& mat, long) {
  return type_name<std::decay_t<decltype(*mat.data)>>(best);
}

/// The last row is saved without its padding, which a view may not own.
inline std::size_t used_bytes(std::size_t pitch, std::size_t width, std::size_t height, const std::string& type) {
  const std::size_t digits = type.find_first_of("123456789");
  const std::size_t times = type.find_first_of("xX");
  if (digits == std::string::npos || type.find_first_of("uifbUIFB") != 0)
    throw std::runtime_error("bufscope: " + type + " is not a type such as f32 or u8x3");
  const std::size_t row = width * (std::stoul(type.substr(digits)) / 8) *
                          (times == std::string::npos ? 1 : std::stoul(type.substr(times + 1)));
  if (row == 0 || height == 0 || pitch < row) {
    throw std::runtime_error("bufscope: cannot dump " + std::to_string(height) + " rows of " + std::to_string(row) +
                             " B at a pitch of " + std::to_string(pitch) + " B");
  }
  return (height - 1) * pitch + row;
}

inline void save(const std::string& path, const void* data, std::size_t pitch, std::size_t width, std::size_t height,
                 const std::string& type) {
  const std::size_t size = used_bytes(pitch, width, height, type);
  std::string header = "BUFSCOPE-DUMP 1 " + std::to_string(width) + "x" + std::to_string(height) + " " + type +
                       " pitch=" + std::to_string(pitch);
  header.resize(127, ' ');
  std::ofstream file(path, std::ios::binary);
  (file << header << '\n').write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
  file.close();
  if (!file) throw std::runtime_error("bufscope: cannot write " + path + ": " + std::strerror(errno));
}

}  // namespace dump_detail

template <class T>
void dump_host(const std::string& path, const T* data, std::size_t pitch_bytes, std::size_t width, std::size_t height,
               const std::string& type = dump_detail::type_name<T>(dump_detail::best)) {
  dump_detail::save(path, data, pitch_bytes, width, height, type);
}

/// A cv::Mat, or anything else with `data`, `step` in bytes, `cols` and `rows`.
template <class Mat>
void dump_host(const std::string& path, const Mat& mat) {
  dump_host(path, mat.data, mat.step, static_cast<std::size_t>(mat.cols), static_cast<std::size_t>(mat.rows),
            dump_detail::type_of(mat, dump_detail::best));
}

#ifdef CUDART_VERSION
/// It waits for all the device's work first.
template <class T>
void dump_cuda(const std::string& path, const T* data, std::size_t pitch_bytes, std::size_t width, std::size_t height,
               const std::string& type = dump_detail::type_name<T>(dump_detail::best)) {
  std::vector<char> bytes(dump_detail::used_bytes(pitch_bytes, width, height, type));
  cudaError_t error = cudaDeviceSynchronize();
  if (error == cudaSuccess) error = cudaMemcpy(bytes.data(), data, bytes.size(), cudaMemcpyDeviceToHost);
  if (error != cudaSuccess)
    throw std::runtime_error("bufscope: cannot read the buffer for " + path + ": " + cudaGetErrorString(error));
  dump_detail::save(path, bytes.data(), pitch_bytes, width, height, type);
}

/// A cv::cuda::GpuMat, a PtrStepSz or a GlobPtrSz.
template <class Mat>
void dump_cuda(const std::string& path, const Mat& mat) {
  dump_cuda(path, mat.data, mat.step, static_cast<std::size_t>(mat.cols), static_cast<std::size_t>(mat.rows),
            dump_detail::type_of(mat, dump_detail::best));
}
#endif

#ifdef CL_SUCCESS
/// It waits for the queue's work first.
template <class T>
void dump_opencl(const std::string& path, cl_command_queue queue, cl_mem buffer, std::size_t pitch_bytes,
                 std::size_t width, std::size_t height, std::size_t offset_bytes = 0,
                 const std::string& type = dump_detail::type_name<T>(dump_detail::best)) {
  std::vector<char> bytes(dump_detail::used_bytes(pitch_bytes, width, height, type));
  cl_int error = clFinish(queue);
  if (error == CL_SUCCESS)
    error = clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset_bytes, bytes.size(), bytes.data(), 0, nullptr, nullptr);
  if (error != CL_SUCCESS)
    throw std::runtime_error("bufscope: cannot read the buffer for " + path + ": OpenCL error " +
                             std::to_string(error));
  dump_detail::save(path, bytes.data(), pitch_bytes, width, height, type);
}
#endif

}  // namespace bufscope

#endif
