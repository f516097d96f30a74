// Which part of the world a canvas shows, and the gestures that change it.

const LEAST_SCALE = 0.5, MOST_SCALE = 40;
// In pixels. A finger never holds quite still.
const TAP_DISTANCE = 5;

export class Viewport {
  x = 0;
  z = 0;
  // Pixels a block.
  scale = 10;
  #pointers = new Map();
  #drag = null;

  /**
   * `grab(spot)` may give `{move(spot), drop(), abandon()}`, to take a drag that would otherwise pan.
   * A spot is [x, z], in blocks with their fractions.
   */
  constructor(canvas, { draw, grab, tap, hover }) {
    Object.assign(this, { canvas, draw });
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, pointOf(event));
      this.#drag?.held?.abandon();
      const isAlone = this.#pointers.size === 1;
      const held = isAlone && event.button === 0 ? grab(this.spotAt(pointOf(event))) : null;
      this.#drag = isAlone ? { start: pointOf(event), held, hasMoved: false } : null;
    };
    canvas.onpointermove = (event) => {
      hover(this.spotAt(pointOf(event)));
      if (this.#pointers.has(event.pointerId)) this.#follow(event.pointerId, pointOf(event));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      const drag = this.#drag;
      this.#pointers.delete(event.pointerId);
      this.#drag = null;
      if (event.type === "pointerup" && drag?.hasMoved) return drag.held?.drop();
      drag?.held?.abandon();
      if (event.type === "pointerup" && drag && event.button === 0) tap(this.spotAt(pointOf(event)));
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(2 ** (-event.deltaY * (event.deltaMode ? 0.1 : 0.003)), pointOf(event));
    }, { passive: false });
  }

  pointAt(x, z) {
    return [(x - this.x) * this.scale + this.canvas.clientWidth / 2, (z - this.z) * this.scale + this.canvas.clientHeight / 2];
  }

  spotAt([across, down]) {
    return [this.x + (across - this.canvas.clientWidth / 2) / this.scale, this.z + (down - this.canvas.clientHeight / 2) / this.scale];
  }

  /** On whole pixels, so that neighbours meet without a seam. */
  rectangle(x, z, width, length) {
    const [left, top] = this.pointAt(x, z).map(Math.round), [right, bottom] = this.pointAt(x + width, z + length).map(Math.round);
    return [left, top, right - left, bottom - top];
  }

  shows(x, z) {
    const [across, down] = this.pointAt(x, z);
    return across >= 0 && down >= 0 && across <= this.canvas.clientWidth && down <= this.canvas.clientHeight;
  }

  /** With `span`, it zooms so that this many blocks show each way. */
  centreOn(x, z, span) {
    [this.x, this.z] = [x, z];
    if (span) this.scale = clamp(Math.min(this.canvas.clientWidth, this.canvas.clientHeight) / span);
    this.draw();
  }

  zoom(factor, point = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const before = this.spotAt(point);
    this.scale = clamp(this.scale * factor);
    const after = this.spotAt(point);
    this.centreOn(this.x + before[0] - after[0], this.z + before[1] - after[1]);
  }

  #follow(pointer, point) {
    const drag = this.#drag, last = this.#pointers.get(pointer);
    if (drag && !(drag.hasMoved ||= distance(drag.start, point) > TAP_DISTANCE)) return;
    this.#pointers.set(pointer, point);
    if (drag?.held) return drag.held.move(this.spotAt(point));
    const other = [...this.#pointers].find(([each]) => each !== pointer)?.[1];
    const slack = this.scale * this.#pointers.size;
    this.centreOn(this.x - (point[0] - last[0]) / slack, this.z - (point[1] - last[1]) / slack);
    if (other) this.zoom(distance(point, other) / distance(last, other), [(point[0] + other[0]) / 2, (point[1] + other[1]) / 2]);
  }
}

const pointOf = (event) => [event.offsetX, event.offsetY];
const distance = (first, second) => Math.hypot(first[0] - second[0], first[1] - second[1]) || 1;
const clamp = (scale) => Math.min(Math.max(scale, LEAST_SCALE), MOST_SCALE);
