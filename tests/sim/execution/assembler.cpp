#include "tests/sim/execution/assembler.h"

#include <cstring>
#include <map>
#include <memory>

#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

namespace gfxsim::test {
namespace {

template <class T>
std::unique_ptr<T> own(T* pointer) {
  return std::unique_ptr<T>(pointer);
}

const llvm::Target& amdgcn(const llvm::Triple& triple) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  std::string error;
  return *llvm::TargetRegistry::lookupTarget(triple, error);
}

std::vector<uint32_t> text_of(llvm::StringRef object) {
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, "code"}));
  for (const llvm::object::SectionRef& section : file->sections()) {
    if (!section.isText()) continue;
    const llvm::StringRef bytes = llvm::cantFail(section.getContents());
    std::vector<uint32_t> words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), 4 * words.size());
    return words;
  }
  return {};
}

class Assembler {
 public:
  std::optional<std::vector<uint32_t>> assemble(std::string_view text, const Gpu& gpu,
                                                std::string& error) {
    const llvm::MCSubtargetInfo& processor = subtarget(gpu);
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
    sources.setDiagHandler([](const llvm::SMDiagnostic& said,
                              void* to) { *static_cast<std::string*>(to) += said.getMessage(); },
                           &error);
    llvm::MCContext context(triple_, syntax_.get(), registers_.get(), &processor, &sources,
                            &options_);
    const auto sections = own(target_.createMCObjectFileInfo(context, false));
    context.setObjectFileInfo(sections.get());

    llvm::SmallString<2048> object;
    llvm::raw_svector_ostream stream(object);
    auto backend = own(target_.createMCAsmBackend(processor, *registers_, options_));
    auto writer = backend->createObjectWriter(stream);
    const auto streamer = own(target_.createMCObjectStreamer(
        triple_, context, std::move(backend), std::move(writer),
        own(target_.createMCCodeEmitter(*instructions_, context)), processor));
    const auto parser = own(llvm::createMCAsmParser(sources, context, *streamer, *syntax_));
    const auto dialect =
        own(target_.createMCAsmParser(processor, *parser, *instructions_, options_));
    parser->setTargetParser(*dialect);
    if (parser->Run(false)) return std::nullopt;
    return text_of(object);
  }

 private:
  const llvm::MCSubtargetInfo& subtarget(const Gpu& gpu) {
    auto& known = subtargets_[{gpu.target, gpu.wave_size}];
    if (known == nullptr) {
      const std::string wave = "+wavefrontsize" + std::to_string(gpu.wave_size);
      known = own(target_.createMCSubtargetInfo(triple_, gpu.target, wave));
    }
    return *known;
  }

  llvm::Triple triple_{"amdgcn--"};
  const llvm::Target& target_ = amdgcn(triple_);
  llvm::MCTargetOptions options_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_ = own(target_.createMCRegInfo(triple_));
  std::unique_ptr<llvm::MCAsmInfo> syntax_ =
      own(target_.createMCAsmInfo(*registers_, triple_, options_));
  std::unique_ptr<llvm::MCInstrInfo> instructions_ = own(target_.createMCInstrInfo());
  std::map<std::pair<std::string, unsigned>, std::unique_ptr<llvm::MCSubtargetInfo>> subtargets_;
};

}  // namespace

std::optional<std::vector<uint32_t>> try_assemble(std::string_view text, const Gpu& gpu,
                                                  std::string* error) {
  static Assembler assembler;
  std::string ignored;
  return assembler.assemble(text, gpu, error != nullptr ? *error : ignored);
}

}  // namespace gfxsim::test
