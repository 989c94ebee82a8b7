// A site from above, made of the points of the report's preview.

/** Each cell has the height and the colour of its highest point. */
class SiteRaster {
  /**
   * @param {ArrayBuffer} rows Of 16 bytes, as the preview has them.
   * @param {(x: number, y: number) => Place} shareOf Where a point lies, from 0 to 1 across and down.
   * @param {Place} metres The raster's sides.
   */
  constructor(rows, shareOf, metres) {
    const [floats, bytes] = [new Float32Array(rows), new Uint8Array(rows)];
    // About one point to a cell, since a site seldom fills its frame.
    this.cell = Math.sqrt((metres[0] * metres[1]) / Math.max(floats.length / 4, 1));
    this.width = Math.ceil(metres[0] / this.cell);
    this.height = Math.ceil(metres[1] / this.cell);
    /** @type {(number[] | undefined)[]} Red, green, blue and the height. */
    this.cells = new Array(this.width * this.height).fill(undefined);
    for (let i = 0; i < floats.length; i += 4) {
      const [across, down] = shareOf(floats[i], floats[i + 1]);
      if (!(across >= 0 && across < 1 && down >= 0 && down < 1)) continue;
      const at = Math.floor(down * this.height) * this.width + Math.floor(across * this.width);
      if (floats[i + 2] > (this.cells[at]?.[3] ?? -Infinity))
        this.cells[at] = [...bytes.subarray(4 * i + 12, 4 * i + 15), floats[i + 2]];
    }
    for (let round = 0; round < 3; ++round) this.cells = this.cells.map((own, at) => own ?? this.meanRound(at));
  }

  /**
   * @param {number} at
   * @returns {number[] | undefined} Nothing outside the site, where few neighbours have a value.
   */
  meanRound(at) {
    const steps = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => row * this.width + column));
    const known = steps.map((step) => this.cells[at + step]).filter((cell) => cell !== undefined);
    if (known.length < 3) return undefined;
    return [0, 1, 2, 3].map((k) => known.reduce((sum, cell) => sum + Number(cell?.[k]), 0) / known.length);
  }

  /** @returns {Place} The lowest and the highest, without strays. */
  range() {
    const heights = Float32Array.from(this.cells.flatMap((cell) => (cell ? [cell[3]] : []))).sort();
    return [heights[Math.floor(0.01 * heights.length)], heights[Math.floor(0.99 * heights.length)]];
  }

  /**
   * @param {number} at
   * @returns {number} A factor on the colour, for a light from the north-west.
   */
  shadeAt(at) {
    /** @type {(step: number) => number} */
    const heightAt = (step) => Number((this.cells[at + step] ?? this.cells[at])?.[3]);
    const [east, south] = [1, this.width].map((step) => (heightAt(step) - heightAt(-step)) / (2 * this.cell));
    return 0.3 + (0.7 * Math.max(1 + 0.7 * (east + south), 0)) / Math.hypot(1, east, south);
  }

  /**
   * @param {(cell: number[], at: number) => number[]} colourOf
   * @returns {HTMLCanvasElement}
   */
  picture(colourOf) {
    const image = new ImageData(this.width, this.height);
    this.cells.forEach((cell, at) => cell && image.data.set([...colourOf(cell, at).slice(0, 3), 255], 4 * at));
    const canvas = make('canvas', { width: this.width, height: this.height });
    canvas.getContext('2d')?.putImageData(image, 0, 0);
    return canvas;
  }
}
