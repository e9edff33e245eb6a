"use strict";
// Draws the cases a page at a time, and a case's answers when it is opened.
// Text only ever enters the document as text nodes.

const { say, metrics, cases, texts } = JSON.parse(document.getElementById("data").textContent);
const [search, source, tag, states, list, none, more] =
  ["search", "source", "tag", "states", "list", "none", "more"].map((id) => document.getElementById(id));
const PAGE = 50;
const MOST_CELLS = 30;
const SIGNS = { good: "✓", partly: "~", bad: "✕", missing: "?" };
const counts = new Intl.NumberFormat(document.documentElement.lang);

let state = "all";
let matching = [];
const foldedTexts = [];

function make(name, className, ...children) {
  const element = document.createElement(name);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function fold(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

// In small steps once the page is up, so that the first search need not wait for it.
function foldAhead(from) {
  const to = Math.min(from + 500, texts.length);
  for (let place = from; place < to; place++) foldedTexts[place] ??= fold(texts[place]);
  if (to < texts.length) setTimeout(foldAhead, 0, to);
}

function placesOfTexts(item) {
  const ofAnswers = item.answers.flatMap((answer) => [
    answer.text ?? answer.missing,
    ...answer.scores.filter(Boolean).map((score) => score[2]),
    ...[...answer.notes, ...(answer.turns ?? [])].map((line) => line[1]),
  ]);
  return [...new Set([...item.facts.map((fact) => fact[1]), ...ofAnswers])];
}

function holds(item, words) {
  if (!words.length) return true;
  item.searched ??= [
    fold([item.id, ...item.tags].join(" ")),
    ...placesOfTexts(item).map((place) => (foldedTexts[place] ??= fold(texts[place]))),
  ];
  return words.every((word) => item.searched.some((text) => text.includes(word)));
}

function filter() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  const found = cases.filter((item) =>
    (!source.value || item.source === source.value) &&
    (!tag.value || item.tags.includes(tag.value)) &&
    holds(item, words));
  const inState = (name) => found.filter((item) => name === "all" || item.states.includes(name));
  for (const button of states.children) {
    button.setAttribute("aria-pressed", button.value === state);
    button.lastElementChild.textContent = counts.format(inState(button.value).length);
  }
  matching = inState(state);
  none.hidden = matching.length > 0;
  list.replaceChildren();
  drawPage();
}

function drawPage() {
  const drawn = list.childElementCount;
  list.append(...matching.slice(drawn, drawn + PAGE).map(caseRow));
  const rest = matching.length - list.childElementCount;
  more.hidden = rest === 0;
  more.querySelector(".count").textContent = counts.format(rest);
}

function cell(answer, index) {
  const shown = make("span", `cell ${answer.tone}`, answer.score ?? SIGNS[answer.tone]);
  shown.title = `${say.repeat} ${index + 1}: ${say[`tone_${answer.tone}`]}`;
  return shown;
}

function caseRow(item) {
  const failing = item.states.includes("failing");
  const cells = item.answers.map(cell);
  // Of many repeats, those that went wrong are the ones to see.
  if (cells.length > MOST_CELLS) {
    cells.sort((a, b) => a.classList.contains("good") - b.classList.contains("good"));
    cells.splice(MOST_CELLS, Infinity, make("span", "soft small", `+${cells.length - MOST_CELLS}`));
  }
  const about = make("span", "about",
    make("code", "", item.id),
    make("span", "pill plain", item.kind),
    item.critical && make("span", `pill ${failing ? "bad" : "plain"}`, `! ${item.critical}`),
    item.fault && make("span", "pill partly", item.fault),
    item.states.includes("low") && make("span", "pill partly", say.low_case),
    item.states.includes("flaky") && make("span", "pill partly", say.flaky_case));
  const row = make("details", failing ? "case failing" : "case",
    make("summary", "",
      make("span", "what", make("span", "question", texts[item.question].slice(0, 300)), about),
      make("span", "cells", ...cells),
      make("span", "mean", item.mean)));
  row.addEventListener("toggle", () => row.append(caseBody(item)), { once: true });
  return row;
}

function labelled(label, text) {
  return [make("dt", "", label), make("dd", "text", text)];
}

function caseBody(item) {
  const facts = item.facts.flatMap(([label, place]) => labelled(label, texts[place]));
  if (item.tags.length) facts.push(...labelled(say.tags, item.tags.join(", ")));
  return make("div", "body", make("dl", "pairs", ...facts), ...item.answers.map(answerCard));
}

function scoreLines(score, index) {
  const name = make("dt", "", metrics[index]);
  if (!score) return [name, make("dd", "soft", say.does_not_apply)];
  const [tone, value, why] = score;
  return [name, make("dd", "text", make("span", `pill ${tone}`, value), " ", texts[why])];
}

function answerCard(answer, index) {
  const title = make("p", "small soft", cell(answer, index), ` ${say.repeat} ${index + 1}`,
    answer.seconds && ` · ${answer.seconds} s`);
  const turns = answer.turns?.flatMap(([speaker, place]) => labelled(speaker, texts[place]));
  const passages = (answer.context ?? []).map((place) => make("p", "text passage", texts[place]));
  const missing = answer.text === undefined;
  return make("div", "answer",
    title,
    turns && make("dl", "pairs turns", ...turns),
    !missing && !turns && make("p", "text", texts[answer.text]),
    answer.ending && make("p", "small", answer.ending),
    missing && make("p", "text soft", answer.ending ? "" : `${say.no_answer}: `, texts[answer.missing]),
    make("dl", "pairs",
      ...answer.notes.flatMap(([key, place]) => labelled(say[key], texts[place])),
      ...(missing ? [] : answer.scores.flatMap(scoreLines))),
    passages.length && make("details", "small", make("summary", "soft", say.context), ...passages));
}

for (const control of [search, source, tag]) control.addEventListener("input", filter);
for (const button of states.children) {
  button.addEventListener("click", () => {
    state = button.value;
    filter();
  });
}
more.firstElementChild.addEventListener("click", drawPage);
filter();
setTimeout(foldAhead, 0, 0);
