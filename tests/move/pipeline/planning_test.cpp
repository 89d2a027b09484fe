// Which chunks are kept, and how the pool is shared. No device is needed.

#include <algorithm>
#include <numeric>

#include <gmock/gmock.h>

#include "move/pipeline/residency.hpp"
#include "move/pipeline/shares.hpp"
#include "support/property.hpp"

namespace linerate::test {
namespace {

using move::Claim;
using move::none;
using move::Residency;
using move::Slot;
using move::Step;
using testing::ElementsAre;

Step draw_step(std::uint64_t low, std::uint64_t high) { return static_cast<Step>(draw(low, high)); }

Step hits_in(const std::vector<Residency::Visit>& visits) {
  return static_cast<Step>(std::ranges::count(visits, true, &Residency::Visit::hit));
}

TEST(Residency, ReportsWhatEachSlotReallyHolds) {
  expect_property([] {
    const Step steps = draw_step(1, 200);
    Residency residency(steps);
    std::vector<Step> contents;
    for (int pass = 0; pass < 6; ++pass) {
      if (pass == 0 || draw(0, 2) == 0) {
        contents.resize(draw(1, steps), none);
        residency.resize(static_cast<Slot>(contents.size()));
      }
      const Step changed = draw_step(0, steps - 1);
      residency.forget(changed);
      std::ranges::replace(contents, changed, none);

      Step step = 0;
      for (const auto [slot, evicted, hit] : residency.scan(draw_step(1, 8))) {
        RC_ASSERT(hit == (std::ranges::count(contents, step) == 1));
        RC_ASSERT(contents.at(slot) == (hit ? step : evicted));
        contents[slot] = step++;
      }
      RC_ASSERT(std::ranges::count(contents, none) == 0);
    }
  });
}

TEST(Residency, HitsNearlyItsShareOfEveryLaterPassAndLeavesSlotsAloneMeanwhile) {
  expect_property([] {
    const Step depth = draw_step(1, 8);
    const Slot slots = draw_step(depth, 150);
    const Step steps = slots + draw_step(0, 300);
    Residency residency(steps);
    residency.resize(slots);
    RC_ASSERT(hits_in(residency.scan(depth)) == 0U);
    for (int pass = 0; pass < 40; ++pass) {
      const auto visits = residency.scan(depth);
      RC_ASSERT(hits_in(visits) + depth >= slots);
      for (Step step = 0; step < steps; ++step) {
        RC_ASSERT(visits[step].evicted > step || visits[step].evicted + depth <= step);
      }
    }
  });
}

TEST(Residency, HitsHalfOfEvenAFewChunksWithHalfThePool) {
  for (const Step steps : {10U, 16U, 64U, 512U}) {
    Residency residency(steps);
    residency.resize(steps / 2);
    const Step depth = move::depth_for(move::Mode::read_only, 16 * MiB, steps);
    residency.scan(depth);
    EXPECT_EQ(hits_in(residency.scan(depth)), steps / 2) << steps;
  }
}

TEST(Residency, SpreadsItsHitsAmongTheMisses) {
  Residency residency(1000);
  residency.resize(500);
  for (int pass = 0; pass < 30; ++pass) {
    const auto visits = residency.scan(3);
    for (auto start = visits.begin(); pass > 0 && start != visits.end(); start += 100) {
      EXPECT_NEAR(hits_in({start, start + 100}), 50, 12);
    }
  }
}

TEST(Shares, KeepToThePoolAndGiveEachArrayOfThePassASlot) {
  expect_property([] {
    const std::uint64_t alignment = std::uint64_t{1} << draw(0, 9);
    std::vector<Claim> claims(draw(1, 5));
    std::uint64_t pool = draw(0, 1) * draw_size(20);
    for (Claim& claim : claims) {
      claim = {.chunk_bytes = draw_size(14), .held = draw_step(0, 50), .stale = draw(0, 1) == 0};
      if (draw(0, 2) > 0) {
        claim.depth = draw_step(1, 4);
        claim.wanted = claim.depth + draw_step(0, 100);
        pool += claim.chunk_bytes;
      }
    }
    const std::vector<Slot> slots = move::share_out(pool, alignment, claims);
    std::uint64_t bytes = 0;
    std::uint64_t beyond_depth = 0;
    for (std::size_t at = 0; at < claims.size(); ++at) {
      const Claim& claim = claims[at];
      RC_ASSERT(slots[at] >= std::min(claim.depth, 1U));
      RC_ASSERT(slots[at] <= std::max(claim.held, claim.wanted));
      bytes += slots[at] * claim.chunk_bytes;
      beyond_depth +=
          (slots[at] - std::min(slots[at], claim.depth)) * round_up(claim.chunk_bytes, alignment);
    }
    RC_ASSERT(bytes <= pool);
    RC_ASSERT(beyond_depth <= pool + 64 * KiB);
  });
}

TEST(Shares, FitAsManyOddChunksAsThePoolHasBytesFor) {
  const Claim claim{.chunk_bytes = 1001, .depth = 2, .wanted = 100};
  EXPECT_THAT(move::share_out(15015, 512, {&claim, 1}), ElementsAre(15));
}

TEST(Shares, TakeFromAnotherArrayOnlyOnceItIsOutOfUse) {
  std::vector<Claim> claims{{.chunk_bytes = 10, .held = 100},
                            {.chunk_bytes = 20, .depth = 2, .wanted = 40}};
  EXPECT_THAT(move::share_out(1000, 1, claims), ElementsAre(96, 2));
  claims[0].stale = true;
  EXPECT_THAT(move::share_out(1000, 1, claims), ElementsAre(20, 40));
}

}  // namespace
}  // namespace linerate::test
