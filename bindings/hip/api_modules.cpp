// What the compiler's start-up code calls, and the module API.
#include <bit>
#include <cstring>

#include "bindings/hip/allocations.h"
#include "bindings/hip/modules.h"
#include "bindings/hip/streams.h"

namespace gfxsim::hip {
namespace {

struct ChannelFormat {
  int x, y, z, w, kind;
};

}  // namespace

extern "C" {

Handle __hipRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  Handle binary = nullptr;
  attempt([&] { binary = the<Modules>().add_binary(*wrapper); });
  return binary;
}

void __hipUnregisterFatBinary(Handle binary) {
  if (!is_usable()) return;
  attempt([&] {
    the<Streams>().drain();
    the<Modules>().remove_binary(binary);
  });
}

void __hipRegisterFunction(Handle binary, const void* stub, const char* /*same*/,
                           const char* name) {
  attempt([&] { the<Modules>().add_symbol(binary, stub, name); });
}

void __hipRegisterVar(Handle binary, const void* shadow, const char* name) {
  attempt([&] { the<Modules>().add_symbol(binary, shadow, name); });
}

void __hipRegisterManagedVar(Handle binary, void** pointer, const void* first_value,
                             const char* name, size_t size) {
  attempt([&] {
    *pointer =
        std::memcpy(the<Allocations>().allocate_managed_variable(name, size), first_value, size);
    the<Modules>().add_managed_variable(binary, {*pointer, size, name}, name);
  });
}

Error hipGetSymbolAddress(void** address, const void* symbol) {
  return call([&] { required(address) = the<Modules>().variable(symbol).address; });
}

Error hipGetSymbolSize(size_t* size, const void* symbol) {
  return call([&] { required(size) = the<Modules>().variable(symbol).size; });
}

Error hipGetFuncBySymbol(Handle* function, const void* stub) {
  return call([&] {
    Modules& modules = the<Modules>();
    required(function) = modules.functions.add(std::make_shared<Function>(modules.function(stub)));
  });
}

const char* hipKernelNameRef(Handle function) {
  const char* name = nullptr;
  attempt([&] { name = the<Modules>().functions.at(function)->kernel->name.c_str(); });
  return name;
}

const char* hipKernelNameRefByPtr(const void* stub) {
  const char* name = nullptr;
  attempt([&] { name = the<Modules>().function(stub).kernel->name.c_str(); });
  return name;
}

Error hipModuleLoad(Handle* module, const char* path) {
  return call([&] {
    require(module != nullptr && path != nullptr);
    *module = the<Modules>().load_file(path);
  });
}

Error hipModuleLoadData(Handle* module, const void* image) {
  return call([&] {
    require(module != nullptr && image != nullptr);
    *module = the<Modules>().load(image);
  });
}

Error hipModuleUnload(Handle module) {
  return call([&] {
    the<Streams>().drain();
    the<Modules>().unload(module);
  });
}

Error hipModuleGetFunction(Handle* function, Handle module, const char* name) {
  return call([&] { required(function) = the<Modules>().function_in(module, &required(name)); });
}

Error hipModuleGetFunctionCount(unsigned* count, Handle module) {
  return call([&] { required(count) = the<Modules>().kernel_count(module); });
}

Error hipModuleGetGlobal(void** address, size_t* size, Handle module, const char* name) {
  return call([&] {
    const DeviceVariable variable = the<Modules>().variable_in(module, &required(name));
    if (address != nullptr) *address = variable.address;
    if (size != nullptr) *size = variable.size;
  });
}

// Host code that HIP's headers and compiler emit calls these three.

ChannelFormat hipCreateChannelDesc(int x, int y, int z, int w, int kind) {
  return {x, y, z, w, kind};
}

float __gnu_h2f_ieee(uint16_t half) { return std::bit_cast<_Float16>(half); }

uint16_t __gnu_f2h_ieee(float value) {
  return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}
}

}  // namespace gfxsim::hip
