// Searches the shards that search_index.py writes, and loads only those that a query needs.
"use strict";

const HITS_AT_ONCE = 20;
const SNIPPET = 260;
const SHORTEST_PREFIX = 3;
const shards = new Map();
const arrivals = new Map();
let settings, wordPattern;

function searchData(name, data) {
  arrivals.get(name)(data);
}

function load(name) {
  if (!shards.has(name)) {
    shards.set(name, new Promise((resolve, reject) => {
      arrivals.set(name, resolve);
      const onerror = () => reject(new Error(`search/${name}.js is missing from this copy.`));
      document.head.append(Object.assign(document.createElement("script"), { src: `search/${name}.js`, onerror }));
    }));
  }
  return shards.get(name);
}

function wordsOf(text) {
  const folded = text.normalize("NFKD").replace(/\p{Mn}+/gu, "").normalize("NFC").toLowerCase().replaceAll("ς", "σ");
  return (folded.match(wordPattern) ?? []).map(word => [...word].slice(0, settings.longestWord).join(""));
}

function fits(word, wanted) {
  return wanted.length < SHORTEST_PREFIX ? word === wanted : word.startsWith(wanted);
}

// The posts that have a word, or one that starts with it, each with its score.
async function scoresOf(wanted) {
  const [first, second = 0] = [...wanted].map(character => character.codePointAt(0));
  const weights = new Map();
  for (const [word, gaps] of Object.entries(await load(`words-${(31 * first + second) % settings.wordShards}`))) {
    let post = 0;
    for (const gap of fits(word, wanted) ? gaps : []) {
      post += Math.floor(gap / 8);
      weights.set(post, Math.max(weights.get(post) ?? 0, (gap % 8) * (word === wanted ? 1 : 0.4)));
    }
  }
  const rarity = Math.log(1 + settings.posts / weights.size);
  return new Map([...weights].map(([post, weight]) => [post, weight * rarity]));
}

// The numbers of the posts that have all the words, the best first.
async function ranked(words) {
  const lists = (await Promise.all(words.map(scoresOf))).sort((one, other) => one.size - other.size);
  return [...lists[0].keys()]
    .filter(post => lists.every(list => list.has(post)))
    .map(post => [post, lists.reduce((sum, list) => sum + list.get(post), 0)])
    .sort((one, other) => other[1] - one[1])
    .map(([post]) => post);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Text and <mark> elements. With a length, only that much around the first match.
function marked(text, words, length = Infinity) {
  const isWanted = found => wordsOf(found[0]).some(word => words.some(wanted => fits(word, wanted)));
  const matches = [...text.matchAll(wordPattern)].filter(isWanted);
  let done = Math.max((matches[0]?.index ?? 0) - Math.round(length / 4), 0);
  const end = done + length;
  const parts = done ? ["…"] : [];
  for (const found of matches.filter(it => it.index < end)) {
    parts.push(text.slice(done, found.index), element("mark", {}, found[0]));
    done = found.index + found[0].length;
  }
  return [...parts, text.slice(done, end), end < text.length ? "…" : ""];
}

function hit([path, title, author, date, text], words) {
  return element("li", {},
    element("a", { href: path, className: "name", dir: "auto" }, ...marked(title || "Untitled", words)),
    element("p", { className: "quiet" }, [author, date].filter(Boolean).join(" · ")),
    element("p", { dir: "auto" }, ...marked(text, words, SNIPPET)));
}

async function search(query, [status, hits, more]) {
  settings = await load("settings");
  wordPattern = new RegExp(settings.word, "gu");
  const words = [...new Set(wordsOf(query))];
  if (!words.length) {
    status.textContent = 'Type the words that a post should have. Put a "phrase" in quotation marks.';
    return;
  }
  // The index has no positions, so a phrase is checked against the text. "発熱" is one too.
  const phrases = (query.match(/["“”][^"“”]+["“”]?|[^\s"“”]+/g) ?? []).map(wordsOf).filter(it => it.length > 1);
  const waiting = (await ranked(words)).reverse();
  const total = waiting.length;
  const showMore = async () => {
    more.hidden = true;
    for (const enough = hits.children.length + HITS_AT_ONCE; waiting.length && hits.children.length < enough;) {
      const number = waiting.pop();
      const post = (await load(`posts-${Math.floor(number / settings.postsAShard)}`))[number % settings.postsAShard];
      const text = ` ${wordsOf(`${post[1]} ${post[2]} ${post[4]}`).join(" ")}`;
      if (phrases.every(phrase => text.includes(` ${phrase.join(" ")}`))) hits.append(hit(post, words));
    }
    const count = phrases.length ? hits.children.length : total;
    const amount = `${phrases.length && waiting.length ? "At least " : ""}${count.toLocaleString("en")}`;
    status.textContent = count ? `${amount} post${count === 1 ? "" : "s"}` : "No post has all these words.";
    more.hidden = !waiting.length;
  };
  more.onclick = showMore;
  await showMore();
}

const places = ["status", "hits", "more"].map(id => document.getElementById(id));
const typed = new URLSearchParams(location.search).get("q") ?? "";
document.querySelector("input[name=q]").value = typed;
places[0].textContent = "Searching…";
search(typed, places).catch(error => { places[0].textContent = error.message; });
