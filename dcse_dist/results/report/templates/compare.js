// A spreadsheet would run a cell that begins with one of these signs.
const csvCell = (text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;

for (const table of all(".comparison table")) {
  const controls = table.previousElementSibling;
  const [choice, rows] = [controls.querySelector("select"), all("tbody tr", table)];
  const values = [...new Set(rows.map((row) => row.cells[0].textContent))];
  const show = () => rows.forEach((row) => (row.hidden = row.cells[0].textContent !== values[choice.selectedIndex]));
  choice.append(...values.map((value) => new Option(value)));
  choice.addEventListener("change", show);
  controls.querySelector("button").addEventListener("click", () => {
    const lines = [...table.rows].map((row) => [...row.cells].map((cell) => csvCell(cell.textContent)).join(","));
    const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: `by-${table.parentElement.dataset.key}.csv` }).click();
  });
  controls.hidden = false;
  show();
}
