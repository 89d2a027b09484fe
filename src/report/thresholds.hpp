#pragma once

#include <cstddef>
#include <cstdint>

#include "host/units.hpp"

// Every line that a finding or a comparison draws. Shares are from 0 to 1.

namespace linerate::report::threshold {

// The figures by which hardware is judged.

/// From here on the fixed cost of a transfer is below a tenth, even on a chip-to-chip link.
inline constexpr std::uint64_t link_bytes = 16 * MiB;
/// From here on a sweep runs long enough, and is past the cache of most GPUs.
inline constexpr std::uint64_t memory_bytes = 256 * MiB;

// Findings.

/// Packet headers leave 88% of a PCIe link, and H100s on busy shared hosts had 65% and more. A link
/// that really has half the width or speed gives 44%.
inline constexpr double least_share_of_link = 0.6;
/// HBM gives 88% and more. GDDR that keeps its ECC bits in band gives about 70%.
inline constexpr double least_share_of_memory = 0.6;
/// The two directions of a healthy link differed by up to a fifth on busy hosts.
inline constexpr double least_share_of_other_direction = 0.7;
/// Twins may hang on different sockets, which others load unevenly.
inline constexpr double least_share_of_twin_links = 0.8;
/// The memory of two GPUs of one model differs by less than 2%.
inline constexpr double least_share_of_twin_memory = 0.9;
/// Two devices behind one link get about half each.
inline constexpr double least_unhindered_share = 0.8;
/// A busy GPU is meant to give up a few steps of its clock at its power cap.
inline constexpr double least_share_of_clock = 0.9;
/// PCIe allows one bad bit in 10^12, and a check-up moves about that many.
inline constexpr std::uint64_t harmless_replays = 7;
/// A figure that is known no better than this cannot be held against the shares above.
inline constexpr double widest_judged_spread = 0.1;
/// Other figures are often less steady, and are worth a word only beyond this.
inline constexpr double widest_useful_spread = 0.25;
/// Advice that gains less is not worth a change to a program.
inline constexpr double least_gain = 1.5;
/// With fewer, one stall of the host could pass for a gain.
inline constexpr std::uint64_t fewest_samples_for_advice = 3;
/// With fewer, staging is far from the link. mpirun binds a rank to one core by default.
inline constexpr unsigned fewest_cpus = 4;

// Comparisons.

/// The default of `--threshold`. On a quiet host, pinned transfers vary by up to half of it.
inline constexpr double change = 0.05;
/// Rows that the host paces must also be apart by this many times the host's unrest. It covers the
/// worst row of neighbouring check-ups on busy H100 hosts.
inline constexpr double times_the_unrest = 6;
/// Fewer rows do not tell the unrest from a change in some of them.
inline constexpr std::size_t fewest_rows_for_unrest = 10;
/// The most that is added to the threshold, so that losing a third of the speed always shows.
inline constexpr double largest_allowance = 0.25;
/// The most for a large pinned transfer with narrow intervals. On those hosts such a row moves by
/// up to 8%, and losing a tenth must still show.
inline constexpr double pinned_allowance = 0.025;

// Fleets.

/// The fewest figures among which one can be odd.
inline constexpr std::size_t fewest_in_fleet = 3;
/// The fewest GPUs whose scatter is known well enough to judge whole benchmarks by.
inline constexpr std::size_t fewest_for_broad_outliers = 16;
/// Rows that involve the host dip further than normal noise would. They must fall short by the
/// threshold and this many times the typical scatter of those that it paces.
inline constexpr double times_the_scatter = 4;
/// The most that this adds. Such dips reach a tenth on a busy host.
inline constexpr double largest_fleet_allowance = 0.05;
/// The scatter of n figures is taken as 1 + this / (n - 1) times what they show.
inline constexpr double doubt_of_few = 6;
/// The largest of N normal deviations is about sqrt(2 ln N), and this much is added. With the two,
/// simulated healthy fleets of any size had a false alarm about once in a hundred.
inline constexpr double deviations_beyond_chance = 0.75;
/// However much a figure scatters, this little of the median is not chance.
inline constexpr double least_share_by_chance = 0.55;

// Soaks.

/// Even on a busy host, a yardstick seldom falls this far.
inline constexpr double dip = 0.15;
/// Between the first quarter of a run and the last.
inline constexpr double drift = 0.05;
/// Each quarter then has a median that one odd period does not move.
inline constexpr std::size_t fewest_periods_for_drift = 12;

}  // namespace linerate::report::threshold
