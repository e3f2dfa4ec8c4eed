#include "app/inject/gpu/host_faults.hpp"

#include <ucontext.h>

#include <csignal>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::gpu {
namespace {

struct sigaction earlier_on_segv;
struct sigaction earlier_on_bus;

#ifdef __x86_64__

/// In the order of their numbers in an instruction.
constexpr std::array host_registers{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

Address instruction_of(const mcontext_t& state) { return state.gregs[REG_RIP]; }

AccessKind access_of(const mcontext_t& state) {
  constexpr std::byte lock_prefix{0xF0};
  const std::byte* code = pointer_to(instruction_of(state));
  if (code[0] == lock_prefix || (code[0] == std::byte{0x66} && code[1] == lock_prefix)) return AccessKind::atomic;
  return (state.gregs[REG_ERR] & 2) != 0 ? AccessKind::store : AccessKind::load;
}

/// Base + index × scale + displacement, for an instruction that has such an operand.
Address operand_of(const mcontext_t& state) {
  const auto* code = reinterpret_cast<const std::uint8_t*>(pointer_to(instruction_of(state)));
  const auto value = [&](unsigned number) -> Address { return state.gregs[host_registers[number]]; };
  while (*code == 0x66 || *code == 0xF0 || *code == 0xF2 || *code == 0xF3) ++code;
  unsigned high_bits = 0;  // Of the index and the base, as in a REX prefix.
  if ((*code & 0xF0) == 0x40) high_bits = *code++;
  if (*code == 0xC4 || *code == 0x62) {
    high_bits = ~code[1] >> 5 & 3;
    code += *code == 0xC4 ? 3 : 4;
  } else if (*code == 0xC5) {
    code += 2;
  } else if (*code == 0x0F) {
    code += code[1] == 0x38 || code[1] == 0x3A ? 2 : 1;
  }
  const unsigned mode = code[1] >> 6;
  unsigned base = code[1] & 7;
  code += 2;
  Address address = 0;
  if (base == 4) {
    const unsigned index = (*code >> 3 & 7) | (high_bits & 2) << 2;
    if (index != 4) address = value(index) << (*code >> 6);
    base = *code++ & 7;
  }
  if (mode == 3 || (mode == 0 && base == 5)) return 0;
  if (mode == 1) address += static_cast<std::int8_t>(*code);
  if (mode == 2) address += load<std::int32_t>(reinterpret_cast<const std::byte*>(code));
  return address + value(base | (high_bits & 1) << 3);
}

/// No host can have a device's address, so the processor does not tell it. The likeliest come first.
std::vector<Address> suspects_in(const mcontext_t& state) {
  return {operand_of(state), static_cast<Address>(state.gregs[REG_RSI]), static_cast<Address>(state.gregs[REG_RDI])};
}

#else

Address instruction_of(const mcontext_t& state) { return state.pc; }
AccessKind access_of(const mcontext_t& /*state*/) { return AccessKind::load; }
std::vector<Address> suspects_in(const mcontext_t& /*state*/) { return {}; }

#endif

/// From the instruction that faulted outwards.
Int32 stack_at(Address instruction, Recorder& recorder) {
  std::vector<layer::ReturnAddress> stack = layer::unwind_from(&instruction);
  const auto first = std::ranges::find(stack, pointer_to(instruction), &layer::ReturnAddress::value);
  if (first == stack.end()) return 0;
  first->value = pointer_to(instruction + 1);  // It is read like a return address, which follows its instruction.
  return recorder.log.stack(recorder.log.stack({first, stack.end()}), layer::script_frames(layer::Waiting::forbidden));
}

/// Returns whether the program can go on.
bool explain(const siginfo_t& fault, const mcontext_t& state) {
  Gpu& gpu = Gpu::get();
  const std::scoped_lock lock(gpu.mutex);
  const std::vector<Address> suspects =
      fault.si_code == SI_KERNEL ? suspects_in(state) : std::vector{address_of(fault.si_addr)};
  for (const Address address : suspects) {
    const auto [memory, offset] = gpu.memories.find(address);
    if (memory == nullptr) continue;
    Call call("host access", stack_at(instruction_of(state), gpu.recorder));
    if (address < sim::first_device_address) {
      if (fault.si_code == SEGV_ACCERR) return gpu.hazards.note_host(call, *memory, offset, access_of(state));
      continue;
    }
    gpu.recorder.add(
        Trespass{.step = call.step(Action::other, memory->id), .allocation = memory->id, .offset = offset});
    break;
  }
  return false;
}

// The fault is in the program's own code, or in a copy from its memory, so no lock of the C library is held.
void on_fault(int signal, siginfo_t* fault, void* context) {
  const bool was_sent = fault->si_code <= 0;
  if (!was_sent && explain(*fault, static_cast<ucontext_t*>(context)->uc_mcontext)) return;
  ::sigaction(signal, signal == SIGSEGV ? &earlier_on_segv : &earlier_on_bus, nullptr);
  if (was_sent) std::raise(signal);
}

}  // namespace

void watch_host_faults() {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGSEGV, &action, &earlier_on_segv);
  ::sigaction(SIGBUS, &action, &earlier_on_bus);
}

}  // namespace bufscope::gpu
