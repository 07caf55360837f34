// A branch gets its lines only when it is first unfolded, so the page opens at once however many trees it has.
function unfoldOnce(details, lines, parent) {
  details.addEventListener("toggle", () => {
    const outline = lines();
    const parents = new Set(outline.map(([above]) => above));
    outline.forEach(([above, text], index) => {
      if (above !== parent) return;
      const line = details.appendChild(document.createElement(parents.has(index) ? "details" : "div"));
      if (parents.has(index)) {
        line.appendChild(document.createElement("summary")).textContent = text;
        unfoldOnce(line, () => outline, index);
      } else {
        line.textContent = text;
      }
    });
  }, { once: true });
}

for (const tree of document.querySelectorAll(".tree")) {
  unfoldOnce(tree, () => JSON.parse(tree.querySelector("script").textContent), -1);
}
