// Draws each chart of curves from the data beside its canvas. Names reach only the canvas.
'use strict';

const theme = getComputedStyle(document.documentElement);
const colourOf = (name) => theme.getPropertyValue(name).trim();
const dashes = [[], [7, 4], [2, 3], [10, 3, 2, 3], [14, 4], [4, 8]];

function sizeText(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.max(0, Math.min(Math.floor(Math.log2(bytes) / 10), units.length - 1));
  return `${+ (bytes / 1024 ** power).toPrecision(4)} ${units[power]}`;
}

function clockText(seconds) {
  const two = (part) => String(Math.floor(part)).padStart(2, '0');
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60 % 60)}:${two(seconds % 60)}`;
}

// Chart.js would put the ticks of a logarithmic axis at powers of ten.
function tickAtPowersOfTwo(axis) {
  const first = Math.ceil(Math.log2(axis.min));
  const last = Math.floor(Math.log2(axis.max));
  if (last > first) {
    const step = Math.ceil((last - first) / 10);
    axis.ticks = Array.from(
        {length: Math.floor((last - first) / step) + 1},
        (_, index) => ({value: 2 ** (first + index * step)}));
  }
}

function datasetsOf(chart, least, most) {
  const datasets = chart.curves.map((curve) => {
    const colour = colourOf(`--run${curve.colour % 8}`);
    return {
      label: curve.name,
      data: curve.points.map(([x, y]) => ({x, y})),
      borderColor: colour,
      backgroundColor: colour,
      borderDash: dashes[(curve.run + Math.floor(curve.colour / 8)) % dashes.length],
      pointRadius: curve.points.length > 40 ? 0 : 3,
    };
  });
  if (chart.limit !== null) {
    datasets.push({
      label: `limit, ${+ chart.limit.toPrecision(chart.limit < 1000 ? 3 : 4)} ${chart.unit}`,
      data: [least, most].map((x) => ({x, y: chart.limit})),
      borderColor: colourOf('--faint'),
      backgroundColor: colourOf('--faint'),
      borderDash: [4, 4],
      borderWidth: 1,
      pointRadius: 0,
    });
  }
  return datasets;
}

function draw(frame) {
  const chart = JSON.parse(frame.querySelector('script').textContent);
  const ends = chart.curves.flatMap((curve) => [curve.points[0][0], curve.points.at(-1)[0]]);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const textOf = {bytes: sizeText, seconds: clockText}[chart.across] ?? String;
  const x = {min: least, max: most, ticks: {callback: textOf, maxRotation: 0}};
  if (chart.across === 'seconds') {
    x.min = 0;
  } else {
    Object.assign(x, {type: 'logarithmic', afterBuildTicks: tickAtPowersOfTwo});
  }
  frame.style.height = `${16 + 0.6 * chart.curves.length}rem`;  // The legend takes its share.
  new Chart(frame.querySelector('canvas'), {
    type: 'scatter',
    data: {datasets: datasetsOf(chart, least, most)},
    options: {
      animation: false,
      maintainAspectRatio: false,
      showLine: true,
      clip: false,
      borderWidth: 2,
      scales: {
        x,
        y: {
          type: chart.logarithmic ? 'logarithmic' : 'linear',
          beginAtZero: !chart.logarithmic,
          title: {display: true, text: chart.unit},
          ticks: {maxTicksLimit: 8},
        },
      },
      plugins: {
        legend: {position: 'bottom', labels: {boxWidth: 18, boxHeight: 1}},
        tooltip: {
          callbacks: {
            label: ({dataset, raw}) =>
                `${dataset.label}: ${+ raw.y.toPrecision(3)} ${chart.unit} at ${textOf(raw.x)}`,
          },
        },
      },
    },
  });
  frame.classList.add('drawn');
}

// A node with many GPUs has a hundred charts, most of them folded away.
function drawWhatIsOpen() {
  document.querySelectorAll('details[open] .curves:not(.drawn)').forEach(draw);
}

Chart.defaults.color = colourOf('--faint');
Chart.defaults.borderColor = colourOf('--line');
document.addEventListener('toggle', drawWhatIsOpen, true);
drawWhatIsOpen();
