// A row of the grid arrives as a list of states, and becomes links only once it is in view.
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    target.inView = isIntersecting;
    target.draw();
  }
});

customElements.define("state-row", class extends HTMLElement {
  static observedAttributes = ["states", "newest"];
  connectedCallback() { watcher.observe(this); }
  disconnectedCallback() { watcher.unobserve(this); }
  attributeChangedCallback() { queueMicrotask(() => this.draw()); }

  draw() {
    if (!this.inView || !this.isConnected) return;
    const runs = this.closest(".runs-grid").querySelectorAll(".head .cell");
    const states = this.getAttribute("states").split(",");
    const { task } = this.dataset;
    while (this.children.length > runs.length) this.lastChild.remove();
    runs.forEach((run, column) => {
      const state = states[column];
      const cell = this.children[column] ?? this.appendChild(document.createElement("a"));
      cell.className = run.className;
      (cell.firstChild ?? cell.appendChild(document.createElement("span"))).className = state && `dot s-${state}`;
      cell.title = state && `${task}: ${state.replaceAll("_", " ")}`;
      if (state) cell.href = `${run.pathname}/tasks/${encodeURIComponent(task)}${run.search}`;
      else cell.removeAttribute("href");
      if (state && !run.matches(".chosen")) cell.tabIndex = -1;
      else cell.removeAttribute("tabindex");
    });
  }
});

// Going from cell to cell loads a new page; the grid stays where it was.
const grid = document.querySelector(".runs-grid");
if (grid) {
  const key = `grid:${grid.dataset.dag}`;
  grid.scrollTo(...(JSON.parse(sessionStorage.getItem(key)) ?? [grid.scrollWidth, 0]));
  addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify([grid.scrollLeft, grid.scrollTop])));
}
