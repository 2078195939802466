// Sums and products in a semiring's own operators.

/** @type {Record<string, string>} */
const INFIX = { plus: "+", times: "×", or: "∨", and: "∧", xor: "⊕" };

/** @param {string} value */
function bracketed(value) {
  return value.startsWith("-") ? `(${value})` : value;
}

export class Notation {
  /** @param {string} semiring As `ADD_MUL`. A user's own semiring gets the usual ⊕ and ⊗. */
  constructor(semiring) {
    const pair = /^(plus|times|min|max|or|and|xor)_([a-z]+)$/.exec(semiring);
    this.add = pair ? pair[1] : "xor";
    this.mul = pair ? pair[2] : "";
  }

  /**
   * @param {string} a
   * @param {string} b
   */
  product(a, b) {
    if (this.mul === "absdiff") return `|${a} − ${bracketed(b)}|`;
    if (this.mul === "sqdiff") return `(${a} − ${bracketed(b)})²`;
    const sign = this.mul ? INFIX[this.mul] : "⊗";
    return sign ? `${bracketed(a)} ${sign} ${bracketed(b)}` : `${this.mul}(${a}, ${b})`;
  }

  /**
   * The sum in pieces, between which a line may break.
   * @param {({a: string, b: string} | string)[]} terms A string stands for terms left out.
   */
  sum(terms) {
    const sign = INFIX[this.add];
    const bindsTighter = !INFIX[this.mul] || (this.add === "plus" && this.mul === "times");
    const texts = terms.map((term) => {
      if (typeof term === "string") return term;
      const text = this.product(term.a, term.b);
      return sign && !bindsTighter && terms.length > 1 ? `(${text})` : text;
    });
    if (sign) return texts.map((text, index) => (index === 0 ? text : `${sign} ${text}`));
    return texts.map((text, index) =>
      `${index === 0 ? `${this.add}(` : ""}${text}${index + 1 === texts.length ? ")" : ","}`);
  }
}
