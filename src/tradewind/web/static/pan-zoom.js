// Drag or use the arrow keys to pan; the wheel, the buttons, + and - to zoom.
customElements.define("pan-zoom", class extends HTMLElement {
  connectedCallback() {
    this.picture = this.querySelector("svg");
    this.fit(0.6);
    this.onwheel = (event) => {
      event.preventDefault();
      const { left, top } = this.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    };
    this.onpointermove = (event) => {
      if (!event.buttons) return;
      if (Math.hypot(event.movementX, event.movementY) > 2) this.setPointerCapture(event.pointerId);
      this.pan(event.movementX, event.movementY);
    };
    this.ondragstart = () => false;
    const moves = {
      "+": () => this.zoom(1.3), "-": () => this.zoom(1 / 1.3), 0: () => this.fit(0),
      ArrowLeft: () => this.pan(60, 0), ArrowRight: () => this.pan(-60, 0),
      ArrowUp: () => this.pan(0, 60), ArrowDown: () => this.pan(0, -60),
    };
    this.onclick = ({ target }) => moves[target.value]?.();
    this.onkeydown = (event) => {
      if (!(event.key in moves) || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      moves[event.key]();
    };
  }

  // What cannot fit and still be read opens at its beginning.
  fit(smallest) {
    const [width, height] = [this.picture.width.baseVal.value, this.picture.height.baseVal.value];
    this.scale = Math.max(smallest, Math.min(1.1, (this.clientWidth - 32) / width, (this.clientHeight - 32) / height));
    this.x = Math.max(16, (this.clientWidth - width * this.scale) / 2);
    this.y = (this.clientHeight - height * this.scale) / 2;
    this.pan(0, 0);
  }

  zoom(factor, x = this.clientWidth / 2, y = this.clientHeight / 2) {
    this.scale *= factor;
    this.pan((x - this.x) * (1 - factor), (y - this.y) * (1 - factor));
  }

  pan(right, down) {
    this.picture.style.transform = `translate(${(this.x += right)}px, ${(this.y += down)}px) scale(${this.scale})`;
  }
});
