// Sorting and filtering. A notebook runs this once for each result, so it skips finished tables.
(() => {
  const FEWEST_TO_FILTER = 4;
  const collator = new Intl.Collator(undefined, { numeric: true });

  const keyOf = (cell) => (cell.dataset.key ? Number(cell.dataset.key) : cell.textContent);

  // What is unknown goes last, either way.
  function compare(a, b, direction) {
    if (a === "" || b === "") return (a === "") - (b === "");
    const areNumbers = typeof a === "number" && typeof b === "number";
    return direction * (areNumbers ? a - b : collator.compare(a, b));
  }

  function sortBy(table, heading) {
    const rising = heading.getAttribute("aria-sort") !== "ascending";
    const rows = [...table.tBodies[0].rows].map((row) => [keyOf(row.cells[heading.cellIndex]), row]);
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    rows.sort((a, b) => compare(a[0], b[0], rising ? 1 : -1));
    table.tBodies[0].replaceChildren(...rows.map(([, row]) => row));
  }

  function makeSortable(table, heading) {
    const button = document.createElement("button");
    button.textContent = heading.textContent;
    button.addEventListener("click", () => sortBy(table, heading));
    heading.replaceChildren(button);
  }

  function addFilter(table) {
    const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter" });
    input.setAttribute("aria-label", "Filter the table");
    input.addEventListener("input", () => {
      const words = input.value.toLowerCase().split(/\s+/);
      for (const row of table.tBodies[0].rows) {
        const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
        row.hidden = !words.every((word) => text.includes(word));
      }
    });
    table.parentNode.before(input);
  }

  for (const table of document.querySelectorAll(".tare table:not(.ready)")) {
    table.classList.add("ready");
    for (const heading of table.querySelectorAll("th:not(.strip)")) makeSortable(table, heading);
    if (table.tBodies[0].rows.length >= FEWEST_TO_FILTER) addFilter(table);
  }
})();
