#include "device/link.hpp"

#include <gmock/gmock.h>

#include "device/nvml.hpp"
#include "support/scratch.hpp"

namespace linerate::device {
namespace {

constexpr const char* gpu = "0000:03:00.0";

TEST(MemoryLimit, MatchesTheDataSheetAndIsNeverGuessed) {
  Info h100{.memory_clock_mhz = 2619, .memory_bus_bits = 5120};
  EXPECT_NEAR(h100.memory_limit().value_or(0), 3350, 5);
  EXPECT_EQ(Info{.memory_clock_mhz = 2619}.memory_limit(), std::nullopt);
  h100.abilities.insert(Ability::shares_host_memory);
  EXPECT_EQ(h100.memory_limit(), std::nullopt);
}

class Sysfs : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(sysfs.path("bus/pci/devices"));
    std::filesystem::create_directory_symlink(sysfs.path(card),
                                              sysfs.path("bus/pci/devices/") + gpu);
  }

  void set_link(const std::string& folder, const std::string& which, const std::string& speed,
                const std::string& width) const {
    sysfs.write(folder + "/" + which + "_link_speed", speed + "\n");
    sysfs.write(folder + "/" + which + "_link_width", width + "\n");
  }

  test::Scratch sysfs;
  std::string slot = "devices/pci0000:00/0000:00:01.0";
  std::string card = slot + "/" + gpu;
};

TEST(PcieLink, LimitIsTheSignallingRateLessTheLineCode) {
  EXPECT_DOUBLE_EQ(pcie_link(1, 16).limit.value_or(0), 4.0);
  EXPECT_NEAR(pcie_link(3, 8).limit.value_or(0), 7.877, 0.001);
  EXPECT_NEAR(pcie_link(5, 16).limit.value_or(0), 63.015, 0.001);
  EXPECT_EQ(pcie_link(9, 16).limit, std::nullopt);
}

TEST_F(Sysfs, TheSlowestLinkOnThePathCounts) {
  set_link(card, "current", "16.0 GT/s PCIe", "16");
  set_link(card, "max", "32.0 GT/s PCIe", "16");
  set_link(slot, "current", "8.0 GT/s PCIe", "8");
  const Link link = link_in_sysfs(gpu, sysfs.root());
  EXPECT_EQ(std::tuple(link.generation, link.width, link.max_generation, link.max_width),
            std::tuple(3, 8, 5, 16));
}

TEST_F(Sysfs, ALinkWithinTheCardDoesNotCount) {
  const std::string inner = card + "/0000:04:01.0/0000:05:00.0";
  for (const std::string& folder : {slot, card, card + "/0000:04:01.0", inner}) {
    sysfs.write(folder + "/vendor", "0x8086\n");
    const bool within = folder.size() > card.size();
    for (const char* which : {"current", "max"}) {
      set_link(folder, which, within ? "2.5 GT/s PCIe" : "16.0 GT/s PCIe", within ? "1" : "8");
    }
  }
  std::filesystem::create_directory_symlink(sysfs.path(inner),
                                            sysfs.path("bus/pci/devices/0000:05:00.0"));
  const Link link = link_in_sysfs("0000:05:00.0", sysfs.root());
  EXPECT_EQ(std::tuple(link.generation, link.width, link.max_generation, link.max_width),
            std::tuple(4, 8, 4, 8));
}

TEST_F(Sysfs, AnUnidentifiedLinkHasNoLimit) {
  EXPECT_EQ(link_in_sysfs(gpu, sysfs.root()).limit, std::nullopt);
  set_link(slot, "current", "8.0 GT/s PCIe", "8");
  set_link(card, "current", "Unknown", "255");
  EXPECT_EQ(link_in_sysfs(gpu, sysfs.root()).limit, std::nullopt);
}

TEST_F(Sysfs, NodeMinusOneIsNoNode) {
  sysfs.write(card + "/numa_node", "-1\n");
  EXPECT_EQ(numa_node_of(gpu, sysfs.root()), std::nullopt);
  sysfs.write(card + "/numa_node", "1\n");
  EXPECT_EQ(numa_node_of(gpu, sysfs.root()), 1U);
}

TEST(Nvml, AMissingLibraryOrDeviceGivesAnEmptyAnswer) {
  EXPECT_EQ(nvml::link("ffff:ff:1f.0").kind, LinkKind::unknown);
}

}  // namespace
}  // namespace linerate::device
