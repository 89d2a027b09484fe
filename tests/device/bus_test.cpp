#include "device/bus.hpp"

#include <gmock/gmock.h>

#include "support/scratch.hpp"

namespace linerate::device {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;

TEST(Bus, ListsGpusAndWhichOfThemABackEndFound) {
  const test::Scratch root;
  const auto add = [&](const std::string& address, const char* vendor, const char* kind,
                       const char* link = nullptr, const char* target = "") {
    const std::string folder = "sys/bus/pci/devices/" + address;
    root.write(folder + "/vendor", vendor);
    root.write(folder + "/class", kind);
    root.write(folder + "/device", "0x1234\n");
    if (link != nullptr) {
      fs::create_symlink(target, root.root() / folder / link);
    }
  };
  add("0000:17:00.0", "0x10de\n", "0x030200\n", "driver", "../../drivers/nvidia");
  add("0000:17:00.4", "0x10de\n", "0x030200\n", "physfn", "../0000:17:00.0");
  add("0000:2a:00.0", "0x10de\n", "0x030000\n");
  add("0000:2a:00.1", "0x10de\n", "0x040300\n");  // Its sound.
  add("0000:05:00.0", "0x10de\n", "0x068000\n");  // An NVSwitch.
  add("0000:03:00.0", "0x1a03\n", "0x030000\n");  // A management controller.
  add("0000:00:0b.0", "0x8086\n", "0x120000\n");  // An NPU.
  add("0000:c1:00.0", "0x1002\n", "0x120000\n", "driver", "../../drivers/amdgpu");
  add("0000:00:02.0", "0x8086\n", "0x038000\n");
  root.write("run/.containerenv", "");

  const Bus bus =
      survey_bus({{.pci_address = "0000:17:00.0"},
                  {.backend = Backend::opencl, .kind = Kind::cpu},
                  {.backend = Backend::opencl, .index = 1, .pci_address = "0000:17:00.0"},
                  {.backend = Backend::opencl, .index = 2}},
                 root.root());
  EXPECT_THAT(
      bus.gpus,
      ElementsAre(FieldsAre("0000:00:02.0", "Intel", "", "0x1234", false, true, ""),
                  FieldsAre("0000:17:00.0", "NVIDIA", "nvidia", "0x1234", false, false, "cuda:0"),
                  FieldsAre("0000:2a:00.0", "NVIDIA", "", "0x1234", true, false, ""),
                  FieldsAre("0000:c1:00.0", "AMD", "amdgpu", "0x1234", false, false, "")));
  EXPECT_EQ(bus.unplaced, 1U);
  EXPECT_THAT(bus.confined_by, Contains("a container"));
  EXPECT_TRUE(survey_bus({}, root.root() / "nowhere").gpus.empty());
}

TEST(Health, KeepsTheRiseOfCountersAndTheWorstOfTheRest) {
  const Health first{.throttles = {Throttle::clock_setting},
                     .pcie_replays = 100,
                     .corrected_ecc_errors = 5,
                     .other_processes = 1};
  Health seen;
  seen.observe(first, {{Throttle::heat}, 900, 103, 5, 2, 0});
  seen.observe(first, {{Throttle::power_cap}, 1500, 0, 5, 2, 0});  // Its counter was reset.
  EXPECT_THAT(seen, FieldsAre(ElementsAre(Throttle::power_cap, Throttle::heat), 900U, 3U, 0U,
                              std::nullopt, 1U));
}

}  // namespace
}  // namespace linerate::device
