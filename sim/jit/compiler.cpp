#include "sim/jit/compiler.h"

#include <bit>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <utility>

#include "sim/access/window.h"
#include "sim/jit/body_emitter.h"

// Debian's AsmJit is not position-independent in its use of stderr, which the linker sends here.
extern FILE* real_stderr asm("__real_stderr");
[[gnu::visibility("hidden")]] FILE* wrapped_stderr asm("__wrap_stderr") = real_stderr;

namespace gfxsim::sim {
namespace {

using namespace asmjit;

thread_local std::exception_ptr escaping;
const Exit kGoOn{};

/// Runs one micro-op alone. Returns the exit that it took, &kGoOn, or null if it threw.
const Exit* interpret_one(Wave& wave, const MicroOp* op) noexcept {
  const MicroOp alone[] = {*op, {[](Wave&, const MicroOp*) { return &kGoOn; }}};
  try {
    return op->handler(wave, alone);
  } catch (...) {
    escaping = std::current_exception();
    wave.executing = op;
    return nullptr;
  }
}

// Where a compiled load keeps its window and the result of checking it.
constexpr Slot kOrigin = slot::kSink;
constexpr Slot kLast = slot::kSink + 2;
constexpr Slot kInside = slot::kSink + 4;

/// Returns the window's memory, or null if the load needs the handler.
const std::byte* open_load_window(Wave& wave, const VectorAccess* access) noexcept {
  if (wave.exec() == 0) return nullptr;
  const Window window = open_window(wave, *access, std::countr_zero(wave.exec()));
  wave.set_pair(kOrigin, window.origin);
  wave.frame[kLast] = window.last;
  return window.host;
}

const VectorAccess& access_of(const MicroOp& op) {
  return *static_cast<const VectorAccess*>(op.detail);
}

class BlockEmitter {
 public:
  BlockEmitter(CodeHolder& code, FrameLayout layout) : cc_(&code), layout_(layout) {}

  void emit(const Block& block) {
    FuncNode* function = cc_.addFunc(FuncSignatureT<void*, void*>());
    function->frame().setAvxEnabled();
    function->frame().setAvxCleanup();
    function->setArg(0, wave_);
    cc_.mov(frame_, x86::qword_ptr(wave_, offsetof(Wave, frame)));
    for (size_t i = 0; i < block.ops.size(); ++i) emit(block.ops[i], block.bodies[i]);
    cc_.bind(done_);
    cc_.ret(exit_);
    cc_.endFunc();
    cc_.finalize();
  }

 private:
  void emit(const MicroOp& op, const Body* body) {
    if (!compiles_inline(op, body)) {
      emit_handler_call(op);
    } else if (body->name == "load") {
      emit_load(op);
    } else {
      bodies_.emit(*find_body(Backend::recorder, body->name), op);
    }
  }

  void call(const x86::Gp& result, auto* function, const void* argument) {
    InvokeNode* invoke = nullptr;
    cc_.invoke(&invoke, Imm(reinterpret_cast<uintptr_t>(function)),
               FuncSignatureT<void*, void*, const void*>());
    invoke->setArg(0, wave_);
    invoke->setArg(1, Imm(argument));
    invoke->setRet(0, result);
  }

  void emit_handler_call(const MicroOp& op) {
    const x86::Gp go_on = cc_.newUIntPtr();
    call(exit_, interpret_one, &op);
    cc_.mov(go_on, Imm(&kGoOn));
    cc_.cmp(exit_, go_on);
    cc_.jne(done_);
  }

  /// If any lane is outside the window, the handler redoes the load, and so reports any fault.
  void emit_load(const MicroOp& op) {
    const VectorAccess& load = access_of(op);
    const Label general = cc_.newLabel();
    const Label loaded = cc_.newLabel();
    const x86::Gp host = cc_.newUIntPtr();
    call(host, open_load_window, &load);
    cc_.test(host, host);
    cc_.jz(general);

    const Slot offsets = layout_.temporary(FrameLayout::kTemporaryRows - 1);
    bodies_.emit(
        *find_body(Backend::recorder, "check_window"),
        {nullptr,
         {load.address_low, load.address_high, kOrigin, kOrigin + 1, kLast, offsets, kInside}});
    for (unsigned half = 0; half < layout_.lanes() / 32; ++half) {
      const x86::Gp inside = cc_.newUInt32();
      cc_.mov(inside, bodies_.scalar(kInside + half));
      cc_.cmp(inside, bodies_.scalar(slot::kExec + half));
      cc_.jne(general);
    }
    bodies_.for_each_strip([&] {
      const x86::Ymm offset = cc_.newYmm();
      cc_.vmovups(offset, bodies_.lanes_of(offsets));
      for (unsigned word = 0; word < load.bytes / 4U; ++word) {
        const x86::Ymm value = jit::emit_splat(cc_, 0);
        cc_.vpgatherdd(value, x86::ptr(host, offset, 0, 4 * word),
                       bodies_.expand_mask(slot::kExec));
        bodies_.merge(load.data + word * layout_.lanes(), value, slot::kExec);
      }
    });
    cc_.jmp(loaded);
    cc_.bind(general);
    emit_handler_call(op);
    cc_.bind(loaded);
  }

  x86::Compiler cc_;
  FrameLayout layout_;
  x86::Gp wave_ = cc_.newUIntPtr();
  x86::Gp frame_ = cc_.newUIntPtr();
  x86::Gp exit_ = cc_.newUIntPtr();
  Label done_ = cc_.newLabel();
  jit::BodyEmitter bodies_{cc_, frame_, layout_.lanes()};
};

}  // namespace

bool compiles_inline(const MicroOp& op, const Body* body) {
  if (body == nullptr) return false;
  if (body->name != "load") return find_body(Backend::recorder, body->name) != nullptr;
  const VectorAccess& load = access_of(op);
  return load.space == isa::AddressSpace::global && load.bytes >= 4 && load.mask == slot::kExec;
}

struct Compiler::Runtime : ErrorHandler {
  JitRuntime code;
  std::string error;

  void handleError(Error /*error*/, const char* message,
                   BaseEmitter* /*origin*/) override {  // NOLINT
    if (error.empty()) error = message;
  }
};

Compiler::Compiler(FrameLayout layout) : layout_(layout), runtime_(std::make_unique<Runtime>()) {}
Compiler::~Compiler() = default;

Handler* Compiler::compile(const Block& block) {
  CodeHolder code;
  code.init(runtime_->code.environment());
  code.setErrorHandler(runtime_.get());
  BlockEmitter(code, layout_).emit(block);
  Handler* entry = nullptr;
  if (!runtime_->error.empty() || runtime_->code.add(&entry, &code) != kErrorOk) {
    throw std::runtime_error("the JIT failed: " + runtime_->error);
  }
  return entry;
}

void rethrow_from_compiled_code() { std::rethrow_exception(std::exchange(escaping, nullptr)); }

}  // namespace gfxsim::sim
