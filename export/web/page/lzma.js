// Decodes the .lzma format, as the LZMA SDK's specification gives it. Browsers unpack only gzip,
// which would make the first visit a third larger. The input has matched its hash already.

const HEADER = 13;

/** `size` is the length of the result. */
export function unlzma(input, size) {
  const [lc, lp, pb] = [input[0] % 9, Math.floor(input[0] / 9) % 5, Math.floor(input[0] / 45)];
  const decoder = new RangeDecoder(input, HEADER);
  const literals = models(0x300 << (lc + lp));
  const [isMatch, isLongRepeat] = [models(12 << 4), models(12 << 4)];
  const [isRepeat, isOlder, isOlder1, isOlder2] = [12, 12, 12, 12].map(models);
  const [slots, nearBits, lowestBits] = [4 << 6, 115, 16].map(models);
  const [matchLength, repeatLength] = [lengthDecoder(decoder), lengthDecoder(decoder)];
  const output = new Uint8Array(size);
  const recent = [0, 0, 0, 0]; // the last four distances, each less 1
  let state = 0;
  let at = 0;

  function literal() {
    const previous = at ? output[at - 1] : 0;
    const base = 0x300 * (((at & ((1 << lp) - 1)) << lc) + (previous >> (8 - lc)));
    let symbol = 1;
    // After a match, the byte that would have continued it is context until a bit differs.
    for (let matched = state < 7 ? -1 : output[at - recent[0] - 1]; matched >= 0 && symbol < 0x100; ) {
      const expected = (matched >> 7) & 1;
      const bit = decoder.bit(literals, base + ((1 + expected) << 8) + symbol);
      symbol = (symbol << 1) | bit;
      matched = bit === expected ? matched << 1 : -1;
    }
    while (symbol < 0x100) symbol = (symbol << 1) | decoder.bit(literals, base + symbol);
    return symbol & 0xff;
  }

  function distance(length) {
    const slot = decoder.tree(slots, Math.min(length - 2, 3) << 6, 6);
    if (slot < 4) return slot;
    const bits = (slot >> 1) - 1;
    const base = (2 | (slot & 1)) << bits;
    if (slot < 14) return base + decoder.reverseTree(nearBits, base - slot, bits);
    return base + (decoder.direct(bits - 4) << 4) + decoder.reverseTree(lowestBits, 0, 4);
  }

  /** Puts the match's distance first in `recent`, and returns its length. */
  function match(position) {
    const afterLiteral = state < 7;
    if (!decoder.bit(isRepeat, state)) {
      const length = matchLength(position);
      recent.pop();
      recent.unshift(distance(length));
      state = afterLiteral ? 7 : 10;
      return length;
    }
    if (decoder.bit(isOlder, state)) {
      const index = decoder.bit(isOlder1, state) ? 2 + decoder.bit(isOlder2, state) : 1;
      recent.unshift(...recent.splice(index, 1));
    } else if (!decoder.bit(isLongRepeat, (state << 4) + position)) {
      state = afterLiteral ? 9 : 11;
      return 1;
    }
    state = afterLiteral ? 8 : 11;
    return repeatLength(position);
  }

  while (at < size) {
    const position = at & ((1 << pb) - 1);
    if (decoder.bit(isMatch, (state << 4) + position)) {
      const end = at + match(position);
      for (let from = at - recent[0] - 1; at < end; ) output[at++] = output[from++];
    } else {
      output[at] = literal();
      at++;
      state = state < 4 ? 0 : state < 10 ? state - 3 : state - 6;
    }
  }
  return output;
}

/** Each is the probability of a 0 bit, out of 2048. */
const models = (count) => new Uint16Array(count).fill(1024);

function lengthDecoder(decoder) {
  const [choices, short, middle, long] = [2, 16 << 3, 16 << 3, 256].map(models);
  return (position) => {
    if (!decoder.bit(choices, 0)) return 2 + decoder.tree(short, position << 3, 3);
    if (!decoder.bit(choices, 1)) return 10 + decoder.tree(middle, position << 3, 3);
    return 18 + decoder.tree(long, 0, 8);
  };
}

class RangeDecoder {
  constructor(input, start) {
    const code = new DataView(input.buffer, input.byteOffset).getUint32(start + 1);
    this.input = input;
    this.at = start + 5;
    // The range and the code. As plain numbers, each new value would be allocated.
    this.registers = Uint32Array.of(0xffffffff, code);
  }

  bit(probabilities, index) {
    const { registers } = this;
    const probability = probabilities[index];
    const bound = Math.imul(registers[0] >>> 11, probability) >>> 0;
    const isOne = registers[1] >= bound;
    if (isOne) {
      registers[0] -= bound;
      registers[1] -= bound;
      probabilities[index] = probability - (probability >> 5);
    } else {
      registers[0] = bound;
      probabilities[index] = probability + ((2048 - probability) >> 5);
    }
    if (registers[0] < 1 << 24) this.refill();
    return isOne ? 1 : 0;
  }

  /** Bits that are as likely to be 0 as 1. */
  direct(count) {
    const { registers } = this;
    let value = 0;
    while (count--) {
      registers[0] >>>= 1;
      const bit = registers[1] >= registers[0] ? 1 : 0;
      if (bit) registers[1] -= registers[0];
      value = (value << 1) | bit;
      if (registers[0] < 1 << 24) this.refill();
    }
    return value;
  }

  tree(probabilities, base, bits) {
    let node = 1;
    while (node < 1 << bits) node = (node << 1) | this.bit(probabilities, base + node);
    return node - (1 << bits);
  }

  reverseTree(probabilities, base, bits) {
    const forward = this.tree(probabilities, base, bits);
    let value = 0;
    for (let place = 0; place < bits; place++) value = (value << 1) | ((forward >> place) & 1);
    return value;
  }

  refill() {
    this.registers[0] <<= 8;
    this.registers[1] = (this.registers[1] << 8) | this.input[this.at++];
  }
}
