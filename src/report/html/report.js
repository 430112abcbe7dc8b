// Adds sorting, filtering and bars to the tables. The page is complete without this script.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });

// Returns the exact number in `cell` as a BigInt, or -1 if the log does not give it.
function getCellValue(cell) {
  return BigInt(cell.dataset.value ?? -1);
}

// Draws a bar behind each cell under `header`, in proportion to the largest value in the column.
function addBars(rows, header) {
  const cells = rows.map((row) => row.cells[header.cellIndex]);
  const values = cells.map((cell) => Math.max(0, Number(getCellValue(cell))));
  const maxValue = Math.max(1, ...values);
  cells.forEach((cell, i) => {
    cell.classList.add("bar", header.dataset.bar);
    cell.style.setProperty("--share", `${(100 * values[i]) / maxValue}%`);
  });
}

// Sorts by the column of `header`: numbers descending and text ascending, reversed on each repeat.
function sortRows(table, rows, header) {
  const isNumeric = header.classList.contains("n");
  const isDescending = header.ariaSort ? header.ariaSort === "ascending" : isNumeric;
  const keyedRows = rows.map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, key: isNumeric ? getCellValue(cell) : cell.textContent };
  });
  const compareKeys = isNumeric ? (a, b) => Number(a - b) : collator.compare;
  keyedRows.sort((a, b) => (isDescending ? -1 : 1) * compareKeys(a.key, b.key));
  table.tBodies[0].replaceChildren(...keyedRows.map(({ row }) => row));
  for (const otherHeader of table.tHead.rows[0].cells) otherHeader.ariaSort = null;
  header.ariaSort = isDescending ? "descending" : "ascending";
}

// Adds a search box that hides each row that does not contain all of the entered words.
function addFilter(table, rows) {
  const input = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Filter",
    ariaLabel: "Filter the rows",
  });
  const matchCount = document.createElement("output");
  const rowTexts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(" ");
    rows.forEach((row, i) => (row.hidden = !words.every((word) => rowTexts[i].includes(word))));
    matchCount.value = input.value ? `${rows.filter((row) => !row.hidden).length} of ${rows.length}` : "";
  });
  table.parentElement.before(input, matchCount);
}

// Replaces each `span` in backticks with a <code> element.
function convertCodeSpans(paragraph) {
  const makeCode = (text) => Object.assign(document.createElement("code"), { textContent: text });
  paragraph.replaceChildren(...paragraph.textContent.split("`").map((text, i) => (i % 2 ? makeCode(text) : text)));
}

for (const table of document.querySelectorAll("table")) {
  const rows = [...table.tBodies[0].rows];
  if (!table.tHead || rows.length < 2) continue;
  for (const header of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.textContent = header.textContent.trim();
    header.replaceChildren(button);
    header.addEventListener("click", () => sortRows(table, rows, header));
    if (header.dataset.bar) addBars(rows, header);
  }
  if (table.parentElement.previousElementSibling.matches("h2")) addFilter(table, rows);
}

document.querySelectorAll("p.has-code").forEach(convertCodeSpans);
