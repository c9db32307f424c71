// The edge of a mask, by marching squares.

const LEVEL = 0.5;

/** SVG path data, in the frame's pixels: one short line for each square that the edge crosses. */
export function outline({ values, size, window: [x0, y0, x1, y1] }) {
  const inside = (index) => index >= 0 && index < size;
  const value = (column, row) => (inside(column) && inside(row) ? values[row * size + column] : 0);
  const point = (column, row) =>
    `${(x0 + ((column + 0.5) * (x1 - x0)) / size).toFixed(1)} ${(y0 + ((row + 0.5) * (y1 - y0)) / size).toFixed(1)}`;
  const columns = [0, 1, 1, 0, 0];
  const rows = [0, 0, 1, 1, 0];
  let path = "";
  for (let row = -1; row < size; row++) {
    for (let column = -1; column < size; column++) {
      let crossings = 0;
      for (let side = 0; side < 4; side++) {
        const from = value(column + columns[side], row + rows[side]);
        const to = value(column + columns[side + 1], row + rows[side + 1]);
        if (from > LEVEL === to > LEVEL) continue;
        const share = (LEVEL - from) / (to - from);
        const along = (steps) => steps[side] + share * (steps[side + 1] - steps[side]);
        path += (crossings++ % 2 ? "L" : "M") + point(column + along(columns), row + along(rows));
      }
    }
  }
  return path;
}
