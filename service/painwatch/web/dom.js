// Builds the page. Users' text only ever goes in as text nodes or attribute values.

export const $ = (selector, root = document) => root.querySelector(selector);

export function el(tag, props = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), props);
  node.classList.add(...classes);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

let hiding;
export function toast(...content) {
  $("#toast").replaceChildren(...content);
  $("#toast").hidden = false;
  clearTimeout(hiding);
  hiding = setTimeout(() => ($("#toast").hidden = true), 8000);
}

/** Runs what a person asked for, and tells them if it failed. */
export const attempt = (action) => async (event) => {
  event?.preventDefault();
  try {
    await action(event);
  } catch (failure) {
    toast(`Not done: ${failure.message}`);
  }
};

export const button = (text, action, tag = "button") => el(tag, { type: "button", onclick: attempt(action) }, text);
export const field = (label, name, props = {}) => el("label", {}, label, el("input", { name, autocomplete: "off", ...props }));
export const panel = (title, ...content) => el("section.panel", {}, el("h2", {}, title), ...content);

export function choice(label, name, options, chosen) {
  const each = Object.entries(options).map(([value, text]) => el("option", { value, selected: value === String(chosen) }, text));
  return el("label", {}, el("span.soft", {}, label), el("select", { name, ariaLabel: label }, each));
}

export function form(submit, action, ...fields) {
  const onsubmit = attempt((event) => action(Object.fromEntries(new FormData(event.target))));
  return el("form", { onsubmit }, ...fields, el("button.main", {}, submit));
}

export function table(head, rows) {
  const line = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  const body = el("tbody", {}, rows.map((row) => line("td", row)));
  return rows.length ? el("div.scroll", {}, el("table", {}, el("thead", {}, line("th", head)), body)) : el("p.soft", {}, "None.");
}

/** Changes a list in place, so that neither a tap nor the keyboard's focus is lost. */
export function sync(list, items, keyOf, create, update) {
  const old = new Map([...list.children].map((node) => [node.dataset.key, node]));
  const wanted = new Set(items.map(keyOf));
  const focused = document.activeElement;
  old.forEach((node, key) => wanted.has(key) || node.remove());
  items.forEach((item, place) => {
    const node = old.get(keyOf(item)) ?? create(item);
    node.dataset.key = keyOf(item);
    update(node, item);
    if (list.children[place] !== node) list.insertBefore(node, list.children[place] ?? null);
  });
  if (focused !== document.activeElement && list.contains(focused)) focused.focus({ preventScroll: true });
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
