// Looks over the page in a frame, with every part unfolded, and puts what it finds into the title.
'use strict';

function faultsOf(page, view) {
  const isPainted = (canvas) => canvas.width > 0 &&
      canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  const canvases = [...page.querySelectorAll('canvas')];
  const holds = {
    'the verdict is not first': page.querySelector('h1 + .verdict') !== null,
    'it has no picture': page.querySelector('figure') !== null,
    'a chart is blank': canvases.every((one) => view.Chart.getChart(one) && isPainted(one)),
    'it is wider than the window': page.documentElement.scrollWidth <= view.innerWidth,
    'a name became markup': page.querySelector('img, #planted') === null,
    'it loads something': view.performance.getEntriesByType('resource').length === 0,
  };
  return Object.keys(holds).filter((fault) => !holds[fault]);
}

addEventListener('load', () => {
  const {contentDocument: page, contentWindow: view} = document.querySelector('iframe');
  page.querySelectorAll('details').forEach((part) => part.open = true);
  setTimeout(() => document.title = faultsOf(page, view).join('; ') || 'all is well', 1000);
});
