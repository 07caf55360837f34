// A branch gets its lines only when it is first unfolded, so the page opens at once however many trees it has.
function unfoldOnce(details, lines, parent, file) {
  details.addEventListener("toggle", () => {
    const outline = lines();
    const parents = new Set(outline.map(([above]) => above));
    outline.forEach(([above, text], index) => {
      if (above !== parent) return;
      const line = details.appendChild(document.createElement(parents.has(index) ? "details" : "div"));
      if (parents.has(index)) {
        line.appendChild(document.createElement("summary")).textContent = text;
        unfoldOnce(line, () => outline, index, file);
      } else if (text.startsWith("... ")) {
        line.append(`${text}: `, Object.assign(document.createElement("a"), { href: file, textContent: "whole tree" }));
      } else {
        line.textContent = text;
      }
    });
  }, { once: true });
}

for (const tree of document.querySelectorAll(".tree")) {
  unfoldOnce(tree, () => JSON.parse(tree.querySelector("script").textContent), -1, tree.dataset.file);
}

// A link may lead into a folded part.
function reveal(id) {
  const target = document.getElementById(id);
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}
reveal(location.hash.slice(1));
addEventListener("hashchange", () => reveal(location.hash.slice(1)));

for (const button of document.querySelectorAll(".command button")) {
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(command);
      button.textContent = "Selected";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  });
}

// A table that is cut off between two columns would look complete.
const sizes = new ResizeObserver((changes) => {
  for (const { target } of changes) target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth + 1;
});
document.querySelectorAll(".scroll").forEach((table) => sizes.observe(table));

let unfoldedForPrint = [];
addEventListener("beforeprint", () => {
  unfoldedForPrint = [...document.querySelectorAll(".fold:not([open])")];
  unfoldedForPrint.forEach((fold) => { fold.open = true; });
});
addEventListener("afterprint", () => unfoldedForPrint.forEach((fold) => { fold.open = false; }));
