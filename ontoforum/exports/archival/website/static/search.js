// Searches the shards that search_index.py writes, and loads only those that a query needs.
"use strict";

const HITS_AT_ONCE = 20;
const SNIPPET = 260;
const shards = new Map();
const arrivals = new Map();
let settings;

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

// The posts that have a word, or with `prefix` one that starts with it, each with its score.
async function scoresOf(wanted, prefix) {
  const [first, second = 0] = [...wanted].slice(0, isNgram(wanted) ? 1 : 2).map(it => it.codePointAt(0));
  const isAnywhere = prefix && !second && !isNgram(wanted);
  const numbers = isAnywhere ? [...Array(settings.wordShards).keys()] : [(31 * first + second) % settings.wordShards];
  const weights = new Map();
  for (const [word, gaps] of (await Promise.all(numbers.map(it => load(`words-${it}`)))).flatMap(Object.entries)) {
    let post = 0;
    for (const gap of (prefix ? word.startsWith(wanted) : word === wanted) ? gaps : []) {
      post += Math.floor(gap / 8);
      weights.set(post, Math.max(weights.get(post) ?? 0, gap % 8));
    }
  }
  const rarity = Math.log(1 + settings.posts / weights.size);
  return new Map([...weights].map(([post, weight]) => [post, weight * rarity]));
}

// The numbers of the posts that may meet the query, the best first. The index has no positions, so a post that has the
// words of a phrase may have the phrase, or may not.
async function ranked(query) {
  const lists = new Map();
  for (const term of termsOf(query)) {
    const last = term.words.length - 1;
    lists.set(term, await Promise.all(term.words.map((word, place) => scoresOf(word, term.prefix && place === last))));
  }
  const mayHave = post => (term, wanted) => (wanted || term.words.length === 1) && lists.get(term).every(it => it.has(post));
  const wanted = termsOf(query, true).flatMap(term => lists.get(term));
  return [...Array(settings.posts).keys()]
    .filter(post => meets(query, mayHave(post)))
    .map(post => [post, wanted.reduce((sum, list) => sum + (list.get(post) ?? 0), 0)])
    .sort((one, other) => other[1] - one[1])
    .map(([post]) => post);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Text and <mark> elements. With a length, only that much around the first match.
function marked(given, terms, length = Infinity) {
  const text = composed(given), located = locatedWords(text), words = located.map(it => it.word);
  const matches = terms.flatMap(term => startsOf(term, words).map(start => {
    const last = located[start + term.words.length - 1];
    const isPair = isNgram(last.word) && [...term.words.at(-1)].length === 2;
    return [located[start].start, isPair ? located[start + term.words.length].end : last.end];
  })).sort((one, other) => one[0] - other[0]);
  let done = Math.max((matches[0]?.[0] ?? 0) - Math.round(length / 4), 0);
  const end = done + length;
  const parts = done ? ["…"] : [];
  for (const [from, to] of matches) {
    if (from < done || from >= end) continue;
    parts.push(text.slice(done, from), element("mark", {}, text.slice(from, to)));
    done = to;
  }
  return [...parts, text.slice(done, end), end < text.length ? "…" : ""];
}

function hit([path, title, author, date, text], terms) {
  return element("li", {},
    element("a", { href: path, className: "name", dir: "auto" }, ...marked(title || "Untitled", terms)),
    element("p", { className: "quiet" }, [author, date].filter(Boolean).join(" · ")),
    element("p", { dir: "auto" }, ...marked(text, terms, SNIPPET)));
}

async function search(text, [status, hits, more]) {
  settings = await load("settings");
  useRules(settings.rules);
  const query = parseQuery(text);
  if (!query) {
    status.textContent = 'Type the words that a post should have. You can use OR, -word, vaccin* and a "phrase".';
    return;
  }
  const hasPhrase = termsOf(query).some(term => term.words.length > 1);
  const waiting = (await ranked(query)).reverse();
  const total = waiting.length;
  const showMore = async () => {
    more.hidden = true;
    for (const enough = hits.children.length + HITS_AT_ONCE; waiting.length && hits.children.length < enough;) {
      const number = waiting.pop();
      const post = (await load(`posts-${Math.floor(number / settings.postsAShard)}`))[number % settings.postsAShard];
      const fields = [wordsOf(post[4]), post[5] ? wordsOf(post[1]) : []];
      if (meets(query, term => fields.some(words => startsOf(term, words).length))) hits.append(hit(post, termsOf(query, true)));
    }
    const count = hasPhrase ? hits.children.length : total;
    const amount = `${hasPhrase && waiting.length ? "At least " : ""}${count.toLocaleString("en")}`;
    status.textContent = count ? `${amount} post${count === 1 ? "" : "s"}` : "No post matches.";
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
