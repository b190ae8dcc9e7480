#include "isa/target.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "isa/error.h"
#include "isa/hardware_registers.h"
#include "isa/messages.h"

namespace gfxsim::isa {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Targets, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT([] { target_named("gfx1"); }, ThrowsMessage<InputError>(HasSubstr("gfx1100")));
}

TEST(Targets, HaveOldNamesAndThoseOfProducts) {
  const std::pair<const char*, const char*> cases[] = {{"tahiti", "gfx600"},
                                                       {"GFX90A", "gfx90a"},
                                                       {"mi300x", "gfx942"},
                                                       {"AMD Instinct MI250X", "gfx90a"},
                                                       {"Radeon RX 7900 XTX", "gfx1100"},
                                                       {"Radeon PRO W7900", "gfx1100"},
                                                       {"gfx11-generic", "gfx11-generic"}};
  for (const auto& [alias, name] : cases) EXPECT_EQ(target_named(alias).name, name);
  for (const char* name : {"", "Radeon", "RX"})
    EXPECT_THROW(target_named(name), InputError) << name;
}

TEST(Targets, RunTheirOwnCodeAndThatOfTheirGenericTarget) {
  const Target& target = target_named("gfx1151");
  EXPECT_TRUE(target.runs_code_for(target));
  EXPECT_TRUE(target.runs_code_for(target_named("gfx11-generic")));
  EXPECT_FALSE(target.runs_code_for(target_named("gfx1150")));
  EXPECT_FALSE(target_named("gfx908").runs_code_for(target_named("gfx9-generic")));
}

TEST(Targets, NopIgnoresTheBitsPastItsWidth) {
  EXPECT_EQ(target_named("gfx700").nop_wait_states(0xffff), 8U);
  EXPECT_EQ(target_named("gfx942").nop_wait_states(0), 1U);
  EXPECT_EQ(target_named("gfx942").nop_wait_states(0xffff), 16U);
  EXPECT_EQ(target_named("gfx1201").nop_wait_states(0xffff), 128U);
}

TEST(HardwareRegisters, OneIdHasSeveralMeanings) {
  EXPECT_EQ(hardware_register(target_named("gfx942"), 20)->name, "XCC_ID");
  EXPECT_EQ(hardware_register(target_named("gfx1100"), 20)->name, "FLAT_SCR_LO");
  EXPECT_EQ(hardware_register(target_named("gfx1201"), 20)->name, "WAVE_SCRATCH_BASE_LO");
  EXPECT_EQ(hardware_register(target_named("gfx1100"), 4), nullptr);
}

TEST(HardwareRegisters, ANameFromAnotherTargetIsNotAnUnknownOne) {
  const Target& target = target_named("gfx1201");
  EXPECT_EQ(hardware_register_named(target, "hw_reg_mode").name, "WAVE_MODE");
  EXPECT_THAT([&] { hardware_register_named(target, "HW_REG_XCC_ID"); },
              ThrowsMessage<InputError>(HasSubstr("not supported on gfx1201")));
  for (const char* name : {"HW_REG_NOTHING", "HW_REG_", ""}) {
    EXPECT_THAT([&] { hardware_register_named(target, name); },
                ThrowsMessage<InputError>(HasSubstr("unknown hardware register")));
  }
}

TEST(Messages, ANameFromAnotherTargetIsNotAnUnknownOne) {
  const Target& target = target_named("gfx1100");
  EXPECT_EQ(message_named(target, "MSG_DEALLOC_VGPRS").id, 3);
  EXPECT_EQ(message(target_named("gfx942"), 3)->name, "GS_DONE");
  EXPECT_THAT([&] { message_named(target, "MSG_GS_DONE"); },
              ThrowsMessage<InputError>(HasSubstr("not supported on gfx1100")));
  EXPECT_THAT([&] { message_named(target, "MSG_NOTHING"); },
              ThrowsMessage<InputError>(HasSubstr("unknown message")));
}

}  // namespace
}  // namespace gfxsim::isa
