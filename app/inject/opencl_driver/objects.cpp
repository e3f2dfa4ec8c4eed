#include "app/inject/opencl_driver/objects.hpp"

#include <unordered_map>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::cl {
namespace {

std::unordered_map<const void*, std::pair<Object*, cl_int>>& known_objects() {
  static auto* const known = new std::unordered_map<const void*, std::pair<Object*, cl_int>>;
  return *known;
}

}  // namespace

void enrol(Object& object, cl_int invalid, Object* parent) {
  object.parent = parent;
  object.context = parent == nullptr ? &object : parent->context;
  if (parent != nullptr) ++parent->holds;
  known_objects()[&object] = {&object, invalid};
}

Object& find_object(Call& call, const void* handle, cl_int invalid, const char* noun, Action action) {
  const auto found = known_objects().find(handle);
  if (found == known_objects().end() || found->second.second != invalid)
    refuse_with(invalid, "it was given no {} that was ever created", noun);
  Object& object = *found->second.first;
  if (action == Action::release ? object.count > 0 : object.is_alive()) return object;
  call.gpu.recorder.log.write(logged::Misused{call.step(action, object.id), object.id});
  throw Refusal{invalid};
}

void log_object(Call& call, Object& object, logged::Object row) {
  if (object.parent != nullptr) row.parent = object.parent->id;
  row.made = call.step(Action::other, row.parent);
  object.id = call.gpu.recorder.add_object(row);
}

void settle(Call& call, Object& object) {
  if (object.is_alive()) return;
  call.gpu.recorder.log.write(logged::Destroyed{object.id});
  if (object.at_end) std::exchange(object.at_end, nullptr)(call);
  if (object.parent == nullptr) return;
  --object.parent->holds;
  settle(call, *object.parent);
}

void check_same_context(const Object& one, const Object& other) {
  if (one.context != other.context) refuse_with(CL_INVALID_CONTEXT, "its objects belong to different contexts");
}

}  // namespace bufscope::cl
