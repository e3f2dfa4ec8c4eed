#include "app/inject/common/script_frames.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <unordered_map>
#include <utility>

namespace bufscope::layer {
namespace {

constexpr std::size_t max_script_frames = 64;

/// Functions that CPython has had since 3.9, so no header or version of it is needed.
struct Python {
  template <class Function>
  Function* find(const char* name) {
    void* found = ::dlsym(RTLD_DEFAULT, name);
    is_there = is_there && found != nullptr;
    return reinterpret_cast<Function*>(found);
  }

  bool is_there = true;
  int (*is_running)() = find<int()>("Py_IsInitialized");
  void* (*this_thread)() = find<void*()>("PyGILState_GetThisThreadState");
  int (*holds_lock)() = find<int()>("PyGILState_Check");
  int (*lock)() = find<int()>("PyGILState_Ensure");
  void (*unlock)(int) = find<void(int)>("PyGILState_Release");
  void (*take_error)(void**, void**, void**) = find<void(void**, void**, void**)>("PyErr_Fetch");
  void (*restore_error)(void*, void*, void*) = find<void(void*, void*, void*)>("PyErr_Restore");
  void* (*frame_of)(void*) = find<void*(void*)>("PyThreadState_GetFrame");
  void* (*caller_of)(void*) = find<void*(void*)>("PyFrame_GetBack");
  void* (*code_of)(void*) = find<void*(void*)>("PyFrame_GetCode");
  int (*line_of)(void*) = find<int(void*)>("PyFrame_GetLineNumber");
  void* (*attribute)(void*, const char*) = find<void*(void*, const char*)>("PyObject_GetAttrString");
  const char* (*text_of)(void*) = find<const char*(void*)>("PyUnicode_AsUTF8");
  void (*drop)(void*) = find<void(void*)>("Py_DecRef");
};

std::string text_in(const Python& python, void* code, const char* name) {
  void* value = python.attribute(code, name);
  const char* text = value == nullptr ? nullptr : python.text_of(value);
  std::string copy = text == nullptr ? "" : text;
  python.drop(value);
  return copy;
}

/// Takes over the reference, and keeps a new one for good, so that no other code gets its address.
const std::pair<std::string, std::string>& file_and_function(const Python& python, void* code) {
  thread_local auto* const known = new std::unordered_map<void*, std::pair<std::string, std::string>>;
  const auto [entry, is_new] = known->try_emplace(code);
  if (!is_new) {
    python.drop(code);
    return entry->second;
  }
  const std::string file = text_in(python, code, "co_filename");
  std::error_code unknown;
  entry->second = {file.starts_with('<') ? file : std::filesystem::absolute(file, unknown).lexically_normal().string(),
                   text_in(python, code, "co_name")};
  return entry->second;
}

bool is_the_only_caller(void* thread) {
  static std::atomic<void*> first = thread;
  if (first != thread) first = nullptr;
  return first != nullptr;
}

}  // namespace

std::vector<ScriptFrame> script_frames(Waiting waiting) {
  static const Python python;
  thread_local bool is_inside = false;  // Making a frame's object may collect garbage, which may release a buffer.
  void* thread = python.is_there && !is_inside && python.is_running() != 0 ? python.this_thread() : nullptr;
  if (thread == nullptr) return {};
  const bool may_wait = is_the_only_caller(thread) && waiting == Waiting::allowed;
  if (!may_wait && python.holds_lock() == 0) return {};

  is_inside = true;
  const int before = python.lock();
  std::array<void*, 3> error{};
  python.take_error(error.data(), &error[1], &error[2]);
  std::vector<ScriptFrame> frames;
  void* frame = python.frame_of(thread);
  while (frame != nullptr && frames.size() < max_script_frames) {
    const auto& [file, function] = file_and_function(python, python.code_of(frame));
    frames.push_back({&file, &function, python.line_of(frame)});
    python.drop(std::exchange(frame, python.caller_of(frame)));
  }
  python.drop(frame);
  python.restore_error(error[0], error[1], error[2]);
  python.unlock(before);
  is_inside = false;
  return frames;
}

}  // namespace bufscope::layer
