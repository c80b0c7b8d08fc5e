// Zooming and searching. This follows each flame graph, so it skips finished ones.
for (const graph of document.querySelectorAll(".tare .flame:not(.ready)")) {
  const ROUNDING = 0.002;
  const boxes = [...graph.querySelectorAll("div")].map((element) => {
    const [left, width, top] = ["left", "width", "top"].map((key) => parseFloat(element.style[key]));
    return { element, left, width, top };
  });
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const input = make("input", { type: "search", placeholder: "Search", ariaLabel: "Search the functions" });
  const reset = make("button", { textContent: "Reset zoom", hidden: true });
  const status = make("output");
  const holds = (outer, inner) =>
    inner.top >= outer.top && inner.left > outer.left - ROUNDING && inner.left + inner.width < outer.left + outer.width + ROUNDING;

  const zoom = (focus = { left: 0, width: 100, top: 0 }) => {
    for (const box of boxes) {
      const isInside = holds(focus, box);
      box.element.hidden = !isInside && !holds(box, focus);
      box.element.style.left = `${isInside ? (100 * (box.left - focus.left)) / focus.width : 0}%`;
      box.element.style.width = `${isInside ? (100 * box.width) / focus.width : 100}%`;
    }
    reset.hidden = focus.width > 100 - ROUNDING;
  };

  // A box comes before those below it, so a match within a match is easily left out of the sum.
  const search = () => {
    const wanted = input.value.trim().toLowerCase();
    let [sum, outer] = [0, null];
    for (const box of boxes) {
      const isMatch = wanted !== "" && box.element.textContent.toLowerCase().includes(wanted);
      box.element.classList.toggle("match", isMatch);
      if (isMatch && !(outer && holds(outer, box))) [sum, outer] = [sum + box.width, box];
    }
    graph.classList.toggle("searching", wanted !== "");
    status.textContent = wanted === "" ? "" : outer ? `${sum.toFixed(1)}% matches` : "No match";
  };

  for (const box of boxes) box.element.addEventListener("click", () => zoom(box));
  reset.addEventListener("click", () => zoom());
  graph.addEventListener("keydown", (event) => event.key === "Escape" && zoom());
  input.addEventListener("input", search);
  graph.classList.add("ready");
  graph.before(make("div", { className: "tools" }));
  graph.previousSibling.append(input, reset, status);
}
