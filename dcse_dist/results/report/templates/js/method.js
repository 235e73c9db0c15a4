// The view of how the results were made. Its text is in the page already; this adds the extractions and the charts.

function drawChart(element) {
  const { series, isSquare } = JSON.parse(element.dataset.chart);
  const lines = Object.entries(series).map(([className, points]) => ({
    className,
    data: points.map(([x, y]) => ({ x, y })),
  }));
  const axis = {
    type: Chartist.AutoScaleAxis,
    referenceValue: 0,
    labelInterpolationFnc: (value) => +value.toPrecision(4),
  };
  const bounds = isSquare ? { type: Chartist.FixedScaleAxis, low: 0, high: 1, divisor: 5 } : {};
  const options = {
    axisX: { ...axis, onlyInteger: !isSquare, scaleMinSpace: 40, ...bounds },
    axisY: { ...axis, offset: 48, ...bounds },
    chartPadding: { top: 12, right: 24, bottom: 0, left: 0 },
    showPoint: !isSquare,
    lineSmooth: false,
    labels: "svg",
  };
  Chartist.lineChart(element, { series: lines }, options);
}

function extraction(row) {
  const held = row.passages.filter((id) => data.passages[id]);
  return h(
    "article",
    h("p.title", pairOf({ ...row, is_ordered: true })),
    held.map((id) => quotation(id, false)),
  );
}

function methodView() {
  for (const [name, rows] of Object.entries(data.extractions))
    $(`${name}-pairs`).replaceChildren(...rows.map(extraction));
  whenShown(() => document.querySelectorAll("[data-chart]:empty").forEach(drawChart));
  return [];
}
