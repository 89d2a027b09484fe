#include "report/html/plots.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace linerate::report::html {
namespace {

using measure::Json;

// Beyond these a picture says less than the table does.
constexpr std::size_t most_curves = 24;
constexpr std::size_t most_bars = 96;

Markup figure(const std::string& title, std::size_t count, std::size_t most,
              const Markup& content) {
  if (count == 0) {
    return {};
  }
  return markup("<figure><figcaption>{}{}</figcaption>\n{}</figure>\n", title,
                count > most ? fmt::format(" (the first {} of {})", most, count) : "", content);
}

template <class Item>
std::span<const Item> shown(const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), most_bars));
}

double percent(double part, double whole) {
  return whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0;
}

}  // namespace

Markup plot(Curves curves) {
  const std::size_t count = curves.curves.size();
  curves.curves.resize(std::min(count, most_curves));
  Json data{{"across", curves.across},
            {"unit", curves.unit},
            {"logarithmic", curves.logarithmic},
            {"limit", measure::or_null(curves.limit)},
            {"curves", Json::array()}};
  for (Curves::Curve& curve : curves.curves) {
    std::ranges::sort(curve.points);
    data["curves"].push_back({{"name", curve.name},
                              {"colour", curve.colour},
                              {"run", curve.run},
                              {"points", curve.points}});
  }
  return figure(
      curves.title, count, most_curves,
      markup(R"(<div class="curves"><canvas role="img" aria-label="{}"></canvas>{}</div>)",
             curves.title, data_block(data)));
}

Markup plot(const std::string& title, const std::vector<Bar>& bars) {
  double longest = 0;
  for (const Bar& bar : shown(bars)) {
    longest = std::max({longest, bar.length, bar.limit});
  }
  Markup lines;
  for (std::string previous; const Bar& bar : shown(bars)) {
    lines +=
        markup(R"(<span>{}</span><span class="track"><i class="limit" style="width:{:.1f}%"></i>)"
               R"(<i class="run{}" style="width:{:.1f}%"></i></span><b>{}</b>)"
               "\n",
               std::exchange(previous, bar.label) == bar.label ? "" : bar.label,
               percent(bar.limit, longest), bar.run, percent(bar.length, longest), bar.text);
  }
  return figure(title, bars.size(), most_bars, markup("<div class=\"bars\">{}</div>", lines));
}

Markup plot(const std::string& title, const std::vector<Range>& ranges) {
  Markup lines;
  for (const Range& range : shown(ranges)) {
    // The track runs from half of the median to one and a half times it.
    const auto at = [&](std::size_t which) {
      return percent(range.values.at(which) - range.values[2] / 2, range.values[2]);
    };
    lines += markup(
        R"(<span>{}</span><span class="track range"><i class="limit" style="left:{:.1f}%;width:{:.1f}%"></i>)"
        R"(<i class="run0" style="left:{:.1f}%;width:{:.1f}%"></i></span><b>{}</b>)"
        "\n",
        range.label, at(0), at(4) - at(0), at(1), at(3) - at(1), range.text);
  }
  return figure(title, ranges.size(), most_bars, markup("<div class=\"bars\">{}</div>", lines));
}

Markup plot(const std::string& title, const std::vector<Cell>& cells) {
  std::vector<std::string> names;
  std::map<std::pair<std::string, std::string>, const Cell*> places;
  double best = 0;
  for (const Cell& cell : cells) {
    for (const std::string& name : {cell.line, cell.column}) {
      if (std::ranges::count(names, name) == 0) {
        names.push_back(name);
      }
    }
    places[{cell.line, cell.column}] = &cell;
    best = std::max(best, cell.value);
  }
  Markup head;
  Markup body;
  for (const std::string& line : names) {
    head += markup("<th>{}</th>", line);
    body += markup("<tr><th>{}</th>", line);
    for (const std::string& column : names) {
      const auto place = places.find({line, column});
      body += place == places.end()
                  ? markup("<td></td>")
                  : markup(R"(<td style="--lack:{:.0f}%">{}</td>)",
                           100 - percent(place->second->value, best), place->second->text);
    }
    body += markup("</tr>\n");
  }
  return figure(
      title, cells.size(), cells.size(),
      markup("<div class=\"wide\"><table class=\"matrix\"><tr><th></th>{}</tr>\n{}</table></div>",
             head, body));
}

}  // namespace linerate::report::html
