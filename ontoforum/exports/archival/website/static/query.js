// The query language and the cutting of words, as in ontoforum/query. The patterns come with the site's settings.
"use strict";

const QUOTES = '"“”„«»＂';
const PIECE = new RegExp(`([()]|-(?=[^\\s)-]))|[${QUOTES}]([^${QUOTES}]*)([${QUOTES}]\\**)?|[^\\s()${QUOTES}]+`, "gu");
const OPERATORS = ["AND", "OR", "NOT"];
const foldings = new Map();
let rules;

function useRules(given) {
  const pattern = source => new RegExp(source, "gu");
  rules = { ...given, word: pattern(given.word), optionalMark: pattern(given.optionalMark), ngram: pattern(`^${given.ngram}`) };
}

function isWordCharacter(character) {
  return /[\p{L}\p{M}\p{N}\u{20000}-\u{3ffff}]/u.test(character);
}

function isNgram(word) {
  return word.search(rules.ngram) === 0;
}

function foldCharacter(character) {
  if (rules.apostrophes.includes(character)) return "'";
  if (rules.signs.includes(character)) return character.normalize("NFKC");
  if (!isWordCharacter(character)) return character.search(rules.optionalMark) === 0 ? "" : " ";
  const lower = [...character.normalize("NFKD")].map(it => it.toLowerCase().toUpperCase().toLowerCase()).join("");
  const plain = lower.normalize("NFKD").replace(rules.optionalMark, "").normalize("NFC");
  return [...plain].map(it => rules.plain[it] ?? (isWordCharacter(it) ? it : " ")).join("");
}

function composed(text) {
  return text.replace(/[\uff66-\uff9f]+/g, found => found.normalize("NFKC")).normalize("NFC");
}

// Each word of a composed text, with its start and end there.
function locatedWords(text) {
  let folded = "", at = 0;
  const starts = [], ends = [];
  for (const character of text) {
    if (!foldings.has(character)) foldings.set(character, foldCharacter(character));
    folded += foldings.get(character);
    while (starts.length < folded.length) {
      starts.push(at);
      ends.push(at + character.length);
    }
    at += character.length;
  }
  const located = (word, index, length) => ({ word, start: starts[index], end: ends[index + length - 1] });
  return [...folded.matchAll(rules.word)].flatMap(found => {
    if (!found.groups.unspaced) return [located(found[0].replaceAll("'", ""), found.index, found[0].length)];
    let index = found.index;
    return [...found[0]].map((it, place, run) => located(it + (run[place + 1] ?? ""), (index += it.length) - it.length, it.length));
  });
}

function wordsOf(text) {
  return locatedWords(composed(text)).map(it => it.word);
}

function termOf(piece, prefix) {
  const words = wordsOf(piece);
  if (!words.length) throw new Error(`“${piece}” has no letter or digit, so it cannot be searched for. Leave it out.`);
  if (!isNgram(words.at(-1))) return { words, prefix };
  // In a post the sentence may go on, and then its last character is the start of a pair.
  const endsAPair = words.length > 1 && [...words.at(-2)].length === 2 && isNgram(words.at(-2));
  return { words: endsAPair ? words.slice(0, -1) : words, prefix: !endsAPair };
}

function tokensOf(text) {
  const tokens = [];
  let afterMinus = false;
  for (const [piece, sign, phrase, closed] of text.matchAll(PIECE)) {
    if (sign || (OPERATORS.includes(piece) && !afterMinus)) {
      tokens.push(piece);
    } else if (phrase !== undefined) {
      if (!closed) throw new Error('The query has a quotation mark that is never closed. Write a phrase "like this".');
      tokens.push(termOf(phrase, piece.endsWith("*") || phrase.trimEnd().endsWith("*")));
    } else if (/^\*|\*[^*]/.test(piece)) {
      throw new Error(`In “${piece}”, the * is not at the end of a word. Write it as in vaccin*.`);
    } else if (afterMinus || !/^\p{P}+$/u.test(piece)) {
      tokens.push(termOf(piece, piece.endsWith("*")));
    }
    afterMinus = sign === "-";
  }
  return tokens;
}

// A tree of {any}, {all}, {not} and terms, or null for a text with no word. A mistake throws an error for the reader.
function parseQuery(text) {
  const tokens = tokensOf(text);
  const take = operator => tokens[0] === operator && tokens.shift();
  const alternatives = () => {
    const any = [requirements()];
    while (take("OR")) any.push(requirements());
    return { any };
  };
  const requirements = () => {
    const all = [single()];
    while (tokens.length && tokens[0] !== "OR" && tokens[0] !== ")") {
      take("AND");
      all.push(single());
    }
    return { all };
  };
  const single = () => {
    if (take("NOT") || take("-")) return { not: single() };
    if (tokens[0]?.words) return tokens.shift();
    if (!take("(")) throw new Error("The query lacks a word beside AND, OR, NOT or a parenthesis. Add one.");
    const group = alternatives();
    if (!take(")")) throw new Error("The query has a ( that is never closed. Remove it, or add the ).");
    return group;
  };
  const query = tokens.length ? alternatives() : null;
  if (tokens.length) throw new Error("The query has a ) that closes nothing. Remove it, or add the (.");
  return query;
}

// The query's terms, or with `wanted` only those that speak for a post (true) or against it (false).
function termsOf(query, wanted) {
  if (query.words) return wanted === false ? [] : [query];
  if (query.not) return termsOf(query.not, wanted === undefined ? wanted : !wanted);
  return (query.all ?? query.any).flatMap(part => termsOf(part, wanted));
}

// Each index at which the term occurs among the words.
function startsOf({ words: wanted, prefix }, words) {
  const fits = (word, place) => (prefix && place === wanted.length - 1 ? word?.startsWith(wanted[place]) : word === wanted[place]);
  return [...words.keys()].filter(start => wanted.every((_, place) => fits(words[start + place], place)));
}

// `has` says whether the post has a term, given whether that would speak for it.
function meets(query, has, wanted = true) {
  if (query.words) return has(query, wanted);
  if (query.not) return !meets(query.not, has, !wanted);
  return query.all ? query.all.every(it => meets(it, has, wanted)) : query.any.some(it => meets(it, has, wanted));
}
