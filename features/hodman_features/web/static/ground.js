// The chunks that the bot has seen, as pictures and heights.

import { make } from "./dom.js";
import { ask, state } from "./link.js";

// A record is its revision, the chunk's x and z, 256 RGBA pixels and 256 heights.
const PIXELS_AT = 12, HEIGHTS_AT = PIXELS_AT + 1024, RECORD = HEIGHTS_AT + 512;
const NO_HEIGHT = -32768;
const TILE = 256;

const tiles = new Map(), heights = new Map();
let edition, revision = 0;

export const ground = {
  /** Fetches what has changed, and calls `draw` after each part. */
  async catchUp(draw) {
    if (edition !== state.map.edition) {
      [edition, revision] = [state.map.edition, 0];
      tiles.clear();
      heights.clear();
    }
    while (revision < state.map.revision && edition === state.map.edition) {
      const bytes = await (await ask("map", { since: revision })).arrayBuffer();
      if (!bytes.byteLength) break;
      for (let start = 0; start < bytes.byteLength; start += RECORD) keep(bytes.slice(start, start + RECORD));
      draw();
    }
  },

  /** Of the highest block, or undefined where nothing has been seen. */
  heightAt(x, z) {
    const height = heights.get(`${x >> 4} ${z >> 4}`)?.[((z & 15) << 4) | (x & 15)];
    return height === NO_HEIGHT ? undefined : height;
  },

  /** The lowest and the highest ground between two corners, or the bot's own level where none is known. */
  levels([x0, z0], [x1, z1]) {
    let [low, high] = [Infinity, -Infinity];
    const step = Math.ceil(Math.max(x1 - x0, z1 - z0, 1) / 512);
    for (let x = x0; x <= x1; x += step) {
      for (let z = z0; z <= z1; z += step) {
        const height = this.heightAt(x, z);
        if (height !== undefined) [low, high] = [Math.min(low, height), Math.max(high, height)];
      }
    }
    return low <= high ? [low, high] : Array(2).fill(state.bot.position[1] - 1);
  },

  draw(context, view) {
    for (const { canvas, x, z } of tiles.values()) context.drawImage(canvas, ...view.rectangle(x, z, TILE, TILE));
  },
};

function keep(record) {
  const [changed, chunkX, chunkZ] = new Int32Array(record, 0, 3);
  const key = `${chunkX >> 4} ${chunkZ >> 4}`;
  if (!tiles.has(key)) {
    tiles.set(key, { canvas: make("canvas", { width: TILE, height: TILE }), x: (chunkX >> 4) * TILE, z: (chunkZ >> 4) * TILE });
  }
  const pixels = new ImageData(new Uint8ClampedArray(record, PIXELS_AT, 1024), 16);
  tiles.get(key).canvas.getContext("2d").putImageData(pixels, (chunkX & 15) << 4, (chunkZ & 15) << 4);
  heights.set(`${chunkX} ${chunkZ}`, new Int16Array(record.slice(HEIGHTS_AT)));
  revision = changed;
}
