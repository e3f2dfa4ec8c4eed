// OpenCL's objects, with their references. A released one stays, so that a later use can be laid to it.
#pragma once

#include <deque>

#include "app/inject/opencl_driver/entry.hpp"
#include "core/programs/log_format.hpp"

namespace bufscope::cl {

/// A handle is the address of one of these.
struct Object {
  const cl_icd_dispatch* dispatch = &dispatch_table();
  ObjectId id{};
  Int64 count = 1;  ///< The program's references.
  Int64 holds = 0;  ///< Its children, and commands that are yet to run.
  Object* parent = nullptr;
  Object* context = nullptr;
  std::function<void(Call&)> at_end;

  [[nodiscard]] bool is_alive() const { return count > 0 || holds > 0; }
};

/// Each kind of object has these three.
struct Context : Object {
  using Handle = cl_context;
  static constexpr cl_int invalid = CL_INVALID_CONTEXT;
  static constexpr const char* noun = "context";

  std::vector<cl_context_properties> properties;
};

/// Makes it known as an object of the kind that `invalid` stands for.
void enrol(Object& object, cl_int invalid, Object* parent);
/// Throws Refusal for a handle that is none, or no longer.
[[nodiscard]] Object& find_object(Call& call, const void* handle, cl_int invalid, const char* noun, Action action);
/// Logs it as made by this call.
void log_object(Call& call, Object& object, logged::Object row);
/// After its count or its holds went down: ends it, and what only it kept alive.
void settle(Call& call, Object& object);
void check_same_context(const Object& one, const Object& other);

template <class T>
T& make(Object* parent) {
  static auto* const all = new std::deque<T>;  // Programs go on calling while they exit.
  enrol(all->emplace_back(), T::invalid, parent);
  return all->back();
}

template <class T>
T& find(Call& call, typename T::Handle handle, Action action = Action::other) {
  return static_cast<T&>(find_object(call, handle, T::invalid, T::noun, action));
}

template <class T>
typename T::Handle handle_of(T* object) {
  return reinterpret_cast<typename T::Handle>(static_cast<Object*>(object));
}

[[nodiscard]] inline cl_context context_of(const Object& object) {
  return handle_of(static_cast<Context*>(object.context));
}

template <class T>
void retain(Call& call, typename T::Handle handle) {
  Object& object = find<T>(call, handle, Action::retain);
  call.step(Action::retain, object.id);
  ++object.count;
}

template <class T>
void release(Call& call, typename T::Handle handle) {
  Object& object = find<T>(call, handle, Action::release);
  call.step(Action::release, object.id);
  --object.count;
  settle(call, object);
}

}  // namespace bufscope::cl
